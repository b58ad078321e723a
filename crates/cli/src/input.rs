//! Reading a run's tables, and noting what was read.

use std::path::{Path, PathBuf};
use std::time::Instant;

use bifocal::Table;
use bifocal::table::{self, Options, Source};
use report::Checksum;
use report::text::printable;

use crate::args::TableArgs;
use crate::error::Error;
use crate::examples::Example;
use crate::plan::Files;

/// Where a table comes from.
pub(crate) enum Input {
    /// A path, or `-` for standard input.
    File(PathBuf),
    Example(Example),
}

impl From<TableArgs> for Input {
    fn from(TableArgs { path, example }: TableArgs) -> Self {
        example.map_or_else(|| Self::File(path.unwrap_or_default()), Self::Example)
    }
}

impl Input {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Example(_) => None,
        }
    }

    fn open(&self) -> Result<(String, Source), table::Error> {
        match self {
            Self::File(path) => Ok((path.display().to_string(), Source::open(path)?)),
            Self::Example(example) => {
                Ok((format!("--example {}", example.name), Source::bytes(example.csv)))
            }
        }
    }
}

/// The tables of a run.
pub(crate) struct Tables {
    pub(crate) data: Table,
    pub(crate) test: Option<Table>,
    /// Worked out only for a report.
    pub(crate) checksums: Vec<Checksum>,
    pub(crate) seconds: f64,
}

pub(crate) fn read(files: &Files) -> Result<Tables, Error> {
    let start = Instant::now();
    let mut checksums = Vec::new();
    let mut open = |input: &Input| {
        let (name, source) = input.open()?;
        tracing::info!("reading {}", printable(&name));
        if files.report.is_some() {
            checksums.push(Checksum { name, sha256: source.sha256()? });
        }
        Ok::<_, table::Error>(source)
    };
    let data = open(&files.data)?.read(&files.options)?;
    tracing::info!(rows = data.rows(), columns = data.columns().len(), "read the table");
    let test = match &files.test {
        Some(path) => {
            let options = Options { like: Some(data.layout()), ..files.options.clone() };
            let source = open(&Input::File(path.clone()))?;
            let mut test = source.read(&options);
            // Lines that are titles in the training file may be the header and first rows here.
            if options.skip.is_some()
                && !test.as_ref().is_ok_and(|test| test.headerless == data.headerless)
            {
                test = source.read(&Options { skip: None, ..options });
            }
            Some(test.map_err(Error::TestFile)?)
        }
        None => None,
    };
    if let (Some(path), Some(_)) = (&files.model, &files.report) {
        open(&Input::File(path.clone()))?;
    }
    Ok(Tables { data, test, checksums, seconds: start.elapsed().as_secs_f64() })
}
