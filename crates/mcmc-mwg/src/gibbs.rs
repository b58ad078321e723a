//! Metropolis-within-Gibbs: each parameter in turn, with a step size of its own.

use faer::Col;
use lanes::Pack;
use likelihood::{Coordinates, Posterior, Target, Want};
use mcmc_draws::{
    Effort, Group, Job, Run, Sampler, StepSize, Stream, acceptance, accepts, fill_normal,
    group_sizes, stream,
};
use rayon::prelude::*;

use crate::hierarchy::Hierarchy;

/// One vector's worth.
pub const DEFAULT_CHAINS: usize = 8;
const ACCEPTANCE: f64 = 0.3;
const FIRST_STEP: f64 = 1.0;
const WARMUP: usize = 1000;

/// The prior given its hyperparameters: normal scores with a mean and a precision in each lane.
struct Conditional {
    /// One for each chain, under the hierarchical prior.
    hierarchies: Vec<Hierarchy>,
    /// Column by column; empty for the identity.
    precision: Vec<Pack>,
    /// The precision times the scores' deviation from their mean.
    pull: Vec<Pack>,
    /// The change in `pull` for a unit step in the current parameter, under a dense precision.
    response: Vec<Pack>,
}

impl Conditional {
    /// Redraws the hyperparameters, and recomputes the pull so that rounding cannot build up.
    fn refresh(&mut self, scores: Vec<Pack>) {
        if self.hierarchies.is_empty() {
            self.pull = scores;
            return;
        }
        let update = |(lane, hierarchy): (usize, &mut Hierarchy)| {
            let scores = Col::from_iter(lanes::lane(&scores, lane));
            hierarchy.update(&scores);
            &hierarchy.precision * (scores - &hierarchy.mean)
        };
        let pulls: Vec<Col<f64>> = self.hierarchies.iter_mut().enumerate().map(update).collect();
        self.pull = (0..scores.len())
            .map(|at| Pack::from_fn(|lane| pulls.get(lane).map_or(0.0, |pull| pull[at])))
            .collect();
        self.precision.resize(scores.len() * scores.len(), Pack::zero());
        for (lane, hierarchy) in self.hierarchies.iter().enumerate() {
            for (column, packs) in self.precision.chunks_mut(scores.len()).enumerate() {
                packs
                    .iter_mut()
                    .zip(hierarchy.precision.col_as_slice(column))
                    .for_each(|(pack, &x)| pack[lane] = x);
            }
        }
    }

    /// The change in the log prior when the scores move by `step` along `column`.
    fn change(&mut self, column: &[(usize, f64)], step: Pack) -> Pack {
        let slope = column.iter().fold(Pack::zero(), |sum, &(score, x)| sum + self.pull[score] * x);
        let bend = if self.precision.is_empty() {
            Pack::splat(column.iter().map(|(_, x)| x * x).sum())
        } else {
            self.response.fill(Pack::zero());
            for &(score, x) in column {
                let precision = &self.precision[score * self.pull.len()..];
                lanes::add_scaled(&mut self.response, Pack::splat(x), precision);
            }
            column.iter().fold(Pack::zero(), |sum, &(score, x)| sum + self.response[score] * x)
        };
        (slope + bend * step * 0.5) * step * -1.0
    }

    /// Takes the step that [`change`](Self::change) was last asked about, where it is not zero.
    fn take(&mut self, column: &[(usize, f64)], step: Pack) {
        if self.precision.is_empty() {
            column.iter().for_each(|&(score, x)| self.pull[score] += step * x);
        } else {
            lanes::add_scaled(&mut self.pull, step, &self.response);
        }
    }
}

struct Chains<'a> {
    posterior: Posterior<'a>,
    count: usize,
    rng: Stream,
    position: Vec<Pack>,
    /// At σ = 1.
    log_likelihood: Pack,
    coordinates: Box<dyn Coordinates + 'a>,
    prior: Conditional,
    /// For each coordinate, shared by the lanes.
    steps: Vec<StepSize>,
    proposals: Vec<Pack>,
}

impl<'a> Chains<'a> {
    fn new(
        posterior: Posterior<'a>,
        starts: &[Vec<f64>],
        exponent: f64,
        seed: u64,
        number: usize,
    ) -> Self {
        let (likelihood, position) = (posterior.likelihood, lanes::gather(starts));
        let theta = &position[..likelihood.model.parameters()];
        let scores = posterior.prior.scores(theta);
        let hierarchy = |lane| {
            Hierarchy::new(
                Col::from_iter(lanes::lane(&scores, lane)),
                stream(seed, 9 * number + 1 + lane),
            )
        };
        let hierarchies = (0..if posterior.prior.is_hierarchical() { starts.len() } else { 0 })
            .map(hierarchy)
            .collect();
        Self {
            posterior,
            count: starts.len(),
            rng: stream(seed, 9 * number),
            log_likelihood: likelihood.evaluate(theta, Want::Value, &mut []),
            coordinates: likelihood.model.coordinates(likelihood.problem, theta),
            prior: Conditional {
                hierarchies,
                precision: Vec::new(),
                response: scores.clone(),
                pull: scores,
            },
            steps: vec![StepSize::new(FIRST_STEP, exponent); position.len()],
            proposals: position.clone(),
            position,
        }
    }

