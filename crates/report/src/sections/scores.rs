//! How well a fit predicts, with training and held-out rows kept apart.

use bifocal::results::{FitSummary, METRICS, Scores};

use crate::document::Document;
use crate::figures;
use crate::grid::Rows;
use crate::text::counted;

/// A confusion matrix wider than this is left to the JSON.
const MOST_CLASSES: usize = 20;

pub(super) fn of_fit(document: &mut Document, fit: &FitSummary) {
    let sets = [("training", &fit.train), ("held-out", &fit.test)];
    let sets: Vec<_> =
        sets.into_iter().filter_map(|(kind, scores)| Some((kind, scores.as_ref()?))).collect();
    let Some(&(kind, scores)) = sets.last() else { return };
    document.heading("Scores");
    let rows = Rows::of(&sets)
        .text("scored on", |(kind, scores)| counted(scores.rows, &format!("{kind} row")));
    document.table(with_metrics(rows, |&(_, scores)| Some(scores)));
    explain(document, fit, sets.iter().map(|&(_, scores)| scores));
    if let Some(rows @ 1..) = fit.rows_unscored {
        document.text(format!("{} could not be scored.", counted(rows, "held-out row")));
    }
    if let Some(plots) = &fit.plots {
        figures::curves(document, &[("", plots)]);
    }
    by_class(document, &fit.classes, kind, scores);
}

pub(super) fn with_metrics<'a, T>(
    rows: Rows<'a, T>,
    of: impl Fn(&'a T) -> Option<&'a Scores>,
) -> Rows<'a, T> {
    METRICS
        .iter()
        .fold(rows, |rows, metric| rows.numbers(metric.label, |row| of(row)?.get(metric.name)))
}

/// Says what the scores refer to, and why any that applies is undefined.
pub(super) fn explain<'a>(
    document: &mut Document,
    fit: &FitSummary,
    sets: impl Iterator<Item = &'a Scores> + Clone,
) {
    if fit.classes.len() > 2 {
        let averaged = METRICS.iter().filter(|metric| metric.is_averaged());
        let labels: Vec<&str> = averaged.map(|metric| metric.label).collect();
        document.text(format!("Averaged over the classes: {}.", labels.join(", ")));
    }
    for metric in METRICS.iter().filter(|metric| metric.is_for_classes() != fit.classes.is_empty())
    {
        let defined = || sets.clone().map(|scores| scores.get(metric.name).is_some());
        // Coverage is an extra: where nothing has it, nobody is looking for it.
        if defined().any(|is| !is) && (metric.name != "coverage" || defined().any(|is| is)) {
            document.text(format!(
                "There is no {} (-) where {}.",
                metric.label, metric.undefined_where
            ));
        }
    }
}

fn by_class(document: &mut Document, labels: &[String], kind: &str, scores: &Scores) {
    let Some(confusion) = &scores.confusion else { return };
    document.heading(format!("Classes, on the {kind} rows"));
    let classes: Vec<_> = labels.iter().zip(&scores.classes).zip(&confusion.counts).collect();
    let mut rows = Rows::of(&classes)
        .text("observed", |((label, _), _)| label.to_string())
        .counts("count", |((_, class), _)| class.support);
    if labels.len() <= MOST_CLASSES {
        for (predicted, label) in labels.iter().enumerate() {
            rows = rows.counts(format!("as {label}"), |(_, counts)| counts[predicted]);
        }
    }
    document.table(
        rows.numbers("precision", |((_, class), _)| class.precision)
            .numbers("recall", |((_, class), _)| class.recall)
            .numbers("F1", |((_, class), _)| class.f1)
            .numbers("AUC", |((_, class), _)| class.auc),
    );
    if scores.classes.iter().any(|class| class.precision.is_none() || class.recall.is_none()) {
        document.text("A class has no precision (-) if it is never predicted, and no recall or AUC if it never occurs.");
    }
}
