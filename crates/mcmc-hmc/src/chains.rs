//! One group of chains, and its transition.

use std::sync::Arc;

use lanes::{Pack, dispatch};
use likelihood::{Density, Precision, Target, Want};
use mcmc_draws::{Effort, Group, Stream, Whitening, acceptance, accepts, fill_normal};
use rand::RngExt;
use rayon::prelude::*;

use crate::SHARED_GRADIENT_WORK;
use crate::trajectory::{Point, Trajectory};

/// An energy error above this is a divergence, as in Stan.
const DIVERGENT_ENERGY: f64 = 1000.0;
/// Each chain's step is the shared one times a factor within this of 1.
const JITTER: f64 = 0.25;
/// Near π a trajectory only mirrors each normal coordinate, so from here on its length varies widely.
const RESONANT_LENGTH: f64 = 2.4;
/// How often a chain takes a much smaller step, which frees it from a stiff corner.
const CAREFUL_SHARE: f64 = 0.04;

/// The shared step size and number of steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) size: f64,
    pub(crate) count: usize,
}

/// How a transition decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Also accepts any move uphill, to reach the posterior's bulk from afar.
    Approach,
    /// Shrinks the steps of a chain that is being rejected.
    Adapt,
    /// Leaves the posterior invariant.
    Sample,
}

/// Eight chains' positions and log densities, in `f64`.
#[derive(Clone, Debug)]
struct Exact {
    position: Vec<Pack>,
    log_density: Pack,
}

/// Eight chains at the trajectory's end.
#[derive(Clone, Debug)]
struct Proposal {
    scores: Vec<Pack>,
    exact: Exact,
}

pub(crate) struct Chains<'a, T: Precision> {
    target: &'a dyn Target,
    whitening: Arc<Whitening>,
    count: usize,
    rng: Stream,
    point: Point<T>,
    exact: Vec<Exact>,
    trajectory: Trajectory<T>,
    proposed: Vec<Proposal>,
    pub(crate) stride: Stride,
    /// Each chain's share of the step size during warm-up.
    pub(crate) shrinkage: Vec<f64>,
    /// Each chain's probability of accepting its last proposal.
    pub(crate) acceptances: Vec<f64>,
}

impl<'a, T: Precision> Chains<'a, T> {
    pub(crate) fn new(
        target: &'a dyn Target,
        whitening: &Arc<Whitening>,
        starts: &[Vec<f64>],
        rng: Stream,
    ) -> Self {
        let trajectory = Trajectory::new(target.dimension());
        let (zeros, parts) = (Pack::zeros(target.dimension()), starts.len().div_ceil(8));
        let exact = Exact { position: zeros.clone(), log_density: Pack::zero() };
        let mut chains = Self {
            target,
            whitening: whitening.clone(),
            count: starts.len(),
            rng,
            point: trajectory.point.clone(),
            exact: vec![exact.clone(); parts],
            trajectory,
            proposed: vec![Proposal { scores: zeros, exact }; parts],
            stride: Stride { size: 0.0, count: 1 },
            shrinkage: vec![1.0; starts.len()],
            acceptances: vec![0.0; starts.len()],
        };
        chains.place(whitening, starts);
        chains
    }

    /// Puts the chains at `positions`, in new coordinates.
    pub(crate) fn place(&mut self, whitening: &Arc<Whitening>, positions: &[Vec<f64>]) {
        self.whitening = whitening.clone();
        let scores: Vec<_> = positions.iter().map(|position| whitening.scores(position)).collect();
        self.trajectory.point.scores = lanes::gather(&scores);
        self.trajectory.update_force(self.target, whitening);
        self.point.clone_from(&self.trajectory.point);
        self.evaluate();
        self.exact = self.proposed.iter().map(|proposal| proposal.exact.clone()).collect();
    }

