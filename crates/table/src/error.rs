//! Why a table cannot be read or written.

use std::io;
use std::path::PathBuf;

/// Why a table cannot be read or written. Rows count from 1 below the header, lines from 1 at the top of the file.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants and their fields")]
pub enum Error {
    #[error("cannot read '{}': {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },
    #[error("cannot read the table: {0}")]
    Read(io::Error),
    #[error("the file is not a readable {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error(
        "the file is not a table in a known format: it holds zero bytes, as binary files and UTF-16 without a byte-order mark do"
    )]
    NotText,
    #[error("the file starts in one encoding and goes on in another; save all of it as UTF-8")]
    MixedEncodings,
    #[error("the file holds no rows of data")]
    Empty,
    #[error(
        "row {row} (line {line}) has {found} {} where the table has {expected}: {}; check its quotes, or use --separator or --skip",
        if *found == 1 { "field" } else { "fields" },
        if found < expected { format!("it ends before column '{column}'") } else { format!("it runs on after column '{column}'") }
    )]
    Ragged { row: usize, line: usize, found: usize, expected: usize, column: String },
    #[error(
        "columns {first} and {second} are both named '{name}' in the header (line {line}); rename one, or use --skip or --header if that line is not the header"
    )]
    DuplicateName { name: String, first: usize, second: usize, line: usize },
    #[error("line {line} could be column names or data; say which with --header")]
    AmbiguousHeader { line: usize },
    #[error(
        "'{value}' in row {row} of column '{column}' could have a decimal mark or a thousands separator; say which with --decimal"
    )]
    AmbiguousDecimal { column: String, row: usize, value: String },
    #[error(
        "column '{column}' held percentages in the training file, so {value} here could be a percentage or a fraction; write it with a % sign"
    )]
    AmbiguousPercent { column: String, value: f64 },
    #[error("the file has no header and {found} columns, but the training file had {expected}")]
    UnlikeTraining { found: usize, expected: usize },
    #[error("--separator takes one ASCII character, other than a quote or a line end")]
    BadSeparator,
    #[error("{flag} does not apply to a {format} file")]
    NeedlessFlag { flag: &'static str, format: &'static str },
    #[error("cannot write '{}': {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("'{}' is an input of this run, so it is not overwritten; choose another name", path.display())]
    WouldOverwriteInput { path: PathBuf },
    #[error(transparent)]
    Table(#[from] encode::Error),
}

impl Error {
    pub(crate) fn damaged(format: &'static str, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self::Read(cause)
    }
}
