//! Products of the whole matrix, for solvers. Per-row values are in stored order, padding included.

use faer::MatRef;
use lanes::{Pack, Real};
use rayon::prelude::*;

use crate::{BLOCK_ROWS, Matrix, Spread};

impl Matrix {
    /// `width` values for each row, written one block at a time by `fill(scratch, block, values)`.
    fn map_blocks(
        &self,
        width: usize,
        work: usize,
        scratch: usize,
        fill: impl Fn(&mut [Pack], usize, &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let mut values = vec![0.0; self.padded_rows() * width];
        let part_blocks = self.parts(work, 0)[0].len();
        (values.par_chunks_mut(BLOCK_ROWS * width).enumerate().with_min_len(part_blocks))
            .for_each_init(
                || Pack::zeros(scratch),
                |scratch, (block, values)| fill(scratch, block, values),
            );
        values
    }

    /// X times `weights` (term, then unit), as row, then unit.
    pub fn times(&self, weights: &[f64], width: usize) -> Vec<f64> {
        let weights = lanes::splat(weights);
        self.map_blocks(
            width,
            self.entries() * width,
            BLOCK_ROWS * width,
            |outputs, block, values| {
                self.block(block, Spread::Rows).times(&weights, width, outputs);
                for (row, values) in values.chunks_mut(width).enumerate() {
                    let slot = &outputs[row / f64::LANES * width..];
                    values
                        .iter_mut()
                        .zip(slot)
                        .for_each(|(value, pack)| *value = pack[row % f64::LANES]);
                }
            },
        )
    }

    /// Xᵀ times `values` (row, then unit), as term, then unit.
    pub fn transpose_times(&self, values: &[f64], width: usize) -> Vec<f64> {
        let mut sums = Pack::zeros(self.terms * width);
        let mut residuals = Pack::zeros(BLOCK_ROWS * width);
        for (block, values) in values.chunks(BLOCK_ROWS * width).enumerate() {
            for (slot, rows) in residuals.chunks_mut(width).zip(values.chunks(f64::LANES * width)) {
                slot.iter_mut().enumerate().for_each(|(unit, pack)| {
                    *pack = Pack::from_fn(|lane| rows[lane * width + unit])
                });
            }
            self.block(block, Spread::Rows)
                .add_transpose_times::<f64>(&residuals, width, &mut sums);
        }
        sums.iter().map(Pack::sum).collect()
    }

    /// xᵀ `middle` x for each row x.
    pub fn quadratic_forms(&self, middle: MatRef<f64>) -> Vec<f64> {
        let width = self.terms.div_ceil(f64::LANES);
        let mut weights = Pack::<f64>::zeros(self.terms * width);
        for (packs, column) in weights.chunks_mut(width).zip(middle.col_iter()) {
            column
                .iter()
                .enumerate()
                .for_each(|(term, &x)| packs[term / f64::LANES][term % f64::LANES] = x);
        }
        self.map_blocks(1, self.entries() * width, BLOCK_ROWS * width, |products, block, forms| {
            let block = self.block(block, Spread::Chains);
            block.times(&weights, width, products);
            let columns = self.dense_terms.len();
            let panel = self.panels.wide()[block.rows().start * columns..].chunks(BLOCK_ROWS);
            let product = |row: usize, term: usize| {
                products[row * width + term / f64::LANES][term % f64::LANES]
            };
            for (&term, column) in self.dense_terms.iter().zip(panel) {
                for (row, (form, x)) in forms.iter_mut().zip(column).enumerate() {
                    *form += x * product(row, term as usize);
                }
            }
            for (at, row) in block.rows().enumerate() {
                self.for_each_sparse_in_row(row, |term, x| forms[at] += x * product(at, term));
            }
        })
    }
}
