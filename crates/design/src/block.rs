//! The two kernels under every model: a block of rows times weights, and its transpose.

use std::ops::Range;

use lanes::{Level, Pack, Real, Simd, Vector, dispatch, prefetch};

use crate::Matrix;

/// The rows in a block.
pub const BLOCK_ROWS: usize = 32;
const UNIT_TILE: usize = 3;

/// What the lanes of a pack stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// One parameter vector to a lane. A slot is one row.
    Chains,
    /// The same parameters in every lane. A slot is one row to a lane, and a sum over rows is
    /// left spread over the lanes.
    Rows,
}

impl Spread {
    /// One slot of per-row `values`.
    #[inline(always)]
    pub fn read<T: Real, S: Simd>(self, simd: S, values: &[T], slot: usize) -> Vector<T, S> {
        match self {
            Self::Chains => Vector::splat(simd, values[slot]),
            Self::Rows => Vector::read(simd, &values[slot * T::LANES..]),
        }
    }
}

/// Up to [`BLOCK_ROWS`] consecutive rows of a [`Matrix`].
///
/// Weights are laid out as term, then unit; outputs as slot, then unit.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub(crate) matrix: &'a Matrix,
    pub(crate) first_row: usize,
    /// What the lanes stand for.
    pub spread: Spread,
}

impl Block<'_> {
    /// The stored rows in the block, without padding.
    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.matrix.rows().min(self.first_row + BLOCK_ROWS)
    }

    /// The slots that products fill. The last may be padding, whose outputs are zero.
    #[inline]
    pub fn slots<T: Real>(&self) -> usize {
        match self.spread {
            Spread::Chains => self.rows().len().next_multiple_of(8),
            Spread::Rows => BLOCK_ROWS / T::LANES,
        }
    }

    /// The number of terms.
    #[inline]
    pub fn terms(&self) -> usize {
        self.matrix.terms
    }

    /// The vector path of the matrix.
    #[inline]
    pub fn level(&self) -> Level {
        self.matrix.level
    }

    /// Sets `outputs` to the block times `weights`, for `width` units.
    #[inline]
    pub fn times<T: Element>(&self, weights: &[Pack<T>], width: usize, outputs: &mut [Pack<T>]) {
        T::times(self, weights, width, outputs);
    }

    /// Adds the block's transpose times `residuals` to `sums`, for `width` units.
    #[inline]
    pub fn add_transpose_times<T: Element>(
        &self,
        residuals: &[Pack<T>],
        width: usize,
        sums: &mut [Pack<T>],
    ) {
        T::add_transpose_times(self, residuals, width, sums);
    }

    #[inline(always)]
    fn times_on<T: Real, S: Simd>(
        &self,
        simd: S,
        weights: &[Pack<T>],
        width: usize,
        outputs: &mut [Pack<T>],
    ) {
        let product = Product { block: self, simd, width };
        match self.spread {
            Spread::Chains if Vector::<T, S>::IS_ONE_REGISTER => {
                product.dense::<T, 8>(Spread::Chains, weights, outputs)
            }
            Spread::Chains => product.dense::<T, 4>(Spread::Chains, weights, outputs),
            Spread::Rows if T::PRECISE => product.dense::<T, 4>(Spread::Rows, weights, outputs),
            Spread::Rows => product.dense::<T, 2>(Spread::Rows, weights, outputs),
        }
        product.sparse::<T, false>(weights, outputs);
    }

    #[inline(always)]
    fn add_transpose_times_on<T: Real, S: Simd>(
        &self,
        simd: S,
        residuals: &[Pack<T>],
        width: usize,
        sums: &mut [Pack<T>],
    ) {
        let product = Product { block: self, simd, width };
        match self.spread {
            Spread::Chains => product.dense_transposed(Spread::Chains, residuals, sums),
            Spread::Rows => product.dense_transposed(Spread::Rows, residuals, sums),
        }
        product.sparse::<T, true>(residuals, sums);
    }
}

/// A precision that has the two kernels. They are compiled here once, not in each crate that uses them.
pub trait Element: Real {
    /// See [`Block::times`].
    fn times(block: &Block, weights: &[Pack<Self>], width: usize, outputs: &mut [Pack<Self>]);
    /// See [`Block::add_transpose_times`].
    fn add_transpose_times(
        block: &Block,
        residuals: &[Pack<Self>],
        width: usize,
        sums: &mut [Pack<Self>],
    );
}

macro_rules! element {
    ($($float:ty),*) => {$(
        impl Element for $float {
            fn times(block: &Block, weights: &[Pack<Self>], width: usize, outputs: &mut [Pack<Self>]) {
                dispatch!(block.level(), simd => block.times_on(simd, weights, width, outputs));
            }

            fn add_transpose_times(block: &Block, residuals: &[Pack<Self>], width: usize, sums: &mut [Pack<Self>]) {
                dispatch!(block.level(), simd => block.add_transpose_times_on(simd, residuals, width, sums));
            }
        }
    )*};
}

element!(f32, f64);

