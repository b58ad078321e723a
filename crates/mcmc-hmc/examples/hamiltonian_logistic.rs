//! Samples a logistic regression's posterior by HMC and by NUTS.

use glm_irls::{Linear, default_beliefs, fit_map};
use lanes::Pack;
use likelihood::{Family, Posterior, Prior, Problem, testing};
use mcmc_draws::{Job, Settings};

fn main() -> Result<(), mcmc_hmc::nuts::NutsError> {
    let data = testing::simulate(Family::Binomial, 500, 1);
    let problem = Problem::new(&data, Family::Binomial, true);
    let prior = Prior::normal(default_beliefs(&problem.units.x, problem.family, 2.5));
    let model = Linear::of(&problem);
    let job = Job {
        target: &Posterior { likelihood: model.on(&problem), prior: &prior },
        modes: &[fit_map(&problem, &prior).theta],
        monitor: &|coefficients: &[Pack], _| coefficients.to_vec(),
        settings: &Settings::default(),
        progress: &|_| {},
    };
    for (name, run) in [("hmc", mcmc_hmc::sample(&job)), ("nuts", mcmc_hmc::nuts::sample(&job)?)] {
        let (slope, converged) = (&run.summaries[1], run.verdict.converged);
        println!(
            "{name}: first slope {:.2} ± {:.2}, converged = {converged}",
            slope.mean, slope.sd
        );
    }
    Ok(())
}
