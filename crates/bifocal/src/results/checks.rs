//! Predictive checks and the audit.

use serde::Serialize;

use super::GroupAudit;

/// Statistics of the outcome beside those of outcomes simulated from the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PredictiveChecks {
    /// Simulated from the prior. Empty where the prior cannot be drawn from.
    pub prior: Vec<PredictiveCheck>,
    /// Simulated from the posterior.
    pub posterior: Vec<PredictiveCheck>,
}

/// One statistic, observed and simulated.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PredictiveCheck {
    /// Its name, such as `mean`, `sd`, `max` or `share of yes`.
    pub statistic: String,
    /// Its value in the training rows.
    pub observed: f64,
    /// Its median over the simulated tables.
    pub median: f64,
    /// The lower end of their central interval.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// The share of simulated values above the observed one, ties counting half. Near 0 or 1 means a misfit.
    pub p_value: f64,
    /// Its value in each simulated table.
    #[serde(skip)]
    pub simulated: Vec<f64>,
}

/// How the model's decisions treat the groups of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// The audited column.
    pub column: String,
    /// The rows audited: `test` or `train`.
    pub rows: &'static str,
    /// The group that ratios divide by: the largest.
    pub reference: String,
    /// Each group.
    pub groups: Vec<AuditGroup>,
    /// The predictors that stand in for a group, strongest first.
    pub proxies: Vec<StandIn>,
}

/// One audited group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AuditGroup {
    /// Its value in the audited column.
    pub group: String,
    /// Its outcomes, selections, errors and calibration.
    #[serde(flatten)]
    pub figures: GroupAudit,
}

/// A predictor from which the model could tell a group from the rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StandIn {
    /// The predictor.
    pub term: String,
    /// The group.
    pub group: String,
    /// The predictor's correlation with being in the group.
    pub correlation: f64,
    /// Its mean in the group: for an indicator, the share that has it.
    pub mean_in_group: f64,
    /// Its mean in all other groups.
    pub mean_elsewhere: f64,
}
