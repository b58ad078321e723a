//! What a report draws.

use crate::learn::{Effort, learn};
use crate::results::{FitSummary, OtherSide, Plots, Roc};
use crate::sample::Sample;
use crate::scoring::Scored;
use crate::{Error, Method, ModelKind, Note, Progress, Spec};

const ROC_POINTS: usize = 200;
const CALIBRATION_BINS: usize = 10;
const RESIDUALS: usize = 2000;

/// ROC and calibration curves, or residuals.
pub(crate) fn curves(
    scored: &Scored,
    held_out: bool,
    classes: &[String],
    spec: &Spec,
) -> Result<Plots, Error> {
    let predictions = scored.predictions()?;
    let roc = |(class, label): (usize, &String)| {
        Some(Roc { class: label.clone(), points: predictions.roc(class, ROC_POINTS)? })
    };
    let residuals = scored
        .responses
        .iter()
        .zip(&scored.observed)
        .map(|(&predicted, y)| (predicted, y - predicted));
    let stride = scored.observed.len().div_ceil(RESIDUALS).max(1);
    Ok(Plots {
        held_out,
        roc: classes
            .iter()
            .enumerate()
            .skip(usize::from(classes.len() == 2))
            .filter_map(roc)
            .collect(),
        calibration: predictions.calibration(CALIBRATION_BINS, spec.inference.level),
        residuals: if classes.is_empty() {
            residuals.step_by(stride).collect()
        } else {
            Vec::new()
        },
        other_side: None,
    })
}

/// Fits a glm again, with default settings, by `bayes` if it was frequentist and by `mle` if not.
pub(crate) fn add_other_side(
    summary: &mut FitSummary,
    sample: &Sample,
    spec: &Spec,
    progress: &dyn Progress,
) {
    let method = if matches!(spec.method(), Some(Method::Mle | Method::Lasso)) {
        Method::Bayes
    } else {
        Method::Mle
    };
    let mut other = Spec { data: spec.data.clone(), seed: spec.seed, ..Spec::default() }
        .using(ModelKind::Glm, method);
    other.inference.level = spec.inference.level;
    match learn(sample, &other, Effort::Full, progress).map(|learnt| learnt.summary) {
        Ok(FitSummary { method: ran, diagnostics, coefficients, .. }) => {
            let side = OtherSide {
                method: ran.unwrap_or(method.name()),
                converged: diagnostics.converged,
                coefficients,
            };
            summary.plots.get_or_insert_default().other_side = Some(side);
        }
        Err(error) => {
            summary.notes.push(Note::new(
                "other_side",
                format!("There is no {method} fit to show beside this one: {error}."),
            ));
        }
    }
}