/// One product in progress. Each kernel holds `N` running sums in registers, which hides the
/// latency of the additions.
#[derive(Clone, Copy)]
struct Product<'a, S> {
    block: &'a Block<'a>,
    simd: S,
    width: usize,
}

impl<'a, S: Simd> Product<'a, S> {
    #[inline(always)]
    fn panel<T: Real>(self) -> &'a [[T; BLOCK_ROWS]] {
        let Block { matrix, first_row, .. } = self.block;
        let columns = matrix.dense_terms.len();
        T::view(&matrix.panels)[first_row * columns..][..BLOCK_ROWS * columns].as_chunks().0
    }

    #[inline(always)]
    fn dense<T: Real, const N: usize>(
        self,
        spread: Spread,
        weights: &[Pack<T>],
        outputs: &mut [Pack<T>],
    ) {
        if self.width == 1 {
            return Self { width: 1, ..self }.dense_units::<T, N, 1>(
                0..1,
                spread,
                weights,
                outputs,
            );
        }
        let tiled = self.tiled_units::<T>();
        self.dense_units::<T, N, UNIT_TILE>(0..tiled, spread, weights, outputs);
        self.dense_units::<T, N, 1>(tiled..self.width, spread, weights, outputs);
    }

    /// The units that are taken several at a time, which needs 32 registers.
    #[inline(always)]
    fn tiled_units<T: Real>(self) -> usize {
        if Vector::<T, S>::IS_ONE_REGISTER { self.width / UNIT_TILE * UNIT_TILE } else { 0 }
    }

    /// Takes `N` slots and `U` units at a time.
    #[inline(always)]
    fn dense_units<T: Real, const N: usize, const U: usize>(
        self,
        units: Range<usize>,
        spread: Spread,
        weights: &[Pack<T>],
        outputs: &mut [Pack<T>],
    ) {
        let Self { simd, width, block } = self;
        let (panel, terms) = (self.panel::<T>(), &block.matrix.dense_terms);
        let slots = Block { spread, ..*block }.slots::<T>().min(BLOCK_ROWS);
        for unit in units.step_by(U) {
            for tile in 0..slots / N {
                let mut sums = [[Vector::zero(simd); U]; N];
                for (column, &term) in panel.iter().zip(terms) {
                    if U == 1 {
                        // With one unit, a tall matrix is read faster than memory delivers it unasked.
                        let lines = if spread == Spread::Rows {
                            0..BLOCK_ROWS / T::LANES
                        } else {
                            tile..tile + 1
                        };
                        lines.for_each(|line| {
                            prefetch(
                                column,
                                BLOCK_ROWS * panel.len()
                                    + line * if spread == Spread::Rows { T::LANES } else { N },
                            )
                        });
                    }
                    let weights = &weights[term as usize * width + unit..][..U];
                    for (k, sums) in sums.iter_mut().enumerate() {
                        let x = spread.read(simd, column, tile * N + k);
                        for (sum, weight) in sums.iter_mut().zip(weights) {
                            *sum = x.mul_add(weight.load(simd), *sum);
                        }
                    }
                }
                for (k, sums) in sums.iter().enumerate() {
                    for (output, sum) in
                        outputs[(tile * N + k) * width + unit..][..U].iter_mut().zip(sums)
                    {
                        *output = sum.pack();
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn dense_transposed<T: Real>(
        self,
        spread: Spread,
        residuals: &[Pack<T>],
        sums: &mut [Pack<T>],
    ) {
        if self.width == 1 {
            return Self { width: 1, ..self }.dense_transposed_units::<T, 1>(
                0..1,
                spread,
                residuals,
                sums,
            );
        }
        let tiled = self.tiled_units::<T>();
        self.dense_transposed_units::<T, UNIT_TILE>(0..tiled, spread, residuals, sums);
        self.dense_transposed_units::<T, 1>(tiled..self.width, spread, residuals, sums);
    }

    #[inline(always)]
    fn dense_transposed_units<T: Real, const U: usize>(
        self,
        units: Range<usize>,
        spread: Spread,
        residuals: &[Pack<T>],
        sums: &mut [Pack<T>],
    ) {
        for unit in units.step_by(U) {
            let mut done = 0;
            if Vector::<T, S>::IS_ONE_REGISTER {
                done = self.dense_columns::<T, 8, U>((done, unit), spread, residuals, sums);
            }
            done = self.dense_columns::<T, 4, U>((done, unit), spread, residuals, sums);
            done = self.dense_columns::<T, 2, U>((done, unit), spread, residuals, sums);
            self.dense_columns::<T, 1, U>((done, unit), spread, residuals, sums);
        }
    }

    /// For `U` units, takes columns from `first` on, `N` at a time, and returns the first that it left.
    #[inline(always)]
    fn dense_columns<T: Real, const N: usize, const U: usize>(
        self,
        (first, unit): (usize, usize),
        spread: Spread,
        residuals: &[Pack<T>],
        sums: &mut [Pack<T>],
    ) -> usize {
        let Self { simd, width, block } = self;
        let tiles = self.panel::<T>()[first..].as_chunks::<N>().0;
        let slots = Block { spread, ..*block }.slots::<T>().min(BLOCK_ROWS);
        for (columns, terms) in
            tiles.iter().zip(block.matrix.dense_terms[first..].as_chunks::<N>().0)
        {
            let mut totals = [[Vector::zero(simd); U]; N];
            for slot in 0..slots {
                let residuals = &residuals[slot * width + unit..][..U];
                for (totals, column) in totals.iter_mut().zip(columns) {
                    let x = spread.read(simd, column, slot);
                    for (total, residual) in totals.iter_mut().zip(residuals) {
                        *total = x.mul_add(residual.load(simd), *total);
                    }
                }
            }
            for (totals, &term) in totals.iter().zip(terms) {
                for (sum, &total) in
                    sums[term as usize * width + unit..][..U].iter_mut().zip(totals)
                {
                    *sum = (sum.load(simd) + total).pack();
                }
            }
        }
        first + tiles.len() * N
    }

    /// Adds the sparse entries' part of the product, or of the transposed product, to `to`.
    #[inline(always)]
    fn sparse<T: Real, const TRANSPOSE: bool>(self, from: &[Pack<T>], to: &mut [Pack<T>]) {
        let matrix = self.block.matrix;
        if matrix.sparse_terms.is_empty() {
            return;
        }
        match (self.block.spread, &matrix.sparse_values) {
            (Spread::Rows, _) => self.sparse_lanes::<T, TRANSPOSE>(from, to),
            (Spread::Chains, Some(values)) => {
                self.sparse_units::<T, TRANSPOSE, 1>(0, Some(T::view(values)), from, to);
            }
            // A literal width lets the compiler drop the multiplications in the commonest case.
            (Spread::Chains, None) if self.width == 1 => {
                Self { width: 1, ..self }.sparse_units::<T, TRANSPOSE, 1>(0, None, from, to);
            }
            (Spread::Chains, None) => {
                let mut done = 0;
                if Vector::<T, S>::IS_ONE_REGISTER {
                    done = self.sparse_units::<T, TRANSPOSE, 12>(done, None, from, to);
                }
                done = self.sparse_units::<T, TRANSPOSE, 4>(done, None, from, to);
                self.sparse_units::<T, TRANSPOSE, 1>(done, None, from, to);
            }
        }
    }

    /// Takes units from `first` on, `N` at a time, and returns the first that it left.
    #[inline(always)]
    fn sparse_units<T: Real, const TRANSPOSE: bool, const N: usize>(
        self,
        first: usize,
        values: Option<&[T]>,
        from: &[Pack<T>],
        to: &mut [Pack<T>],
    ) -> usize {
        let Self { simd, width, block } = self;
        let rows = block.rows();
        let starts = &block.matrix.starts[rows.start..=rows.end];
        let tiles = (width - first) / N;
        for unit in (0..tiles).map(|tile| first + tile * N) {
            for (slot, &[start, end]) in starts.array_windows().enumerate() {
                let row = if TRANSPOSE { from } else { &*to };
                let mut held = [Vector::zero(simd); N];
                for (held, pack) in held.iter_mut().zip(&row[slot * width + unit..][..N]) {
                    *held = pack.load(simd);
                }
                for (entry, &term) in block.matrix.sparse_terms[start..end].iter().enumerate() {
                    let at = term as usize * width + unit;
                    let x = Vector::splat(
                        simd,
                        values.map_or(T::of(1.0), |values| values[start + entry]),
                    );
                    if TRANSPOSE {
                        for (sum, residual) in to[at..at + N].iter_mut().zip(&held) {
                            *sum = residual.mul_add(x, sum.load(simd)).pack();
                        }
                    } else {
                        for (sum, weight) in held.iter_mut().zip(&from[at..at + N]) {
                            *sum = weight.load(simd).mul_add(x, *sum);
                        }
                    }
                }
                if !TRANSPOSE {
                    for (pack, sum) in to[slot * width + unit..][..N].iter_mut().zip(&held) {
                        *pack = sum.pack();
                    }
                }
            }
        }
        first + tiles * N
    }

    /// With rows in the lanes, each sparse entry touches one lane.
    #[inline(always)]
    fn sparse_lanes<T: Real, const TRANSPOSE: bool>(self, from: &[Pack<T>], to: &mut [Pack<T>]) {
        let Self { width, block, .. } = self;
        let rows = block.rows();
        let values = block.matrix.sparse_values.as_ref().map(T::view);
        for (row, &[start, end]) in
            block.matrix.starts[rows.start..=rows.end].array_windows().enumerate()
        {
            let (slot, lane) = (row / T::LANES * width, row % T::LANES);
            let terms = block.matrix.sparse_terms[start..end].iter().enumerate();
            let entries = terms.map(|(entry, &term)| {
                (term as usize * width, values.map_or(T::of(1.0), |values| values[start + entry]))
            });
            for unit in 0..width {
                if TRANSPOSE {
                    let residual = from[slot + unit][lane];
                    entries.clone().for_each(|(at, x)| to[at + unit][lane] += x * residual);
                } else {
                    to[slot + unit][lane] += entries
                        .clone()
                        .fold(T::of(0.0), |sum, (at, x)| sum + x * from[at + unit][0]);
                }
            }
        }
    }
}
