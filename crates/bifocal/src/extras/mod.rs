//! What is worked out from a fit on request.

mod audit;
mod effects;
mod loo;
mod plots;
mod predictive;
mod settings;

pub(crate) use plots::{add_other_side, curves};

use crate::learn::Learnt;
use crate::sample::{Rows, Sample};
use crate::scoring::Scored;
use crate::{Error, Progress, Spec};

/// The rows that a fit is judged on: the test rows if there are any, else the training rows.
pub(crate) struct Judged<'a> {
    pub rows: &'a Rows,
    pub scored: &'a Scored,
    pub held_out: bool,
}

/// Refuses, before the fit, an extra that would fail after it.
pub(crate) fn check(sample: &Sample, test: Option<&Rows>, spec: &Spec) -> Result<(), Error> {
    for column in &spec.extras.audit {
        audit::groups(test.unwrap_or(&sample.rows), test.is_some(), column)?;
    }
    if spec.extras.predictive_checks { predictive::check_size(sample.data()) } else { Ok(()) }
}

/// Adds every extra that `spec` asks for.
pub(crate) fn add(
    Learnt { predictor, summary }: &mut Learnt,
    sample: &Sample,
    judged: &Judged,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let (extras, notes) = (&spec.extras, &mut summary.notes);
    if let Some(model) = predictor.parametric() {
        if extras.loo {
            progress.start("leaving each row out", None);
            summary.loo = loo::estimate(model, sample, notes);
        }
        if extras.predictive_checks {
            progress.start("simulating from the prior and the posterior", None);
            summary.predictive_checks = Some(predictive::checks(model, sample, spec, notes));
        }
        if extras.effects {
            let mut rows = effects::average(model, sample, spec.inference.level, notes, progress)?;
            if summary.method == Some("firth") {
                effects::drop_wald_inference(&mut rows, notes);
            }
            summary.marginal_effects = Some(rows);
        }
    }
    for column in &extras.audit {
        summary.audit.push(audit::audit(column, judged, &sample.terms, spec)?);
    }
    if extras.plots {
        summary.plots = Some(curves(judged.scored, judged.held_out, &summary.classes, spec)?);
    }
    Ok(())
}
