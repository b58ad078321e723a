//! The outcome and its weights, read from any table.

use std::sync::Arc;

use likelihood::Family;
use serde::{Deserialize, Serialize};

use crate::expression::Expression;
use crate::variable::{Frame, Reading, read_levels, read_numbers};
use crate::{Column, Error, Reason, Table, limits};

/// What is predicted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    pub label: String,
    pub expression: Expression,
    pub family: Family,
    pub classes: Vec<String>,
}

impl Target {
    pub(crate) fn is_consistent(&self) -> bool {
        let classes = self.classes.len();
        self.expression.is_consistent()
            && self.family.classes().map_or(classes == 0, |count| {
                count == classes && (2..=limits::CLASSES).contains(&count)
            })
    }

    pub(crate) fn read(&self, table: &Table) -> Result<Reading, Error> {
        let column = column(&self.label, &self.expression, table)?;
        if !self.classes.is_empty() {
            return Ok(read_levels(&column, &self.classes));
        }
        let mut reading = read_numbers(&column, table.decimal, None, None);
        let y = reading.cells.clone().into_numbers();
        let impossible =
            (0..y.len()).filter(|&row| y[row].is_finite() && self.family.rejects(y[row]).is_some());
        let fault = |row| {
            (row, Reason::Unusable { column: self.label.clone(), value: column.cell(row).into() })
        };
        reading.faults.extend(impossible.map(fault));
        Ok(reading)
    }
}

/// The target's column, or its transform, which must be defined wherever it has no gap.
pub(crate) fn column(label: &str, expression: &Expression, table: &Table) -> Result<Column, Error> {
    if let Some(name) = expression.as_variable() {
        return table.column(name).cloned();
    }
    let (mut frame, mut sources) = (Frame::new(), Vec::new());
    for name in expression.variables() {
        let source = table.column(name)?;
        frame.insert(name, read_numbers(source, table.decimal, None, None).cells);
        sources.push(source);
    }
    let values = Arc::unwrap_or_clone(expression.evaluate(&frame, table.rows()));
    let is_undefined =
        |&row: &usize| !values[row].is_finite() && !sources.iter().any(|source| source.is_gap(row));
    match (0..table.rows()).find(is_undefined).zip(sources.first()) {
        Some((row, source)) => Err(undefined(table, source, row, label)),
        None => Ok(Column::numbers(label, values)),
    }
}

/// The error for a row in which a transform of `source` has no value.
pub(crate) fn undefined(table: &Table, source: &Column, row: usize, label: &str) -> Error {
    table.bad_value(source, row, format!("for which {label} has no finite value"))
}

/// The column of `--weights`, with NaN for a gap.
pub(crate) fn frequencies(table: &Table, name: &str) -> Result<Arc<Vec<f64>>, Error> {
    let column = table.column(name)?;
    let weights = read_numbers(column, table.decimal, None, None).cells.into_numbers();
    let is_count = |weight: f64| (0.0..1e15).contains(&weight) && weight.fract() == 0.0;
    match weights.iter().position(|&weight| !weight.is_nan() && !is_count(weight)) {
        Some(row) => Err(table.bad_value(
            column,
            row,
            "but --weights takes whole-number frequencies, not survey weights",
        )),
        None => Ok(weights),
    }
}
