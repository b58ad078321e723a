//! Repeats a learnt encoding on any table, with one outcome for every row.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use design::{Columns, Dataset, pick};
use rayon::prelude::*;

use crate::note::{count_rows, list, quoted};
use crate::variable::{Cells, Frame, Reading};
use crate::{Encoding, Error, Note, Table, target};

/// A table as numbers. Each of its rows is in either `rows` or `skipped`.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    /// The usable rows. `y` is empty when only predictors were asked for.
    pub data: Dataset,
    /// The table's row behind each row of `data`, ascending and counted from 0.
    pub rows: Vec<usize>,
    /// The other rows, ascending.
    pub skipped: Vec<Skipped>,
    /// What was decided or left out.
    pub notes: Vec<Note>,
}

/// A row that could not be encoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    /// The row of the table, counted from 0.
    pub row: usize,
    /// The first thing wrong with it.
    pub reason: Reason,
}

/// Why a row could not be encoded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the fields")]
pub enum Reason {
    /// A needed value is absent.
    #[error("'{column}' is missing")]
    Gap { column: String },
    /// A label did not occur in training.
    #[error("'{column}' is '{level}', a level not seen in training")]
    UnseenLevel { column: String, level: String },
    /// Text or an infinity stands where a number or a date is needed, or a transform is undefined.
    #[error("'{column}' is '{value}', which is not a usable number")]
    Unusable { column: String, value: String },
    /// The row stands for no observation.
    #[error("the weight is 0")]
    ZeroWeight,
}

/// The first reason to skip each faulty row.
pub(crate) type Exclusions = BTreeMap<usize, Reason>;

/// The rows to skip, and a note for each kind of reason in each column.
struct Faults {
    by_row: Exclusions,
    notes: Vec<Note>,
}

impl Faults {
    fn record(&mut self, table: &Table, column: &str, faults: Vec<(usize, Reason)>) {
        let mut kinds: BTreeMap<_, (Vec<usize>, BTreeSet<&str>)> = BTreeMap::new();
        for (row, reason) in &faults {
            let (kind, value) = match reason {
                Reason::Gap { .. } => (("rows_dropped", "is missing"), None),
                Reason::UnseenLevel { level, .. } => {
                    (("unseen_level", "has levels not seen in training"), Some(level))
                }
                Reason::Unusable { value, .. } => {
                    (("unusable_value", "has no usable number"), Some(value))
                }
                Reason::ZeroWeight => (("rows_dropped", "is 0"), None),
            };
            let (rows, values) = kinds.entry(kind).or_default();
            rows.push(table.row_number(*row));
            values.extend(value.map(String::as_str));
        }
        for ((kind, what), (rows, values)) in kinds {
            let values =
                if values.is_empty() { String::new() } else { format!(" ({})", quoted(values)) };
            let message = format!(
                "'{column}' {what}{values} in {}, left out: {} {}.",
                count_rows(rows.len()),
                if rows.len() == 1 { "row" } else { "rows" },
                list(rows)
            );
            self.notes.push(Note::new(kind, message));
        }
        for (row, reason) in faults {
            self.by_row.entry(row).or_insert(reason);
        }
    }

    fn accept(&mut self, table: &Table, column: &str, reading: Reading) -> Cells {
        self.notes.extend(reading.notes);
        self.record(table, column, reading.faults);
        reading.cells
    }
}

/// Encodes the rows of `table` that are usable and not already `excluded`.
pub(crate) fn apply(
    encoding: &Encoding,
    table: &Table,
    with_target: bool,
    excluded: Exclusions,
) -> Result<Encoded, Error> {
    let mut faults = Faults { by_row: excluded, notes: Vec::new() };
    let readings: Vec<_> =
        encoding.variables.par_iter().map(|variable| variable.read(table)).collect();
    let mut frame = Frame::new();
    for (variable, reading) in encoding.variables.iter().zip(readings) {
        frame.insert(&variable.name, faults.accept(table, &variable.name, reading?));
    }
    for (label, expression) in encoding.terms.transforms() {
        let values = expression.evaluate(&frame, table.rows());
        let is_new = |&row: &usize| !values[row].is_finite() && !faults.by_row.contains_key(&row);
        let fault = |row: usize| {
            (row, Reason::Unusable { column: label.to_owned(), value: values[row].to_string() })
        };
        let undefined = (0..table.rows()).filter(is_new).map(fault).collect();
        faults.record(table, label, undefined);
    }
    let (mut y, mut weights) = (None, None);
    if with_target {
        y = Some(
            faults
                .accept(table, &encoding.target.label, encoding.target.read(table)?)
                .into_numbers(),
        );
        weights = read_weights(encoding, table, &mut faults)?;
    }

    let Faults { by_row, notes } = faults;
    let rows = remaining(table.rows(), &by_row);
    if !by_row.is_empty() {
        frame.par_iter_mut().for_each(|(_, cells)| *cells = cells.take(&rows));
    }
    let data = Dataset {
        x: Columns { rows: rows.len(), columns: encoding.terms.columns(&frame, rows.len())? },
        y: y.map_or_default(|y| pick(&y, &rows)),
        weights: weights.map(|weights| pick(&weights, &rows)),
        offset: encoding.terms.offset(&frame, rows.len()),
    };
    let skipped = by_row.into_iter().map(|(row, reason)| Skipped { row, reason }).collect();
    Ok(Encoded { data, rows, skipped, notes })
}

/// The rows that are not excluded, ascending.
pub(crate) fn remaining(rows: usize, excluded: &Exclusions) -> Vec<usize> {
    let mut excluded = excluded.keys().peekable();
    (0..rows).filter(|row| excluded.next_if(|&next| next == row).is_none()).collect()
}

fn read_weights(
    encoding: &Encoding,
    table: &Table,
    faults: &mut Faults,
) -> Result<Option<Arc<Vec<f64>>>, Error> {
    let Some(name) = &encoding.weights else { return Ok(None) };
    if table.get(name).is_none() {
        let message = format!(
            "This table has no column '{name}' of --weights, so each of its rows counts once."
        );
        faults.notes.push(Note::new("weights", message));
        return Ok(None);
    }
    let weights = target::frequencies(table, name)?;
    let fault = |(row, &weight): (usize, &f64)| match weight {
        0.0 => Some((row, Reason::ZeroWeight)),
        _ => weight.is_nan().then(|| (row, Reason::Gap { column: name.clone() })),
    };
    faults.record(table, name, weights.iter().enumerate().filter_map(fault).collect());
    Ok(Some(weights))
}
