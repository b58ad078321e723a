//! Iteratively reweighted least squares with step control.
//!
//! Each round factorises the information and takes a line-searched Newton step. Where that
//! factorisation costs many gradients, quasi-Newton steps reuse it before the next round.

use design::SparseRow;
use faer::Mat;
use likelihood::{Model, Optimum, Problem, Stopping, Units, dot, maximise};

use crate::factor::Factor;
use crate::linear::Linear;

/// The gain in log-likelihood below which an estimate is final: about 1e-9 standard errors.
pub(crate) const FINAL_GAIN: f64 = 1e-18;
/// A search that rounding stops short of its goal has still converged below this gain.
const GOOD_ENOUGH_GAIN: f64 = 1e-11;
const MAX_ROUNDS: usize = 100;

/// An estimate of a linear model, on the scaled terms.
#[derive(Clone, Debug)]
pub struct PointFit {
    /// The coefficients, as term, then output.
    pub theta: Vec<f64>,
    /// Their covariance.
    pub covariance: Mat<f64>,
    /// The residual standard deviation of the scaled outcome, or 1.
    pub sigma: f64,
    /// The log-likelihood with all constants, in the user's units.
    pub log_likelihood: f64,
    /// The steps taken.
    pub iterations: usize,
    /// Whether the search met its stopping rule.
    pub converged: bool,
}

impl PointFit {
    /// One coefficient in the user's units, with its standard error.
    pub fn coefficient(&self, units: &Units, term: usize, output: usize) -> (f64, f64) {
        let (row, constant) = combination(units, self.theta.len() / units.x.terms(), term, output);
        let variance: f64 = row
            .iter()
            .flat_map(|&(a, x)| row.iter().map(move |&(b, y)| x * y * self.covariance[(a, b)]))
            .sum();
        (constant + row.iter().map(|&(at, x)| x * self.theta[at]).sum::<f64>(), variance.sqrt())
    }
}

/// The parameters that make up one coefficient in the user's units, and a constant to add.
pub(crate) fn combination(
    units: &Units,
    outputs: usize,
    term: usize,
    output: usize,
) -> (SparseRow, f64) {
    let (row, constant) = units.coefficient(term);
    (row.into_iter().map(|(term, x)| (term * outputs + output, x)).collect(), constant)
}

/// The constant prediction, as parameters.
pub(crate) fn null_start(problem: &Problem) -> Vec<f64> {
    let mut theta = vec![0.0; Linear::of(problem).parameters()];
    if problem.units.x.intercept {
        let rows = problem.matrix.rows();
        let offset = (0..rows).map(|row| problem.offset(row)).sum::<f64>() / rows as f64;
        let outputs = problem.family.null_outputs(problem.y(), Some(problem.weights()));
        theta.iter_mut().zip(outputs).for_each(|(intercept, output)| *intercept = output - offset);
    }
    theta
}

/// Roughly the vector operations in forming and factorising the information.
pub(crate) fn information_work(problem: &Problem) -> usize {
    let model = Linear::of(problem);
    let per_row = problem.matrix.entries() / problem.matrix.rows().max(1);
    problem.matrix.entries() * (4 + per_row / 8) * model.outputs * (model.outputs + 1) / 2
        + model.parameters().pow(3) / 24
}

/// How many steps to take on one factorisation.
pub(crate) fn steps_per_round(problem: &Problem) -> usize {
    (2 * information_work(problem) / Linear::of(problem).on(problem).work().max(1)).clamp(2, 12)
}

/// Climbs `objective` until a Newton step promises less than `round.gain`, or the value reaches
/// `enough`. `factor` must be near the curvature at `start`; the one returned is at the end point.
pub(crate) fn climb(
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    curvature: impl Fn(&[f64]) -> Mat<f64>,
    (mut best, mut factor): (Optimum, Factor),
    round: Stopping,
    enough: f64,
) -> (Optimum, Factor) {
    for _ in 0..MAX_ROUNDS {
        let before = best.iterations;
        best = maximise(
            &mut objective,
            best,
            |gradient| factor.solve(gradient),
            round,
            |best| best.value < enough,
        );
        if best.iterations == before || best.value >= enough {
            break;
        }
        factor = Factor::new(curvature(&best.theta));
    }
    best.converged = has_converged(&best, &factor, round.gain);
    (best, factor)
}

/// Whether a Newton step would gain no more than `gain`, or than rounding allows.
pub(crate) fn has_converged(best: &Optimum, curvature: &Factor, gain: f64) -> bool {
    dot(&best.gradient, &curvature.solve(&best.gradient)) <= 2.0 * gain.max(GOOD_ENOUGH_GAIN)
}
