//! Batched Hamiltonian Monte Carlo, and NUTS.
//!
//! [`sample`] runs sixteen chains at a time in the lanes of one vector. They share a trajectory
//! length, which keeps them in step as NUTS cannot. [`nuts::sample`] runs one chain at a time.

mod chains;
mod motion;
pub mod nuts;
#[cfg(test)]
mod tests;
mod trajectory;
mod warmup;

use mcmc_draws::{Job, Run};

use crate::warmup::Hmc;

/// Two groups of sixteen.
pub const DEFAULT_CHAINS: usize = 32;
/// A gradient with this much work is itself split between threads, and one group finishes sooner.
const SHARED_GRADIENT_WORK: usize = 1_000_000;
/// Past this curvature, rounding a position to `f32` moves it by a noticeable share of its spread.
const STIFFEST_IN_F32: f64 = 1e8;

/// Samples by HMC. Forces are computed in `f32` where that is accurate enough; the acceptance
/// step always uses the `f64` density.
pub fn sample(job: &Job) -> Run {
    let chains =
        if job.target.work() > SHARED_GRADIENT_WORK { DEFAULT_CHAINS / 2 } else { DEFAULT_CHAINS };
    let (whitening, starts) = job.start(job.settings.chains.unwrap_or(chains));
    if whitening.stiffest() < STIFFEST_IN_F32 {
        mcmc_draws::run(&mut Hmc::<f32>::new(job, whitening, &starts), job)
    } else {
        mcmc_draws::run(&mut Hmc::<f64>::new(job, whitening, &starts), job)
    }
}
