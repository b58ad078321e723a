//! Products of the whole matrix, for solvers. Per-row values are in stored order, padding included.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};
use lanes::{Pack, Real, Simd, dispatch};
use rayon::prelude::*;

use crate::{BLOCK_ROWS, Matrix, Spread};

/// The blocks handed to one dense matrix product.
const CHUNK_BLOCKS: usize = 8;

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
        let entry = |term, other| if other < self.terms { middle[(other, term)] } else { 0.0 };
        let weights: Vec<Pack> = (0..self.terms * width)
            .map(|at| Pack::from_fn(|lane| entry(at / width, at % width * f64::LANES + lane)))
            .collect();
        self.map_blocks(1, self.entries() * width, BLOCK_ROWS * width, |products, block, forms| {
            let block = self.block(block, Spread::Chains);
            block.times(&weights, width, products);
            for ((row, form), product) in block.rows().zip(forms).zip(products.chunks(width)) {
                self.for_each_in_row(row, |term, x| {
                    *form += x * product[term / f64::LANES][term % f64::LANES]
                });
            }
        })
    }

    /// XᵀWX for a weight on each row.
    pub fn gram(&self, weights: &[f64]) -> Mat<f64> {
        let per_row = self.entries() / self.rows().max(1);
        let parts = self.parts(self.entries() * (1 + per_row / 8), self.terms * self.terms / 8);
        let partial = |blocks: Range<usize>| {
            let mut lower = Mat::zeros(self.terms, self.terms);
            self.add_dense_gram(blocks.clone(), weights, &mut lower);
            if !self.sparse_terms.is_empty() {
                let rows = blocks.start * BLOCK_ROWS..self.rows().min(blocks.end * BLOCK_ROWS);
                dispatch!(self.level, simd => self.add_sparse_gram(simd, rows, weights, &mut lower));
            }
            lower
        };
        let partials: Vec<Mat<f64>> = parts.into_par_iter().map(partial).collect();
        let mut gram =
            partials.into_iter().reduce(|sum, part| sum + part).expect("there is always one part");
        for column in 0..self.terms {
            (0..column).for_each(|row| gram[(row, column)] = gram[(column, row)]);
        }
        gram
    }

    fn add_dense_gram(&self, blocks: Range<usize>, weights: &[f64], lower: &mut Mat<f64>) {
        let columns = self.dense_terms.len();
        let mut gram = Mat::zeros(columns, columns);
        // One spare block keeps the columns from sharing cache sets.
        let mut plain = Mat::zeros((CHUNK_BLOCKS + 1) * BLOCK_ROWS, columns);
        let mut weighted = plain.clone();
        for first in blocks.clone().step_by(CHUNK_BLOCKS) {
            let rows = CHUNK_BLOCKS.min(blocks.end - first) * BLOCK_ROWS;
            let panels = &self.panels.wide()[first * BLOCK_ROWS * columns..][..rows * columns];
            dispatch!(self.level, _ => copy_panels(panels, &weights[first * BLOCK_ROWS..], &mut plain, &mut weighted));
            let (left, right) = (plain.subrows(0, rows).transpose(), weighted.subrows(0, rows));
            let full = BlockStructure::Rectangular;
            matmul(
                &mut gram,
                BlockStructure::TriangularLower,
                Accum::Add,
                left,
                full,
                right,
                full,
                1.0,
                Par::Seq,
            );
        }
        for (b, &right) in self.dense_terms.iter().enumerate() {
            for (a, &left) in self.dense_terms.iter().enumerate().skip(b) {
                lower[(left as usize, right as usize)] += gram[(a, b)];
            }
        }
    }

    /// The products of sparse terms with each other and with the dense ones.
    #[inline(always)]
    fn add_sparse_gram<S: Simd>(
        &self,
        simd: S,
        rows: Range<usize>,
        weights: &[f64],
        lower: &mut Mat<f64>,
    ) {
        let columns = self.dense_terms.len();
        let width = columns.div_ceil(f64::LANES);
        let mut cross = Pack::<f64>::zeros(self.terms * width);
        let mut dense_rows = Pack::<f64>::zeros(BLOCK_ROWS * width);
        for row in rows {
            if row % BLOCK_ROWS == 0 {
                let panel = self.panels.wide()[row * columns..].chunks(BLOCK_ROWS).take(columns);
                for (at, column) in panel.enumerate() {
                    for (dense_row, &x) in dense_rows.chunks_mut(width).zip(column) {
                        dense_row[at / f64::LANES][at % f64::LANES] = x;
                    }
                }
            }
            let dense_row = &dense_rows[row % BLOCK_ROWS * width..][..width];
            let end = self.starts[row + 1];
            for entry in self.starts[row]..end {
                let (term, factor) =
                    (self.sparse_terms[entry] as usize, weights[row] * self.sparse_value(entry));
                for (sum, x) in cross[term * width..].iter_mut().zip(dense_row) {
                    *sum = (sum.load(simd) + x.load(simd) * factor).pack();
                }
                let sums = lower.col_as_slice_mut(term);
                for (later, &other) in (entry..).zip(&self.sparse_terms[entry..end]) {
                    sums[other as usize] += factor * self.sparse_value(later);
                }
            }
        }
        for (term, sums) in cross.chunks(width.max(1)).enumerate() {
            for (&dense, sum) in
                self.dense_terms.iter().zip(sums.iter().flat_map(|pack| pack.iter()))
            {
                lower[(term.max(dense as usize), term.min(dense as usize))] += sum;
            }
        }
    }
}

/// Stacks consecutive panels into column-major matrices, as they are and times their rows' weights.
#[inline(always)]
fn copy_panels(panels: &[f64], weights: &[f64], plain: &mut Mat<f64>, weighted: &mut Mat<f64>) {
    let columns = plain.ncols();
    for (panel, first) in
        panels.as_chunks::<BLOCK_ROWS>().0.chunks(columns.max(1)).zip((0..).step_by(BLOCK_ROWS))
    {
        let weights = &weights[first..first + BLOCK_ROWS];
        for (column, values) in panel.iter().enumerate() {
            plain.col_as_slice_mut(column)[first..first + BLOCK_ROWS].copy_from_slice(values);
            let products = &mut weighted.col_as_slice_mut(column)[first..first + BLOCK_ROWS];
            (0..BLOCK_ROWS).for_each(|row| products[row] = values[row] * weights[row]);
        }
    }
}
