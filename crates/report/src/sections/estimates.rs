//! Coefficients, tests of terms and marginal effects.

use std::collections::HashMap;

use bifocal::ModelKind;
use bifocal::results::{Coefficient, FitSummary, Mixing};

use super::{bound_headers, coverage};
use crate::document::Document;
use crate::figures::{self, Estimates};
use crate::grid::{Rows, p_value, with_interval};
use crate::text::listed;

pub(super) fn coefficients(document: &mut Document, fit: &FitSummary) {
    let rows = &fit.coefficients;
    if rows.is_empty() {
        return;
    }
    document.heading("Coefficients");
    if let (ModelKind::Glm, [baseline, _, _, ..]) = (fit.model, fit.classes.as_slice()) {
        document.text(format!("Each class is contrasted with '{baseline}'."));
    }
    reference_levels(document, fit);
    let mut sides = vec![(side(fit.method, fit.diagnostics.converged), rows.as_slice())];
    if let Some(other) = fit.plots.as_ref().and_then(|plots| plots.other_side.as_ref()) {
        sides.push((side(Some(other.method), other.converged), &other.coefficients));
    }
    figures::forests(document, "coefficient", fit.level, &sides);
    document.table(with_ratios(table(Rows::of(rows), fit, |row| row), fit));
    if rows.iter().any(|row| row.estimate.is_none()) {
        document.text("A term has no estimate (-) when it is constant or the terms before it already determine it.");
    }
    explain_gaps(document, rows);
}

pub(super) fn reference_levels(document: &mut Document, fit: &FitSummary) {
    if !fit.reference_levels.is_empty() {
        let levels = fit.reference_levels.iter().map(|one| format!("{}={}", one.column, one.level));
        document.text(format!("Levels are contrasted with {}.", listed(levels)));
    }
}

/// A method's name on a plot that sets the two sides together.
pub(super) fn side(method: Option<&str>, converged: bool) -> String {
    let name = match method {
        Some("bayes") => "Bayesian".into(),
        Some("map") => "posterior mode".into(),
        Some("firth") => "frequentist (Firth)".into(),
        Some(method) => format!("frequentist ({method})"),
        None => "estimate".into(),
    };
    if converged { name } else { format!("{name}, failed its checks") }
}

pub(super) fn term_tests(document: &mut Document, fit: &FitSummary, owner: &str) {
    if fit.term_tests.is_empty() {
        return;
    }
    document.heading(format!("Likelihood-ratio tests of dropping each term{owner}"));
    document.table(
        Rows::of(&fit.term_tests)
            .text("term", |test| test.term.clone())
            .counts("df", |test| test.df as f64)
            .numbers("statistic", |test| test.statistic)
            .figures("p", |test| test.p_value.map(p_value)),
    );
    if fit.term_tests.iter().any(|test| test.p_value.is_none()) {
        document.text("A term has no test (-) when it adds no degree of freedom or the model without it cannot be fitted.");
    }
}

/// The effects of one or more models of `fit`'s target, with each term's rows together.
pub(super) fn effects(document: &mut Document, fit: &FitSummary, models: &[Estimates]) {
    let outcome = match (&fit.positive, fit.classes.is_empty()) {
        (Some(positive), _) => format!("the probability of '{positive}'"),
        (None, false) => "the probability of each class".into(),
        (None, true) => format!("the mean of {}", fit.target),
    };
    document.heading(format!("Average marginal effects on {outcome}"));
    if fit.coefficients.is_empty() || models.iter().any(|(name, _)| !name.is_empty()) {
        reference_levels(document, fit);
    }
    figures::forests(document, "average marginal effect", fit.level, models);
    let numbered = models
        .iter()
        .flat_map(|(name, rows)| rows.iter().enumerate().map(move |(at, row)| (at, name, row)));
    let mut rows: Vec<_> = numbered.collect();
    rows.sort_by_key(|&(position, ..)| position);
    let named =
        Rows::of(&rows).text("model", |&(_, name, _)| (!name.is_empty()).then(|| name.clone()));
    document.table(table(named, fit, |&(.., row)| row));
    explain_gaps(document, rows.iter().map(|&(.., row)| row));
}

fn table<'a, T>(
    rows: Rows<'a, T>,
    fit: &FitSummary,
    of: impl Fn(&'a T) -> &'a Coefficient,
) -> Rows<'a, T> {
    let [low, high] = bound_headers(fit.level);
    let statistic = if fit.sigma.is_some() { "t" } else { "z" };
    let rows = rows
        .text("class", |row| of(row).class.clone())
        .text("term", |row| of(row).term.clone())
        .numbers("estimate", |row| of(row).estimate)
        .numbers(if fit.method == Some("bayes") { "sd" } else { "std. error" }, |row| {
            of(row).std_error
        })
        .numbers(low, |row| of(row).conf_low)
        .numbers(high, |row| of(row).conf_high)
        .figures(statistic, |row| of(row).statistic.map(|value| format!("{value:.2}")))
        .figures("p", |row| of(row).p_value.map(p_value));
    with_mixing(rows, |row| of(row).mixing)
}

pub(super) fn with_mixing<'a, T>(
    rows: Rows<'a, T>,
    of: impl Fn(&'a T) -> Option<Mixing>,
) -> Rows<'a, T> {
    rows.figures("R-hat", |row| of(row)?.rhat.map(|rhat| format!("{rhat:.3}")))
        .counts("bulk ESS", |row| of(row)?.ess_bulk)
        .counts("tail ESS", |row| of(row)?.ess_tail)
}

/// Says why a diagnostic is missing, if one is.
pub(super) fn explain_mixing(document: &mut Document, mut all: impl Iterator<Item = Mixing>) {
    if all.any(|mixing| [mixing.rhat, mixing.ess_bulk, mixing.ess_tail].contains(&None)) {
        document.text(
            "R-hat and ESS are undefined (-) for draws that are constant, not finite or too few.",
        );
    }
}

fn with_ratios<'a>(rows: Rows<'a, Coefficient>, fit: &FitSummary) -> Rows<'a, Coefficient> {
    let Some(ratios) = &fit.ratios else { return rows };
    let by_term: HashMap<_, _> =
        ratios.rows.iter().map(|ratio| ((&ratio.term, &ratio.class), ratio)).collect();
    let has_bounds = ratios.rows.iter().any(|ratio| ratio.conf_low.is_some());
    let header = if has_bounds {
        format!("{} ({})", ratios.name, coverage(fit.level))
    } else {
        ratios.name.into()
    };
    rows.figures(header, |row| match by_term.get(&(&row.term, &row.class)) {
        Some(ratio) => {
            ratio.estimate.map(|value| with_interval(value, ratio.conf_low.zip(ratio.conf_high)))
        }
        None => Some(String::new()),
    })
}

fn explain_gaps<'a>(
    document: &mut Document,
    rows: impl IntoIterator<Item = &'a Coefficient, IntoIter: Clone>,
) {
    let mut estimated = rows.into_iter().filter(|row| row.estimate.is_some());
    explain_mixing(document, estimated.clone().filter_map(|row| row.mixing));
    if estimated.any(|row| row.conf_low.is_none() && row.term != "sigma") {
        document.text("An estimate has no interval where its method gives none, or where a note says why not.");
    }
}
