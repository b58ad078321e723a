//! Several models on the same held-out rows.

use bifocal::ModelKind;
use bifocal::results::{Comparison, Entry, METRICS, Standing};

use super::{audit, checks, estimates, fit, scores, verdict};
use crate::document::{Document, Medium, sentence};
use crate::figures;
use crate::grid::Rows;
use crate::text::{counted, listed, significant};

pub(crate) fn comparison(document: &mut Document, comparison: &Comparison) {
    let Some(first) = comparison.models.first().map(|entry| &entry.summary) else { return };
    document.title = format!("{}: models compared", first.target);
    document.verdict = Some(verdict::of_comparison(comparison));
    fit::data_facts(document, first);
    let scored = first
        .test
        .as_ref()
        .map_or_default(|test| format!(": {} scored", counted(test.rows, "row")));
    document.fact("held out", format!("{}{scored}", comparison.validation));
    for entry in &comparison.models {
        document.fact(format!("{} prior", entry.name), entry.summary.prior.clone());
    }
    notes(document, comparison);
    ranking(document, comparison);
    let fitted: Vec<&Entry> =
        comparison.models.iter().filter(|entry| entry.summary.test.is_some()).collect();
    document.heading("Held-out scores");
    document
        .table(scores::with_metrics(Rows::of(&fitted).text("model", |entry| name(entry)), |e| {
            e.summary.test.as_ref()
        }));
    scores::explain(document, first, fitted.iter().filter_map(|entry| entry.summary.test.as_ref()));
    let informative = fitted.iter().filter(|entry| entry.summary.model != ModelKind::Constant);
    let plots =
        informative.filter_map(|entry| Some((entry.name.as_str(), entry.summary.plots.as_ref()?)));
    figures::curves(document, &plots.collect::<Vec<_>>());
    coefficients(document, &fitted);
    extras(document, &fitted);
}

pub(crate) fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::Leader => "leader",
        Standing::Tied => "tied",
        Standing::Behind => "behind",
        Standing::FailedChecks => "failed checks",
        Standing::NotFitted => "not fitted",
    }
}

/// A model's name, with the method that ran if that was another.
fn name(entry: &Entry) -> String {
    match entry.summary.method {
        Some(method) if !entry.name.ends_with(method) => format!("{} ({method})", entry.name),
        _ => entry.name.clone(),
    }
}

/// The comparison's notes, then the models' own, each once under the names of all that share it.
fn notes(document: &mut Document, comparison: &Comparison) {
    document.add_notes(&comparison.notes);
    let mut shared: Vec<(String, Vec<&str>)> = Vec::new();
    for entry in &comparison.models {
        let messages = entry.summary.notes.iter().map(|note| &note.message);
        let messages =
            entry.error.iter().chain(&entry.summary.diagnostics.problems).chain(messages);
        for message in messages
            .map(|message| sentence(message))
            .filter(|message| !document.notes.contains(message))
        {
            match shared.iter_mut().find(|(said, _)| *said == message) {
                Some((_, names)) => names.push(&entry.name),
                None => shared.push((message, vec![&entry.name])),
            }
        }
    }
    for (message, mut names) in shared {
        names.dedup();
        document.notes.push(format!("{}: {message}", listed(names)));
    }
}

fn ranking(document: &mut Document, comparison: &Comparison) {
    let metric = METRICS.iter().find(|metric| metric.name == comparison.metric);
    let metric = metric.map_or(comparison.metric, |metric| metric.label);
    document.heading(format!("Ranking by held-out {metric}, lowest first"));
    document.table(
        Rows::of(&comparison.models)
            .text("model", name)
            .text("standing", |entry| standing(entry.standing).to_string())
            .numbers(metric, |entry| entry.loss)
            .numbers("gap to leader", |entry| Some(entry.gap?.difference))
            .numbers("std. error", |entry| entry.gap?.std_error)
            .numbers("tie up to", |entry| entry.gap?.bound)
            .figures("seconds", |entry| {
                entry.loss.map(|_| significant(entry.summary.seconds.fit, 2))
            }),
    );
    if comparison.models.iter().any(|entry| entry.gap.is_some()) {
        figures::gaps(document, comparison, metric);
    }
}

fn coefficients(document: &mut Document, fitted: &[&Entry]) {
    let glms = fitted.iter().map(|entry| &entry.summary).filter(|fit| fit.model == ModelKind::Glm);
    let glms: Vec<_> = glms.filter(|fit| !fit.coefficients.is_empty()).collect();
    if let (Medium::Page, Some(first)) = (document.medium, glms.first()) {
        document.heading("Coefficients of the linear models");
        estimates::reference_levels(document, first);
        let sides = glms.iter().map(|fit| {
            (estimates::side(fit.method, fit.diagnostics.converged), &*fit.coefficients)
        });
        figures::forests(document, "coefficient", first.level, &sides.collect::<Vec<_>>());
    }
}

/// Whatever else was asked of the models, and the chains of those that sample.
fn extras(document: &mut Document, fitted: &[&Entry]) {
    let effects = fitted
        .iter()
        .filter_map(|entry| Some((name(entry), entry.summary.marginal_effects.as_deref()?)));
    let effects: Vec<_> = effects.collect();
    if !effects.is_empty() {
        estimates::effects(document, &fitted[0].summary, &effects);
    }
    for entry in fitted {
        let owner = format!(": {}", name(entry));
        estimates::term_tests(document, &entry.summary, &owner);
        audit::audits(document, &entry.summary, &owner);
        checks::all(document, &entry.summary, &owner);
        if let Some(draws) = &entry.summary.draws {
            figures::chains(document, &format!("Chains, worst first{owner}"), draws);
        }
    }
}
