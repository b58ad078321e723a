//! Two classes: a multinomial whose row function needs only one exponential.

use lanes::{Pack, Real, Simd, Vector};
use rand::Rng;

use super::distribution::{Distribution, Margin, Parts};
use super::multinomial::Multinomial;

const TWO_CLASSES: Multinomial = Multinomial { classes: 2 };

#[derive(Clone, Copy)]
pub(super) struct Binomial;

impl Distribution for Binomial {
    const HAS_FACTOR: bool = true;

    #[inline(always)]
    fn row<T: Real, S: Simd, const MEANS: bool>(
        self,
        simd: S,
        eta: &mut [Pack<T>],
        y: Vector<T, S>,
    ) -> Parts<T, S> {
        let output = eta[0].load(simd);
        let lesser_odds = (-output.abs()).exp();
        let factor = lesser_odds + 1.0;
        if MEANS {
            eta[0] = (output.if_positive(y.constant(1.0), lesser_odds) / factor).pack();
        }
        Parts { linear: y * output - output.max(y.constant(0.0)), factor }
    }

    fn link(self, means: &[f64]) -> Vec<f64> {
        TWO_CLASSES.link(means)
    }

    #[inline]
    fn covariance(self, mean: &[f64], _: usize, _: usize) -> f64 {
        TWO_CLASSES.covariance(mean, 0, 0)
    }

    fn leverage_slope(
        self,
        mean: &[f64],
        leverage: impl Fn(usize, usize) -> f64,
        output: usize,
    ) -> f64 {
        TWO_CLASSES.leverage_slope(mean, leverage, output)
    }

    fn margins(self, y: f64) -> Vec<Margin> {
        TWO_CLASSES.margins(y)
    }

    fn simulate(self, mean: &[f64], sigma: f64, rng: &mut impl Rng) -> f64 {
        TWO_CLASSES.simulate(mean, sigma, rng)
    }

    #[inline(always)]
    fn classes(self) -> Option<usize> {
        Some(2)
    }

    fn ratio_name(self) -> Option<&'static str> {
        TWO_CLASSES.ratio_name()
    }
}
