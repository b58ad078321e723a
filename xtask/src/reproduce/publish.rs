//! Writing a study's documents, or comparing fresh results with them.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::drift::Drift;
use super::markdown::{shown, whole};
use super::run::Run;
use crate::files::{read_if_present, save};

/// A study's results. Its JSON is the record, and its page is made from that alone.
pub(super) trait Study: Serialize + DeserializeOwned {
    /// The stem of its files' names.
    fn name(&self) -> &'static str;
    /// The page, and the figures that need nothing but these results.
    fn documents(&self) -> Vec<Document>;
    /// What must be true of these results.
    fn claims(&self) -> Vec<Claim>;
    /// Notes each figure that has moved from the documented one by more than chance allows.
    fn compare(&self, documented: &Self, drift: &mut Drift);
    /// These results, with whatever only the documented ones cover.
    fn merged(self, documented: impl FnOnce() -> Result<Option<Self>>) -> Result<Self>;
}

/// A file, by its path within the folder of results.
pub(super) struct Document {
    pub(super) path: String,
    pub(super) text: String,
}

/// A reference that the results are held to.
pub(super) struct Claim {
    pub(super) statement: String,
    pub(super) found: String,
    pub(super) holds: bool,
}

impl Claim {
    pub(super) fn new(statement: impl Into<String>, found: impl Into<String>, holds: bool) -> Self {
        Self { statement: statement.into(), found: found.into(), holds }
    }

    pub(super) fn converges(name: &str, run: &Run) -> Self {
        let rhat = shown(run.max_rhat, |rhat| format!("{rhat:.3}"));
        let found = format!("R-hat {rhat}, ESS {}", shown(run.min_ess(), whole));
        Self::new(format!("{name}: converges"), found, run.converged)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Write,
    Check,
}

/// Writes or checks `results` and the `figures` drawn from data and draws. Returns what failed.
///
/// Results that miss a reference are written all the same, and their page says so.
pub(super) fn deliver<S: Study>(
    results: S,
    figures: &[Document],
    folder: &Path,
    mode: Mode,
) -> Result<Vec<String>> {
    let missed = results.claims().into_iter().filter(|claim| !claim.holds);
    let mut failures: Vec<_> = missed
        .map(|claim| format!("expected: {}; found: {}", claim.statement, claim.found))
        .collect();
    match mode {
        Mode::Write => write(results, figures, folder)?,
        Mode::Check => failures.extend(stale(&results, figures, folder)?),
    }
    Ok(failures)
}

fn write<S: Study>(results: S, figures: &[Document], folder: &Path) -> Result<()> {
    let name = results.name();
    let results = results.merged(|| documented(name, folder))?;
    let text = serde_json::to_string_pretty(&results)? + "\n";
    let record = Document { path: format!("{name}.json"), text };
    for document in [record].iter().chain(&results.documents()).chain(figures) {
        save(&folder.join(&document.path), document.text.as_bytes())?;
    }
    println!("wrote {}, with its JSON and figures", folder.join(format!("{name}.md")).display());
    Ok(())
}

fn stale<S: Study>(results: &S, figures: &[Document], folder: &Path) -> Result<Vec<String>> {
    let name = results.name();
    let Some(documented) = documented::<S>(name, folder)? else {
        return Ok(vec![format!("{} holds no {name}.json", folder.display())]);
    };
    let mut drift = Drift::default();
    results.compare(&documented, &mut drift);
    let mut stale = drift.into_findings();
    for Document { path, text } in documented.documents() {
        let written = read_if_present(&folder.join(&path))?.unwrap_or_default();
        if !String::from_utf8_lossy(&written).lines().eq(text.lines()) {
            stale.push(format!("{path} is not what {name}.json gives"));
        }
    }
    let absent = figures.iter().filter(|figure| !folder.join(&figure.path).is_file());
    stale.extend(absent.map(|figure| format!("{} is missing", figure.path)));
    if stale.is_empty() {
        println!("{} is current", folder.join(format!("{name}.md")).display());
    }
    Ok(stale)
}

fn documented<S: Study>(name: &str, folder: &Path) -> Result<Option<S>> {
    let file = folder.join(format!("{name}.json"));
    let record = read_if_present(&file)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    record.with_context(|| {
        format!("cannot use {}; delete it and run the whole study", file.display())
    })
}
