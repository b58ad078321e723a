//! Everything that can stop a command.

use std::io;
use std::path::PathBuf;

use bifocal::spec::SpecError;
use bifocal::table;
use report::text::listed;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Arguments(#[from] clap::Error),
    #[error(transparent)]
    Spec(#[from] SpecError),
    #[error(
        "{}; the columns are {}",
        SpecError::NoTarget,
        listed(columns.iter().map(|name| format!("'{name}'")))
    )]
    NoTarget { columns: Vec<String> },
    #[error("{first} and {second} both name '{}': give each its own file", path.display())]
    SharedOutput { first: &'static str, second: &'static str, path: PathBuf },
    #[error("standard input (-) can hold only one table: give DATA or --test as a file")]
    SharedStdin,
    #[error(transparent)]
    File(#[from] table::Error),
    #[error("in the --test file, {0}")]
    TestFile(table::Error),
    #[error(transparent)]
    Analysis(#[from] bifocal::Error),
    #[error("cannot write the results to standard output: {0}")]
    Stdout(io::Error),
}

impl Error {
    /// Whether the flags are at fault, rather than a file or its contents.
    pub(crate) fn is_usage(&self) -> bool {
        match self {
            Self::Arguments(_)
            | Self::Spec(_)
            | Self::NoTarget { .. }
            | Self::SharedOutput { .. }
            | Self::SharedStdin => true,
            Self::Analysis(error) => error.is_usage(),
            Self::File(_) | Self::TestFile(_) | Self::Stdout(_) => false,
        }
    }
}
