//! Maximum likelihood: the rank check, the climb, and Firth's fit where no maximum exists.

use design::{Columns, Dataset};
use faer::{Mat, Scale};
use likelihood::{Family, Optimum, Problem, Stopping, Units};

use crate::factor::Factor;
use crate::firth;
use crate::irls::{FINAL_GAIN, PointFit, climb, null_start, steps_per_round};
use crate::linear::{Linear, constant_information, information, means};
use crate::reduction::least_squares;
use crate::separation::{self, Separation};

/// Why there is no maximum-likelihood fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MleError {
    /// The terms could fit any outcome exactly.
    #[error("{terms} terms cannot be estimated from {rows} rows without a penalty")]
    TooFewRows {
        /// The number of observations.
        rows: usize,
        /// The number of terms, the intercept included.
        terms: usize,
    },
    /// Every column is zero and there is no intercept.
    #[error("there is no term to estimate")]
    NoTerms,
}

/// A column that adds nothing to the terms before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aliased {
    /// The column.
    pub column: usize,
    /// The columns that it is a combination of; none if it is constant.
    pub with: Vec<usize>,
}

/// A maximum-likelihood fit, or Firth's where the data are separated.
#[derive(Debug)]
pub struct Mle {
    /// The rows, with only the kept columns.
    pub problem: Problem,
    /// The estimate for those.
    pub fit: PointFit,
    /// The source column of each kept one.
    pub kept: Vec<usize>,
    /// The columns left out.
    pub aliased: Vec<Aliased>,
    /// Present if no maximum exists, in which case `fit` is Firth's.
    pub separation: Option<Separation>,
}

fn aliased_in(problem: &Problem, gram: &Factor) -> Vec<Aliased> {
    let column = |term: usize| term.checked_sub(problem.units.x.first_slope());
    let aliased = |&term: &usize| {
        let with =
            gram.combination(term).into_iter().filter_map(|(term, _)| column(term)).collect();
        Some(Aliased { column: column(term)?, with })
    };
    gram.dependent.iter().filter_map(aliased).collect()
}

/// The columns that depend on earlier ones.
pub fn aliased_columns(problem: &Problem) -> Vec<Aliased> {
    aliased_in(problem, &Factor::new(problem.matrix.gram(problem.weights())))
}

/// Whether some direction raises the likelihood for ever.
pub fn is_separated(problem: &Problem) -> bool {
    let start = first_round(problem, &problem.matrix.gram(problem.weights()));
    separation::find(problem, &climb_likelihood(problem, start, separation::ROUGH_GAIN).0).is_some()
}

/// Fits by maximum likelihood. Of a dependent set of columns, the later one is left out.
pub fn fit_mle(data: &Dataset, family: Family, intercept: bool) -> Result<Mle, MleError> {
    let (rows, terms) =
        (data.total_weight() as usize, data.x.columns.len() + usize::from(intercept));
    if terms >= rows {
        return Err(MleError::TooFewRows { rows, terms });
    }
    let mut problem = Problem::new(data, family, intercept);
    let mut gram = problem.matrix.gram(problem.weights());
    let factor = Factor::new(gram.clone());
    if factor.dependent.len() == terms {
        return Err(MleError::NoTerms);
    }
    let aliased = aliased_in(&problem, &factor);
    let kept: Vec<usize> = (0..data.x.columns.len())
        .filter(|&column| aliased.iter().all(|aliased| aliased.column != column))
        .collect();
    if !aliased.is_empty() {
        let terms: Vec<usize> =
            (0..terms).filter(|term| factor.dependent.binary_search(term).is_err()).collect();
        gram = Mat::from_fn(terms.len(), terms.len(), |a, b| gram[(terms[a], terms[b])]);
        problem = keep_columns(problem, data, &kept);
    }
    let (fit, separation) = if family.has_scale() {
        (fit_with_scale(&problem, gram), None)
    } else {
        fit_without_scale(&problem, &gram)
    };
    let separation = separation.map(|found| found.named(data, &problem, &kept));
    Ok(Mle { problem, fit, kept, aliased, separation })
}

fn keep_columns(problem: Problem, data: &Dataset, kept: &[usize]) -> Problem {
    let Problem { family, units, matrix, .. } = problem;
    drop(matrix);
    let x = Columns {
        rows: data.x.rows,
        columns: kept.iter().map(|&column| data.x.columns[column].clone()).collect(),
    };
    let scaling = design::Scaling {
        columns: kept.iter().map(|&column| units.x.columns[column]).collect(),
        ..units.x
    };
    Problem::in_units(&Dataset { x, ..data.clone() }, family, Units { x: scaling, ..units })
}

fn fit_with_scale(problem: &Problem, gram: Mat<f64>) -> PointFit {
    let factor = Factor::new(gram);
    let (best, squares) = least_squares(problem, &factor);
    let variance = squares / (problem.count - best.theta.len() as f64);
    PointFit {
        covariance: factor.inverse() * Scale(variance),
        sigma: variance.sqrt(),
        log_likelihood: problem
            .full_log_likelihood(-0.5 * squares, (squares / problem.count).sqrt()),
        iterations: best.iterations,
        converged: best.theta.iter().all(|x| x.is_finite()),
        theta: best.theta,
    }
}

fn fit_without_scale(problem: &Problem, gram: &Mat<f64>) -> (PointFit, Option<separation::Found>) {
    let rough = climb_likelihood(problem, first_round(problem, gram), separation::ROUGH_GAIN);
    if let Some(found) = separation::find(problem, &rough.0) {
        return (firth::fit(problem), Some(found));
    }
    let (best, factor) = climb_likelihood(problem, rough, FINAL_GAIN);
    let fit = PointFit {
        covariance: factor.inverse(),
        sigma: 1.0,
        log_likelihood: problem.full_log_likelihood(best.value, 1.0),
        iterations: best.iterations,
        converged: best.converged && factor.dependent.is_empty(),
        theta: best.theta,
    };
    (fit, None)
}

/// The constant prediction, whose information is the Gram matrix times one covariance.
pub(crate) fn first_round(problem: &Problem, gram: &Mat<f64>) -> (Optimum, Factor) {
    let (model, theta) = (Linear::of(problem), null_start(problem));
    let outputs = model.outputs;
    let mean =
        problem.family.means(&problem.family.null_outputs(problem.y(), Some(problem.weights())));
    let mean =
        if problem.units.x.intercept { mean } else { problem.family.means(&theta[..outputs]) };

    (
        Optimum::at(|theta, gradient| model.on(problem).at(theta, gradient), theta),
        Factor::new(constant_information(gram.clone(), problem.family, &mean)),
    )
}

pub(crate) fn climb_likelihood(
    problem: &Problem,
    from: (Optimum, Factor),
    gain: f64,
) -> (Optimum, Factor) {
    let model = Linear::of(problem);
    climb(
        |theta, gradient| model.on(problem).at(theta, gradient),
        |theta| information(problem, &means(problem, theta)),
        from,
        Stopping { gain, iterations: steps_per_round(problem) },
        separation::proof_of_complete(problem),
    )
}
