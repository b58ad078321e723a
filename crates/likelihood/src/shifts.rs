//! How far changes to a few terms move the mean responses, without multiplying the rest again.

use std::ops::Range;

use design::{BLOCK_ROWS, Block, Change, Matrix, Spread};
use lanes::{Pack, Real, Simd, dispatch};
use rayon::prelude::*;

use crate::predict::batches;
use crate::{Family, Layers, Model, Slots};

/// A model on the rows as they are.
pub struct Baseline<'a> {
    /// The map from parameters to outputs.
    pub model: &'a dyn Model,
    /// The kind of outcome.
    pub family: Family,
    /// The scaled rows.
    pub matrix: &'a Matrix,
    /// Each stored row's offset.
    pub offsets: &'a [f64],
    /// Each stored row's weight.
    pub weights: &'a [f64],
}

/// The rows of one block that a change moves.
type Moved = Vec<usize>;

/// One block under one batch of parameter vectors.
struct Workspace {
    products: Vec<Pack>,
    means: Vec<Pack>,
    scratch: Vec<Pack>,
}

impl Baseline<'_> {
    /// For each change, the weighted sum over rows of the move in each mean, as parameter vector,
    /// then output.
    pub fn shifts(&self, changes: &[Change], thetas: &[&[f64]]) -> Vec<Vec<f64>> {
        let (batches, outputs) = (batches(thetas), self.family.outputs());
        let work = self.matrix.rows() * batches.len() * changes.len() * self.model.width();
        let parts = self.matrix.parts(20 * work, batches.len() * changes.len());
        let parts: Vec<Vec<Pack>> =
            parts.into_par_iter().map(|blocks| self.sum_part(blocks, changes, &batches)).collect();
        let total = |change: usize, theta: usize, output: usize| {
            let at = (theta / f64::LANES * changes.len() + change) * outputs + output;
            parts.iter().map(|sums| sums[at][theta % f64::LANES]).sum()
        };
        let of_change = |change| {
            (0..thetas.len() * outputs)
                .map(|at| total(change, at / outputs, at % outputs))
                .collect()
        };
        (0..changes.len()).map(of_change).collect()
    }

    /// The sums as batch, then change, then output.
    fn sum_part(
        &self,
        blocks: Range<usize>,
        changes: &[Change],
        batches: &[Vec<Pack>],
    ) -> Vec<Pack> {
        let (model, outputs) = (self.model, self.family.outputs());
        let mut sums = Pack::zeros(batches.len() * changes.len() * outputs);
        let mut space = Workspace {
            products: Pack::zeros(model.products().len()),
            means: Pack::zeros(BLOCK_ROWS * outputs),
            scratch: Pack::zeros(model.scratch()),
        };
        for block in blocks.map(|number| self.matrix.block(number, Spread::Chains)) {
            let moved = |change: &Change| block.rows().filter(|&row| change.moves(row)).collect();
            let moved: Vec<Moved> = changes.iter().map(moved).collect();
            for (theta, sums) in batches.iter().zip(sums.chunks_mut(changes.len() * outputs)) {
                self.start(&block, theta, &mut space);
                for ((change, rows), sums) in
                    changes.iter().zip(&moved).zip(sums.chunks_mut(outputs))
                {
                    if !rows.is_empty() {
                        dispatch!(block.level(), simd => {
                            self.add_shifts(simd, (change, rows), theta, &mut space, sums);
                        });
                    }
                }
            }
        }
        sums
    }

    /// Fills in the block's products and means before any change.
    fn start(&self, block: &Block, theta: &[Pack], space: &mut Workspace) {
        let Workspace { products, means, scratch } = space;
        block.times(theta, self.model.width(), products);
        scratch[self.model.products()].copy_from_slice(products);
        let found = self.means(theta, self.offsets[block.rows()].iter().copied(), scratch);
        means[..found.len()].copy_from_slice(found);
    }

    /// The means of as many slots as there are `offsets`, whose products are in `scratch`.
    #[inline(always)]
    fn means<'s>(
        &self,
        theta: &[Pack],
        offsets: impl ExactSizeIterator<Item = f64>,
        scratch: &'s mut [Pack],
    ) -> &'s [Pack] {
        let slots = Slots { count: offsets.len(), level: self.matrix.level() };
        let upper = &theta[self.matrix.terms() * self.model.width()..];
        Layers::<f64>::forward(self.model, slots, upper, scratch);
        let eta = &mut scratch[..slots.count * self.family.outputs()];
        for (eta, offset) in eta.chunks_exact_mut(self.family.outputs()).zip(offsets) {
            if offset != 0.0 {
                eta.iter_mut().for_each(|eta| *eta = *eta + offset);
            }
        }
        self.family.to_means(slots.level, eta);
        eta
    }

    #[inline(always)]
    fn add_shifts<S: Simd>(
        &self,
        simd: S,
        (change, rows): (&Change, &Moved),
        theta: &[Pack],
        space: &mut Workspace,
        sums: &mut [Pack],
    ) {
        let (width, outputs) = (self.model.width(), sums.len());
        let products = &mut space.scratch[self.model.products()];
        for unit in 0..width {
            for (slot, &row) in rows.iter().enumerate() {
                let mut product = space.products[row % BLOCK_ROWS * width + unit].load(simd);
                for &(term, step) in change.steps(row) {
                    product = theta[term * width + unit]
                        .load(simd)
                        .mul_add(product.constant(step), product);
                }
                products[slot * width + unit] = product.pack();
            }
        }
        let offsets = rows.iter().map(|&row| self.offsets[row] + change.offset(row));
        let after = self.means(theta, offsets, &mut space.scratch);
        for (output, sum) in sums.iter_mut().enumerate() {
            let mut total = sum.load(simd);
            for (slot, &row) in rows.iter().enumerate() {
                let before = space.means[row % BLOCK_ROWS * outputs + output].load(simd);
                total = total
                    + (after[slot * outputs + output].load(simd) - before) * self.weights[row];
            }
            *sum = total.pack();
        }
    }
}
