//! The result of checking a table of draws.

use serde::Serialize;

use super::{Diagnostics, Draws, Mixing, Note};

/// Whether a table of draws has converged.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// Each variable, in the table's order.
    pub variables: Vec<Variable>,
    /// The verdict, with `converged`, and each failed check.
    #[serde(flatten)]
    pub diagnostics: Diagnostics,
    /// The coverage of the intervals.
    pub level: f64,
    /// Each failed check, and anything set aside.
    pub notes: Vec<Note>,
    /// The draws in order, for plots.
    #[serde(skip)]
    pub draws: Draws,
}

/// One variable's summary and diagnostics.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variable {
    /// Its column.
    pub name: String,
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub sd: f64,
    /// Its median.
    pub median: f64,
    /// The lower end of its central interval.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// How well the chains mixed.
    #[serde(flatten)]
    pub mixing: Mixing,
}
