//! A network, in the one layout given or the one that cross-validation prefers.

use std::time::Instant;

use super::{Effort, Learnt, choose, estimate};
use crate::cross::{Plan, by_job};
use crate::results::{Trial, Tuning};
use crate::sample::{Rows, Sample};
use crate::scoring::{Loss, Scored};
use crate::{Error, Note, Progress, Silent, Spec};

/// One layout in one fold.
struct Attempt {
    loss: Loss,
    seconds: f64,
    converged: bool,
}

pub(super) fn learn(
    sample: &Sample,
    spec: &Spec,
    effort: Effort,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let layouts = spec.network.layouts();
    let tuned = spec.tunes().then(|| tune(sample, spec, &layouts, progress)).transpose()?;
    let hidden = layouts[tuned.as_ref().map_or(0, |(tuning, _)| tuning.chosen)];
    let mut learnt = estimate(sample, spec, hidden, effort, progress)?;
    learnt.summary.hidden = Some(hidden.to_vec());
    if let Some((tuning, note)) = tuned {
        learnt.summary.tuning = Some(tuning);
        learnt.summary.notes.push(note);
    }
    Ok(learnt)
}

fn tune(
    sample: &Sample,
    spec: &Spec,
    layouts: &[&[usize]],
    progress: &dyn Progress,
) -> Result<(Tuning, Note), Error> {
    let (plan, spec) = (Plan::by_size(sample, spec)?, spec.for_folds());
    let folds = plan.folds.len();
    progress.start("choosing the layout", Some((folds * layouts.len()) as u64));
    let attempt = |hidden: &&[usize], train: &Sample, test: &Rows| {
        let started = Instant::now();
        let Learnt { predictor, summary } = estimate(train, &spec, hidden, Effort::Fold, &Silent)?;
        let seconds = started.elapsed().as_secs_f64();
        let loss = Scored::new(&predictor, test.data(), train.family()).loss()?;
        Ok(Attempt { loss, seconds, converged: summary.diagnostics.converged })
    };
    let mut attempts = by_job(plan.run(layouts, progress, attempt)?, layouts.len());
    if attempts.iter().all(Result::is_err) {
        attempts.remove(0)?;
    }

    let trial = |(hidden, attempts): (&&[usize], &Result<Vec<Attempt>, Error>)| {
        let attempts = attempts.as_ref().ok();
        Trial {
            lambda: None,
            hidden: Some(hidden.to_vec()),
            loss: attempts
                .and_then(|folds| folds.iter().map(|fold| fold.loss).sum::<Loss>().mean()),
            seconds: attempts
                .map(|all| all.iter().map(|fold| fold.seconds).sum::<f64>() / folds as f64),
        }
    };
    // A layout that failed its checks wins only if they all did.
    let passed = |index: usize| {
        attempts[index].as_ref().is_ok_and(|folds| folds.iter().all(|fold| fold.converged))
    };
    let passes = (0..layouts.len()).filter(|&index| passed(index)).count();
    let tuning = choose(layouts.iter().zip(&attempts).map(trial).collect(), folds, |index| {
        passes == 0 || passed(index)
    })?;

    let widths: Vec<String> = layouts[tuning.chosen].iter().map(usize::to_string).collect();
    let (widths, all) = (widths.join(","), layouts.len());
    let failures = if passes == all {
        String::new()
    } else {
        format!(" {} of them failed their checks in some fold.", all - passes)
    };
    let message = format!(
        "The layout {widths} was chosen among {all} by {} of the training rows.{failures}",
        plan.validation
    );
    Ok((tuning, Note::new("layout_chosen", message)))
}
