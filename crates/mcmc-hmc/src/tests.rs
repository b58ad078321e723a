//! Both samplers on a skewed target with known moments, at any stiffness.

use lanes::{Pack, Real};
use likelihood::{CurvatureBlock, Density, Target, Want};
use mcmc_draws::{Job, Run, Settings};

use crate::nuts;

const SHAPE: f64 = 5.0;

/// Two coordinates, each `centre + width ln G`, where G is Gamma(`SHAPE`, 1).
#[derive(Clone, Copy)]
struct LogGamma {
    centre: f64,
    width: f64,
    /// What is added to the log density.
    constant: f64,
}

const ORDINARY: LogGamma = LogGamma { centre: 0.0, width: 1.0, constant: 0.0 };
/// Its whole spread lies between two neighbouring `f32`s.
const STIFF: LogGamma = LogGamma { centre: 1.0, width: 1e-8, ..ORDINARY };

impl LogGamma {
    fn gamma(self, x: f64) -> f64 {
        ((x - self.centre) / self.width).exp()
    }

    fn sample<R>(self, sampler: fn(&Job) -> R) -> R {
        sampler(&Job {
            target: &self,
            modes: &[vec![self.centre + self.width * SHAPE.ln(); 2]],
            monitor: &|x: &[Pack], _| x.iter().map(|x| x.map(|x| self.gamma(x))).collect(),
            settings: &Settings::default(),
            progress: &|_| {},
        })
    }
}

impl<T: Real> Density<T> for LogGamma {
    fn log_density(&self, x: &[Pack<T>], _: Want, gradient: &mut [Pack<T>]) -> Pack<T> {
        for (slope, x) in gradient.iter_mut().zip(x) {
            *slope = x.map(|x| (SHAPE - self.gamma(x)) / self.width);
        }
        let each = |x| SHAPE * (x - self.centre) / self.width - self.gamma(x);
        x[0].map(each) + x[1].map(each) + self.constant
    }
}

impl Target for LogGamma {
    fn dimension(&self) -> usize {
        2
    }

    fn work(&self) -> usize {
        100
    }

    fn curvature(&self, _: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        (0..2).map(|at| CurvatureBlock::single(at, SHAPE / self.width.powi(2))).collect()
    }
}

/// A gamma's mean and variance are its shape k, and its fourth central moment is 3k² + 6k.
#[track_caller]
fn assert_gamma(run: &Run) {
    assert!(run.verdict.converged, "{:?}", run.verdict);
    for summary in &run.summaries {
        let effective = summary.ess_bulk.unwrap().min(summary.ess_tail.unwrap());
        let variance_error = ((2.0 * SHAPE * SHAPE + 6.0 * SHAPE) / effective).sqrt();
        assert!((summary.mean - SHAPE).abs() < 4.0 * (SHAPE / effective).sqrt(), "{summary:?}");
        assert!((summary.sd.powi(2) - SHAPE).abs() < 4.0 * variance_error, "{summary:?}");
    }
}

#[test]
fn hmc_finds_the_moments_of_a_skewed_target() {
    assert_gamma(&ORDINARY.sample(crate::sample));
}

#[test]
fn hmc_is_as_efficient_on_a_target_too_stiff_for_single_precision() {
    let (stiff, ordinary) = (STIFF.sample(crate::sample), ORDINARY.sample(crate::sample));
    assert_gamma(&stiff);
    let rate = |run: &Run| run.verdict.min_ess_bulk.unwrap() / run.iterations as f64;
    assert!(rate(&stiff) > 0.5 * rate(&ordinary));
}

#[test]
fn nuts_finds_the_moments_at_any_stiffness() {
    for target in [ORDINARY, STIFF] {
        assert_gamma(&target.sample(nuts::sample).unwrap());
    }
}

#[test]
fn a_density_that_is_nowhere_finite_is_an_error_from_nuts_and_a_failed_check_from_hmc() {
    let broken = LogGamma { constant: f64::NAN, ..ORDINARY };
    let error = broken.sample(nuts::sample).unwrap_err();
    assert!(error.to_string().starts_with("NUTS failed: "), "{error}");
    let verdict = broken.sample(crate::sample).verdict;
    assert!(!verdict.converged && verdict.divergences > 0);
}
