//! Workloads as clean CSV files, which both sides read.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bifocal::spec::Missing;
use bifocal::{Column, Table};

use crate::datasets::{Store, Workload};

/// One workload on disk.
#[derive(Clone)]
pub(super) struct Files {
    pub(super) train: PathBuf,
    /// A simulated table has no held-out rows, so this is `train` again.
    pub(super) test: PathBuf,
    pub(super) family: String,
    pub(super) has_gaps: bool,
    pub(super) rows: usize,
}

/// Writes each workload once.
pub(super) struct Tables {
    store: Store,
    folder: PathBuf,
    written: HashMap<String, Files>,
}

impl Tables {
    pub(super) fn new(store: Store, folder: &Path) -> Self {
        Self { store, folder: folder.into(), written: HashMap::new() }
    }

    /// A data set in its standard split.
    pub(super) fn standard(&mut self, name: &str) -> Result<Files> {
        self.once(name, |tables| {
            let Workload { train, test, data, .. } = Workload::load(name, &tables.store)?;
            Ok(Files {
                train: tables.write(&format!("{name}.train"), &with_levels_kept(&train)?)?,
                test: tables.write(&format!("{name}.test"), &with_levels_kept(&test)?)?,
                family: data.family.context("a workload names its family")?,
                has_gaps: data.missing == Missing::Impute,
                rows: train.rows(),
            })
        })
    }

    pub(super) fn simulated(
        &mut self,
        name: &str,
        family: &str,
        simulate: impl FnOnce() -> Result<Table>,
    ) -> Result<Files> {
        self.once(name, |tables| {
            let table = simulate()?;
            let train = tables.write(name, &table)?;
            let (family, rows) = (family.into(), table.rows());
            Ok(Files { test: train.clone(), train, family, has_gaps: false, rows })
        })
    }

    /// A place for a file that lasts as long as the run.
    pub(super) fn scratch(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn once(&mut self, name: &str, make: impl FnOnce(&Self) -> Result<Files>) -> Result<Files> {
        if !self.written.contains_key(name) {
            self.written.insert(name.into(), make(self)?);
        }
        Ok(self.written[name].clone())
    }

    fn write(&self, name: &str, table: &Table) -> Result<PathBuf> {
        let path = self.scratch(&format!("{name}.csv"));
        let mut out = BufWriter::new(File::create(&path)?);
        bifocal::table::write_csv(table, &mut out)?;
        // Otherwise the kernel would write the file out while a fit is being timed.
        out.into_inner()?.sync_all()?;
        Ok(path)
    }
}

/// Renames the level `?`, which bifocal would read back as a gap and the peers as a level.
fn with_levels_kept(table: &Table) -> Result<Table> {
    let renamed = |column: &Column| {
        if column.as_numbers().is_some() {
            return column.clone();
        }
        let text = column.labels();
        let label = |row| match text.get(row) {
            Some("?") => "(unknown)",
            label => label.unwrap_or_default(),
        };
        Column::text(&column.name, (0..column.rows()).map(label))
    };
    Ok(Table::new(table.columns().iter().map(renamed).collect())?)
}
