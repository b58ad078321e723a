//! The saved figures. A run replaces the rows that it measured and keeps the rest.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::figure::Row;
use super::machine::Machine;
use super::page;
use crate::files::{read_if_present, save};

const FIGURES: &str = "performance.json";
const PAGE: &str = "performance.md";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) runs: Vec<Machine>,
    /// By section, then by workload.
    sections: BTreeMap<String, BTreeMap<String, Entry>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// When the run that measured it began.
    pub(super) run: String,
    pub(super) figures: Row,
}

impl Record {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(FIGURES);
        let Some(bytes) = read_if_present(&file)? else { return Ok(Self::default()) };
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", file.display()))
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        save(&folder.join(FIGURES), (serde_json::to_string_pretty(self)? + "\n").as_bytes())?;
        save(&folder.join(PAGE), page::render(self).as_bytes())
    }

    pub(super) fn get(&self, section: &str, workload: &str) -> Option<&Entry> {
        self.sections.get(section)?.get(workload)
    }

    pub(super) fn insert(&mut self, section: &str, workload: &str, figures: Row, run: &Machine) {
        let entry = Entry { run: run.started.clone(), figures };
        self.sections.entry(section.into()).or_default().insert(workload.into(), entry);
        let entries = || self.sections.values().flat_map(BTreeMap::values);
        self.runs.retain(|earlier| {
            earlier.started != run.started && entries().any(|entry| entry.run == earlier.started)
        });
        self.runs.push(run.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::figure::Figure;

    #[test]
    fn a_later_run_replaces_only_its_own_rows() -> Result<()> {
        let folder = tempfile::tempdir()?;
        for (started, workload, ratio) in
            [("first", "adult", 1.0), ("second", "bank", 3.0), ("third", "adult", 5.0)]
        {
            let mut record = Record::load(folder.path())?;
            let row = Row::default().with_minimum("ratio", Figure::Ratio(ratio).at_least(), 4.0);
            record.insert(
                "map",
                workload,
                row,
                &Machine { started: started.into(), ..Machine::default() },
            );
            record.save(folder.path())?;
        }
        let runs = Record::load(folder.path())?.runs;
        assert_eq!(Vec::from_iter(runs.iter().map(|run| &run.started)), ["second", "third"]);
        let page = std::fs::read_to_string(folder.path().join(PAGE))?;
        assert!(page.contains("| adult | at least 5.00× |"), "{page}");
        assert!(page.contains("| bank | **at least 3.00×** (target 4.00×) |"), "{page}");
        assert!(page.contains("| optdigits | not measured |"), "{page}");
        Ok(())
    }

    #[test]
    fn the_documented_page_matches_the_documented_figures() -> Result<()> {
        let docs = crate::root().join("docs");
        let is_current =
            std::fs::read_to_string(docs.join(PAGE))? == page::render(&Record::load(&docs)?);
        assert!(is_current, "run cargo xtask bench --render");
        Ok(())
    }
}
