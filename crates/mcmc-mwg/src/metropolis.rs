//! Random-walk Metropolis, with proposals shaped by the posterior's curvature.

use std::sync::Arc;

use lanes::Pack;
use likelihood::{Target, Want};
use mcmc_draws::{
    Effort, Group, Job, Run, Sampler, StepSize, Stream, Whitening, acceptance, accepts,
    fill_normal, group_sizes, stream, windows,
};
use rayon::prelude::*;

/// Two groups of eight.
pub const DEFAULT_CHAINS: usize = 16;
/// The best rate in many dimensions (Roberts, Gelman and Gilks, 1997).
const ACCEPTANCE: f64 = 0.234;

struct Chains<'a> {
    target: &'a dyn Target,
    whitening: Arc<Whitening>,
    count: usize,
    rng: Stream,
    step: StepSize,
    position: Vec<Pack>,
    log_density: Pack,
    noise: Vec<Pack>,
    proposal: Vec<Pack>,
}

impl Chains<'_> {
    fn transition(&mut self, adapt: bool) -> Effort {
        fill_normal(&mut self.rng, &mut self.noise);
        self.whitening.displacement(&self.noise, &mut self.proposal);
        let step = self.step.get();
        self.proposal
            .iter_mut()
            .zip(&self.position)
            .for_each(|(proposal, &x)| *proposal = x + *proposal * step);
        let log_density = self.target.log_density(&self.proposal, Want::Value, &mut []);
        let probabilities = (log_density - self.log_density).map(acceptance);
        let accepted =
            probabilities.map(|probability| f64::from(accepts(&mut self.rng, probability)));
        lanes::blend(accepted, &self.proposal, &mut self.position);
        lanes::blend(accepted, &[log_density], std::slice::from_mut(&mut self.log_density));
        if adapt {
            self.step.update(probabilities.sum() / 8.0 - ACCEPTANCE);
        }
        Effort {
            work: (self.target.work() + self.whitening.work() / 2 + 1000) as f64,
            divergences: 0,
        }
    }
}

impl Group for Chains<'_> {
    fn chains(&self) -> usize {
        self.count
    }

    fn advance(&mut self) -> Effort {
        self.transition(false)
    }

    fn state(&self, _: usize) -> (&[Pack], Pack) {
        (&self.position, self.log_density)
    }
}

struct Metropolis<'a> {
    job: &'a Job<'a>,
    groups: Vec<Chains<'a>>,
}

impl Sampler for Metropolis<'_> {
    fn warm_up(&mut self, iterations: Option<usize>, _: i32) -> f64 {
        let target = self.job.target;
        let affordable =
            (self.job.settings.budget / 4.0) as usize / (target.work() * self.groups.len());
        let iterations = iterations.unwrap_or((500 + 60 * target.dimension()).min(affordable));
        let mut work = 0.0;
        for (window, length) in windows(iterations, &[3, 1]).into_iter().enumerate() {
            if window > 0 {
                let positions: Vec<_> = self.groups.iter().flat_map(Group::positions).collect();
                let whitening = Arc::new(Whitening::around(target, &positions));
                self.groups.iter_mut().for_each(|group| group.whitening = whitening.clone());
            }
            let adapt = |group: &mut Chains| {
                group.step.restart(f64::INFINITY);
                (0..length).map(|_| group.transition(true).work).sum::<f64>()
            };
            work += self.groups.par_iter_mut().map(adapt).collect::<Vec<_>>().iter().sum::<f64>();
        }
        work
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        self.groups.iter_mut().map(|group| group as _).collect()
    }

    fn first_length(&self) -> usize {
        800 * (1 + self.job.target.dimension())
    }
}

/// Samples by random-walk Metropolis.
pub fn sample(job: &Job) -> Run {
    let (whitening, starts) = job.start(job.settings.chains.unwrap_or(DEFAULT_CHAINS));
    let (target, whitening) = (job.target, Arc::new(whitening));
    let group = |(number, members): (usize, std::ops::Range<usize>)| {
        let position: Vec<Pack> = lanes::gather(&starts[members.clone()]);
        Chains {
            target,
            whitening: whitening.clone(),
            count: members.len(),
            rng: stream(job.settings.seed, number),
            step: StepSize::new(2.38 / (position.len() as f64).sqrt(), StepSize::EXPONENT),
            log_density: target.log_density(&position, Want::Value, &mut []),
            noise: position.clone(),
            proposal: position.clone(),
            position,
        }
    };
    mcmc_draws::run(
        &mut Metropolis {
            job,
            groups: group_sizes(starts.len(), 8).enumerate().map(group).collect(),
        },
        job,
    )
}
