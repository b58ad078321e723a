//! The second study: Bayesian regression and classification against baselines.

mod answers;
mod charts;
mod claims;
mod contenders;
mod fits;
mod page;
mod published;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::drift::{Drift, LOSS_NOISE, ROUNDING};
use super::publish::{Claim, Document, Study};
use super::run::Run;
use crate::datasets::{CLASSIFICATION, REGRESSION};
use contenders::Contender;
pub(super) use fits::run;

const NAME: &str = "baselines";

/// Every set, in the order of the tables.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    CLASSIFICATION.into_iter().chain(["scania", "scania-simulated"]).chain(REGRESSION)
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Results {
    sets: Vec<Set>,
}

/// Every run on one data set.
#[derive(Debug, Serialize, Deserialize)]
struct Set {
    name: String,
    simulated: bool,
    machine: String,
    shape: Shape,
    /// The coefficients of the linear model, once categories are expanded.
    coefficients: usize,
    /// The sum of squares of the numeric predictors and a numeric target, in their own units.
    raw_sum_of_squares: f64,
    /// The share of the test rows that the rarest class has.
    rarest_share: Option<f64>,
    runs: BTreeMap<Contender, Run>,
    /// The default sampler's test loss less MAP's.
    sampling_gap: Gap,
    /// The article's accuracy, as a share, or its mean squared error.
    published: BTreeMap<Contender, f64>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Shape {
    training_rows: usize,
    test_rows: usize,
    predictors: usize,
    /// `None` for a numeric target.
    classes: Option<usize>,
}

/// A mean difference between two models' losses on the same rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Gap {
    mean: f64,
    standard_error: f64,
}

impl Set {
    fn has_classes(&self) -> bool {
        self.shape.classes.is_some()
    }

    fn score(&self, contender: Contender, metric: &str) -> Option<f64> {
        self.runs.get(&contender)?.score(metric)
    }

    /// The log loss or the mean squared error.
    fn loss(&self, contender: Contender) -> Option<f64> {
        self.score(contender, if self.has_classes() { "log_loss" } else { "mse" })
    }
}

impl Results {
    fn real(&self) -> impl Iterator<Item = &Set> {
        self.sets.iter().filter(|set| !set.simulated)
    }

    fn real_of_kind(&self, classes: bool) -> Vec<&Set> {
        self.real().filter(|set| set.has_classes() == classes).collect()
    }

    fn set(&self, name: &str) -> Option<&Set> {
        self.sets.iter().find(|set| set.name == name)
    }
}

impl Study for Results {
    fn name(&self) -> &'static str {
        NAME
    }

    fn documents(&self) -> Vec<Document> {
        let mut documents = charts::charts(self);
        documents.push(page::page(self));
        documents
    }

    fn claims(&self) -> Vec<Claim> {
        self.real().flat_map(claims::claims).collect()
    }

    fn compare(&self, documented: &Self, drift: &mut Drift) {
        for new in &self.sets {
            let (name, old) = (&new.name, documented.set(&new.name));
            drift.same(&format!("{name}: the presence of results"), true, old.is_some());
            let Some(old) = old else { continue };
            let facts =
                |set: &Set| (set.coefficients, set.runs.keys().copied().collect::<Vec<_>>());
            drift.same(&format!("{name}: the shape"), &new.shape, &old.shape);
            drift.same(&format!("{name}: the coefficients and runs"), facts(new), facts(old));
            drift.same(&format!("{name}: the published row"), &new.published, &old.published);
            let (squares, gap) = (old.raw_sum_of_squares, old.sampling_gap.mean);
            drift.near(
                &format!("{name}: the sum of squares"),
                new.raw_sum_of_squares,
                squares,
                ROUNDING * squares,
            );
            let room = LOSS_NOISE * old.loss(Contender::Default).unwrap_or_default();
            drift.near(&format!("{name}: sampling less MAP"), new.sampling_gap.mean, gap, room);
            for ((contender, new), old) in new.runs.iter().zip(old.runs.values()) {
                drift.run(&format!("{name}, {}", contender.label()), new, old);
            }
        }
    }

    fn merged(mut self, documented: impl FnOnce() -> Result<Option<Self>>) -> Result<Self> {
        let mut earlier = documented()?.map(|results| results.sets).unwrap_or_default();
        earlier.retain(|set| self.set(&set.name).is_none());
        self.sets.extend(earlier);
        self.sets.sort_by_key(|set| names().position(|name| name == set.name));
        Ok(self)
    }
}
