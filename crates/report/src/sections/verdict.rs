//! The plain answer that opens a report.

use bifocal::results::{Comparison, Diagnostics, Entry, FitSummary, Scores, Standing};
use bifocal::{ModelKind, Note};

use crate::document::{Tone, Verdict, sentence};
use crate::grid::{number, whole};
use crate::text::{counted, listed, percent};

/// The kinds of note that undermine a result which passed its checks.
const WARNINGS: [&str; 2] = ["leak", "majority_rate"];

pub(super) fn of_fit(fit: &FitSummary) -> Verdict {
    let (tone, headline) = match fit.method {
        _ if !fit.diagnostics.converged => {
            (Tone::Failed, "Do not rely on this fit: it failed its convergence checks.")
        }
        Some("firth") => (
            Tone::Caution,
            "The data are separated, so no maximum-likelihood estimate exists. These are Firth's estimates.",
        ),
        Some("bayes") => (Tone::Sound, "The posterior passed its convergence checks."),
        Some(_) => (Tone::Sound, "The fit converged."),
        None => (Tone::Sound, "The model is fitted."),
    };
    let mut details = findings(&fit.diagnostics);
    let rows = |scores: &Scores, kind: &str| counted(scores.rows, &format!("{kind} row"));
    match (&fit.test, &fit.train) {
        (Some(test), _) => details
            .extend(skill(test).map(|skill| format!("On {} {skill}.", rows(test, "held-out")))),
        (None, Some(train)) => details.extend(skill(train).map(|skill| {
            let rows = rows(train, "training");
            format!(
                "On its own {rows} {skill}. For scores on new rows, use --test or bifocal compare."
            )
        })),
        (None, None) => {}
    }
    with_warnings(Verdict { tone, headline: headline.into(), details }, &fit.notes)
}

pub(super) fn of_draws(diagnostics: &Diagnostics) -> Verdict {
    let (tone, headline) = if diagnostics.converged {
        (Tone::Sound, "The draws passed their convergence checks.")
    } else {
        (Tone::Failed, "Do not rely on these draws: they failed their convergence checks.")
    };
    Verdict { tone, headline: headline.into(), details: findings(diagnostics) }
}

pub(super) fn of_comparison(comparison: &Comparison) -> Verdict {
    let with = |standing| comparison.models.iter().filter(move |entry| entry.standing == standing);
    let names = |standing| listed(with(standing).map(|entry| &entry.name));
    let is_constant = |entry: &Entry| entry.summary.model == ModelKind::Constant;
    let proviso = with(Standing::FailedChecks)
        .next()
        .map_or("", |_| " of the models that passed their checks");
    let (tone, headline) = match (comparison.leader(), names(Standing::Tied)) {
        (None, _) => (Tone::Failed, "No model passed its checks.".into()),
        (Some(only), _) if comparison.models.len() == 1 => {
            (Tone::Sound, format!("{} was scored alone.", only.name))
        }
        (Some(leader), _) if is_constant(leader) || with(Standing::Tied).any(is_constant) => (
            Tone::Caution,
            "No model that passed its checks clearly beats a constant prediction.".into(),
        ),
        (Some(leader), tied) if tied.is_empty() => {
            (Tone::Sound, format!("{} predicts best{proviso}.", leader.name))
        }
        (Some(leader), tied) => (
            Tone::Sound,
            format!("{} leads, but chance explains its lead over {tied}.", leader.name),
        ),
    };
    let leading = comparison
        .leader()
        .and_then(|leader| Some((&leader.name, skill(leader.summary.test.as_ref()?)?)));
    let mut details = Vec::from_iter(
        leading.map(|(name, skill)| format!("For {name}, on held-out rows, {skill}.")),
    );
    for (standing, fate) in [
        (Standing::FailedChecks, "failed convergence checks and cannot lead"),
        (Standing::NotFitted, "could not be fitted"),
    ] {
        details.extend(with(standing).next().map(|_| format!("{} {fate}.", names(standing))));
    }
    with_warnings(Verdict { tone, headline, details }, &comparison.notes)
}

fn with_warnings(mut verdict: Verdict, notes: &[Note]) -> Verdict {
    for note in notes.iter().filter(|note| WARNINGS.contains(&note.kind.as_str())) {
        verdict.tone = verdict.tone.max(Tone::Caution);
        verdict.details.push(sentence(&note.message));
    }
    verdict
}

/// Each failed check, or else the figures that passed.
fn findings(diagnostics: &Diagnostics) -> Vec<String> {
    if !diagnostics.problems.is_empty() {
        return diagnostics.problems.iter().map(|problem| sentence(problem)).collect();
    }
    let Diagnostics {
        max_rhat: Some(rhat),
        min_ess_bulk: Some(bulk),
        min_ess_tail: Some(tail),
        ..
    } = *diagnostics
    else {
        return Vec::new();
    };
    let (bulk, tail) = (whole(bulk), whole(tail));
    vec![format!(
        "R-hat is at most {rhat:.4}, with at least {bulk} effective draws in the bulk and {tail} in the tails."
    )]
}

/// How good the predictions are, against the plainest yardstick.
fn skill(scores: &Scores) -> Option<String> {
    match &scores.confusion {
        Some(confusion) => {
            let (accuracy, guess) =
                (percent(scores.get("accuracy")?), percent(confusion.majority_rate()?));
            Some(format!(
                "accuracy is {accuracy}, against {guess} for always choosing the commonest class"
            ))
        }
        None => {
            let explained = scores
                .get("r_squared")
                .map_or_default(|share| format!(" and R² is {}", number(share)));
            Some(format!("the mean absolute error is {}{explained}", number(scores.get("mae")?)))
        }
    }
}
