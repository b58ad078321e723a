//! Tests of the whole crate, through its public interface.

mod applying;
mod formulas;
mod properties;
mod rules;

use crate::{Column, DataSpec, Encoded, Encoding, Options, Table};

const ROWS: usize = 60;

fn numbers(name: &str, value: impl Fn(usize) -> f64) -> Column {
    Column::numbers(name, (0..ROWS).map(value).collect())
}

/// The labels, repeated down the column.
fn cycle(name: &str, labels: &[&str]) -> Column {
    Column::text(name, labels.iter().cycle().take(ROWS))
}

/// Distinct values that follow no other column.
fn measured(name: &str) -> Column {
    numbers(name, |row| (row * 37 % 61) as f64 + 0.5)
}

/// A table of `x`, the given columns, and a binary `y` unless one is given.
fn table(columns: impl IntoIterator<Item = Column>) -> Table {
    let mut columns: Vec<Column> = std::iter::once(measured("x")).chain(columns).collect();
    if columns.iter().all(|column| column.name != "y") {
        columns.push(numbers("y", |row| f64::from(row % 7 < 3)));
    }
    Table::new(columns).unwrap()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::from(DataSpec::target("y"));
    change(&mut options);
    options
}

fn formula(text: &str) -> Options {
    DataSpec { formula: Some(text.to_owned()), ..DataSpec::default() }.into()
}

fn learn(table: &Table, change: impl FnOnce(&mut Options)) -> (Encoding, Encoded) {
    Encoding::learn(table, &options(change)).unwrap()
}

fn refusal(table: &Table, change: impl FnOnce(&mut Options)) -> String {
    Encoding::learn(table, &options(change)).unwrap_err().to_string()
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The messages of one kind, joined.
fn notes(encoded: &Encoded, kind: &str) -> String {
    encoded
        .notes
        .iter()
        .filter(|note| note.kind == kind)
        .map(|note| note.message.as_str())
        .collect()
}

fn matrix(encoded: &Encoded) -> Vec<Vec<f64>> {
    encoded.data.x.columns.iter().map(|column| column.to_vec(encoded.data.x.rows)).collect()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
