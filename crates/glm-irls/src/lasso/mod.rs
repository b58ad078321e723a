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
/// A path has at least this many points.
const FEWEST_POINTS: usize = 5;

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
    let largest = Solver::new(&terms, Loss::new(data, family), 0).largest_lambda();
    let is_wide = data.total_weight() < data.x.columns.len() as f64;
    let ratio: f64 = if is_wide { 1e-2 } else { 1e-4 };
    // When nothing varies with the outcome, every penalty gives the same fit. The scores of a
    // constant class never quite vanish, since its intercept would have to be infinite.
    let is_constant = intercept && data.offset.is_none() && data.y.iter().all(|&y| y == data.y[0]);
    let largest = largest.filter(|_| !is_constant).unwrap_or(1.0);
    (0..STEPS).map(|step| largest * ratio.powf(step as f64 / (STEPS - 1) as f64)).collect()
}

/// The fit at one penalty (finite, not negative), to full precision.
pub fn fit(data: &Dataset, family: Family, intercept: bool, lambda: f64) -> Point {
    let terms = standardise(data, intercept);
    Solver::new(&terms, Loss::new(data, family), 1).fit(lambda, Precision::Full)
}

/// The fits at descending penalties, closely enough to compare their predictions. The path ends
/// early once the fit no longer improves.
pub fn path(data: &Dataset, family: Family, intercept: bool, lambdas: &[f64]) -> Vec<Point> {
    let terms = standardise(data, intercept);
    let mut solver = Solver::new(&terms, Loss::new(data, family), lambdas.len());
    let mut points = Vec::new();
    for &lambda in lambdas {
        points.push(solver.fit(lambda, Precision::Path));
        if has_levelled_off(&points, family) {
            break;
        }
    }
    points
}

/// glmnet's stopping rules, which differ between measurements, classes and counts.
fn has_levelled_off(points: &[Point], family: Family) -> bool {
    let Some(recent) = points.last_chunk::<FEWEST_POINTS>() else {
        return false;
    };
    // Penalties from other rows may leave every slope zero for a while.
    if recent[FEWEST_POINTS - 2].coefficients[family.outputs()..].iter().all(|&slope| slope == 0.0)
    {
        return false;
    }
    let [oldest, .., previous, latest] = recent.each_ref().map(|point| point.deviance_explained);
    let (gain, least) = match family.classes() {
        _ if family.has_scale() => (latest - previous, 1e-5 * latest),
        Some(_) => (latest - previous, 1e-5),
        None => (latest - oldest, 1e-4 * latest),
    };
    latest > 0.999 || gain < least
}
