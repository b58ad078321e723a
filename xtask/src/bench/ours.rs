//! Running the bifocal binary under a clock, a memory gauge and a time limit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::CORES;
use super::agreement::Quantity;
use super::figure::{Figure, Row};
use super::machine::megabytes;
use super::repeat::{Repeat, Timed, median};
use super::tables::Files;
use crate::datasets::TARGET;

/// In seconds, for work that is expected to finish.
const USUAL_LIMIT: f64 = 120.0;
const FAILED_CONVERGENCE: i32 = 3;
/// The exit code of `timeout` when time ran out.
const TIMED_OUT: i32 = 124;

/// One command line.
#[derive(Clone)]
pub(super) struct Call {
    arguments: Vec<OsString>,
    threads: usize,
    vector_path: &'static str,
    format: &'static str,
}

/// A finished process.
pub(super) struct Run {
    /// What it printed, if that was JSON.
    pub(super) json: Value,
    pub(super) process_seconds: f64,
    pub(super) megabytes: f64,
}

pub(super) struct Bifocal {
    binary: PathBuf,
    scratch: PathBuf,
}

impl Call {
    pub(super) fn new(command: &str, files: &[&Path]) -> Self {
        let arguments = [command.into()].into_iter().chain(files.iter().map(Into::into)).collect();
        Self { arguments, threads: CORES, vector_path: "", format: "json" }
    }

    /// `fit` or `compare` on a workload's training rows.
    pub(super) fn on(command: &str, files: &Files) -> Self {
        let call = Self::new(command, &[&files.train]);
        let call = call.flags(&format!("--target {TARGET} --family {}", files.family));
        call.flags(if files.has_gaps { "--missing impute" } else { "" })
    }

    pub(super) fn fit(files: &Files, flags: &str) -> Self {
        Self::on("fit", files).flags(flags)
    }

    pub(super) fn flags(mut self, flags: &str) -> Self {
        self.arguments.extend(flags.split_whitespace().map(Into::into));
        self
    }

    pub(super) fn file(mut self, flag: &str, file: &Path) -> Self {
        self.arguments.extend([flag.into(), file.into()]);
        self
    }

    pub(super) fn seed(&self, seed: u64) -> Self {
        self.clone().flags(&format!("--seed {seed}"))
    }

    pub(super) fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub(super) fn vector_path(self, vector_path: &'static str) -> Self {
        Self { vector_path, ..self }
    }

    pub(super) fn csv(self) -> Self {
        Self { format: "csv", ..self }
    }
}

impl Bifocal {
    pub(super) fn new(binary: PathBuf, scratch: &Path) -> Self {
        Self { binary, scratch: scratch.into() }
    }

    pub(super) fn run(&self, call: &Call) -> Result<Run> {
        let run = self.run_within(call, USUAL_LIMIT)?;
        run.with_context(|| format!("bifocal took more than {USUAL_LIMIT} s"))
    }

    pub(super) fn repeat(&self, call: &Call, repeat: Repeat) -> Result<Vec<Run>> {
        repeat.run(|seed| self.run(&call.seed(seed)))
    }

    /// The run, unless it took more than `limit` seconds.
    pub(super) fn run_within(&self, call: &Call, limit: f64) -> Result<Option<Run>> {
        // A child's peak memory starts from its parent's, so a small program has to launch it.
        let (mut command, gauge) = (Command::new("time"), NamedTempFile::new_in(&self.scratch)?);
        command.args(["--quiet", "--format=%M", "--output"]).arg(gauge.path());
        command.args(["timeout", "--foreground", &limit.to_string()]);
        command.arg(&self.binary).args(&call.arguments).env("BIFOCAL_SIMD", call.vector_path);
        command.args(["--quiet", "--format", call.format, "--threads", &call.threads.to_string()]);
        let start = Instant::now();
        let output = command.output().context("cannot run GNU time")?;
        let process_seconds = start.elapsed().as_secs_f64();
        match output.status.code() {
            Some(0 | FAILED_CONVERGENCE) => {}
            Some(TIMED_OUT) => return Ok(None),
            _ => bail!("bifocal failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        }
        let json = match call.format {
            "json" => serde_json::from_slice(&output.stdout)?,
            _ => Value::Null,
        };
        let (read, used) = (&json["rows_read"], &json["rows_used"]);
        ensure!(read == used, "bifocal used {used} of {read} rows, so its work was not the peers'");
        let megabytes = megabytes(std::fs::read_to_string(&gauge)?.trim());
        Ok(Some(Run { json, process_seconds, megabytes: megabytes.context("no peak memory")? }))
    }
}

impl Run {
    /// The number at a JSON pointer. An undefined one is NaN, which meets no target.
    pub(super) fn number(&self, pointer: &str) -> f64 {
        self.json.pointer(pointer).and_then(Value::as_f64).unwrap_or(f64::NAN)
    }

    pub(super) fn converged(&self) -> bool {
        self.json["diagnostics"]["converged"] == true
    }

    /// The smallest effective sample size, bulk or tail, for each second of the fit.
    pub(super) fn draws_per_second(&self) -> f64 {
        let ess = ["bulk", "tail"].map(|kind| self.number(&format!("/diagnostics/min_ess_{kind}")));
        ess[0].min(ess[1]) / self.seconds()
    }

    /// A fit's coefficients that have an estimate, or the variables of a diagnosis.
    pub(super) fn quantities(&self) -> Result<Vec<Quantity>> {
        let Some(coefficients) = self.json["coefficients"].as_array() else {
            return Ok(serde_json::from_value(self.json["variables"].clone())?);
        };
        let quantity = |row: &Value| {
            let class = row["class"].as_str().map_or_default(|class| format!("[{class}]"));
            Some(Quantity {
                name: format!("{}{class}", row["term"].as_str()?),
                mean: row["estimate"].as_f64()?,
                sd: row["std_error"].as_f64(),
                mcse: row["mcse"].as_f64(),
            })
        };
        Ok(coefficients.iter().filter_map(quantity).collect())
    }
}

impl Timed for Run {
    fn seconds(&self) -> f64 {
        self.number("/seconds/fit")
    }
}

/// A row that opens with the median fit time, process time and peak memory of some runs.
pub(super) fn costs(runs: &[Run]) -> Row {
    Row::default()
        .with("fit", Figure::Seconds(median(runs, Run::seconds)))
        .with("process", Figure::Seconds(median(runs, |run| run.process_seconds)))
        .with("memory", Figure::Megabytes(median(runs, |run| run.megabytes)))
}
