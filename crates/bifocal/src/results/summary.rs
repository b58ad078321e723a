//! The result of one fit.

use serde::Serialize;

use super::{
    Audit, CalibrationBin, Coefficient, Diagnostics, Draws, Loo, Note, PredictiveChecks, Ratios,
    ReferenceLevel, RocPoint, Scores, TermTest,
};
use crate::Model;
use crate::spec::ModelKind;

/// A fitted model with all that is known of it. It serialises as its summary.
#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    /// What predicts, and what is saved.
    #[serde(skip)]
    pub model: Model,
    /// Estimates, checks, scores and notes.
    #[serde(flatten)]
    pub summary: FitSummary,
}

/// Estimates, checks, scores and notes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FitSummary {
    /// The outcome's distribution.
    pub family: &'static str,
    /// The model.
    pub model: ModelKind,
    /// What ran: the method asked for, or `firth` after separation. `None` for a baseline.
    pub method: Option<&'static str>,
    /// The sampler that ran.
    pub sampler: Option<&'static str>,
    /// The column predicted.
    pub target: String,
    /// The class labels, baseline first. Empty for a numeric target.
    pub classes: Vec<String>,
    /// The label that a two-class fit's coefficients, probabilities, precision and recall refer to.
    pub positive: Option<String>,
    /// The rows of the table.
    pub rows_read: usize,
    /// The rows fitted.
    pub rows_used: usize,
    /// The sum of their frequency weights.
    pub total_weight: Option<f64>,
    /// The coverage of every interval.
    pub level: f64,
    /// The decision threshold of a two-class fit.
    pub threshold: Option<f64>,
    /// The source of all randomness.
    pub seed: u64,
    /// The prior in force, in words.
    pub prior: Option<String>,
    /// The lasso's penalty.
    pub lambda: Option<f64>,
    /// The widths of a network's hidden layers.
    pub hidden: Option<Vec<usize>>,
    /// The coefficients of a linear model.
    pub coefficients: Vec<Coefficient>,
    /// The level that each category's terms are contrasted with.
    pub reference_levels: Vec<ReferenceLevel>,
    /// The coefficients' exponentials, where those are odds or rate ratios.
    pub ratios: Option<Ratios>,
    /// Likelihood-ratio tests, on request.
    pub term_tests: Vec<TermTest>,
    /// Average marginal effects on a probability or mean, on request.
    pub marginal_effects: Option<Vec<Coefficient>>,
    /// The log-likelihood at the estimate, with all constants.
    pub log_likelihood: Option<f64>,
    /// The number of parameters that AIC and BIC count.
    pub parameters: Option<usize>,
    /// Akaike's information criterion.
    pub aic: Option<f64>,
    /// The Bayesian information criterion.
    pub bic: Option<f64>,
    /// The residual standard deviation of a gaussian fit.
    pub sigma: Option<f64>,
    /// Whether the fit can be trusted.
    pub diagnostics: Diagnostics,
    /// The cross-validation that chose the penalty or the layout.
    pub tuning: Option<Tuning>,
    /// Scores on the training rows.
    pub train: Option<Scores>,
    /// Scores on held-out rows.
    pub test: Option<Scores>,
    /// The held-out rows that could not be scored.
    pub rows_unscored: Option<usize>,
    /// Leave-one-out cross-validation, on request. Its `unreliable_rows` are rows of the table.
    pub loo: Option<Loo>,
    /// Prior and posterior predictive checks, on request.
    pub predictive_checks: Option<PredictiveChecks>,
    /// One audit for each audited column.
    pub audit: Vec<Audit>,
    /// What was decided on the reader's behalf, and what to beware of.
    pub notes: Vec<Note>,
    /// The time taken.
    pub seconds: Seconds,
    /// A posterior's draws.
    #[serde(skip)]
    pub draws: Option<Draws>,
    /// What a report draws, on request.
    #[serde(skip)]
    pub plots: Option<Plots>,
}

/// Wall-clock time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Seconds {
    /// Encoding the table. Whoever read it from a file adds that time.
    pub read: f64,
    /// From the encoded matrix to the estimates or draws.
    pub fit: f64,
    /// Convergence diagnostics.
    pub diagnose: f64,
}

/// The cross-validation, within the training rows, that chose a penalty or a layout.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tuning {
    /// The number of folds.
    pub folds: usize,
    /// What was tried.
    pub trials: Vec<Trial>,
    /// The index of the trial chosen.
    pub chosen: usize,
}

/// One penalty or layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trial {
    /// The lasso's penalty.
    pub lambda: Option<f64>,
    /// The widths of a network's hidden layers.
    pub hidden: Option<Vec<usize>>,
    /// The mean held-out log loss or squared error; `None` if it could not be fitted in every fold.
    pub loss: Option<f64>,
    /// The mean time to fit a layout to one fold.
    pub seconds: Option<f64>,
}

/// What a report draws.
#[derive(Clone, Debug, Default)]
pub struct Plots {
    /// Whether the curves are of held-out rows rather than training rows.
    pub held_out: bool,
    /// The ROC curve of the positive one of two classes, or of each of more.
    pub roc: Vec<Roc>,
    /// Predicted against observed frequencies, for a class target.
    pub calibration: Vec<CalibrationBin>,
    /// The prediction and the residual of evenly spaced rows, for a numeric target.
    pub residuals: Vec<(f64, f64)>,
    /// A glm's coefficients from the other side: Bayesian for a frequentist fit, and the reverse.
    pub other_side: Option<OtherSide>,
}

/// One class's ROC curve.
#[derive(Clone, Debug)]
pub struct Roc {
    /// The class.
    pub class: String,
    /// The curve.
    pub points: Vec<RocPoint>,
}

/// The same glm fitted the other way.
#[derive(Clone, Debug)]
pub struct OtherSide {
    /// What ran: `bayes`, `mle` or `firth`.
    pub method: &'static str,
    /// Whether it passed its checks.
    pub converged: bool,
    /// Its coefficients.
    pub coefficients: Vec<Coefficient>,
}
