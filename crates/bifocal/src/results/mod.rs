//! What comes back. Each result serialises to the command line's JSON, with `null` for anything undefined.

mod checks;
mod comparison;
mod diagnosis;
mod estimates;
mod exploration;
mod predictions;
mod summary;

pub use checks::{Audit, AuditGroup, PredictiveCheck, PredictiveChecks, StandIn};
pub use comparison::{Comparison, Entry, Standing, Validation};
pub use diagnosis::{Diagnosis, Variable};
pub use eda::{Density, Presence, Summary as NumberSummary};
pub use encode::Note;
pub use estimates::{Coefficient, Diagnostics, Draws, Mixing, Ratios, ReferenceLevel, TermTest};
pub use evaluate::{
    CalibrationBin, ClassScores, Confusion, Estimate, Gap, GroupAudit, Loo, METRICS, Metric,
    RocPoint, Scores,
};
pub use exploration::{ColumnSummary, Exploration, Feature, Features, LevelCount, TargetSummary};
pub use mcmc_draws::diagnostics::{Summary as DrawSummary, autocorrelation};
pub use predictions::{Key, Predicted, Prediction, Predictions};
pub use summary::{Fit, FitSummary, OtherSide, Plots, Roc, Seconds, Trial, Tuning};
