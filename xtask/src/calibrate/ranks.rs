//! Simulation-based calibration: if parameters come from the prior and rows from the model, the
//! truth's rank among the posterior's draws is uniform.

use anyhow::{Result, ensure};
use bifocal::spec::SamplerKind;
use design::{Dataset, Scaling};
use glm_irls::{default_beliefs, with_posterior};
use lanes::Pack;
use likelihood::{Family, Likelihood, Posterior, Prior, Problem, Target, Units};
use mcmc_draws::{Job, Run, Settings, StepSize, Stream};
use mlp_backprop::{Activation, Network, Shape, train_map};
use rand::RngExt;

use super::world::{FAMILIES, HIDDEN_UNITS, Structure, TERMS, World, dataset};
use super::{Finding, Findings, Options, faulty, uniformity};

/// The draws that the truth is ranked among. Every number of chains below divides it.
pub(super) const DRAWS: usize = 64;
/// The standard deviation that the fault gives a prior whose true one is 1.
const WRONG_SCALE: f64 = 0.5;

/// What draws from the posterior.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Product(SamplerKind),
    WrongPriorScale,
    Langevin { acceptance_step: bool },
    IgnoringTheData,
}

impl Method {
    fn name(self) -> &'static str {
        match self {
            Self::Product(kind) => kind.name(),
            Self::WrongPriorScale => "hmc with half the prior's scale",
            Self::Langevin { acceptance_step: true } => "Langevin",
            Self::Langevin { acceptance_step: false } => "Langevin without its acceptance step",
            Self::IgnoringTheData => "draws from the prior, ignoring the data",
        }
    }

    fn is_faulty(self) -> bool {
        !matches!(self, Self::Product(_) | Self::Langevin { acceptance_step: true })
    }

    /// The cheaper a method is, the more it gets.
    fn replications(self) -> usize {
        match self {
            Self::Product(SamplerKind::Nuts) => 400,
            Self::Product(kind) if kind != SamplerKind::Hmc => 1000,
            _ => 4000,
        }
    }

    /// The sampler's own chains and warm-up, with draws far enough apart to be independent.
    fn settings(self, seed: u64) -> Settings {
        let (chains, thin) = match self {
            Self::Product(SamplerKind::Hmc) | Self::WrongPriorScale => {
                (mcmc_hmc::DEFAULT_CHAINS, 10)
            }
            Self::Product(SamplerKind::Nuts) => (mcmc_hmc::nuts::DEFAULT_CHAINS, 6),
            Self::Product(SamplerKind::Mwg) => (mcmc_mwg::DEFAULT_CHAINS, 60),
            // This suits a random walk, and so any sampler that mixes better.
            Self::Product(_) => (mcmc_mwg::metropolis::DEFAULT_CHAINS, 150),
            Self::Langevin { .. } | Self::IgnoringTheData => (faulty::CHAINS, 20),
        };
        Settings {
            chains: Some(chains),
            draws: Some(DRAWS / chains * thin),
            thin: Some(thin),
            seed,
            ..Settings::default()
        }
    }
}

/// One posterior to draw from.
struct Trial {
    world: World,
    method: Method,
    data: Dataset,
    problem: Problem,
    settings: Settings,
}

impl Trial {
    fn new(world: World, method: Method, data: Dataset, seed: u64) -> Self {
        let units = Units::of_predictors(Scaling::identity(TERMS - 1, true));
        let problem = Problem::in_units(&data, world.family, units);
        Self { world, method, data, problem, settings: method.settings(seed) }
    }

    fn sample(&self) -> Result<Run> {
        let sd = if self.method == Method::WrongPriorScale { WRONG_SCALE } else { 1.0 };
        let beliefs = || default_beliefs(&self.problem.units.x, self.world.family, sd);
        match self.world.structure {
            Structure::Glm => self.sample_glm(&Prior::normal(beliefs())),
            Structure::HierarchicalGlm => self.sample_glm(&Prior::hierarchical(beliefs())),
            Structure::Network => self.sample_network(),
        }
    }

    fn sample_glm(&self, prior: &Prior) -> Result<Run> {
        let joint = !matches!(self.method, Method::Product(kind) if !kind.is_joint());
        with_posterior(&self.problem, prior, joint, |posterior, target, modes| {
            self.run(posterior, target, modes)
        })
    }

