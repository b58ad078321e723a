//! The hardware and software behind one run's figures.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::release::output;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Machine {
    /// When the run began, which is also its name.
    pub(super) started: String,
    pub(super) processor: String,
    pub(super) cores: usize,
    pub(super) vector_path: String,
    /// Over the minute before the run.
    pub(super) load_average: f64,
    pub(super) versions: BTreeMap<String, String>,
}

impl Machine {
    pub(super) fn describe(binary: &Path) -> Result<Self> {
        let version = |program: &Path| -> Result<(String, String)> {
            let line = output(Command::new(program).arg("--version"))?;
            let mut words = line.split(' ').map(String::from);
            words.next().zip(words.next()).with_context(|| format!("no version in '{line}'"))
        };
        let load = std::fs::read_to_string("/proc/loadavg").context("the benchmark needs Linux")?;
        Ok(Self {
            started: output(Command::new("date").args(["-u", "+%F %T UTC"]))?,
            processor: crate::host::processor(),
            cores: std::thread::available_parallelism()?.get(),
            vector_path: lanes::paths()[0].0.into(),
            load_average: load.split(' ').next().unwrap_or_default().parse()?,
            versions: [version(binary)?, version(Path::new("rustc"))?].into(),
        })
    }
}

/// Converts Linux's count of kibibytes.
pub(super) fn megabytes(kibibytes: &str) -> Option<f64> {
    Some(kibibytes.trim_end_matches(" kB").parse::<f64>().ok()? * 1024.0 / 1e6)
}
