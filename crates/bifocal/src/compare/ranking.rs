//! Who leads, who ties and who is out.

use evaluate::HeldOut;

use super::Run;
use crate::learn::heading;
use crate::results::{Entry, Standing};
use crate::sample::Sample;
use crate::scoring::Scored;
use crate::{Error, Note, Spec};

/// Orders the runs by loss, and measures each against the best one that passed its checks.
pub(super) fn rank(
    runs: Vec<Result<Run, Error>>,
    sample: &Sample,
    specs: &[Spec],
    held_out: HeldOut,
) -> Result<Vec<Entry>, Error> {
    let mut entries: Vec<_> =
        runs.into_iter().zip(specs).map(|(run, spec)| enter(run, sample, spec)).collect();
    let loss = |entry: &Entry| entry.loss.unwrap_or(f64::INFINITY);
    entries.sort_by(|(a, _), (b, _)| loss(a).total_cmp(&loss(b)));
    let (mut entries, scored): (Vec<Entry>, Vec<Option<Scored>>) = entries.into_iter().unzip();

    let passed = |index: &usize| entries[*index].standing == Standing::Behind;
    let Some((leader, best)) =
        (0..entries.len()).find(passed).and_then(|index| Some((index, scored[index].as_ref()?)))
    else {
        return Ok(entries);
    };
    let (held_out, best_losses) =
        (HeldOut { weights: best.weights.as_deref(), ..held_out }, best.predictions()?.losses());
    let models = scored.iter().flatten().count();
    for (index, (entry, scored)) in entries.iter_mut().zip(&scored).enumerate() {
        if index == leader {
            entry.standing = Standing::Leader;
        } else if let Some(scored) = scored {
            entry.gap = held_out.gap(
                &scored.predictions()?.losses(),
                &best_losses,
                models,
                entry.summary.level,
            )?;
            if entry.standing == Standing::Behind && entry.gap.is_some_and(|gap| gap.tie) {
                entry.standing = Standing::Tied;
            }
        }
    }
    Ok(entries)
}

/// A model's entry before there is a leader, with its predictions if it has any.
fn enter(run: Result<Run, Error>, sample: &Sample, spec: &Spec) -> (Entry, Option<Scored>) {
    let name = spec.candidate().to_string();
    match run.and_then(|run| Ok((run.scored.loss()?.mean().ok_or(Error::NotFinite)?, run))) {
        Ok((loss, Run { summary, scored })) => {
            let standing = if summary.diagnostics.converged {
                Standing::Behind
            } else {
                Standing::FailedChecks
            };
            (
                Entry { name, standing, loss: Some(loss), gap: None, error: None, summary },
                Some(scored),
            )
        }
        Err(error) => {
            let (error, summary) = (Some(error.to_string()), heading(sample, spec));
            (
                Entry {
                    name,
                    standing: Standing::NotFitted,
                    loss: None,
                    gap: None,
                    error,
                    summary,
                },
                None,
            )
        }
    }
}

/// Flags each model that is out of the running, and states what a tie is.
pub(super) fn notes(entries: &[Entry], spec: &Spec) -> Vec<Note> {
    let flag = |Entry { name, standing, error, .. }: &Entry| match (standing, error) {
        (Standing::FailedChecks, _) => Some(Note::new(
            "not_converged",
            format!("{name} failed its convergence checks, so it cannot lead."),
        )),
        (_, error) => error
            .as_ref()
            .map(|error| Note::new("not_fitted", format!("{name} has no result: {error}."))),
    };
    let models = entries.iter().filter(|entry| entry.loss.is_some()).count();
    let ties = format!(
        "A gap to the leader is a tie when it is within its bound: its paired standard error times the t quantile \
         for level {}, widened for all pairs of {models} models.",
        spec.inference.level
    );
    let has_gaps = entries.iter().any(|entry| entry.gap.is_some());
    entries.iter().filter_map(flag).chain(has_gaps.then(|| Note::new("ties", ties))).collect()
}
