//! What a family must define.

use lanes::{Pack, Real, Simd, Vector};
use rand::Rng;

/// Keeps the link of an outcome that never occurs finite.
pub(super) const SMALLEST_MEAN: f64 = 1e-10;

/// A row's log density at σ = 1, without constants, as `linear - ln(factor)`. Kernels multiply
/// many factors and take one logarithm.
pub(super) struct Parts<T: Real, S: Simd> {
    pub(super) linear: Vector<T, S>,
    pub(super) factor: Vector<T, S>,
}

/// The difference `eta[plus] - eta[minus]`, where `None` stands for zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Margin {
    /// The output that counts for it.
    pub plus: Option<usize>,
    /// The output that counts against it.
    pub minus: Option<usize>,
    /// Whether the likelihood keeps rising as it grows. If not, it peaks at a finite value.
    pub unbounded: bool,
}

/// An exponential family with its canonical link. [`Family`](super::Family) documents the methods
/// that it forwards.
pub(super) trait Distribution: Copy {
    /// Whether [`Parts::factor`] can be other than 1.
    const HAS_FACTOR: bool;

    /// The log density of `y`. With `MEANS`, also replaces the row's outputs by their means.
    fn row<T: Real, S: Simd, const MEANS: bool>(
        self,
        simd: S,
        eta: &mut [Pack<T>],
        y: Vector<T, S>,
    ) -> Parts<T, S>;

    /// The outputs that have these means.
    fn link(self, means: &[f64]) -> Vec<f64>;

    fn covariance(self, mean: &[f64], a: usize, b: usize) -> f64;

    fn leverage_slope(
        self,
        mean: &[f64],
        leverage: impl Fn(usize, usize) -> f64,
        output: usize,
    ) -> f64;

    fn margins(self, y: f64) -> Vec<Margin>;

    fn simulate(self, mean: &[f64], sigma: f64, rng: &mut impl Rng) -> f64;

    #[inline(always)]
    fn classes(self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn outputs(self) -> usize {
        self.classes().map_or(1, |classes| classes - 1)
    }

    fn has_scale(self) -> bool {
        false
    }

    fn ratio_name(self) -> Option<&'static str> {
        None
    }

    fn rejects(self, _y: f64) -> Option<&'static str> {
        None
    }

    fn constant(self, _y: f64) -> f64 {
        0.0
    }
}
