//! What a table holds, before any fit.

use bifocal::Exploration;
use bifocal::results::{ColumnSummary, Features, TargetSummary};

use crate::document::{Document, Tone, Verdict};
use crate::figures;
use crate::grid::{Rows, whole};
use crate::text::{count, counted, percent, shortened, shortest};

const LEVELS_SHOWN: usize = 4;
const LONGEST_LEVEL: usize = 24;

pub(crate) fn exploration(document: &mut Document, exploration: &Exploration) {
    let Exploration { columns, target, rows_read, .. } = exploration;
    document.title = target
        .as_ref()
        .map_or("The table at a glance".into(), |t| format!("{}: the table at a glance", t.name));
    let gaps = match columns.iter().filter(|column| column.missing > 0).count() {
        0 => "no gaps".into(),
        gappy => format!("gaps in {}", counted(gappy, "column")),
    };
    let size = format!("{} and {}", counted(*rows_read, "row"), counted(columns.len(), "column"));
    let details = Vec::from_iter(target.as_ref().map(plan));
    document.verdict = Some(Verdict {
        tone: Tone::Sound,
        headline: format!("The table has {size}, with {gaps}."),
        details,
    });
    document.add_notes(&exploration.notes);
    let (numeric, other): (Vec<_>, Vec<_>) =
        columns.iter().partition(|column| column.numbers.is_some());
    numeric_columns(document, &numeric);
    other_columns(document, &other);
    if let Some(target) = target {
        outcome(document, target);
        if let Some(features) = &exploration.features {
            commonest(document, target, features);
        }
    }
}

fn plan(target: &TargetSummary) -> String {
    let positive = target
        .positive
        .as_ref()
        .map_or_default(|label| format!(", with '{label}' as the positive label"));
    format!(
        "A fit would use {} and take {} as {}{positive}.",
        counted(target.rows_used, "row"),
        target.name,
        target.family
    )
}

fn named<'a>(columns: &'a [&'a ColumnSummary]) -> Rows<'a, &'a ColumnSummary> {
    Rows::of(columns)
        .text("column", |column| column.name.clone())
        .figures("gaps", |column| count(column.missing))
        .figures("distinct", |column| count(column.distinct))
}

fn numeric_columns(document: &mut Document, columns: &[&ColumnSummary]) {
    if columns.is_empty() {
        return;
    }
    let value = |value| Some(shortest(value, 5));
    document.heading("Numeric columns");
    document.table(
        named(columns)
            .numbers("mean", |column| Some(column.numbers?.mean))
            .numbers("sd", |column| column.numbers?.sd)
            .figures("min", |column| value(column.numbers?.min))
            .figures("25%", |column| value(column.numbers?.lower_quartile))
            .figures("median", |column| value(column.numbers?.median))
            .figures("75%", |column| value(column.numbers?.upper_quartile))
            .figures("max", |column| value(column.numbers?.max)),
    );
}

fn other_columns(document: &mut Document, columns: &[&ColumnSummary]) {
    if columns.is_empty() {
        return;
    }
    document.heading("Other columns");
    document.table(named(columns).text("kind", |column| column.kind.to_string()).text(
        "commonest",
        |column| {
            let levels = column.levels.iter().take(LEVELS_SHOWN);
            let levels = levels.map(|top| {
                format!("{} ({})", shortened(&top.level, LONGEST_LEVEL), whole(top.count))
            });
            levels.collect::<Vec<_>>().join(", ")
        },
    ));
}

fn outcome(document: &mut Document, target: &TargetSummary) {
    if !target.classes.is_empty() {
        let total: f64 = target.classes.iter().map(|class| class.count).sum();
        document.heading(format!("Classes of {}", target.name));
        document.table(
            Rows::of(&target.classes)
                .text("class", |class| class.level.clone())
                .counts("count", |class| class.count)
                .figures("share", |class| percent(class.count / total)),
        );
    }
    figures::target(document, target);
}

fn commonest(document: &mut Document, target: &TargetSummary, features: &Features) {
    let positive = target.positive.as_deref().unwrap_or_default();
    let among = format!("{}={positive}", target.name);
    document.heading(format!(
        "The commonest 0/1 predictors where {among}, of {}",
        count(features.count)
    ));
    document.table(
        Rows::of(&features.top)
            .text("predictor", |feature| feature.term.clone())
            .figures("positive rows", |feature| {
                format!("{}/{}", whole(feature.positives), whole(features.positives))
            })
            .figures("share", |feature| feature.share.map(percent))
            .counts("other rows", |feature| feature.negatives),
    );
    figures::features(document, &among, features);
}
