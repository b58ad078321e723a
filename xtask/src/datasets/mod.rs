//! The public data sets: where their files come from, and the standard split of each.

mod download;
mod manifest;
pub(crate) mod simulated;
mod store;
#[cfg(test)]
mod tests;
mod workloads;

use bifocal::spec::{DataSpec, Missing};
use bifocal::{Spec, Table};

pub(crate) use store::{Store, Unavailable};
pub(crate) use workloads::{CLASSIFICATION, REGRESSION, SCREEN};

/// The name of every workload's target column.
pub(crate) const TARGET: &str = "y";

/// A data set's training and test rows. Every column but [`TARGET`] is a predictor.
pub(crate) struct Workload {
    pub(crate) train: Table,
    pub(crate) test: Table,
    /// The target, its family and the treatment of gaps.
    pub(crate) data: DataSpec,
    pub(crate) simulated: bool,
}

impl Workload {
    /// One of [`CLASSIFICATION`] or [`REGRESSION`], `resumes`, `resumes36`,
    /// `resumes36-protected`, `scania` (whose files the user supplies),
    /// or a simulated table: `dense-small`, `dense-tall`, `scania-simulated` or `resumes-simulated`.
    pub(crate) fn load(name: &str, store: &Store) -> anyhow::Result<Self> {
        workloads::load(name, store)
    }

    /// bifocal's defaults on this workload.
    pub(crate) fn spec(&self) -> Spec {
        Spec { data: self.data.clone(), ..Spec::default() }
    }

    fn new((train, test): (Table, Table), family: &str, simulated: bool) -> Self {
        let has_gaps = train.columns().iter().chain(test.columns()).any(|column| column.gaps() > 0);
        let data = DataSpec {
            family: Some(family.into()),
            missing: if has_gaps { Missing::Impute } else { Missing::Drop },
            ..DataSpec::target(TARGET)
        };
        Self { train, test, data, simulated }
    }
}