    /// Decides each lane's proposal for one coordinate: 1 where it is accepted, and 0 where not.
    fn decide(&mut self, coordinate: usize, log_ratio: Pack, adapt: bool) -> Pack {
        let probabilities: Pack =
            Pack::from_fn(|lane| if lane < self.count { acceptance(log_ratio[lane]) } else { 0.0 });
        if adapt {
            self.steps[coordinate].update(probabilities.sum() / self.count as f64 - ACCEPTANCE);
        }
        probabilities.map(|probability| f64::from(accepts(&mut self.rng, probability)))
    }

    fn sweep(&mut self, adapt: bool) -> Effort {
        let posterior = self.posterior;
        let size = posterior.likelihood.model.parameters();
        self.prior.refresh(posterior.prior.scores(&self.position[..size]));
        fill_normal(&mut self.rng, &mut self.proposals);
        let precision = self
            .position
            .get(size)
            .map_or(Pack::splat(1.0), |ln_sigma| ln_sigma.map(|x| (-2.0 * x).exp()));
        for parameter in 0..size {
            let (step, column) = (
                self.proposals[parameter] * self.steps[parameter].get(),
                posterior.prior.column(parameter),
            );
            let gain = self.coordinates.propose(parameter, step);
            let log_ratio = gain * precision + self.prior.change(column, step);
            let accepted = self.decide(parameter, log_ratio, adapt);
            self.coordinates.settle(accepted);
            self.prior.take(column, step * accepted);
            self.position[parameter] += step * accepted;
            self.log_likelihood +=
                Pack::from_fn(|lane| if accepted[lane] > 0.0 { gain[lane] } else { 0.0 });
        }
        if let Some(&ln_sigma) = self.position.get(size) {
            // The running total loses digits when the fit improves by orders of magnitude.
            self.log_likelihood =
                posterior.likelihood.evaluate(&self.position[..size], Want::Value, &mut []);
            let step = self.proposals[size] * self.steps[size].get();
            let density = |ln_sigma: Pack| {
                Pack::from_fn(|lane| {
                    posterior.with_scale(self.log_likelihood[lane], ln_sigma[lane]).0
                })
            };
            let accepted = self.decide(size, density(ln_sigma + step) - density(ln_sigma), adapt);
            self.position[size] += step * accepted;
        }
        let hyperparameters = self.prior.hierarchies.len() * size * size * (20 + size / 8);
        Effort {
            work: (30 * posterior.work() + 500 * size + hyperparameters) as f64,
            divergences: 0,
        }
    }
}

impl Group for Chains<'_> {
    fn chains(&self) -> usize {
        self.count
    }

    fn advance(&mut self) -> Effort {
        self.sweep(false)
    }

    fn state(&self, _: usize) -> (&[Pack], Pack) {
        let (theta, scale) = self.position.split_at(self.posterior.likelihood.model.parameters());
        let fit = scale.first().map_or(self.log_likelihood, |ln_sigma| {
            Pack::from_fn(|lane| {
                self.posterior.with_scale(self.log_likelihood[lane], ln_sigma[lane]).0
            })
        });
        (&self.position, fit + self.posterior.prior.log_density(theta, &mut []))
    }
}

struct Gibbs<'a> {
    groups: Vec<Chains<'a>>,
    /// The work that a group's warm-up may take, unless its length is set.
    allowance: f64,
}

impl Sampler for Gibbs<'_> {
    fn warm_up(&mut self, iterations: Option<usize>, _: i32) -> f64 {
        let allowance = if iterations.is_some() { f64::INFINITY } else { self.allowance };
        let warm_up = |group: &mut Chains| {
            let mut work = 0.0;
            for _ in 0..iterations.unwrap_or(WARMUP) {
                work += group.sweep(true).work;
                if work > allowance {
                    break;
                }
            }
            work
        };
        self.groups.par_iter_mut().map(warm_up).collect::<Vec<_>>().iter().sum()
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        self.groups.iter_mut().map(|group| group as _).collect()
    }

    fn first_length(&self) -> usize {
        4000
    }
}

/// Samples by Metropolis-within-Gibbs. `posterior` must be the job's target.
///
/// During warm-up, sweep t moves each log step by t^−`exponent` times its miss in acceptance.
pub fn sample(job: &Job, posterior: Posterior, exponent: f64) -> Run {
    let (_, starts) = job.start(job.settings.chains.unwrap_or(DEFAULT_CHAINS));
    // The hyperparameters are drawn a chain at a time, so half-filled vectors on more threads are faster.
    let lanes = if posterior.prior.is_hierarchical() { 4 } else { 8 };
    let groups = group_sizes(starts.len(), lanes).enumerate();
    let groups = groups.map(|(number, members)| {
        Chains::new(posterior, &starts[members], exponent, job.settings.seed, number)
    });
    let allowance = job.settings.budget / 4.0 / starts.len().div_ceil(lanes) as f64;
    mcmc_draws::run(&mut Gibbs { groups: groups.collect(), allowance }, job)
}
