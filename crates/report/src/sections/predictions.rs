//! Predictions for new rows.

use bifocal::Predictions;
use bifocal::results::Predicted;

use super::{bound_headers, coverage};
use crate::document::{Document, Medium};
use crate::grid::Rows;
use crate::text::{counted, significant};

pub(crate) fn predictions(document: &mut Document, predictions: &Predictions) {
    let Predictions { classes, key, rows, level, notes } = predictions;
    document.title = format!("Predictions for {}", counted(rows.len(), "row"));
    if rows.iter().any(|row| row.interval.is_some()) {
        let subject = match classes.as_slice() {
            [] => "a new observation".into(),
            [_, positive] => format!("the probability of '{positive}'"),
            _ => "the probability of the predicted class".into(),
        };
        document.fact("intervals", format!("{}, for {subject}", coverage(*level)));
    }
    document.add_notes(notes);
    if document.medium == Medium::Remarks {
        return;
    }
    let numbered: Vec<_> = rows.iter().zip(1usize..).collect();
    let mut table = Rows::of(&numbered).figures("row", |(_, number)| number.to_string());
    if let Some(key) = key {
        table = table.text(&key.column, |(_, number)| key.values[number - 1].clone());
    }
    table = table.figures("prediction", |(row, _)| {
        row.value.map(|value| match value {
            Predicted::Class(class) => classes[class].clone(),
            Predicted::Number(value) => significant(value, 6),
        })
    });
    for (class, label) in classes.iter().enumerate() {
        table =
            table.numbers(format!("P({label})"), |(row, _)| row.probabilities.get(class).copied());
    }
    let digits = if classes.is_empty() { 6 } else { 4 };
    for (end, header) in bound_headers(*level).into_iter().enumerate() {
        table = table.figures(header, |(row, _)| Some(significant(row.interval?[end], digits)));
    }
    document.table(table.text("no prediction because", |(row, _)| row.reason.clone()));
}
