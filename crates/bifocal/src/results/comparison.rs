//! The result of comparing models.

use std::fmt;

use serde::Serialize;

use super::{FitSummary, Gap, Note};

/// Several models scored on the same held-out rows.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The models, lowest held-out loss first. Those that could not be fitted come last.
    pub models: Vec<Entry>,
    /// The name of the metric that ranks them: `log_loss` or `mse`.
    pub metric: &'static str,
    /// How rows were held out.
    pub validation: Validation,
    /// Notes on the data and the comparison. Each model has its own too.
    pub notes: Vec<Note>,
}

impl Comparison {
    /// The best model that passed its checks.
    pub fn leader(&self) -> Option<&Entry> {
        self.models.iter().find(|entry| entry.standing == Standing::Leader)
    }
}

/// One compared model.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    /// Its name, such as `glm:bayes` or `boost`.
    pub name: String,
    /// How it fared.
    pub standing: Standing,
    /// Its mean held-out loss.
    pub loss: Option<f64>,
    /// How far that is above the leader's; `None` for the leader itself.
    pub gap: Option<Gap>,
    /// Why it could not be fitted.
    pub error: Option<String>,
    /// Its held-out scores are under `test`. Over several folds, the diagnostics are the worst and the
    /// seconds the mean; estimates and training scores come from one more fit to all rows, which is
    /// made only for a glm or when extras are asked for.
    #[serde(flatten)]
    pub summary: FitSummary,
}

/// How a model fared in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It has the lowest loss of the models that passed their checks.
    Leader,
    /// Chance explains its gap to the leader.
    Tied,
    /// Its gap to the leader is beyond chance.
    Behind,
    /// It failed its convergence checks, so it cannot lead.
    FailedChecks,
    /// It could not be fitted or scored.
    NotFitted,
}

/// How rows were held out. It displays as a phrase that follows "scored on" or "scored by".
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// `test`, `split`, `folds` or `forward`.
    pub kind: &'static str,
    /// The number of fits to each model: 1 for a test table or a single split.
    pub folds: usize,
    /// The column whose groups stay together, or the one that orders the rows.
    pub column: Option<String>,
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.folds, &self.column) {
            ("test", ..) => write!(f, "the test rows"),
            ("forward", 1, Some(time)) => write!(f, "the latest 20% of the rows by {time}"),
            ("forward", folds, Some(time)) => write!(f, "{folds} forward folds by {time}"),
            (_, 1, None) => write!(f, "one 20% split"),
            (_, 1, Some(cluster)) => write!(f, "one 20% split that keeps each {cluster} together"),
            (_, folds, None) => write!(f, "{folds}-fold cross-validation"),
            (_, folds, Some(cluster)) => {
                write!(f, "{folds}-fold cross-validation that keeps each {cluster} together")
            }
        }
    }
}
