//! What the user asks of an encoding.

use serde::{Deserialize, Serialize};

/// What happens to a row with a gap in a predictor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Missing {
    /// The row is left out.
    #[default]
    Drop,
    /// A number becomes the training median, and text a level of its own.
    Impute,
}

/// How a table becomes predictors and an outcome. Each field is named after its flag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataSpec {
    /// The column to predict. The left side of `formula` can name it instead.
    pub target: Option<String>,
    /// One of `likelihood::Family::NAMES`; by default it follows from the target's values.
    pub family: Option<String>,
    /// The positive label of a two-class target.
    pub positive: Option<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// Columns to use although a rule would set them aside.
    pub keep: Vec<String>,
    /// Columns whose values are labels, exactly as they are spelled.
    pub categorical: Vec<String>,
    /// What happens to gaps in predictors.
    pub missing: Missing,
    /// A column of whole-number frequencies.
    pub weights: Option<String>,
    /// An R-style formula; by default every usable column is a term.
    pub formula: Option<String>,
    /// Keeps only the indicators present in more than this many positive rows.
    pub screen: Option<usize>,
    /// Fits without an intercept or centring, so the first category gets an indicator for every level.
    pub no_intercept: bool,
}

impl DataSpec {
    /// The defaults, for the given target.
    pub fn target(name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..Self::default() }
    }
}

/// The data flags, and the columns that an analysis needs for something other than predicting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The data flags.
    #[serde(flatten)]
    pub data: DataSpec,
    /// Columns to audit, which stay out of the model.
    pub audit: Vec<String>,
    /// A column of groups. It is no predictor unless kept, and rows without a group are dropped.
    pub cluster: Option<String>,
    /// A column of times. It is no predictor unless kept, and rows without a time are dropped.
    pub time: Option<String>,
}

impl From<DataSpec> for Options {
    fn from(data: DataSpec) -> Self {
        Self { data, ..Self::default() }
    }
}
