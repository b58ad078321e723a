//! Named, typed columns of equal length.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::column::{Column, Text, Values};
use crate::{Decimal, Error, Note, date, labels, limits};

/// Named, typed columns of equal length. Cloning shares the values.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    positions: Arc<HashMap<String, usize>>,
    /// Where each row stood in the table that it was taken from, for messages.
    origins: Option<Arc<Vec<u32>>>,
    /// The decisions made in reading the file.
    pub notes: Vec<Note>,
    /// Whether the columns were named by position, for lack of a header.
    pub headerless: bool,
    /// The decimal mark of the file.
    pub decimal: Decimal,
    /// The columns whose numbers all carried a unit, with that unit.
    pub units: Vec<(String, String)>,
}

/// What a training file was like, so that a test or prediction file can be read the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Every column, in order. A file with no header takes these names.
    pub names: Vec<String>,
    /// The columns that hold labels or a key, however much they look like numbers.
    pub text: Vec<String>,
    /// The target, which a prediction file may lack.
    pub target: Option<String>,
    /// The decimal mark, for a file that does not show its own.
    pub decimal: Decimal,
    /// The columns whose numbers carried a unit, with that unit.
    pub units: Vec<(String, String)>,
}

/// A column as group codes.
#[derive(Clone, Debug, PartialEq)]
pub struct Groups {
    /// Each row's index into `names`.
    pub codes: Vec<u32>,
    /// The groups that occur. Gaps form the last, `(missing)`.
    pub names: Vec<String>,
}

impl Table {
    /// A table of columns with equal lengths and distinct names.
    pub fn new(columns: Vec<Column>) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, Column::rows);
        Self::check_size(rows, columns.len())?;
        let mut positions = HashMap::new();
        for (position, column) in columns.iter().enumerate() {
            check_length(column, rows)?;
            if let Some(first) = positions.insert(column.name.clone(), position) {
                return Err(Error::DuplicateName {
                    name: column.name.clone(),
                    first: first + 1,
                    second: position + 1,
                });
            }
        }
        Ok(Self { columns, positions: Arc::new(positions), ..Self::default() })
    }

    /// Refuses a shape beyond the stated [`limits`].
    pub fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
        Error::check_limit("rows", rows, limits::ROWS)?;
        Error::check_limit("columns", columns, limits::COLUMNS)?;
        Error::check_limit("cells", rows * columns, limits::CELLS)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&Column> {
        self.positions.get(name).map(|&position| &self.columns[position])
    }

    /// The column with this name, or an error that offers the nearest name.
    pub fn column(&self, name: &str) -> Result<&Column, Error> {
        self.get(name).ok_or_else(|| {
            let names: Vec<String> =
                self.columns.iter().map(|column| column.name.clone()).collect();
            Error::UnknownColumn {
                name: name.to_owned(),
                nearest: labels::nearest(name, &names),
                names,
            }
        })
    }

    /// The number that messages give a row: counted from 1 in the table as it was read.
    pub fn row_number(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row] as usize) + 1
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[usize]) -> Self {
        let origins = rows.iter().map(|&row| self.row_number(row) as u32 - 1).collect();
        let columns = self.columns.par_iter().map(|column| column.take(rows)).collect();
        Self { columns, origins: Some(Arc::new(origins)), ..self.clone() }
    }

    /// The named columns alone, which must be distinct.
    pub fn only<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Self, Error> {
        let columns = names.map(|name| self.column(name).cloned()).collect::<Result<_, _>>()?;
        Ok(Self { origins: self.origins.clone(), decimal: self.decimal, ..Self::new(columns)? })
    }

    /// This table with `column` in place of the one of the same name.
    pub fn with_column(&self, column: Column) -> Result<Self, Error> {
        self.column(&column.name)?;
        check_length(&column, self.rows())?;
        let mut table = self.clone();
        let position = self.positions[&column.name];
        table.columns[position] = column;
        Ok(table)
    }

    /// How to read another file like this one.
    pub fn layout(&self) -> Layout {
        let name = |column: &Column| column.name.clone();
        Layout {
            names: self.columns.iter().map(name).collect(),
            text: self
                .columns
                .iter()
                .filter(|column| column.as_numbers().is_none())
                .map(name)
                .collect(),
            target: None,
            decimal: self.decimal,
            units: self.units.clone(),
        }
    }

    /// A column as group codes, for clusters and audits. Spellings of one label are one group.
    pub fn groups(&self, name: &str) -> Result<Groups, Error> {
        let column = self.column(name)?;
        let text = column.labels();
        let merged = labels::merged(&text, None);
        let mut names: Vec<String> = text
            .levels()
            .iter()
            .filter(|level| merged.binary_search(level).is_ok())
            .cloned()
            .collect();
        let (matcher, gap) = (labels::Matcher::new(&names, false), names.len() as u32);
        let groups: Vec<u32> =
            text.levels().iter().map(|level| matcher.find(level).unwrap_or(gap)).collect();
        let codes = text
            .codes()
            .iter()
            .map(|&code| groups.get(code as usize).copied().unwrap_or(gap))
            .collect();
        if text.codes().contains(&Text::GAP) {
            names.push(labels::GAP_LEVEL.to_owned());
        }
        Ok(Groups { codes, names })
    }

    /// A column as sortable times: numbers as they are, dates as days since 1970, and NaN for a gap.
    pub fn times(&self, name: &str) -> Result<Vec<f64>, Error> {
        let column = self.column(name)?;
        match &crate::variable::typed(column, self.decimal).values {
            Values::Numbers(numbers) => Ok(numbers.to_vec()),
            Values::Text(text) => {
                let days = text.spread(&date::days(text, date::order(name, text)?), f64::NAN);
                match (0..days.len()).find(|&row| days[row].is_nan() && !column.is_gap(row)) {
                    Some(row) => {
                        Err(self.bad_value(column, row, "which is neither a date nor a number"))
                    }
                    None => Ok(days),
                }
            }
        }
    }

    /// The error for a cell that cannot be used.
    pub(crate) fn bad_value(&self, column: &Column, row: usize, why: impl Into<String>) -> Error {
        let value = column.cell(row).into_owned();
        Error::BadValue {
            column: column.name.clone(),
            row: self.row_number(row),
            value,
            why: why.into(),
        }
    }
}

fn check_length(column: &Column, expected: usize) -> Result<(), Error> {
    match column.rows() {
        rows if rows == expected => Ok(()),
        rows => Err(Error::Length { column: column.name.clone(), rows, expected }),
    }
}
