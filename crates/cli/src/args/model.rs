//! Flags that shape a fit, for `fit` and `compare` alike.

use std::path::PathBuf;

use bifocal::Spec;
use bifocal::spec::{
    Activation, DEFAULT_LEVEL, Extras, InferenceSpec, Init, NetworkSpec, PriorKind, PriorSpec,
    SamplerKind, SamplerSpec, StandardErrors, TermPrior, ValidationSpec,
};
use clap::Args;

use super::values::{self, Names, Widths, choice};

#[derive(Debug, Args)]
pub(crate) struct ModelArgs {
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    inference: InferenceArgs,
    #[command(flatten)]
    prior: PriorArgs,
    #[command(flatten)]
    network: NetworkArgs,
    #[command(flatten)]
    sampler: SamplerArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Validation")]
struct ValidationArgs {
    /// A second table on which to score; it is never fitted, and is read with the same file flags
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Folds for compare, and for choosing a penalty or a layout [default: 5; compare splits a large table once]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// A column that groups dependent rows: clusters standard errors, and keeps each group in one fold
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// A column of dates or times: validate on later rows only
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Predict the positive label above this probability [default: 0.5]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Inference and checks")]
struct InferenceArgs {
    /// The coverage of every interval
    #[arg(long, value_name = "P", default_value_t = DEFAULT_LEVEL)]
    level: f64,
    /// Average marginal effects: what each predictor does to the probability or the mean
    #[arg(long)]
    effects: bool,
    /// For two classes: selection rates, errors and stand-ins by group. These columns stay out of the model
    #[arg(long, value_name = "COLS")]
    audit: Vec<Names>,
    /// For mle: the model's own standard errors, or robust ones
    #[arg(long, value_name = "KIND", value_parser = choice::<StandardErrors>(StandardErrors::NAMES))]
    se: Option<StandardErrors>,
    /// For mle: profile-likelihood intervals in place of Wald's
    #[arg(long)]
    profile: bool,
    /// For mle: a likelihood-ratio test of each term
    #[arg(long)]
    term_tests: bool,
    /// For bayes: leave-one-out cross-validation by importance sampling, with its reliability
    #[arg(long)]
    loo: bool,
    /// For bayes: compare the outcome with outcomes simulated from the prior and the posterior
    #[arg(long)]
    predictive_checks: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Penalty and prior")]
struct PriorArgs {
    /// The lasso's penalty, on glmnet's scale [default: by cross-validation]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// The shape of the prior [default: normal]
    #[arg(long, value_name = "KIND", value_parser = choice::<PriorKind>(PriorKind::NAMES))]
    prior: Option<PriorKind>,
    /// The prior's standard deviation on standardised columns [default: 2.5, and 1 for mlp]
    #[arg(long, value_name = "SD")]
    prior_scale: Option<f64>,
    /// A normal prior for one term in its own units, such as age=0,0.1 or plan=pro=1,0.5; may be repeated
    #[arg(long, value_name = "TERM=MEAN,SD", value_parser = values::term_prior)]
    prior_term: Vec<TermPrior>,
    /// Use a saved glm's posterior, as a Gaussian approximation, for the prior
    #[arg(long, value_name = "MODEL")]
    prior_from: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Network (mlp)")]
struct NetworkArgs {
    /// Units in each hidden layer, such as 12 or 12,12. Repeat it to choose by cross-validation [default: 12]
    #[arg(long, value_name = "WIDTHS")]
    hidden: Vec<Widths>,
    /// The hidden units' activation [default: sigmoid]
    #[arg(long, value_name = "KIND", value_parser = values::activation())]
    activation: Option<Activation>,
    /// Leave the bias out of the output layer
    #[arg(long)]
    no_output_bias: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Sampler (bayes)")]
struct SamplerArgs {
    /// Hamiltonian, no-U-turn, Metropolis-within-Gibbs or random-walk [default: hmc]
    #[arg(long, value_name = "KIND", value_parser = choice::<SamplerKind>(SamplerKind::NAMES))]
    sampler: Option<SamplerKind>,
    /// The number of chains [default: the sampler's own; up to 32 for hmc]
    #[arg(long, value_name = "N")]
    chains: Option<usize>,
    /// Iterations of warm-up in each chain [default: the sampler's own]
    #[arg(long, value_name = "N")]
    warmup: Option<usize>,
    /// Iterations in each chain after warm-up [default: until it converges, within a work budget]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
    /// Keep one iteration in N
    #[arg(long, value_name = "N")]
    thin: Option<usize>,
    /// Start chains around the mode, or at random [default: map]
    #[arg(long, value_name = "WHERE", value_parser = choice::<Init>(Init::NAMES))]
    init: Option<Init>,
    /// For mwg: adapt the step at iteration t in proportion to 1/t^X [default: 0.6]
    #[arg(long, value_name = "X")]
    adaptation_exponent: Option<f64>,
}

impl ModelArgs {
    pub(crate) fn test(&self) -> Option<PathBuf> {
        self.validation.test.clone()
    }

    pub(crate) fn prior_from(&self) -> Option<PathBuf> {
        self.prior.prior_from.clone()
    }

    /// The settings that need no file.
    pub(crate) fn into_spec(self) -> Spec {
        let Self { validation, inference, prior, network, sampler } = self;
        let InferenceArgs {
            level,
            effects,
            audit,
            se,
            profile,
            term_tests,
            loo,
            predictive_checks,
        } = inference;
        let SamplerArgs { sampler: kind, chains, warmup, draws, thin, init, adaptation_exponent } =
            sampler;
        let NetworkArgs { hidden, activation, no_output_bias } = network;
        Spec {
            lambda: prior.lambda,
            prior: PriorSpec {
                kind: prior.prior,
                scale: prior.prior_scale,
                terms: prior.prior_term,
                from: None,
            },
            network: NetworkSpec {
                hidden: hidden.into_iter().map(|widths| widths.0).collect(),
                activation,
                no_output_bias,
            },
            sampler: SamplerSpec { kind, chains, warmup, draws, thin, init, adaptation_exponent },
            inference: InferenceSpec {
                level,
                se,
                cluster: validation.cluster,
                profile,
                term_tests,
            },
            extras: Extras {
                loo,
                effects,
                predictive_checks,
                audit: Names::flatten(audit),
                plots: false,
            },
            validation: ValidationSpec {
                models: Vec::new(),
                folds: validation.folds,
                time: validation.time,
            },
            threshold: validation.threshold,
            ..Spec::default()
        }
    }
}
