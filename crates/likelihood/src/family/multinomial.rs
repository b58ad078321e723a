//! Many classes, by the softmax of contrasts against the first.

use lanes::{Pack, Real, Simd, Vector};
use rand::{Rng, RngExt};

use super::distribution::{Distribution, Margin, Parts, SMALLEST_MEAN};

#[derive(Clone, Copy)]
pub(super) struct Multinomial {
    pub(super) classes: usize,
}

impl Distribution for Multinomial {
    const HAS_FACTOR: bool = true;

    #[inline(always)]
    fn row<T: Real, S: Simd, const MEANS: bool>(
        self,
        simd: S,
        eta: &mut [Pack<T>],
        y: Vector<T, S>,
    ) -> Parts<T, S> {
        let (mut largest, mut chosen) = (Vector::zero(simd), Vector::zero(simd));
        for (class, output) in (1..).zip(eta.iter()) {
            largest = largest.max(output.load(simd));
            chosen = y.indicates(f64::from(class)).mul_add(output.load(simd), chosen);
        }
        let mut factor = (-largest).exp();
        for output in eta.iter_mut() {
            let odds = (output.load(simd) - largest).exp();
            factor = factor + odds;
            if MEANS {
                *output = odds.pack();
            }
        }
        if MEANS {
            let share = y.constant(1.0) / factor;
            for odds in eta {
                *odds = (odds.load(simd) * share).pack();
            }
        }
        Parts { linear: chosen - largest, factor }
    }

    fn link(self, means: &[f64]) -> Vec<f64> {
        let first = (1.0 - means.iter().sum::<f64>()).max(SMALLEST_MEAN);
        means.iter().map(|mean| (mean.max(SMALLEST_MEAN) / first).ln()).collect()
    }

    #[inline]
    fn covariance(self, mean: &[f64], a: usize, b: usize) -> f64 {
        mean[a] * (f64::from(a == b) - mean[b])
    }

    fn leverage_slope(
        self,
        mean: &[f64],
        leverage: impl Fn(usize, usize) -> f64,
        output: usize,
    ) -> f64 {
        let pull: f64 = mean.iter().enumerate().map(|(other, p)| leverage(output, other) * p).sum();
        leverage(output, output) - 2.0 * pull
    }

    fn margins(self, y: f64) -> Vec<Margin> {
        let rivals = (0..self.classes).filter(|&class| class != y as usize);
        rivals
            .map(|rival| Margin {
                plus: (y as usize).checked_sub(1),
                minus: rival.checked_sub(1),
                unbounded: true,
            })
            .collect()
    }

    fn simulate(self, mean: &[f64], _: f64, rng: &mut impl Rng) -> f64 {
        let mut left: f64 = rng.random();
        let drawn = mean.iter().position(|p| {
            left -= p;
            left < 0.0
        });
        drawn.map_or(0.0, |output| (output + 1) as f64)
    }

    #[inline(always)]
    fn classes(self) -> Option<usize> {
        Some(self.classes)
    }

    fn ratio_name(self) -> Option<&'static str> {
        Some("odds ratio")
    }
}
