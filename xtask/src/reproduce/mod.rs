//! `cargo xtask reproduce`: regenerates the two studies, or checks that their documents are current.

mod baselines;
mod drift;
mod markdown;
mod publish;
mod resumes;
mod run;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::datasets::{CLASSIFICATION, REGRESSION, Store, Unavailable, Workload};
use publish::{Mode, deliver};

/// The second study's sets of fewer than 2,000 rows.
const SMALL: [&str; 6] = ["glass", "iris", "titanic", "boston", "wine-quality", "diabetes"];
const GROUPS: [&str; 6] =
    ["resumes", "baselines", "small", "scania", "scania-simulated", "resumes-simulated"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// What to run: `resumes` is the first study, `baselines` the second, and `small` its sets of
    /// under 2,000 rows. Sets that are not run keep their documented results
    #[arg(
        default_values = ["resumes", "baselines"],
        value_parser = PossibleValuesParser::new([&GROUPS[..], &CLASSIFICATION, &REGRESSION].concat())
    )]
    parts: Vec<String>,
    /// Write nothing, and fail if the documented results are stale
    #[arg(long)]
    check: bool,
    /// The folder of results [default: docs/studies]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    store: Store,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    // Every table is found before any is fitted, so that a missing file costs no waiting.
    let (resumes, sets) = (options.resumes()?, options.sets()?);
    let mode = if options.check { Mode::Check } else { Mode::Write };
    let mut failures = Vec::new();
    if let Some(workload) = resumes {
        let (results, figures) = resumes::run(&workload, &options.store)?;
        failures.extend(deliver(results, &figures, &options.folder(workload.simulated), mode)?);
    }
    if !sets.is_empty() {
        failures.extend(deliver(baselines::run(&sets)?, &[], &options.folder(false), mode)?);
    }
    ensure!(failures.is_empty(), "some checks failed:\n- {}", failures.join("\n- "));
    Ok(())
}

impl Options {
    fn wants(&self, part: &str) -> bool {
        self.parts.iter().any(|wanted| wanted == part)
    }

    /// The résumés if they are asked for, or their stand-in when no copy is to be had.
    fn resumes(&self) -> Result<Option<Workload>> {
        if self.wants("resumes") {
            match Workload::load("resumes", &self.store) {
                Err(error) if error.is::<Unavailable>() && !self.check => eprintln!("{error}"),
                loaded => return loaded.map(Some),
            }
        } else if !self.wants("resumes-simulated") {
            return Ok(None);
        }
        ensure!(!self.check, "the simulated résumés have no documented results to check");
        eprintln!("{}", resumes::STAND_IN);
        Workload::load("resumes-simulated", &self.store).map(Some)
    }

    /// The second study's sets that are asked for.
    fn sets(&self) -> Result<Vec<(&'static str, Workload)>> {
        let whole = self.wants("baselines");
        let is_wanted = |name: &&str| match *name {
            "scania" | "scania-simulated" => self.wants(name),
            _ => whole || self.wants(name) || (self.wants("small") && SMALL.contains(name)),
        };
        let load = |name| Ok((name, Workload::load(name, &self.store)?));
        let mut sets: Vec<_> =
            baselines::names().filter(is_wanted).map(load).collect::<Result<_>>()?;
        if whole && !self.wants("scania") && !self.wants("scania-simulated") {
            sets.push(match load("scania") {
                Err(error) if error.is::<Unavailable>() => load("scania-simulated")?,
                loaded => loaded?,
            });
        }
        Ok(sets)
    }

    fn folder(&self, stand_in: bool) -> PathBuf {
        let default = if stand_in { "target/studies" } else { "docs/studies" };
        self.out.clone().unwrap_or_else(|| crate::root().join(default))
    }
}
