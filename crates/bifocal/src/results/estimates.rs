//! What a fit says of its parameters, and of its own health.

use mcmc_draws::diagnostics::{Summary, Verdict};
use serde::Serialize;

/// One estimate in the user's units: a coefficient or a marginal effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Coefficient {
    /// `intercept`, `column`, `column=level`, `a:b` or `sigma`.
    pub term: String,
    /// The class, in a multinomial fit or one-vs-rest.
    pub class: Option<String>,
    /// The estimate, or a posterior's mean. `None` for an aliased or constant term.
    pub estimate: Option<f64>,
    /// The standard error, or a posterior's standard deviation.
    pub std_error: Option<f64>,
    /// The interval's lower end.
    pub conf_low: Option<f64>,
    /// The interval's upper end.
    pub conf_high: Option<f64>,
    /// The z or t statistic.
    pub statistic: Option<f64>,
    /// The two-sided p-value.
    pub p_value: Option<f64>,
    /// How well the chains mixed, in a posterior.
    #[serde(flatten)]
    pub mixing: Option<Mixing>,
}

/// The level of a category that its other levels are contrasted with.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReferenceLevel {
    /// The category.
    pub column: String,
    /// The level that has no coefficient.
    pub level: String,
}

/// How well the chains explored one quantity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Mixing {
    /// Rank-normalised split R-hat.
    pub rhat: Option<f64>,
    /// The effective sample size in the bulk.
    pub ess_bulk: Option<f64>,
    /// The effective sample size in the tails.
    pub ess_tail: Option<f64>,
    /// The Monte Carlo standard error of the mean.
    pub mcse: Option<f64>,
}

impl From<&Summary> for Mixing {
    fn from(summary: &Summary) -> Self {
        Self {
            rhat: summary.rhat,
            ess_bulk: summary.ess_bulk,
            ess_tail: summary.ess_tail,
            mcse: summary.mcse,
        }
    }
}

/// The exponentials of a glm's coefficients.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ratios {
    /// What they are: `odds ratio` or `rate ratio`.
    pub name: &'static str,
    /// One row for each slope, with an estimate, an interval and a p-value but no standard error.
    pub rows: Vec<Coefficient>,
}

/// A likelihood-ratio test of dropping one term.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TermTest {
    /// The term, with all of its levels or basis columns.
    pub term: String,
    /// The degrees of freedom.
    pub df: usize,
    /// Twice the loss in log-likelihood.
    pub statistic: Option<f64>,
    /// The p-value.
    pub p_value: Option<f64>,
}

/// Whether a fit can be trusted. What does not apply to it is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diagnostics {
    /// Whether the fit passed its checks.
    pub converged: bool,
    /// The largest R-hat.
    pub max_rhat: Option<f64>,
    /// The smallest effective sample size in the bulk.
    pub min_ess_bulk: Option<f64>,
    /// The smallest effective sample size in the tails.
    pub min_ess_tail: Option<f64>,
    /// Divergent transitions after warm-up.
    pub divergences: Option<usize>,
    /// The number of chains.
    pub chains: Option<usize>,
    /// The draws kept, over all chains.
    pub draws: Option<usize>,
    /// An optimiser's iterations.
    pub iterations: Option<usize>,
    /// Why an optimiser stopped, in words.
    pub stopping: Option<String>,
    /// Each failed check, in words.
    pub problems: Vec<String>,
}

impl Diagnostics {
    /// For a fit that has no checks to fail.
    pub(crate) fn passed() -> Self {
        Self { converged: true, ..Self::default() }
    }

    /// The verdict on a set of draws.
    pub(crate) fn of_draws(verdict: &Verdict, draws: &Draws) -> Self {
        Self {
            converged: verdict.converged,
            max_rhat: verdict.max_rhat,
            min_ess_bulk: verdict.min_ess_bulk,
            min_ess_tail: verdict.min_ess_tail,
            divergences: Some(verdict.divergences),
            chains: Some(draws.chains),
            draws: draws.values.first().map(Vec::len),
            problems: verdict
                .problems
                .iter()
                .map(|problem| problem.describe(&draws.names))
                .collect(),
            ..Self::default()
        }
    }

    /// The worse of two fits on each count.
    pub(crate) fn worst(mut self, other: Self) -> Self {
        // One undefined diagnostic leaves the extreme undefined.
        let both = |a: Option<f64>, b: Option<f64>, pick: fn(f64, f64) -> f64| Some(pick(a?, b?));
        if self.problems.is_empty() {
            self.problems = other.problems;
        }
        Self {
            converged: self.converged && other.converged,
            max_rhat: both(self.max_rhat, other.max_rhat, f64::max),
            min_ess_bulk: both(self.min_ess_bulk, other.min_ess_bulk, f64::min),
            min_ess_tail: both(self.min_ess_tail, other.min_ess_tail, f64::min),
            divergences: self.divergences.max(other.divergences),
            draws: self.draws.min(other.draws),
            iterations: self.iterations.max(other.iterations),
            stopping: if self.converged && !other.converged {
                other.stopping
            } else {
                self.stopping
            },
            ..self
        }
    }
}

/// Draws from a posterior: of a glm's terms, or of the quantities that a network is diagnosed on.
#[derive(Clone, Debug)]
pub struct Draws {
    /// The name of each quantity.
    pub names: Vec<String>,
    /// The number of chains, all of one length.
    pub chains: usize,
    /// For each quantity, its draws, chain after chain.
    pub values: Vec<Vec<f64>>,
    /// For each quantity, its summary and diagnostics.
    pub summaries: Vec<Summary>,
}
