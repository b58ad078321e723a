//! The samplers. A new one is registered here and nowhere else.

use likelihood::Posterior;
use mcmc_draws::{Job, Run};
use mcmc_hmc::nuts;

use super::choices::choice;

choice! {
    /// How a posterior is explored.
    #[derive(Default)]
    SamplerKind, "sampler" {
        /// Hamiltonian Monte Carlo, with chains in vector lanes.
        #[default]
        Hmc = "hmc",
        /// The no-U-turn sampler.
        Nuts = "nuts",
        /// Metropolis-within-Gibbs.
        Mwg = "mwg",
        /// Random-walk Metropolis.
        Metropolis = "metropolis",
    }
}

impl SamplerKind {
    /// Whether it moves all coordinates at once, and so needs nothing but the job's target.
    pub fn is_joint(self) -> bool {
        self != Self::Mwg
    }

    /// Runs it on a job built from the numerical crates. A sampler that is not joint works on
    /// `posterior`, and its steps adapt at a rate that decays with `exponent`.
    pub fn run(
        self,
        job: &Job,
        posterior: Posterior,
        exponent: f64,
    ) -> Result<Run, nuts::NutsError> {
        Ok(match self {
            Self::Hmc => mcmc_hmc::sample(job),
            Self::Nuts => nuts::sample(job)?,
            Self::Mwg => mcmc_mwg::sample(job, posterior, exponent),
            Self::Metropolis => mcmc_mwg::metropolis::sample(job),
        })
    }
}
