//! Results as one CSV table each.

use std::io::{self, Write};

use bifocal::results::{Coefficient, Entry, Estimate, FitSummary, Key, METRICS, Predicted, Scores};
use bifocal::table::{Table, write_csv};
use bifocal::{Column, Comparison, Diagnosis, Exploration, Predictions};

use crate::Report;
use crate::sections::{AUDIT_FIGURES, standing};

pub(crate) fn write(report: Report, out: impl Write) -> io::Result<()> {
    let columns = match report {
        Report::Exploration(exploration) => columns_of(exploration),
        Report::Fit(fit) => figures_of(fit),
        Report::Comparison(comparison) => models_of(comparison),
        Report::Diagnosis(diagnosis) => variables_of(diagnosis),
        Report::Predictions(predictions) => rows_of(predictions),
    };
    write_csv(&Table::new(columns).map_err(io::Error::other)?, out)
}

fn numbers<'a, T, V: Into<Option<f64>>>(
    name: &str,
    items: &'a [T],
    cell: impl Fn(&'a T) -> V,
) -> Column {
    Column::numbers(name, items.iter().map(|item| cell(item).into().unwrap_or(f64::NAN)).collect())
}

fn text<'a, T, V: Into<Option<&'a str>>>(
    name: &str,
    items: &'a [T],
    cell: impl Fn(&'a T) -> V,
) -> Column {
    Column::text(name, items.iter().map(|item| cell(item).into().unwrap_or_default()))
}

fn truth(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

fn columns_of(exploration: &Exploration) -> Vec<Column> {
    let columns = &exploration.columns;
    vec![
        text("column", columns, |column| column.name.as_str()),
        text("kind", columns, |column| column.kind),
        numbers("missing", columns, |column| column.missing as f64),
        numbers("distinct", columns, |column| column.distinct as f64),
        numbers("mean", columns, |column| Some(column.numbers?.mean)),
        numbers("sd", columns, |column| column.numbers?.sd),
        numbers("min", columns, |column| Some(column.numbers?.min)),
        numbers("lower_quartile", columns, |column| Some(column.numbers?.lower_quartile)),
        numbers("median", columns, |column| Some(column.numbers?.median)),
        numbers("upper_quartile", columns, |column| Some(column.numbers?.upper_quartile)),
        numbers("max", columns, |column| Some(column.numbers?.max)),
        text("commonest", columns, |column| column.levels.first().map(|top| top.level.as_str())),
    ]
}

/// The coefficients, then whatever else was asked for in the same shape, told apart by `section`.
fn figures_of(fit: &FitSummary) -> Vec<Column> {
    let rows = &fit_rows(fit);
    vec![
        text("term", rows, |(_, row)| row.term.as_str()),
        text("class", rows, |(_, row)| row.class.as_deref()),
        numbers("estimate", rows, |(_, row)| row.estimate),
        numbers("std_error", rows, |(_, row)| row.std_error),
        numbers("conf_low", rows, |(_, row)| row.conf_low),
        numbers("conf_high", rows, |(_, row)| row.conf_high),
        numbers("statistic", rows, |(_, row)| row.statistic),
        numbers("p_value", rows, |(_, row)| row.p_value),
        numbers("rhat", rows, |(_, row)| row.mixing?.rhat),
        numbers("ess_bulk", rows, |(_, row)| row.mixing?.ess_bulk),
        numbers("ess_tail", rows, |(_, row)| row.mixing?.ess_tail),
        numbers("mcse", rows, |(_, row)| row.mixing?.mcse),
        text("section", rows, |(section, _)| *section),
        text("model", rows, |_| fit.model.name()),
        text("method", rows, |_| fit.method),
        text("converged", rows, |_| truth(fit.diagnostics.converged)),
    ]
}

fn fit_rows(fit: &FitSummary) -> Vec<(&'static str, Coefficient)> {
    let mut rows = Vec::new();
    let mut add = |section, figures: Vec<Coefficient>| {
        rows.extend(figures.into_iter().map(|row| (section, row)))
    };
    add("coefficient", fit.coefficients.clone());
    add("marginal_effect", fit.marginal_effects.clone().unwrap_or_default());
    let tests = fit.term_tests.iter();
    let tests = tests.map(|test| Coefficient {
        statistic: test.statistic,
        p_value: test.p_value,
        ..row(&test.term, None)
    });
    add("term_test", tests.collect());
    if fit.coefficients.is_empty() {
        add("train", scores(fit.train.as_ref()));
    }
    add("test", scores(fit.test.as_ref()));
    add(
        "loo",
        fit.loo
            .iter()
            .map(|loo| Coefficient { std_error: loo.se, ..row("elpd", Some(loo.elpd)) })
            .collect(),
    );
    if let Some(checks) = &fit.predictive_checks {
        for (section, checks) in
            [("prior_check", &checks.prior), ("posterior_check", &checks.posterior)]
        {
            let checks = checks.iter().map(|check| Coefficient {
                statistic: Some(check.observed),
                p_value: Some(check.p_value),
                ..bounded(
                    &check.statistic,
                    Some(Estimate { value: check.median, lower: check.lower, upper: check.upper }),
                )
            });
            add(section, checks.collect());
        }
    }
    for audit in &fit.audit {
        let of = |group: &str, row| Coefficient {
            class: Some(format!("{}={group}", audit.column)),
            ..row
        };
        for group in &audit.groups {
            let figures = AUDIT_FIGURES
                .iter()
                .map(|figure| bounded(figure.name, (figure.of)(&group.figures)));
            add("audit", figures.map(|figure| of(&group.group, figure)).collect());
        }
        let proxies = audit
            .proxies
            .iter()
            .map(|proxy| of(&proxy.group, row(&proxy.term, Some(proxy.correlation))));
        add("stand_in", proxies.collect());
    }
    rows
}

fn row(term: &str, estimate: Option<f64>) -> Coefficient {
    Coefficient { term: term.into(), estimate, ..Coefficient::default() }
}

fn bounded(term: &str, estimate: Option<Estimate>) -> Coefficient {
    let (conf_low, conf_high) = estimate.map(|estimate| (estimate.lower, estimate.upper)).unzip();
    Coefficient { conf_low, conf_high, ..row(term, estimate.map(|estimate| estimate.value)) }
}

fn scores(scores: Option<&Scores>) -> Vec<Coefficient> {
    let defined = scores.into_iter().flat_map(Scores::iter).filter(|(_, value)| value.is_some());
    defined.map(|(metric, value)| row(metric.name, value)).collect()
}

fn models_of(comparison: &Comparison) -> Vec<Column> {
    let models = &comparison.models;
    let mut columns = vec![
        text("name", models, |entry| entry.name.as_str()),
        text("method", models, |entry| entry.summary.method),
        text("standing", models, |entry| standing(entry.standing)),
        text("converged", models, |entry| truth(entry.summary.diagnostics.converged)),
        numbers("loss", models, |entry| entry.loss),
        numbers("gap", models, |entry| Some(entry.gap?.difference)),
        numbers("gap_std_error", models, |entry| entry.gap?.std_error),
        numbers("gap_bound", models, |entry| entry.gap?.bound),
        numbers("test_rows", models, |entry| Some(entry.summary.test.as_ref()?.rows as f64)),
    ];
    let score = |entry: &Entry, name| entry.summary.test.as_ref()?.get(name);
    let held_out = |name| numbers(&format!("test_{name}"), models, |entry| score(entry, name));
    columns.extend(METRICS.iter().map(|metric| held_out(metric.name)));
    columns.push(numbers("loo_elpd", models, |entry| Some(entry.summary.loo.as_ref()?.elpd)));
    columns.push(numbers("loo_se", models, |entry| entry.summary.loo.as_ref()?.se));
    columns.push(numbers("seconds", models, |entry| entry.summary.seconds.fit));
    columns
}

fn variables_of(diagnosis: &Diagnosis) -> Vec<Column> {
    let variables = &diagnosis.variables;
    vec![
        text("name", variables, |variable| variable.name.as_str()),
        numbers("mean", variables, |variable| variable.mean),
        numbers("sd", variables, |variable| variable.sd),
        numbers("median", variables, |variable| variable.median),
        numbers("lower", variables, |variable| variable.lower),
        numbers("upper", variables, |variable| variable.upper),
        numbers("rhat", variables, |variable| variable.mixing.rhat),
        numbers("ess_bulk", variables, |variable| variable.mixing.ess_bulk),
        numbers("ess_tail", variables, |variable| variable.mixing.ess_tail),
        numbers("mcse", variables, |variable| variable.mixing.mcse),
    ]
}

fn rows_of(predictions: &Predictions) -> Vec<Column> {
    let Predictions { classes, key, rows, .. } = predictions;
    let mut columns = vec![if classes.is_empty() {
        numbers("prediction", rows, |row| {
            if let Predicted::Number(value) = row.value? { Some(value) } else { None }
        })
    } else {
        text("prediction", rows, |row| {
            if let Predicted::Class(k) = row.value? { Some(&*classes[k]) } else { None }
        })
    }];
    for (class, label) in classes.iter().enumerate() {
        columns.push(numbers(&format!("probability_{label}"), rows, |row| {
            row.probabilities.get(class).copied()
        }));
    }
    columns.push(numbers("lower", rows, |row| Some(row.interval?[0])));
    columns.push(numbers("upper", rows, |row| Some(row.interval?[1])));
    columns.push(text("reason", rows, |row| row.reason.as_deref()));
    if let Some(Key { column, values }) = key {
        let is_taken = columns.iter().any(|other| other.name == *column);
        let name = if is_taken { format!("input_{column}") } else { column.clone() };
        columns.insert(0, text(&name, values, Option::as_deref));
    }
    columns
}
