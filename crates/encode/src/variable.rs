//! A column as a model sees it, and the reading of another table's column in the same way.

use std::collections::HashMap;
use std::sync::Arc;

use design::pick;
use serde::{Deserialize, Serialize};

use crate::labels::{self, GAP_LEVEL, Matcher};
use crate::note::list;
use crate::{
    Column, DateOrder, Decimal, Error, Note, Reason, Table, Text, Values, cell, date, limits,
};

/// A column that a model reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// The name of the column.
    pub name: String,
    /// How its values are read.
    pub kind: Kind,
}

/// How a variable's values are read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// A number, or a date as days since 1970.
    Number {
        /// What a gap becomes under `--missing impute`.
        fill: Option<f64>,
        /// For a column of dates, how they are written.
        dates: Option<DateOrder>,
    },
    /// One of a fixed set of labels.
    Category {
        /// The labels, with the reference first. Under `--missing impute`, gaps are the level `(missing)`.
        levels: Vec<String>,
    },
}

/// A variable's value in every row. The values of faulty rows mean nothing.
#[derive(Clone)]
pub(crate) enum Cells {
    Numbers(Arc<Vec<f64>>),
    Levels(Vec<u32>),
}

/// The cells of each variable, by name.
pub(crate) type Frame<'a> = HashMap<&'a str, Cells>;

/// A column read as a variable.
pub(crate) struct Reading {
    pub cells: Cells,
    pub faults: Vec<(usize, Reason)>,
    pub notes: Vec<Note>,
}

impl Cells {
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(Arc::new(pick(numbers, rows))),
            Self::Levels(codes) => Self::Levels(pick(codes, rows)),
        }
    }

    pub(crate) fn into_numbers(self) -> Arc<Vec<f64>> {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Levels(codes) => Arc::new(codes.into_iter().map(f64::from).collect()),
        }
    }
}

impl Variable {
    /// The levels of a category, or `None` for a number.
    pub fn levels(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Category { levels } => Some(levels),
            Kind::Number { .. } => None,
        }
    }

    /// A numeric variable's value in each row of `table` as the model sees it, with gaps filled if they were in
    /// training; for a category, the index of each row's level. NaN marks a row with no usable value.
    pub fn values(&self, table: &Table) -> Result<Vec<f64>, Error> {
        let reading = self.read(table)?;
        let mut values = Arc::unwrap_or_clone(reading.cells.into_numbers());
        reading.faults.iter().for_each(|&(row, _)| values[row] = f64::NAN);
        Ok(values)
    }

    pub(crate) fn is_consistent(&self) -> bool {
        match &self.kind {
            Kind::Number { fill, .. } => fill.is_none_or(f64::is_finite),
            Kind::Category { levels } => (1..=limits::LEVELS).contains(&levels.len()),
        }
    }

    pub(crate) fn read(&self, table: &Table) -> Result<Reading, Error> {
        let column = table.column(&self.name)?;
        Ok(match &self.kind {
            Kind::Number { fill, dates } => read_numbers(column, table.decimal, *fill, *dates),
            Kind::Category { levels } => read_levels(column, levels),
        })
    }
}

/// The column as numbers if every label is one, as with zero-padded numbers; otherwise as it is.
pub(crate) fn typed(column: &Column, decimal: Decimal) -> Column {
    let Values::Text(text) = &column.values else { return column.clone() };
    match text
        .levels()
        .iter()
        .map(|level| cell::number(level, decimal))
        .collect::<Option<Vec<f64>>>()
    {
        Some(numbers) => Column::numbers(&column.name, text.spread(&numbers, f64::NAN)),
        None => column.clone(),
    }
}

pub(crate) fn read_numbers(
    column: &Column,
    decimal: Decimal,
    fill: Option<f64>,
    dates: Option<DateOrder>,
) -> Reading {
    // Infinity stands for text that is no number, so that it cannot be filled in as a gap would be.
    let mut numbers = match (&column.values, dates) {
        (Values::Numbers(numbers), _) => numbers.clone(),
        (Values::Text(text), None) => {
            let other = |level: &str| {
                if cell::is_gap_among_numbers(level) { f64::NAN } else { f64::INFINITY }
            };
            let number =
                |level: &String| cell::number(level, decimal).unwrap_or_else(|| other(level));
            Arc::new(text.spread(&text.levels().iter().map(number).collect::<Vec<_>>(), f64::NAN))
        }
        (Values::Text(text), Some(order)) => {
            let days = date::days(text, date::shown_order(text).unwrap_or(order));
            let days: Vec<f64> =
                days.iter().map(|&day| if day.is_nan() { f64::INFINITY } else { day }).collect();
            Arc::new(text.spread(&days, f64::NAN))
        }
    };
    let unusable: Vec<usize> =
        (0..numbers.len()).filter(|&row| !numbers[row].is_finite()).collect();
    let (mut faults, mut filled, name) = (Vec::new(), Vec::new(), &column.name);
    for row in unusable {
        match (numbers[row].is_nan(), fill) {
            (true, Some(_)) => filled.push(row),
            (true, None) => faults.push((row, Reason::Gap { column: name.clone() })),
            (false, _) => faults.push((
                row,
                Reason::Unusable { column: name.clone(), value: column.cell(row).into() },
            )),
        }
    }
    let note = fill.filter(|_| !filled.is_empty()).map(|fill| {
        let numbers = Arc::make_mut(&mut numbers);
        filled.iter().for_each(|&row| numbers[row] = fill);
        let (count, fill) = (filled.len(), cell::format(fill));
        Note::new(
            "imputed",
            format!(
                "Gaps in '{name}' ({count}) became the training median, {fill} (--missing impute)."
            ),
        )
    });
    Reading { cells: Cells::Numbers(numbers), faults, notes: note.into_iter().collect() }
}

pub(crate) fn read_levels(column: &Column, levels: &[String]) -> Reading {
    let (text, name) = (column.labels(), &column.name);
    let matcher = Matcher::new(levels, column.as_numbers().is_some());
    let found: Vec<u32> =
        text.levels().iter().map(|label| matcher.find(label).unwrap_or(Text::GAP)).collect();
    let gap_code =
        levels.iter().position(|level| level == GAP_LEVEL).map_or(Text::GAP, |code| code as u32);
    let codes = text.spread(&found, gap_code);
    let fault = |row: usize| match text.get(row) {
        Some(level) => (row, Reason::UnseenLevel { column: name.clone(), level: level.to_owned() }),
        None => (row, Reason::Gap { column: name.clone() }),
    };
    let faults = (0..codes.len()).filter(|&row| codes[row] == Text::GAP).map(fault).collect();
    let matches = text
        .levels()
        .iter()
        .zip(&found)
        .filter_map(|(label, &code)| Some((label, levels.get(code as usize)?)));
    let respelt: Vec<String> =
        matches.filter(|(label, level)| label != level).map(labels::describe_match).collect();
    let mut notes = Vec::new();
    if !respelt.is_empty() {
        let message = format!(
            "In '{name}', read {}; --categorical at fitting keeps spellings apart.",
            list(respelt)
        );
        notes.push(Note::new("labels_merged", message));
    }
    if let (gaps @ 1.., true) = (column.gaps(), gap_code != Text::GAP) {
        notes.push(Note::new(
            "imputed",
            format!("Gaps in '{name}' ({gaps}) became the level {GAP_LEVEL} (--missing impute)."),
        ));
    }
    Reading { cells: Cells::Levels(codes), faults, notes }
}