    /// Sets `proposed` from the trajectory's end.
    fn evaluate(&mut self) {
        let (target, whitening, end) = (self.target, &*self.whitening, &self.trajectory.point);
        let evaluate = |(part, Proposal { scores, exact }): (usize, &mut Proposal)| {
            dispatch!(lanes::level(), simd => {
                for (wide, score) in scores.iter_mut().zip(&end.scores) {
                    *wide = score.load(simd).widen(part).pack();
                }
            });
            whitening.position(scores, &mut exact.position);
            exact.log_density =
                Density::<f64>::log_density(target, &exact.position, Want::Value, &mut []);
        };
        // Threads that share a large density then meet once for all its parts.
        if target.work() > SHARED_GRADIENT_WORK {
            self.proposed.par_iter_mut().enumerate().for_each(evaluate);
        } else {
            self.proposed.iter_mut().enumerate().for_each(evaluate);
        }
    }

    pub(crate) fn log_densities(&self) -> impl Iterator<Item = f64> {
        (0..self.count).map(|chain| self.exact[chain / 8].log_density[chain % 8])
    }

    pub(crate) fn work_per_step(&self) -> f64 {
        (self.target.work() + self.whitening.work()) as f64
    }

    fn step_sizes(&mut self, mode: Mode) -> Pack<T> {
        Pack::from_fn(|lane| {
            let range = if self.rng.random_bool(CAREFUL_SHARE) {
                0.2..0.7
            } else {
                1.0 - JITTER..1.0 + JITTER
            };
            let share = if mode == Mode::Sample { 1.0 } else { self.shrinkage[lane % self.count] };
            self.stride.size * share * self.rng.random_range(range)
        })
    }

    pub(crate) fn transition(&mut self, mode: Mode) -> Effort {
        let sizes = self.step_sizes(mode);
        self.trajectory.point.scores.copy_from_slice(&self.point.scores);
        self.trajectory.point.force.copy_from_slice(&self.point.force);
        fill_normal(&mut self.rng, &mut self.trajectory.momentum);
        let kinetic: Vec<Pack> =
            (0..self.exact.len()).map(|part| self.trajectory.kinetic_energy(part)).collect();
        let Stride { size, count } = self.stride;
        let spread = if size * count as f64 > RESONANT_LENGTH { count / 2 } else { 0 };
        let count = self.rng.random_range(count - spread..=count + spread);
        self.trajectory.integrate(self.target, &self.whitening, sizes, count);
        self.evaluate();

        let (mut accepted, mut divergences) = (Pack::<T>::zero(), 0);
        for (part, kinetic) in kinetic.into_iter().enumerate() {
            let proposed = &self.proposed[part].exact;
            let climb = proposed.log_density - self.exact[part].log_density;
            let log_ratio = climb + kinetic - self.trajectory.kinetic_energy(part);
            for (lane, chain) in (8 * part..self.count).take(8).enumerate() {
                let uphill = mode == Mode::Approach && climb[lane] > 0.0;
                self.acceptances[chain] = acceptance(log_ratio[lane]);
                accepted[chain] =
                    T::of(f64::from(accepts(&mut self.rng, self.acceptances[chain]) || uphill));
                divergences +=
                    usize::from(log_ratio[lane].is_nan() || log_ratio[lane] < -DIVERGENT_ENERGY);
                let hopeless = self.acceptances[chain] < 0.02 && !uphill;
                self.shrinkage[chain] =
                    (self.shrinkage[chain] * if hopeless { 0.4 } else { 1.6 }).min(1.0);
            }
            let (kept, mask) =
                (&mut self.exact[part], Pack::from_fn(|lane| accepted.at(8 * part + lane)));
            lanes::blend(mask, &proposed.position, &mut kept.position);
            lanes::blend(
                mask,
                &[proposed.log_density],
                std::slice::from_mut(&mut kept.log_density),
            );
        }
        lanes::blend(accepted, &self.trajectory.point.scores, &mut self.point.scores);
        lanes::blend(accepted, &self.trajectory.point.force, &mut self.point.force);
        Effort { work: self.work_per_step() * (count + self.exact.len()) as f64, divergences }
    }
}

impl<T: Precision> Group for Chains<'_, T> {
    fn chains(&self) -> usize {
        self.count
    }

    fn advance(&mut self) -> Effort {
        self.transition(Mode::Sample)
    }

    fn state(&self, part: usize) -> (&[Pack], Pack) {
        (&self.exact[part].position, self.exact[part].log_density)
    }
}
