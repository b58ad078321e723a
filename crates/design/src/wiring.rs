//! How weights are laid out in packs for their product with a matrix.

use lanes::{Pack, Real, Simd, Vector, dispatch};

use crate::{BLOCK_ROWS, Block, Element, Matrix, Spread};

/// The layout of the weights of `width` units, for one set of them or a set to each lane.
///
/// A single set is normally repeated in every lane. Sparse rows then fill one lane at a time, so
/// where it is cheaper the units take the lanes instead, and each block's products are transposed.
#[derive(Clone, Copy, Debug)]
pub struct Wiring {
    /// What the lanes of the products stand for.
    pub spread: Spread,
    width: usize,
    /// The packs that hold one term's weights, if the units are in the lanes.
    across: Option<usize>,
}

impl Wiring {
    /// One set of weights to a lane.
    pub fn chains(width: usize) -> Self {
        Self { spread: Spread::Chains, width, across: None }
    }

    /// The cheaper layout for a single set of weights.
    pub fn single<T: Real>(matrix: &Matrix, width: usize) -> Self {
        let (packs, sparse) = (width.div_ceil(T::LANES), matrix.sparse_terms.len());
        let transposing = matrix.rows() * (2 + T::LANES.ilog2() as usize);
        // Repeated weights crowd the cache, which about doubles the cost of a dense product.
        let repeated = width * (2 * (matrix.entries() - sparse) / T::LANES + sparse);
        let across = (packs * (matrix.entries() + transposing) < repeated).then_some(packs);
        Self { spread: Spread::Rows, width, across }
    }

    /// The packs that each term's weights take.
    pub fn packs_per_term(&self) -> usize {
        self.across.unwrap_or(self.width)
    }

    /// The packs of working space that the products need.
    pub fn spare(&self) -> usize {
        BLOCK_ROWS * self.across.unwrap_or(0)
    }

    /// A single set of weights, given as term, then unit.
    pub fn lay_out<T: Real>(&self, weights: &[f64]) -> Vec<Pack<T>> {
        if self.across.is_none() {
            return lanes::splat(weights);
        }
        let runs = weights.chunks(self.width).flat_map(|units| units.chunks(T::LANES));
        runs.map(|units| Pack::from_fn(|lane| units.get(lane).copied().unwrap_or(0.0))).collect()
    }

    /// The totals of a single set's transposed products, as term, then unit.
    pub fn total<T: Real>(&self, sums: &[Pack<T>], totals: &mut [f64]) {
        if self.across.is_none() {
            return totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = sum.sum());
        }
        let runs = totals.chunks_mut(self.width).flat_map(|units| units.chunks_mut(T::LANES));
        for (totals, sums) in runs.zip(sums) {
            totals.iter_mut().zip(sums.iter()).for_each(|(total, sum)| *total = sum.wide());
        }
    }

    /// [`Block::times`], for weights in this layout.
    pub fn times<T: Element>(
        &self,
        block: &Block,
        weights: &[Pack<T>],
        outputs: &mut [Pack<T>],
        spare: &mut [Pack<T>],
    ) {
        let Some(packs) = self.across else { return block.times(weights, self.width, outputs) };
        Block { spread: Spread::Chains, ..*block }.times(weights, packs, spare);
        dispatch!(block.level(), simd => {
            for (rows, slot) in spare.chunks(T::LANES * packs).zip(outputs.chunks_mut(self.width)) {
                for (run, units) in slot.chunks_mut(T::LANES).enumerate() {
                    transpose(simd, (&rows[run..], packs), (units, 1));
                }
            }
        });
    }

    /// [`Block::add_transpose_times`], for sums in this layout.
    pub fn add_transpose_times<T: Element>(
        &self,
        block: &Block,
        residuals: &[Pack<T>],
        sums: &mut [Pack<T>],
        spare: &mut [Pack<T>],
    ) {
        let Some(packs) = self.across else {
            return block.add_transpose_times(residuals, self.width, sums);
        };
        dispatch!(block.level(), simd => {
            for (rows, slot) in spare.chunks_mut(T::LANES * packs).zip(residuals.chunks(self.width)) {
                for (run, units) in slot.chunks(T::LANES).enumerate() {
                    transpose(simd, (units, 1), (&mut rows[run..], packs));
                }
            }
        });
        Block { spread: Spread::Chains, ..*block }.add_transpose_times(spare, packs, sums);
    }
}

/// Exchanges packs and lanes in a square. Each side is a slice with the stride of its packs; those
/// that `from` lacks are zero, and those that `to` lacks are dropped.
#[inline(always)]
fn transpose<T: Real, S: Simd>(
    simd: S,
    (from, from_stride): (&[Pack<T>], usize),
    (to, to_stride): (&mut [Pack<T>], usize),
) {
    const MOST_LANES: usize = f32::LANES;
    let mut square = [Vector::zero(simd); MOST_LANES];
    for (at, vector) in square[..T::LANES].iter_mut().enumerate() {
        if let Some(pack) = from.get(at * from_stride) {
            *vector = pack.load(simd);
        }
    }
    // Each perfect shuffle rotates the bits of an entry's number by one place.
    for _ in 0..T::LANES.ilog2() {
        let before = square;
        for at in 0..T::LANES / 2 {
            (square[2 * at], square[2 * at + 1]) = before[at].interleave(before[at + T::LANES / 2]);
        }
    }
    for (at, vector) in square[..T::LANES].iter().enumerate() {
        if let Some(pack) = to.get_mut(at * to_stride) {
            *pack = vector.pack();
        }
    }
}
