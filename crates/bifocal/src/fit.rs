//! One model, from a table to a scored and annotated result.

use crate::learn::{Effort, Learnt, learn};
use crate::sample::{Rows, Sample};
use crate::scoring::{Scored, caveats};
use crate::{Error, Fit, Model, ModelKind, Progress, Spec, Table, extras, with_threads};

/// Fits the model that `spec` names to `table`, and scores it there and on `test`.
///
/// A fit that fails its convergence checks is still returned: see `summary.diagnostics.converged`.
pub fn fit(
    table: &Table,
    test: Option<&Table>,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Fit, Error> {
    spec.validate_fit()?;
    with_threads(spec.threads, || {
        let sample = Sample::new(table, spec)?;
        spec.check_encoding(&sample.encoding, &[spec.candidate()])?;
        let test = test.map(|test| sample.test_rows(test)).transpose()?;
        extras::check(&sample, test.as_ref(), spec)?;

        let (Learnt { predictor, mut summary }, _) =
            assess(&sample, test.as_ref(), spec, Effort::Full, progress)?;
        if spec.model == ModelKind::Glm && spec.extras.plots {
            extras::add_other_side(&mut summary, &sample, spec, progress);
        }
        summary.notes.splice(..0, sample.notes(test.as_ref()));
        Ok(Fit {
            model: Model::new(sample, predictor, spec, summary.diagnostics.converged),
            summary,
        })
    })
}

/// Fits, scores and works out the extras. The predictions for the test rows come back too.
pub(crate) fn assess(
    sample: &Sample,
    test: Option<&Rows>,
    spec: &Spec,
    effort: Effort,
    progress: &dyn Progress,
) -> Result<(Learnt, Option<Scored>), Error> {
    let mut learnt = learn(sample, spec, effort, progress)?;
    progress.start("scoring", None);
    let Learnt { predictor, summary } = &mut learnt;
    let trained = Scored::new(predictor, sample.data(), sample.family());
    let tested = test.map(|test| {
        Scored::held_out(predictor, test.data(), sample.family(), spec.inference.level)
    });
    summary.train = Some(trained.scores(spec)?);
    summary.test = tested.as_ref().map(|tested| tested.scores(spec)).transpose()?;
    summary.notes.extend(spec.inference.term_tests.then(|| sample.interactions_note()).flatten());
    summary.rows_unscored = test.map(|test| test.encoded.skipped.len());
    if spec.model != ModelKind::Constant {
        for (scores, rows) in [(&summary.train, "training"), (&summary.test, "held-out")] {
            let notes = scores
                .iter()
                .flat_map(|scores| caveats(scores, rows, &summary.classes, spec.threshold()));
            summary.notes.extend(notes);
        }
    }
    let judged = match test.zip(tested.as_ref()) {
        Some((rows, scored)) => extras::Judged { rows, scored, held_out: true },
        None => extras::Judged { rows: &sample.rows, scored: &trained, held_out: false },
    };
    extras::add(&mut learnt, sample, &judged, spec, progress)?;
    Ok((learnt, tested))
}
