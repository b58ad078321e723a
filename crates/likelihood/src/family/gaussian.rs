//! A number with normal errors. The row function has σ = 1; callers divide by σ².

use std::f64::consts::TAU;

use lanes::{Pack, Real, Simd, Vector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::distribution::{Distribution, Margin, Parts};

#[derive(Clone, Copy)]
pub(super) struct Gaussian;

impl Distribution for Gaussian {
    const HAS_FACTOR: bool = false;

    #[inline(always)]
    fn row<T: Real, S: Simd, const MEANS: bool>(
        self,
        simd: S,
        eta: &mut [Pack<T>],
        y: Vector<T, S>,
    ) -> Parts<T, S> {
        let residual = y - eta[0].load(simd);
        Parts { linear: residual * residual * -0.5, factor: y.constant(1.0) }
    }

    fn link(self, means: &[f64]) -> Vec<f64> {
        means.to_vec()
    }

    #[inline]
    fn covariance(self, _: &[f64], _: usize, _: usize) -> f64 {
        1.0
    }

    fn leverage_slope(self, _: &[f64], _: impl Fn(usize, usize) -> f64, _: usize) -> f64 {
        0.0
    }

    fn margins(self, _: f64) -> Vec<Margin> {
        vec![Margin { plus: Some(0), minus: None, unbounded: false }]
    }

    fn simulate(self, mean: &[f64], sigma: f64, rng: &mut impl Rng) -> f64 {
        mean[0] + sigma * rng.sample::<f64, _>(StandardNormal)
    }

    fn has_scale(self) -> bool {
        true
    }

    fn constant(self, _: f64) -> f64 {
        -0.5 * TAU.ln()
    }
}
