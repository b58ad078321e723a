//! Firth's (1993) fit: the maximum of the likelihood times Jeffreys' prior, which is always finite.

use std::cell::RefCell;

use likelihood::{Optimum, Problem, Stopping, maximise};

use crate::factor::Factor;
use crate::irls::{FINAL_GAIN, PointFit, has_converged, information_work, null_start};
use crate::linear::{Linear, OutputCovariances, information, means};

const MAX_STEPS: usize = 2000;
/// Where a gradient takes more work than this, the search stops at `COSTLY_GAIN`.
const COSTLY_WORK: usize = 50_000_000;
/// About 0.004 standard errors.
const COSTLY_GAIN: f64 = 1e-5;

/// The log-likelihood plus half the log determinant of the information, and its gradient.
pub(crate) fn penalised(problem: &Problem, theta: &[f64], gradient: &mut [f64]) -> f64 {
    with_information(problem, theta, gradient).map_or(f64::NEG_INFINITY, |(value, _)| value)
}

/// The same, with the factorised information. `None` where that is singular.
fn with_information(
    problem: &Problem,
    theta: &[f64],
    gradient: &mut [f64],
) -> Option<(f64, Factor)> {
    let (family, model) = (problem.family, Linear::of(problem));
    let means = means(problem, theta);
    let factor = Some(Factor::new(information(problem, &means)))
        .filter(|factor| factor.dependent.is_empty())?;
    let leverages = OutputCovariances::new(&problem.matrix, factor.inverse().as_ref());
    let (mut adjustments, mut slopes) = (Vec::with_capacity(means.len()), Vec::new());
    for (row, (mean, weight)) in means.chunks(model.outputs).zip(problem.weights()).enumerate() {
        slopes.clear();
        slopes.extend(
            (0..model.outputs)
                .map(|output| family.leverage_slope(mean, |a, b| leverages.at(row, a, b), output)),
        );
        let chained = |output| {
            slopes
                .iter()
                .enumerate()
                .map(|(a, slope)| slope * family.covariance(mean, a, output))
                .sum::<f64>()
        };
        adjustments.extend((0..model.outputs).map(|output| 0.5 * weight * chained(output)));
    }
    let value = model.on(problem).at(theta, gradient);
    gradient
        .iter_mut()
        .zip(problem.matrix.transpose_times(&adjustments, model.outputs))
        .for_each(|(slope, adjustment)| *slope += adjustment);
    Some((value + 0.5 * factor.ln_determinant(), factor))
}

pub(crate) fn fit(problem: &Problem) -> PointFit {
    let factor_at = |theta: &[f64]| Factor::new(information(problem, &means(problem, theta)));
    // Each gradient factorises the information anyway, so the latest one preconditions every step.
    let latest = RefCell::new(factor_at(&null_start(problem)));
    let objective = |theta: &[f64], gradient: &mut [f64]| {
        let Some((value, factor)) = with_information(problem, theta, gradient) else {
            return f64::NEG_INFINITY;
        };
        latest.replace(factor);
        value
    };
    let gain = if information_work(problem) > COSTLY_WORK { COSTLY_GAIN } else { FINAL_GAIN };
    let start = Optimum::at(objective, null_start(problem));
    let best = maximise(
        objective,
        start,
        |gradient| latest.borrow().solve(gradient),
        Stopping { gain, iterations: MAX_STEPS },
        |_| true,
    );
    let factor = factor_at(&best.theta);
    PointFit {
        covariance: factor.inverse(),
        sigma: 1.0,
        log_likelihood: problem
            .full_log_likelihood(Linear::of(problem).on(problem).value(&best.theta), 1.0),
        iterations: best.iterations,
        converged: best.value.is_finite() && has_converged(&best, &factor, 100.0 * gain),
        theta: best.theta,
    }
}
