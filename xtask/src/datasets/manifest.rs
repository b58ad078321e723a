//! The list of public files in `data/manifest.json`.

use anyhow::{Context, Result, ensure};
use bifocal::table::Source;
use serde::Deserialize;

/// Where one file comes from, and how to know it.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Entry {
    /// Its place within a data folder or the cache.
    pub(super) path: String,
    pub(super) sha256: String,
    pub(super) address: String,
    /// Its name within the zip archive at `address`, if that is one.
    pub(super) member: Option<String>,
}

pub(super) fn entries() -> Result<Vec<Entry>> {
    serde_json::from_str(include_str!("../../../data/manifest.json"))
        .context("data/manifest.json is damaged")
}

impl Entry {
    /// Refuses bytes other than the manifest's. `origin` says where they came from.
    pub(super) fn verify(&self, bytes: &[u8], origin: impl std::fmt::Display) -> Result<()> {
        let (found, expected) = (Source::bytes(bytes).sha256()?, &self.sha256);
        ensure!(
            found == *expected,
            "{origin} has sha256 {found}, but the manifest gives {expected}"
        );
        Ok(())
    }
}
