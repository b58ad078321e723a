//! The lasso for every family, as a path of fits from the largest penalty down.
//!
//! The objective is glmnet's (Friedman, Hastie and Tibshirani, 2010): the mean negative
//! log-likelihood, with a variance of 1 if the family has one, plus `lambda` times the sum over
//! slopes of `sd * |slope|`, where a column's `sd` has divisor n. The intercept is free and a
//! constant column gets no slope. Beyond two classes every class has its own penalised slopes, so
//! that the fit does not depend on which class comes first.

mod curvature;
mod face;
mod loss;
mod newton;
mod quadratic;
mod solver;
mod state;
mod terms;
#[cfg(test)]
mod tests;

use design::Dataset;
use likelihood::Family;

use loss::Loss;
use solver::{Precision, Solver};
use terms::standardise;

/// The number of default penalties.
const STEPS: usize = 100;
/// A default path has at least this many points.
const FEWEST_POINTS: usize = 5;

/// Fits in the order of their penalties.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// One fit for each penalty.
    pub points: Vec<Point>,
}

/// The fit at one penalty.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// The penalty, on glmnet's scale.
    pub lambda: f64,
    /// Raw units, laid out `[term][output]`; term 0 is the intercept (0 if there is none).
    /// Beyond two classes they are contrasts against class 0.
    pub coefficients: Vec<f64>,
    /// The share of the null deviance that the fit explains.
    pub deviance_explained: f64,
    /// Whether the optimality conditions were met within the work budget.
    pub converged: bool,
}

/// The default penalties: 100 values, descending evenly in the logarithm from the least that
/// leaves every slope zero. The last is 0.0001 of the first, or 0.01 with fewer rows than columns.
pub fn lambdas(data: &Dataset, family: Family, intercept: bool) -> Vec<f64> {
    let terms = standardise(data, intercept);
    default_lambdas(data, Solver::new(&terms, Loss::new(data, family), 0).largest_lambda())
}

/// One point for each of `lambdas` (finite, not negative), in their order.
///
/// With no `lambdas`, follows the default penalties and stops once the fit no longer improves:
/// cross-validate over that path's penalties, then refit with `&[chosen]`. The smallest penalty
/// given is solved to full precision, the others closely enough to compare their predictions.
pub fn fit(data: &Dataset, family: Family, intercept: bool, lambdas: &[f64]) -> Path {
    if lambdas.is_empty() {
        return default_path(data, family, intercept);
    }
    let terms = standardise(data, intercept);
    let mut solver = Solver::new(&terms, Loss::new(data, family), lambdas.len());
    let mut order: Vec<usize> = (0..lambdas.len()).collect();
    order.sort_by(|&a, &b| lambdas[b].total_cmp(&lambdas[a]));
    let solve = |&index: &usize| {
        let precision =
            if order.last() == Some(&index) { Precision::Full } else { Precision::Path };
        (index, solver.fit(lambdas[index], precision))
    };
    let mut points: Vec<_> = order.iter().map(solve).collect();
    points.sort_by_key(|&(index, _)| index);
    Path { points: points.into_iter().map(|(_, point)| point).collect() }
}

fn default_path(data: &Dataset, family: Family, intercept: bool) -> Path {
    let terms = standardise(data, intercept);
    let mut solver = Solver::new(&terms, Loss::new(data, family), STEPS);
    let mut points = Vec::new();
    for lambda in default_lambdas(data, solver.largest_lambda()) {
        points.push(solver.fit(lambda, Precision::Path));
        if has_levelled_off(&points, family) {
            break;
        }
    }
    Path { points }
}

fn default_lambdas(data: &Dataset, largest: Option<f64>) -> Vec<f64> {
    let is_wide = data.total_weight() < data.x.columns.len() as f64;
    let ratio: f64 = if is_wide { 1e-2 } else { 1e-4 };
    // When nothing varies with the outcome, every penalty gives the same fit.
    let largest = largest.unwrap_or(1.0);
    (0..STEPS).map(|step| largest * ratio.powf(step as f64 / (STEPS - 1) as f64)).collect()
}

/// glmnet's stopping rules, which differ between measurements, classes and counts.
fn has_levelled_off(points: &[Point], family: Family) -> bool {
    let Some(recent) = points.last_chunk::<FEWEST_POINTS>() else {
        return false;
    };
    let [oldest, .., previous, latest] = recent.each_ref().map(|point| point.deviance_explained);
    let (gain, least) = match family.classes() {
        _ if family.has_scale() => (latest - previous, 1e-5 * latest),
        Some(_) => (latest - previous, 1e-5),
        None => (latest - oldest, 1e-4 * latest),
    };
    latest > 0.999 || gain < least
}
