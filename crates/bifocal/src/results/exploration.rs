//! The result of looking at a table before fitting anything.

use serde::Serialize;

use super::{Density, Note, NumberSummary, Presence};

/// What a table holds.
#[derive(Clone, Debug, Serialize)]
pub struct Exploration {
    /// The rows of the table.
    pub rows_read: usize,
    /// Each column.
    pub columns: Vec<ColumnSummary>,
    /// The target, if one was named.
    pub target: Option<TargetSummary>,
    /// The 0/1 predictors, if the target has two classes and there are any.
    pub features: Option<Features>,
    /// What a fit would decide about the data.
    pub notes: Vec<Note>,
}

/// One column of the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// Its type, such as `number` or `text`.
    pub kind: &'static str,
    /// Its gaps.
    pub missing: usize,
    /// Its distinct values.
    pub distinct: usize,
    /// A numeric column's moments and quartiles.
    pub numbers: Option<NumberSummary>,
    /// The commonest values of any other column, commonest first.
    pub levels: Vec<LevelCount>,
}

/// How often a value occurs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LevelCount {
    /// The value.
    pub level: String,
    /// The observations that have it.
    pub count: f64,
}

/// The target as a fit would read it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TargetSummary {
    /// Its column.
    pub name: String,
    /// Its distribution.
    pub family: &'static str,
    /// The rows that a fit would use.
    pub rows_used: usize,
    /// The size of each class, baseline first. Empty for a numeric target.
    pub classes: Vec<LevelCount>,
    /// The positive label of two.
    pub positive: Option<String>,
    /// A numeric target's kernel density.
    #[serde(skip)]
    pub density: Option<Density>,
}

/// How often the 0/1 predictors are present among the positive rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Features {
    /// The number of 0/1 predictors, after any screening.
    pub count: usize,
    /// The positive observations.
    pub positives: f64,
    /// The ten most often present among them. Ties keep column order.
    pub top: Vec<Feature>,
    /// Every 0/1 predictor, in the order of the presence matrix's columns.
    #[serde(skip)]
    pub all: Vec<Feature>,
    /// Which rows have which of them, positive rows first.
    #[serde(skip)]
    pub presence: Presence,
    /// The kernel density of their counts among the positive rows.
    #[serde(skip)]
    pub density: Option<Density>,
}

/// How often one 0/1 predictor is present.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feature {
    /// The predictor.
    pub term: String,
    /// The positive observations that have it.
    pub positives: f64,
    /// The other observations that have it.
    pub negatives: f64,
    /// The share of all positive observations that have it.
    pub share: Option<f64>,
}
