//! Runs the binary in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::expect::assert_mentions;

/// A temporary working directory, removed when dropped.
pub(crate) struct Folder(TempDir);

/// A finished run.
#[derive(Debug)]
pub(crate) struct Run {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A path from the repository's root.
pub(crate) fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The files directly in `folder` that have this extension, sorted.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    paths
}

/// Copies the CSV files of one of the repository's folders.
pub(crate) fn copy_tables(source: &str, destination: &Path) {
    fs::create_dir_all(destination).unwrap();
    for table in files_in(&in_repository(source), "csv") {
        fs::copy(&table, destination.join(table.file_name().unwrap())).unwrap();
    }
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds the bundled tables, those derived from them, and the cases.
    pub(crate) fn with_tables() -> Self {
        let folder = Self::new();
        for source in ["data", "tests/reference", "tests/cases"] {
            copy_tables(source, folder.0.path());
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `copy` with the header of the table `name`, and its rows as `change` leaves them.
    pub(crate) fn change_rows(
        &self,
        name: &str,
        copy: &str,
        change: impl FnOnce(&mut Vec<String>),
    ) {
        let text = self.read(name);
        let (header, rows) = text.split_once('\n').unwrap();
        let mut rows = rows.lines().map(String::from).collect();
        change(&mut rows);
        self.write(copy, format!("{header}\n{}\n", rows.join("\n")));
    }

    /// One column of a table of numbers.
    pub(crate) fn column(&self, name: &str, column: &str) -> Vec<f64> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let at = reader.headers().unwrap().iter().position(|found| found == column).unwrap();
        reader.records().map(|record| record.unwrap()[at].parse().unwrap()).collect()
    }

    /// The names of the files here, sorted.
    pub(crate) fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary, set to run here with the words of `line`. Single quotes make one word of several.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bifocal"));
        for (number, part) in line.split('\'').enumerate() {
            if number % 2 == 1 {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.0.path());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The JSON of a run that must succeed.
    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).exits(0).json()
    }

    /// Checks that a run prints no result, only one line of error that mentions every cause.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, code: i32, causes: &[&str]) {
        let Run { stdout, stderr, .. } = self.run(line).exits(code);
        assert_eq!((stdout.as_str(), stderr.lines().count()), ("", 1), "{line}: {stderr}");
        assert!(stderr.starts_with("error: "), "{line}: {stderr}");
        assert_mentions(&stderr, causes);
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }
}
