//! What to fit. A setting left at `None`, `false` or empty takes its default; one that is given must be honoured.

mod choices;
mod encoding;
mod error;
mod samplers;
mod scope;
mod validate;

use std::sync::Arc;

pub use choices::{Candidate, Init, Method, ModelKind, PriorKind, StandardErrors};
pub use encode::{DataSpec, Missing};
pub use error::SpecError;
pub use mlp_backprop::Activation;
pub use samplers::SamplerKind;
pub(crate) use validate::{check_fraction, check_threads};

use crate::Model;

/// The seed used unless another is given.
pub const DEFAULT_SEED: u64 = 1;
/// The coverage of intervals unless another is given.
pub const DEFAULT_LEVEL: f64 = 0.95;
const DEFAULT_THRESHOLD: f64 = 0.5;
const DEFAULT_HIDDEN: &[usize] = &[12];

/// Everything that decides a fit or a comparison. Start from [`Spec::new`].
#[derive(Clone, Debug)]
pub struct Spec {
    /// The model that [`fit`](crate::fit) fits.
    pub model: ModelKind,
    /// Its method: by default `mle` for a glm and `map` for a network. Baselines take none.
    pub method: Option<Method>,
    /// How the table becomes predictors and an outcome.
    pub data: DataSpec,
    /// The lasso's penalty, on glmnet's scale; by default chosen by cross-validation.
    pub lambda: Option<f64>,
    /// The prior of `map` and `bayes`.
    pub prior: PriorSpec,
    /// The shape of a network.
    pub network: NetworkSpec,
    /// How `bayes` samples.
    pub sampler: SamplerSpec,
    /// Intervals and tests.
    pub inference: InferenceSpec,
    /// What to work out beyond the fit itself.
    pub extras: Extras,
    /// What [`compare`](crate::compare) runs, and how cross-validation splits the rows.
    pub validation: ValidationSpec,
    /// The probability above which a two-class model predicts the positive class; 0.5 by default.
    pub threshold: Option<f64>,
    /// The source of all randomness.
    pub seed: u64,
    /// The number of threads; 0 uses the current rayon pool. Results never depend on it.
    pub threads: usize,
}

impl Spec {
    /// A maximum-likelihood glm of `target` on every usable column.
    pub fn new(target: impl Into<String>) -> Self {
        Self { data: DataSpec::target(target), ..Self::default() }
    }

    /// The same settings with another model and method.
    #[must_use]
    pub fn using(self, model: ModelKind, method: impl Into<Option<Method>>) -> Self {
        Self { model, method: method.into(), ..self }
    }

    /// The model, with the method in force.
    pub fn candidate(&self) -> Candidate {
        Candidate { model: self.model, method: self.method }.resolved()
    }

    /// The method in force; `None` for a baseline.
    pub fn method(&self) -> Option<Method> {
        self.candidate().method
    }

    /// The decision threshold in force.
    pub fn threshold(&self) -> f64 {
        self.threshold.unwrap_or(DEFAULT_THRESHOLD)
    }
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            model: ModelKind::default(),
            method: None,
            data: DataSpec::default(),
            lambda: None,
            prior: PriorSpec::default(),
            network: NetworkSpec::default(),
            sampler: SamplerSpec::default(),
            inference: InferenceSpec::default(),
            extras: Extras::default(),
            validation: ValidationSpec::default(),
            threshold: None,
            seed: DEFAULT_SEED,
            threads: 0,
        }
    }
}

/// The prior of `map` and `bayes`.
#[derive(Clone, Debug, Default)]
pub struct PriorSpec {
    /// Its shape; normal by default.
    pub kind: Option<PriorKind>,
    /// The standard deviation on scaled columns: by default 2.5 for a glm and 1 for a network.
    pub scale: Option<f64>,
    /// Priors for single terms of a glm.
    pub terms: Vec<TermPrior>,
    /// An earlier glm, not a lasso, whose posterior, as a Gaussian approximation, becomes the prior.
    pub from: Option<Arc<Model>>,
}

/// A normal prior for one term, in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct TermPrior {
    /// The term as results name it, such as `age`, `plan=pro` or `intercept`.
    pub term: String,
    /// The prior's mean.
    pub mean: f64,
    /// The prior's standard deviation.
    pub sd: f64,
}

/// The shape of a network.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkSpec {
    /// Candidate layouts, each the widths of its hidden layers; one layer of 12 by default.
    /// Among several, cross-validation on the training rows chooses.
    pub hidden: Vec<Vec<usize>>,
    /// The hidden units' activation; sigmoid by default.
    pub activation: Option<Activation>,
    /// Leave the bias out of the output layer.
    pub no_output_bias: bool,
}

impl NetworkSpec {
    /// The candidate layouts in force: at least one.
    pub fn layouts(&self) -> Vec<&[usize]> {
        if self.hidden.is_empty() {
            vec![DEFAULT_HIDDEN]
        } else {
            self.hidden.iter().map(Vec::as_slice).collect()
        }
    }

    /// The activation in force.
    pub fn activation(&self) -> Activation {
        self.activation.unwrap_or(Activation::Sigmoid)
    }
}

/// How `bayes` samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SamplerSpec {
    /// The sampler; `hmc` by default.
    pub kind: Option<SamplerKind>,
    /// The number of chains.
    pub chains: Option<usize>,
    /// Iterations of warm-up in each chain.
    pub warmup: Option<usize>,
    /// Iterations in each chain after warm-up; by default the run extends itself until it converges.
    pub draws: Option<usize>,
    /// Keep one iteration in this many.
    pub thin: Option<usize>,
    /// Where chains start; around the mode by default.
    pub init: Option<Init>,
    /// `mwg` adapts its log step at iteration t in proportion to t to the minus this.
    pub adaptation_exponent: Option<f64>,
}

/// Intervals and tests.
#[derive(Clone, Debug, PartialEq)]
pub struct InferenceSpec {
    /// The coverage of every interval.
    pub level: f64,
    /// The standard errors of a maximum-likelihood glm; the model's own by default.
    pub se: Option<StandardErrors>,
    /// A column that groups dependent rows. It clusters standard errors and keeps each group within one fold.
    pub cluster: Option<String>,
    /// Profile-likelihood intervals in place of Wald's.
    pub profile: bool,
    /// A likelihood-ratio test of each term.
    pub term_tests: bool,
}

impl Default for InferenceSpec {
    fn default() -> Self {
        Self { level: DEFAULT_LEVEL, se: None, cluster: None, profile: false, term_tests: false }
    }
}

/// What to work out beyond the fit itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// Leave-one-out cross-validation of a posterior, by Pareto-smoothed importance sampling.
    pub loo: bool,
    /// Average marginal effects.
    pub effects: bool,
    /// Prior and posterior predictive checks.
    pub predictive_checks: bool,
    /// Columns whose groups are audited. They stay out of the model.
    pub audit: Vec<String>,
    /// Gather what a report draws, which for a glm includes a fit from the other side.
    pub plots: bool,
}

/// What a comparison runs, and how cross-validation splits the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValidationSpec {
    /// The models to compare; [`Candidate::DEFAULTS`] by default.
    pub models: Vec<Candidate>,
    /// The number of folds; by default 5, and in a comparison on 2,000 rows or more one 20% split.
    pub folds: Option<usize>,
    /// A column that orders the rows, so that validation looks forwards only.
    pub time: Option<String>,
}