    fn sample_network(&self) -> Result<Run> {
        let (problem, hidden) = (&self.problem, vec![HIDDEN_UNITS]);
        let shape = Shape { hidden, activation: Activation::Sigmoid, output_bias: true };
        let network = Network::new(&shape, TERMS, problem.family);
        let mut prior = Prior::normal(network.beliefs(1.0));
        prior.scale = self.world.scale_prior();
        let fit = train_map(&network, &self.data, problem, &prior, self.settings.seed);
        let likelihood = Likelihood { problem, model: &network };
        let posterior = Posterior { likelihood, prior: &prior };
        self.run(posterior, &posterior, &[posterior.position(&fit.theta, fit.sigma)])
    }

    fn run(&self, posterior: Posterior, target: &dyn Target, modes: &[Vec<f64>]) -> Result<Run> {
        let world = self.world;
        let monitor = &|parameters: &[Pack], _| {
            let of_lane = |lane| world.identified(&lanes::lane(parameters, lane));
            lanes::gather(&Vec::from_iter((0..8).map(of_lane)))
        };
        let job = &Job { target, modes, monitor, settings: &self.settings, progress: &|_| {} };
        Ok(match self.method {
            Method::Product(kind) => kind.run(job, posterior, StepSize::EXPONENT)?,
            Method::WrongPriorScale => mcmc_hmc::sample(job),
            Method::Langevin { acceptance_step } => faulty::langevin(job, acceptance_step),
            Method::IgnoringTheData => faulty::from_the_prior(job, posterior.prior),
        })
    }
}

/// The truth's rank in each identified quantity, then in the log-likelihood.
fn rank_once(world: World, method: Method, rng: &mut Stream) -> Result<Vec<usize>> {
    let truth = world.draw_parameters(rng);
    let rows = world.draw_rows(&truth, rng);
    let run = Trial::new(world, method, dataset(&rows), rng.random()).sample()?;
    ensure!(run.parameters.len() == DRAWS, "the run kept {} draws", run.parameters.len());
    let quantities = |theta: &Vec<f64>| {
        [world.identified(theta), vec![world.log_likelihood(theta, &rows)]].concat()
    };
    let draws: Vec<Vec<f64>> = run.parameters.iter().map(quantities).collect();
    let rank = |(at, truth)| draws.iter().filter(|draw: &&Vec<f64>| draw[at] < truth).count();
    Ok(quantities(&truth).into_iter().enumerate().map(rank).collect())
}

fn cases() -> Result<Vec<(World, Method)>> {
    let glms = FAMILIES.map(|family| World { structure: Structure::Glm, family });
    let others = [
        World { structure: Structure::HierarchicalGlm, family: Family::Gaussian },
        World { structure: Structure::Network, family: Family::Binomial },
        World { structure: Structure::Network, family: Family::Gaussian },
    ];
    let mut cases = Vec::new();
    for world in glms.into_iter().chain(others) {
        for name in SamplerKind::NAMES {
            cases.push((world, Method::Product(name.parse()?)));
        }
    }
    let controls = [
        Method::Langevin { acceptance_step: true },
        Method::Langevin { acceptance_step: false },
        Method::WrongPriorScale,
        Method::IgnoringTheData,
    ];
    cases.extend(controls.map(|method| (glms[0], method)));
    Ok(cases)
}

/// One finding for each world and sampler: its least uniform quantity.
pub(super) fn check(options: &Options) -> Result<Findings> {
    let mut findings = Vec::new();
    for (world, method) in cases()? {
        let name = format!("ranks: {}, {}", world.name(), method.name());
        if !options.wants(&name) {
            continue;
        }
        let ranks =
            options.replicate(&name, method.replications(), |rng| rank_once(world, method, rng))?;
        let names = [world.identified_names(), vec!["log-likelihood".into()]].concat();
        let test = |at: usize| {
            uniformity::p_value(&Vec::from_iter(ranks.iter().map(|ranks| ranks[at])), DRAWS)
        };
        let (p_value, worst) = (0..names.len())
            .map(|at| (test(at), at))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("the log-likelihood is always ranked");
        let counts = [ranks.len(), names.len()].map(|count| count.to_string());
        let cells = [[world.name(), method.name().into()], counts].concat();
        findings.push(Finding {
            cells: [cells, vec![names[worst].clone()]].concat(),
            p_value,
            tests: names.len(),
            planted: method.is_faulty(),
        });
    }
    Ok(Findings(findings))
}
