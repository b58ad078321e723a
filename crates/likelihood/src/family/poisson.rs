//! A count, with its log mean as the output.

use lanes::{Pack, Real, Simd, Vector};
use rand::{Rng, RngExt};
use statrs::function::factorial::ln_factorial;

use super::distribution::{Distribution, Margin, Parts, SMALLEST_MEAN};

#[derive(Clone, Copy)]
pub(super) struct Poisson;

impl Distribution for Poisson {
    const HAS_FACTOR: bool = false;

    #[inline(always)]
    fn row<T: Real, S: Simd, const MEANS: bool>(
        self,
        simd: S,
        eta: &mut [Pack<T>],
        y: Vector<T, S>,
    ) -> Parts<T, S> {
        let output = eta[0].load(simd);
        let mean = output.exp();
        if MEANS {
            eta[0] = mean.pack();
        }
        Parts { linear: y * output - mean, factor: y.constant(1.0) }
    }

    fn link(self, means: &[f64]) -> Vec<f64> {
        vec![means[0].max(SMALLEST_MEAN).ln()]
    }

    #[inline]
    fn covariance(self, mean: &[f64], _: usize, _: usize) -> f64 {
        mean[0]
    }

    fn leverage_slope(self, _: &[f64], leverage: impl Fn(usize, usize) -> f64, _: usize) -> f64 {
        leverage(0, 0)
    }

    fn margins(self, y: f64) -> Vec<Margin> {
        vec![Margin { plus: None, minus: Some(0), unbounded: y == 0.0 }]
    }

    fn simulate(self, mean: &[f64], _: f64, rng: &mut impl Rng) -> f64 {
        // A mean beyond the generator's range is its own draw, to all the digits that are kept.
        rand_distr::Poisson::new(mean[0]).map_or(mean[0].round(), |counts| rng.sample(counts))
    }

    fn ratio_name(self) -> Option<&'static str> {
        Some("rate ratio")
    }

    fn rejects(self, y: f64) -> Option<&'static str> {
        (y < 0.0 || y.fract() != 0.0).then_some("a count is a whole number, 0 or more")
    }

    fn constant(self, y: f64) -> f64 {
        -ln_factorial(y as u64)
    }
}
