//! One summary of a model from its runs in several folds.

use super::Run;
use crate::learn::heading;
use crate::results::{Diagnostics, FitSummary, Seconds};
use crate::sample::Sample;
use crate::scoring::{Scored, caveats};
use crate::{Error, ModelKind, Note, Spec, extras};

/// Scores all the folds' predictions together, so that a metric undefined in one fold needs no stand-in.
/// `whole` is the fit to all rows, if there was one.
pub(super) fn pool(
    folds: Vec<Run>,
    whole: Option<Result<FitSummary, Error>>,
    sample: &Sample,
    spec: &Spec,
) -> Result<Run, Error> {
    let (summaries, scored): (Vec<FitSummary>, Vec<Scored>) =
        folds.into_iter().map(|run| (run.summary, run.scored)).unzip();
    let scored = scored.into_iter().reduce(Scored::join).expect("there are several folds");
    let first = &summaries[0];
    let mut summary = whole.transpose()?.unwrap_or_else(|| FitSummary {
        sampler: first.sampler,
        prior: first.prior.clone(),
        hidden: first.hidden.clone().filter(|_| !spec.tunes()),
        diagnostics: first.diagnostics.clone(),
        ..heading(sample, spec)
    });

    summary.diagnostics = summaries
        .iter()
        .map(|fold| fold.diagnostics.clone())
        .fold(summary.diagnostics, Diagnostics::worst);
    let mean = |of: fn(&Seconds) -> f64| {
        summaries.iter().map(|fold| of(&fold.seconds)).sum::<f64>() / summaries.len() as f64
    };
    summary.seconds = Seconds {
        read: sample.seconds,
        fit: mean(|fold| fold.fit),
        diagnose: mean(|fold| fold.diagnose),
    };
    add_fold_notes(&mut summary.notes, &summaries);
    let scores = scored.scores(spec)?;
    if spec.model != ModelKind::Constant {
        summary.notes.extend(caveats(&scores, "held-out", &summary.classes, spec.threshold()));
    }
    summary.test = Some(scores);
    summary.plots = spec
        .extras
        .plots
        .then(|| extras::curves(&scored, true, &summary.classes, spec))
        .transpose()?;
    Ok(Run { summary, scored })
}

/// Adds the first note of each kind that only the folds gave.
fn add_fold_notes(notes: &mut Vec<Note>, folds: &[FitSummary]) {
    for note in folds.iter().flat_map(|fold| &fold.notes) {
        let has_kind = |notes: &[Note]| notes.iter().any(|other| other.kind == note.kind);
        if !has_kind(notes) {
            let count = folds.iter().filter(|fold| has_kind(&fold.notes)).count();
            let message = format!(
                "In {count} of {} folds, as in the first of them: {}",
                folds.len(),
                note.message
            );
            notes.push(Note::new(note.kind.clone(), message));
        }
    }
}
