//! Tests of the whole crate, through its public interface.

mod dialects;
mod formats;
mod resaving;
mod writing;

use crate::{Options, Source, Table};

fn read_with(bytes: impl Into<Vec<u8>>, options: &Options) -> Table {
    Source::bytes(bytes).read(options).unwrap_or_else(|error| panic!("{error}"))
}

fn read(bytes: impl Into<Vec<u8>>) -> Table {
    read_with(bytes, &Options::default())
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    Source::bytes(bytes)
        .read(&Options::default())
        .map(|table| show(&table))
        .unwrap_err()
        .to_string()
}

/// The columns as `name=1|2` for numbers and `name:a|b` for text.
fn show(table: &Table) -> String {
    let column = |column: &encode::Column| {
        let cells: Vec<_> = (0..table.rows()).map(|row| column.cell(row)).collect();
        format!(
            "{}{}{}",
            column.name,
            if column.as_numbers().is_some() { '=' } else { ':' },
            cells.join("|")
        )
    };
    table.columns().iter().map(column).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
