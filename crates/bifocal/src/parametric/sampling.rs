//! Running the chosen sampler, and turning its run into an estimate.

use std::sync::Arc;

use likelihood::{Posterior, Prior, Problem, Target};
use mcmc_draws::{Event, Job, MAX_STORED_VALUES, Monitor, Run, Settings, StepSize};
use mlp_backprop::Shape;

use super::{Estimate, FitError, Parametric, Training};
use crate::learn::Effort;
use crate::results::{Diagnostics, Draws};
use crate::spec::{Init, SamplerKind, SamplerSpec};
use crate::{ModelKind, Note, Progress, Spec};

const MAX_CHAINS: usize = 1024;
/// Predictions average over about as many draws as this many numbers make, within bounds.
const PARAMETER_VALUES: usize = 2_000_000;
const PARAMETER_DRAWS: (usize, usize) = (1024, 4096);
/// With more rows than this, the posterior is narrow and predictions are costly.
const TALL: usize = 20_000;

/// Hidden units trade roles slowly, in ways that a warm-up window is too short to see.
const NETWORK_TRAJECTORY: f64 = 3.3;

/// A posterior, ready for any sampler.
pub(super) struct Sampling<'a> {
    pub posterior: Posterior<'a>,
    /// The same distribution, perhaps in coordinates that suit the joint samplers better.
    pub target: &'a dyn Target,
    pub modes: &'a [Vec<f64>],
    pub monitor: &'a dyn Monitor,
}

/// A run whose size is within the limits.
pub(super) struct Plan {
    kind: SamplerKind,
    settings: Settings,
    exponent: f64,
    names: Vec<String>,
    tall: bool,
}

pub(super) struct Sampled {
    pub run: Run,
    sampler: SamplerKind,
    names: Vec<String>,
    notes: Vec<Note>,
}

impl Plan {
    pub(super) fn new(
        training: &Training,
        spec: &Spec,
        names: Vec<String>,
    ) -> Result<Self, FitError> {
        let SamplerSpec { kind, chains, warmup, draws, thin, init, adaptation_exponent } =
            spec.sampler;
        let (most_chains, kept) = (
            chains.unwrap_or(mcmc_hmc::DEFAULT_CHAINS),
            draws.map_or(400, |draws| draws / thin.unwrap_or(1)),
        );
        if most_chains > MAX_CHAINS {
            return Err(FitError::TooManyChains { count: most_chains, limit: MAX_CHAINS });
        }
        if most_chains.saturating_mul(kept).saturating_mul(names.len()) > MAX_STORED_VALUES {
            return Err(FitError::TooManyDraws {
                chains: most_chains,
                draws: kept,
                quantities: names.len(),
                limit: MAX_STORED_VALUES,
            });
        }
        let (random_start, level) = (init == Some(Init::Random), spec.inference.level);
        let mut settings = Settings {
            chains,
            warmup,
            draws,
            thin,
            random_start,
            seed: spec.seed,
            level,
            budget: training.effort.budget(spec.model),
            ..Settings::default()
        };
        if spec.model == ModelKind::Mlp {
            settings.trajectory = NETWORK_TRAJECTORY;
        }
        // The folds already fill the threads, and the checks ask the same of each chain however many there are.
        if training.effort == Effort::Fold && kind.unwrap_or_default() == SamplerKind::Hmc {
            settings.chains.get_or_insert(mcmc_hmc::DEFAULT_CHAINS / 2);
        }
        let exponent = adaptation_exponent.unwrap_or(StepSize::EXPONENT);
        Ok(Self {
            kind: kind.unwrap_or_default(),
            settings,
            exponent,
            names,
            tall: training.data.x.rows > TALL,
        })
    }

    pub(super) fn is_joint(&self) -> bool {
        self.kind.is_joint()
    }

    pub(super) fn run(
        mut self,
        sampling: &Sampling,
        progress: &dyn Progress,
    ) -> Result<Sampled, FitError> {
        let (fewest, most) = PARAMETER_DRAWS;
        self.settings.parameter_draws = (PARAMETER_VALUES / sampling.target.dimension())
            .clamp(fewest, if self.tall { most / 2 } else { most });
        let report = |event| match event {
            Event::WarmingUp => progress.start("warming up", None),
            Event::Sampling(steps) => progress.start("sampling", Some(steps as u64)),
            Event::Advanced(steps) => progress.advance(steps as u64),
        };
        let Sampling { posterior, target, modes, monitor } = *sampling;
        let job = Job { target, modes, monitor, settings: &self.settings, progress: &report };
        let (mut sampler, mut notes) = (self.kind, Vec::new());
        let run = self.kind.run(&job, posterior, self.exponent).unwrap_or_else(|failure| {
            let message =
                format!("{failure}. These draws are from random-walk Metropolis instead.");
            notes.push(Note::new("sampler_fallback", message));
            sampler = SamplerKind::Metropolis;
            mcmc_mwg::metropolis::sample(&job)
        });
        if run.parameters.is_empty() {
            return Err(FitError::NoDraws);
        }
        if !run.verdict.converged && self.settings.draws.is_none() {
            let message = format!(
                "Sampling stopped after {} iterations of each chain, within its work budget, without passing its checks. --draws sets the length instead.",
                run.iterations
            );
            notes.push(Note::new("budget_spent", message));
        }
        Ok(Sampled { run, sampler, names: self.names, notes })
    }
}

impl Sampled {
    pub(super) fn into_estimate(
        self,
        problem: &Problem,
        network: Option<Shape>,
        prior: Prior,
    ) -> Estimate {
        let Run {
            chains,
            values,
            summaries,
            verdict,
            parameters: mut thetas,
            diagnose_seconds,
            ..
        } = self.run;
        let sigmas = thetas
            .iter_mut()
            .map(|theta| theta.pop_if(|_| problem.family.has_scale()).map_or(1.0, f64::exp))
            .collect();
        let (family, units) = (problem.family, problem.units.clone());
        let draws = Draws { names: self.names, chains, values, summaries };
        Estimate {
            sampler: Some(self.sampler.name()),
            diagnostics: Diagnostics::of_draws(&verdict, &draws),
            draws: Some(draws),
            notes: self.notes,
            diagnose_seconds,
            ..Estimate::new(
                Parametric {
                    family,
                    units,
                    network,
                    thetas,
                    sigmas,
                    spread: None,
                    prior: Some(Arc::new(prior)),
                },
                "bayes",
            )
        }
    }
}
