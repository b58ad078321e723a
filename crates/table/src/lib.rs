//! Files to typed columns, and back.
//!
//! [`read`] takes delimited text, Parquet and spreadsheets, gzipped or not, and tells them apart by their content.
//! [`write_atomically`] is the one way in which anything is written to disk.

mod atomic;
mod decimal;
mod error;
mod names;
mod panics;
mod parquet;
mod sheet;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod typing;
mod write;

use std::path::Path;

pub use atomic::{check_destination, remove_pending_files, write_atomically};
pub use encode::{Decimal, Layout, Table};
pub use error::Error;
pub use source::Source;
pub use write::{write, write_csv};

/// The file flags. Whatever is left out is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The byte between fields. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether the first row holds the column names.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip: Option<usize>,
    /// For a test or prediction file, the training file's layout.
    pub like: Option<Layout>,
}

/// Reads the file at `path`, or standard input for `-`. The decisions made are in [`Table::notes`].
pub fn read(path: impl AsRef<Path>, options: &Options) -> Result<Table, Error> {
    Source::open(path)?.read(options)
}
