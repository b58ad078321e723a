//! The lasso, at a given penalty or the one that cross-validation prefers.

use glm_irls::lasso::{self, Point};
use rayon::prelude::*;

use super::{INTERCEPT, Learnt, choose, heading, training};
use crate::cross::{DEFAULT_FOLDS, Plan, by_job};
use crate::parametric::Parametric;
use crate::predictor::Predictor;
use crate::results::{Coefficient, Diagnostics, FitSummary, Trial, Tuning};
use crate::sample::{Rows, Sample};
use crate::scoring::{Loss, Scored};
use crate::{Error, Note, Progress, Spec};

pub(super) fn learn(
    sample: &Sample,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let tuning = spec.lambda.is_none().then(|| tune(sample, spec, progress)).transpose()?;
    let chosen = tuning.as_ref().and_then(|tuning| tuning.trials[tuning.chosen].lambda);
    let lambda = spec.lambda.or(chosen).expect("a penalty is given or chosen");
    let point = lasso::fit(sample.data(), sample.family(), sample.encoding.intercept(), lambda);
    let coefficients = coefficients(sample, &point);
    let problem = (!point.converged)
        .then(|| "coordinate descent did not reach the optimum within its budget".into());
    let summary = FitSummary {
        lambda: Some(point.lambda),
        notes: vec![note(&point, &coefficients, tuning.as_ref())],
        coefficients,
        diagnostics: Diagnostics {
            converged: point.converged,
            problems: Vec::from_iter(problem),
            ..Diagnostics::default()
        },
        tuning,
        ..heading(sample, spec)
    };
    Ok(Learnt { predictor: predictor(sample, point), summary })
}

fn predictor(sample: &Sample, point: Point) -> Predictor {
    Parametric::from_coefficients(sample.family(), sample.terms.len(), point.coefficients).into()
}

fn tune(sample: &Sample, spec: &Spec, progress: &dyn Progress) -> Result<Tuning, Error> {
    let plan = Plan::new(sample, spec, spec.validation.folds.or(Some(DEFAULT_FOLDS)))?;
    progress.start("choosing the penalty", Some(plan.folds.len() as u64));
    let (family, intercept) = (sample.family(), sample.encoding.intercept());
    let lambdas = lasso::lambdas(sample.data(), family, intercept);
    let losses_along_path = |(): &(), train: &Sample, test: &Rows| -> Result<Vec<Loss>, Error> {
        let loss = |point| Scored::new(&predictor(train, point), test.data(), family).loss();
        let points = lasso::path(train.data(), family, intercept, &lambdas);
        points.into_par_iter().map(loss).collect::<Vec<_>>().into_iter().collect()
    };
    let by_fold = by_job(plan.run(&[()], progress, losses_along_path)?, 1).remove(0)?;
    // A fold whose path has ended no longer improves, so its last fit stands for the rest.
    let trial = |(index, &lambda): (usize, &f64)| {
        let loss: Loss = by_fold.iter().map(|losses| losses[index.min(losses.len() - 1)]).sum();
        Trial { lambda: Some(lambda), loss: loss.mean(), ..Trial::default() }
    };
    let longest = by_fold.iter().map(Vec::len).max().unwrap_or(0);
    choose(lambdas[..longest].iter().enumerate().map(trial).collect(), by_fold.len(), |_| true)
}

/// The estimates, class by class. A penalised estimate has no ordinary standard error.
fn coefficients(sample: &Sample, point: &Point) -> Vec<Coefficient> {
    let (mut rows, outputs) = (training(sample).coefficient_rows(), sample.family().outputs());
    let (terms, first) = (rows.len() / outputs, usize::from(!sample.encoding.intercept()));
    for (at, row) in rows.iter_mut().enumerate() {
        row.estimate = Some(point.coefficients[(first + at % terms) * outputs + at / terms]);
    }
    rows
}

fn note(point: &Point, coefficients: &[Coefficient], tuning: Option<&Tuning>) -> Note {
    let slopes = || coefficients.iter().filter(|row| row.term != INTERCEPT);
    let (kept, all) = (slopes().filter(|row| row.estimate != Some(0.0)).count(), slopes().count());
    let source = tuning.map_or_default(|tuning| {
        format!(
            ", the best of {} in {}-fold cross-validation (--lambda sets it)",
            tuning.trials.len(),
            tuning.folds
        )
    });
    let message = format!(
        "The lasso keeps {kept} of {all} slopes at lambda {:.3e}{source}. Its estimates are shrunk towards zero, so \
         they have no ordinary standard errors or p-values.",
        point.lambda
    );
    Note::new("lasso", message)
}
