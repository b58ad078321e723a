//! Samples a Poisson regression under the hierarchical prior by Metropolis-within-Gibbs.

use glm_irls::{Linear, default_beliefs};
use lanes::Pack;
use likelihood::{Family, Posterior, Prior, Problem, Target, testing};
use mcmc_draws::{Job, Settings, StepSize};

fn main() {
    let family = Family::Poisson;
    let problem = Problem::new(&testing::simulate(family, 200, 1), family, true);
    let (model, beliefs) = (Linear::of(&problem), default_beliefs(&problem.units.x, family, 1.0));
    let prior = Prior::hierarchical(beliefs);
    let posterior = Posterior { likelihood: model.on(&problem), prior: &prior };
    let job = Job {
        target: &posterior,
        // This sampler needs only a rough start.
        modes: &[vec![0.0; posterior.dimension()]],
        monitor: &|theta: &[Pack], _| theta[1..].to_vec(),
        settings: &Settings { chains: Some(4), ..Settings::default() },
        progress: &|_| {},
    };
    let run = mcmc_mwg::sample(&job, posterior, StepSize::EXPONENT);
    println!("converged = {} after {} sweeps", run.verdict.converged, run.iterations);
    for slope in &run.summaries {
        println!("{:5.2} ({:5.2} to {:5.2})", slope.mean, slope.lower, slope.upper);
    }
}
