//! One fit, from its verdict to its chains.

use bifocal::ModelKind;
use bifocal::results::FitSummary;

use super::{audit, checks, estimates, layout, scores, verdict};
use crate::document::Document;
use crate::figures;
use crate::grid::{number, whole};
use crate::text::{count, counted, listed};

pub(crate) fn fit(document: &mut Document, fit: &FitSummary) {
    document.title = format!("{}: {}", fit.target, description(fit));
    document.verdict = Some(verdict::of_fit(fit));
    data_facts(document, fit);
    model_facts(document, fit);
    document.add_notes(&fit.notes);
    estimates::coefficients(document, fit);
    estimates::term_tests(document, fit, "");
    if let Some(effects) = &fit.marginal_effects {
        estimates::effects(document, fit, &[(String::new(), effects)]);
    }
    audit::audits(document, fit, "");
    scores::of_fit(document, fit);
    checks::all(document, fit, "");
    if let Some(draws) = &fit.draws {
        figures::chains(document, "Chains, worst first", draws);
    }
}

/// The model and method in words.
fn description(fit: &FitSummary) -> String {
    let model = match (fit.model, fit.family) {
        (ModelKind::Glm, "binomial") => "logistic regression".into(),
        (ModelKind::Glm, "gaussian") => "linear regression".into(),
        (ModelKind::Glm, "poisson") => "Poisson regression".into(),
        (ModelKind::Glm, family) => format!("{family} regression"),
        (ModelKind::Mlp, _) => "neural network".into(),
        (ModelKind::Ovr, _) => "one-vs-rest logistic regression".into(),
        (ModelKind::Forest, _) => "random forest".into(),
        (ModelKind::Boost, _) => "gradient-boosted trees".into(),
        (ModelKind::Constant, _) => "constant prediction".into(),
    };
    match fit.method {
        None => model,
        Some("bayes") => format!("Bayesian {model}"),
        Some("mle") => format!("{model} by maximum likelihood"),
        Some("firth") => format!("{model} by Firth's penalised likelihood"),
        Some("map") => format!("{model} at the posterior mode"),
        Some(method) => format!("{model} by the {method}"),
    }
}

/// What was predicted, and from which rows.
pub(super) fn data_facts(document: &mut Document, fit: &FitSummary) {
    let outcome = match (&fit.positive, fit.classes.len()) {
        (Some(positive), _) => format!("; the positive label is '{positive}'"),
        (None, 0) => String::new(),
        (None, classes) => format!("; {classes} classes: {}", listed(&fit.classes)),
    };
    document.fact("target", format!("{} ({}){outcome}", fit.target, fit.family));
    let weight = fit
        .total_weight
        .map_or_default(|total| format!(", with a total weight of {}", whole(total)));
    document.fact(
        "rows",
        format!("{} fitted of {} read{weight}", count(fit.rows_used), count(fit.rows_read)),
    );
    let threshold = fit.threshold.zip(fit.positive.as_ref());
    document.fact(
        "threshold",
        threshold.map(|(cut, label)| format!("'{label}' above a probability of {cut}")),
    );
}

fn model_facts(document: &mut Document, fit: &FitSummary) {
    let diagnostics = &fit.diagnostics;
    document.fact("hidden", fit.hidden.as_deref().map(layout));
    document.fact("lambda", fit.lambda.map(number));
    document.fact("prior", fit.prior.clone());
    document.fact("sampler", sampling(fit));
    let iterations =
        diagnostics.iterations.map_or_default(|done| format!(" ({})", counted(done, "iteration")));
    document.fact(
        "stopped",
        diagnostics.stopping.as_ref().map(|reason| format!("{reason}{iterations}")),
    );
    let is_in_table = fit.coefficients.iter().any(|row| row.term == "sigma");
    document.fact("sigma", fit.sigma.filter(|_| !is_in_table).map(number));
    let criteria = [("log-likelihood", fit.log_likelihood), ("AIC", fit.aic), ("BIC", fit.bic)];
    let criteria: Vec<_> = criteria
        .iter()
        .filter_map(|(name, value)| Some(format!("{name} {:.2}", (*value)?)))
        .collect();
    document.fact("fit", (!criteria.is_empty()).then(|| criteria.join(", ")));
}

fn sampling(fit: &FitSummary) -> Option<String> {
    let (chains, draws) = (fit.diagnostics.chains?, fit.diagnostics.draws?);
    Some(format!(
        "{}: {} kept from {}, seed {}",
        fit.sampler?,
        counted(draws, "draw"),
        counted(chains, "chain"),
        fit.seed
    ))
}
