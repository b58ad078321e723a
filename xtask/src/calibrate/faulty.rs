//! Samplers with deliberate faults, which the calibration must catch.

use lanes::Pack;
use likelihood::{Prior, Want};
use mcmc_draws::{Effort, Group, Job, Run, Sampler, Stream, acceptance, accepts, fill_normal};

pub(super) const CHAINS: usize = 8;
const WARMUP: usize = 100;
/// In approximate posterior standard deviations. Without the acceptance step a normal's variance
/// comes out 1 / (1 − 1.4² / 4) times too large, which is about twice.
const LANGEVIN_STEP: f64 = 1.4;

/// One vector of chains, moved by a function that never adapts.
struct Chains<F> {
    position: Vec<Pack>,
    rng: Stream,
    transition: F,
}

impl<F: FnMut(&mut Vec<Pack>, &mut Stream) + Send> Group for Chains<F> {
    fn chains(&self) -> usize {
        CHAINS
    }

    fn advance(&mut self) -> Effort {
        (self.transition)(&mut self.position, &mut self.rng);
        Effort::default()
    }

    /// The calibration does not monitor the log density.
    fn state(&self, _: usize) -> (&[Pack], Pack) {
        (&self.position, Pack::zero())
    }
}

impl<F: FnMut(&mut Vec<Pack>, &mut Stream) + Send> Sampler for Chains<F> {
    fn warm_up(&mut self, _: Option<usize>, _: i32) -> f64 {
        (0..WARMUP).map(|_| self.advance().work).sum()
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        vec![self]
    }

    fn first_length(&self) -> usize {
        WARMUP
    }
}

fn run(job: &Job, transition: impl FnMut(&mut Vec<Pack>, &mut Stream) + Send) -> Run {
    let (position, rng) = (lanes::splat(&job.modes[0]), mcmc_draws::stream(job.settings.seed, 0));
    mcmc_draws::run(&mut Chains { position, rng, transition }, job)
}

/// Independent draws from the prior. Their parameters' ranks are exactly uniform, so only the
/// log-likelihood's can give this away.
pub(super) fn from_the_prior(job: &Job, prior: &Prior) -> Run {
    run(job, |position, rng| *position = lanes::gather(&prior.draw(CHAINS, rng)))
}

/// The Langevin sampler, as one leapfrog step on the whitened density. It is correct with its
/// acceptance step, so that any fault found without it is due to that alone.
pub(super) fn langevin(job: &Job, acceptance_step: bool) -> Run {
    let (whitening, _) = job.start(CHAINS);
    let zeros = || Pack::<f64>::zeros(job.target.dimension());
    let add = |to: &mut [Pack], change: &[Pack], times: f64| {
        to.iter_mut().zip(change).for_each(|(x, &change)| *x += change * times);
    };
    // Kicks the momentum by half a step, and returns the log density.
    let kick = |position: &[Pack], momentum: &mut [Pack]| -> Pack {
        let (mut gradient, mut force) = (zeros(), zeros());
        let value = job.target.log_density(position, Want::Both, &mut gradient);
        whitening.pull_back(&gradient, &mut force);
        add(momentum, &force, LANGEVIN_STEP / 2.0);
        value
    };
    let kinetic =
        |momentum: &[Pack]| momentum.iter().fold(Pack::zero(), |sum, &p| sum + p * p * 0.5);
    run(job, |position, rng| {
        let (mut momentum, mut velocity, mut proposal) = (zeros(), zeros(), position.clone());
        fill_normal(rng, &mut momentum);
        let energy = kinetic(&momentum) - kick(position, &mut momentum);
        whitening.displacement(&momentum, &mut velocity);
        add(&mut proposal, &velocity, LANGEVIN_STEP);
        let log_ratio = energy + kick(&proposal, &mut momentum) - kinetic(&momentum);
        let taken = log_ratio
            .map(|log_ratio| f64::from(!acceptance_step || accepts(rng, acceptance(log_ratio))));
        lanes::blend(taken, &proposal, position);
    })
}
