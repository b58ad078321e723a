//! A table as CSV or Parquet.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use encode::{Decimal, cell};

use crate::{Error, Table, parquet, write_atomically};

/// Writes `table` atomically, never onto one of the `inputs`: as Parquet if `path` ends in `.parquet`, as gzipped
/// CSV if it ends in `.gz`, and otherwise as CSV.
pub fn write(table: &Table, path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    let extension = path.extension().map_or_default(|extension| extension.to_ascii_lowercase());
    write_atomically(path, inputs, |out| match extension.to_str() {
        Some("parquet" | "pq") => parquet::write(table, out),
        Some("gz") => {
            let mut packed = flate2::write::GzEncoder::new(out, flate2::Compression::fast());
            write_csv(table, &mut packed)?;
            packed.try_finish()
        }
        _ => write_csv(table, out),
    })
}

/// Writes `table` as CSV. Numbers read back exactly, gaps are empty, and text stays text in a spreadsheet.
pub fn write_csv(table: &Table, out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let mut write_row = |cells: Vec<Cow<str>>| {
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(|error| {
            match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                _ => io::ErrorKind::InvalidData.into(),
            }
        })
    };
    write_row(table.columns().iter().map(|column| spreadsheet_text(&column.name)).collect())?;
    for row in 0..table.rows() {
        let cells = table.columns().iter().map(|column| match &column.values {
            encode::Values::Text(text) => spreadsheet_text(text.get(row).unwrap_or_default()),
            encode::Values::Numbers(_) => column.cell(row),
        });
        write_row(cells.collect())?;
    }
    writer.flush()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula. A signed number is left alone.
fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_number = || cell::number(text, Decimal::Point).is_some_and(f64::is_finite);
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1 && !is_number();
    if is_formula || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
