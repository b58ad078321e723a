//! Firth's (1993) fit: the maximum of the likelihood times Jeffreys' prior, which is always finite.

use likelihood::{Optimum, Problem, Stopping};

use crate::factor::Factor;
use crate::irls::{FINAL_GAIN, PointFit, climb, null_start};
use crate::linear::{Linear, OutputCovariances, information, means};

/// Each gradient already costs a factorisation, so rounds are long to keep their secants.
const ROUND: Stopping = Stopping { gain: FINAL_GAIN, iterations: 15 };

/// The log-likelihood plus half the log determinant of the information, and its gradient.
pub(crate) fn penalised(problem: &Problem, theta: &[f64], gradient: &mut [f64]) -> f64 {
    let (family, model) = (problem.family, Linear::of(problem));
    let means = [means(problem, theta)];
    let factor = Factor::new(information(problem, &means));
    if !factor.dependent.is_empty() {
        return f64::NEG_INFINITY;
    }
    let leverages = OutputCovariances::new(&problem.matrix, factor.inverse().as_ref());
    let (mut adjustments, mut slopes) = (Vec::with_capacity(means[0].len()), Vec::new());
    for (row, (mean, weight)) in means[0].chunks(model.outputs).zip(problem.weights()).enumerate() {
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
    value + 0.5 * factor.ln_determinant()
}

pub(crate) fn fit(problem: &Problem) -> PointFit {
    let objective = |theta: &[f64], gradient: &mut [f64]| penalised(problem, theta, gradient);
    let curvature = |theta: &[f64]| information(problem, &[means(problem, theta)]);
    let start = Optimum::at(objective, null_start(problem));
    let factor = Factor::new(curvature(&start.theta));
    let (best, factor) = climb(objective, curvature, (start, factor), ROUND, f64::INFINITY);
    PointFit {
        covariance: factor.inverse(),
        sigma: 1.0,
        log_likelihood: problem
            .full_log_likelihood(Linear::of(problem).on(problem).value(&best.theta), 1.0),
        iterations: best.iterations,
        converged: best.converged && best.value.is_finite(),
        theta: best.theta,
    }
}
