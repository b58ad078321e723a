//! XᵀWX, which is most of the cost of a Newton step.

use std::ops::Range;

use faer::Mat;
use lanes::{Pack, Real, Simd, Vector, dispatch};
use rayon::prelude::*;

use crate::{BLOCK_ROWS, Matrix, Spread};

/// The blocks over which a tile's sums stay in registers.
const CHUNK_BLOCKS: usize = 16;
const SLOTS: usize = BLOCK_ROWS / f64::LANES;

impl Matrix {
    /// XᵀWX for a weight on each stored row, padding included.
    pub fn gram(&self, weights: &[f64]) -> Mat<f64> {
        let per_row = self.entries() / self.rows().max(1);
        let parts = self.parts(self.entries() * (1 + per_row / 8), self.terms * self.terms / 8);
        let partial = |blocks: Range<usize>| {
            let mut lower = Mat::zeros(self.terms, self.terms);
            dispatch!(self.level, simd => self.add_gram(simd, blocks, weights, &mut lower));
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

    #[inline(always)]
    fn add_gram<S: Simd>(
        &self,
        simd: S,
        blocks: Range<usize>,
        weights: &[f64],
        lower: &mut Mat<f64>,
    ) {
        for first in blocks.clone().step_by(CHUNK_BLOCKS) {
            let chunk = first..blocks.end.min(first + CHUNK_BLOCKS);
            if Vector::<f64, S>::IS_ONE_REGISTER {
                self.add_dense_gram::<S, 4>(simd, chunk, weights, lower);
            } else {
                self.add_dense_gram::<S, 2>(simd, chunk, weights, lower);
            }
        }
        let rows = blocks.start * BLOCK_ROWS..self.rows().min(blocks.end * BLOCK_ROWS);
        match &self.sparse_values {
            _ if self.sparse_terms.is_empty() => {}
            Some(values) => self.add_sparse_gram(simd, rows, Some(values.wide()), weights, lower),
            None => self.add_sparse_gram(simd, rows, None, weights, lower),
        }
    }

    /// The products of dense terms, in tiles of `N` by `N`.
    #[inline(always)]
    fn add_dense_gram<S: Simd, const N: usize>(
        &self,
        simd: S,
        blocks: Range<usize>,
        weights: &[f64],
        lower: &mut Mat<f64>,
    ) {
        let columns = self.dense_terms.len();
        let panels = &self.panels.wide().as_chunks::<BLOCK_ROWS>().0
            [blocks.start * columns..blocks.end * columns];
        let weights = &weights.as_chunks::<BLOCK_ROWS>().0[blocks];
        // A tile that overhangs the last column repeats it, and the repeats are dropped.
        let tile =
            |first: usize| -> [usize; N] { std::array::from_fn(|k| (first + k).min(columns - 1)) };
        let mut weighted = [[[Pack::zero(); N]; SLOTS]; CHUNK_BLOCKS];
        for left in (0..columns).step_by(N) {
            for ((weighted, panel), weights) in
                weighted.iter_mut().zip(panels.chunks_exact(columns)).zip(weights)
            {
                for (slot, weighted) in weighted.iter_mut().enumerate() {
                    for (product, column) in weighted.iter_mut().zip(tile(left)) {
                        *product = (Spread::Rows.read(simd, &panel[column], slot)
                            * Spread::Rows.read(simd, weights, slot))
                        .pack();
                    }
                }
            }
            for right in (0..=left).step_by(N) {
                let mut sums = [[Vector::zero(simd); N]; N];
                for (weighted, panel) in weighted.iter().zip(panels.chunks_exact(columns)) {
                    for (slot, weighted) in weighted.iter().enumerate() {
                        for (sums, column) in sums.iter_mut().zip(tile(right)) {
                            let x = Spread::Rows.read(simd, &panel[column], slot);
                            for (sum, weighted) in sums.iter_mut().zip(weighted) {
                                *sum = x.mul_add(weighted.load(simd), *sum);
                            }
                        }
                    }
                }
                let mut totals = [[0.0; N]; N];
                for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                    *total = sum.sum();
                }
                for (b, totals) in (right..columns).zip(totals) {
                    for (a, total) in (left..columns).zip(totals).filter(|&(a, _)| a >= b) {
                        lower[(self.dense_terms[a] as usize, self.dense_terms[b] as usize)] +=
                            total;
                    }
                }
            }
        }
    }

    /// The products of sparse terms with each other and with the dense ones.
    #[inline(always)]
    fn add_sparse_gram<S: Simd>(
        &self,
        simd: S,
        rows: Range<usize>,
        values: Option<&[f64]>,
        weights: &[f64],
        lower: &mut Mat<f64>,
    ) {
        let columns = self.dense_terms.len();
        let width = columns.div_ceil(f64::LANES);
        let mut cross = Pack::<f64>::zeros(self.terms * width);
        let mut dense_rows = Pack::<f64>::zeros(BLOCK_ROWS * width);
        for first in rows
            .clone()
            .step_by(BLOCK_ROWS)
            .filter(|&first| self.starts[first] < self.starts[first + BLOCK_ROWS])
        {
            for (at, column) in
                self.panels.wide()[first * columns..].chunks(BLOCK_ROWS).take(columns).enumerate()
            {
                for (row, &x) in column.iter().enumerate() {
                    dense_rows[row * width + at / f64::LANES][at % f64::LANES] = x;
                }
            }
            for row in first..rows.end.min(first + BLOCK_ROWS) {
                let (dense_row, start) =
                    (&dense_rows[(row - first) * width..][..width], self.starts[row]);
                let terms = &self.sparse_terms[start..self.starts[row + 1]];
                let value = |entry: usize| values.map_or(1.0, |values| values[start + entry]);
                for (entry, &term) in terms.iter().enumerate() {
                    let factor = weights[row] * value(entry);
                    for (sum, x) in cross[term as usize * width..].iter_mut().zip(dense_row) {
                        *sum = (sum.load(simd) + x.load(simd) * factor).pack();
                    }
                    let sums = lower.col_as_slice_mut(term as usize);
                    for (later, &other) in (entry..).zip(&terms[entry..]) {
                        sums[other as usize] += factor * value(later);
                    }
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
