//! Leave-one-out validation, predictive checks and the tuning behind a fit.

use bifocal::results::{FitSummary, Loo, PredictiveCheck, Tuning};

use super::{bound_headers, layout};
use crate::document::Document;
use crate::figures;
use crate::grid::Rows;
use crate::text::counted;

/// A penalty path is longer than this, and only its chosen point is listed.
const MOST_TRIALS: usize = 24;

/// Every check that `fit` has. `owner` ends each heading, to name the model in a comparison.
pub(super) fn all(document: &mut Document, fit: &FitSummary, owner: &str) {
    if let Some(loo) = &fit.loo {
        document.heading(format!("Leave-one-out cross-validation{owner}"));
        leave_one_out(document, loo);
    }
    for checks in fit.predictive_checks.iter() {
        if !checks.prior.is_empty() {
            document.heading(format!("Prior predictive checks{owner}"));
            document.text(
                "What the prior alone expects, before any data. A weak prior spreads far wider than the \
                 outcome, so these rows neither pass nor fail.",
            );
            document.table(simulated(&checks.prior, fit.level));
            figures::predictive(document, &checks.prior);
        }
        document.heading(format!("Posterior predictive checks{owner}"));
        document.table(judged(simulated(&checks.posterior, fit.level)));
        figures::predictive(document, &checks.posterior);
    }
    if let Some(tuning) = &fit.tuning {
        document.heading(format!(
            "Chosen by {}-fold cross-validation on the training rows{owner}",
            tuning.folds
        ));
        trials(document, tuning);
    }
}

fn leave_one_out(document: &mut Document, loo: &Loo) {
    document.table(
        Rows::of(std::slice::from_ref(loo))
            .figures("elpd", |loo| format!("{:.1}", loo.elpd))
            .figures("std. error", |loo| loo.se.map(|se| format!("{se:.1}")))
            .figures("effective parameters", |loo| format!("{:.1}", loo.p_loo))
            .figures("largest Pareto k", |loo| format!("{:.2}", loo.max_pareto_k)),
    );
    document.text(match loo.unreliable_rows.len() {
        0 => format!(
            "The estimate is reliable: no Pareto k is above {:.2}. A higher elpd is better.",
            loo.threshold
        ),
        rows => format!(
            "The estimate is unreliable: Pareto k is above {:.2} in {}.",
            loo.threshold,
            counted(rows, "row")
        ),
    });
}

fn simulated(checks: &[PredictiveCheck], level: f64) -> Rows<'_, PredictiveCheck> {
    let [low, high] = bound_headers(level);
    Rows::of(checks)
        .text("statistic", |check| check.statistic.clone())
        .numbers("observed", |check| check.observed)
        .numbers("simulated median", |check| check.median)
        .numbers(low, |check| check.lower)
        .numbers(high, |check| check.upper)
}

fn judged(rows: Rows<'_, PredictiveCheck>) -> Rows<'_, PredictiveCheck> {
    rows.figures("share above", |check| format!("{:.3}", check.p_value)).text("", |check| {
        (check.observed < check.lower || check.observed > check.upper)
            .then(|| "outside the interval".to_string())
    })
}

fn trials(document: &mut Document, tuning: &Tuning) {
    figures::penalty_path(document, tuning);
    let is_listed = |index: usize| tuning.trials.len() <= MOST_TRIALS || index == tuning.chosen;
    let trials: Vec<_> =
        tuning.trials.iter().enumerate().filter(|&(index, _)| is_listed(index)).collect();
    document.table(
        Rows::of(&trials)
            .numbers("lambda", |(_, trial)| trial.lambda)
            .text("hidden", |(_, trial)| trial.hidden.as_deref().map(layout))
            .numbers("held-out loss", |(_, trial)| trial.loss)
            .text("", |&(index, trial)| match trial.loss {
                _ if index == tuning.chosen => Some(format!("the best of {}", tuning.trials.len())),
                None => Some("could not be fitted in every fold".into()),
                Some(_) => None,
            }),
    );
}
