//! Warm-up. Many chains in step tell in a few iterations what one chain would in hundreds.
//!
//! The chains first approach the posterior's bulk. Then, window by window, the whitening is
//! refreshed where they stand, the step is tuned to an acceptance rate, and the trajectory is
//! lengthened until the slowest monitored quantity forgets its start.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;
use std::sync::Arc;

use lanes::Pack;
use likelihood::Precision;
use mcmc_draws::{Group, Job, Sampler, StepSize, Whitening, group_sizes, stream, windows};
use rayon::prelude::*;

use crate::chains::{Chains, Mode, Stride};
use crate::motion::Motion;

const ACCEPTANCE: f64 = 0.8;
const WINDOWS: [usize; 4] = [6, 10, 14, 10];
/// While a window still lengthens the trajectory by more than this, another follows.
const UNSETTLED_GROWTH: f64 = 1.25;
const MAX_EXTRA_WINDOWS: usize = 8;
/// After a divergence, steps are at most this share of what they were.
const RETREAT: f64 = 0.65;
/// The mean over many chains has little noise, so the step can follow it closely.
const GAIN: f64 = 1.2;
/// Trajectories stay short enough for the budget to cover this many.
const FEWEST_ITERATIONS: f64 = 400.0;
const APPROACH_LEG: usize = 3;
const MAX_APPROACH: usize = 240;
const MAX_STEPS: usize = 256;
/// The trajectory aims to turn the slowest quantity through this angle.
const TURN: f64 = 1.3;
/// The share of the budget after which warm-up skips what it can.
const BUDGET_SHARE: f64 = 0.35;

pub(crate) struct Hmc<'a, T: Precision> {
    job: &'a Job<'a>,
    groups: Vec<Chains<'a, T>>,
    step: StepSize,
    length: f64,
    shortest: f64,
    /// Divergences lower this.
    longest_step: f64,
    caution: i32,
    work: f64,
}

impl<'a, T: Precision> Hmc<'a, T> {
    pub(crate) fn new(job: &'a Job<'a>, whitening: Whitening, starts: &[Vec<f64>]) -> Self {
        let whitening = Arc::new(whitening);
        let members: Vec<_> = group_sizes(starts.len(), T::LANES).collect();
        let group = |(number, members): (usize, Range<usize>)| {
            Chains::new(job.target, &whitening, &starts[members], stream(job.settings.seed, number))
        };
        Self {
            job,
            groups: members.into_par_iter().enumerate().map(group).collect(),
            step: StepSize::new(
                1.5 * (job.target.dimension() as f64).powf(-0.25),
                StepSize::EXPONENT,
            ),
            length: job.settings.trajectory,
            shortest: job.settings.trajectory,
            longest_step: FRAC_PI_2,
            caution: 0,
            work: 0.0,
        }
    }

    fn set_stride(&mut self) {
        let step = self.step.get().min(self.longest_step);
        let most = ((self.job.settings.budget
            / self.groups.len() as f64
            / self.groups[0].work_per_step()
            / FEWEST_ITERATIONS) as usize)
            .clamp(4, MAX_STEPS);
        let count = ((self.length / step + 0.7) as usize).clamp(1, most);
        let stride = Stride { size: step.min(1.05 * self.length / count as f64), count };
        self.groups.iter_mut().for_each(|group| group.stride = stride);
    }

    /// One transition of every chain. Returns their mean acceptance probability.
    fn iterate(&mut self, mode: Mode) -> f64 {
        self.set_stride();
        let efforts: Vec<_> =
            self.groups.par_iter_mut().map(|group| group.transition(mode)).collect();
        self.work += efforts.iter().map(|effort| effort.work).sum::<f64>();
        let acceptances = self.groups.iter().flat_map(|group| &group.acceptances);
        acceptances.clone().sum::<f64>() / acceptances.count() as f64
    }

    fn is_over_budget(&self) -> bool {
        self.work > BUDGET_SHARE * self.job.settings.budget
    }

    fn log_densities(&self) -> Vec<f64> {
        self.groups.iter().flat_map(Chains::log_densities).collect()
    }

    /// Runs until no chain is still climbing or stuck, and returns the iterations taken.
    fn approach(&mut self, most: usize) -> usize {
        let ordinary_gain = 10.0 + 3.0 * (self.job.target.dimension() as f64).sqrt();
        let mut done = 0;
        while done + APPROACH_LEG <= most
            && self.work < 0.5 * BUDGET_SHARE * self.job.settings.budget
        {
            let before = self.log_densities();
            (0..APPROACH_LEG).for_each(|_| _ = self.iterate(Mode::Approach));
            done += APPROACH_LEG;
            let climbing = self
                .log_densities()
                .iter()
                .zip(before)
                .any(|(now, before)| now - before > ordinary_gain);
            if !climbing
                && self.groups.iter().flat_map(|group| &group.shrinkage).all(|&share| share > 0.1)
            {
                break;
            }
        }
        // The chains' own shrinkage has been standing in for a shared step that was too long.
        let mut shares: Vec<f64> =
            self.groups.iter().flat_map(|group| &group.shrinkage).copied().collect();
        shares.sort_by(f64::total_cmp);
        self.step.restart(self.step.get() * shares[shares.len() / 2]);
        done
    }

    fn refresh_whitening(&mut self) {
        let positions: Vec<Vec<f64>> = self.groups.iter().flat_map(Group::positions).collect();
        let whitening = Arc::new(Whitening::around(self.job.target, &positions));
        self.groups
            .par_iter_mut()
            .zip(positions.par_chunks(T::LANES))
            .for_each(|(group, positions)| group.place(&whitening, positions));
    }

    /// The monitored quantities of each eight chains, with the number of lanes in use. The log
    /// density is left out: it mixes through fresh momenta, however long the trajectory.
    fn snapshot(&self) -> Vec<(Vec<Pack>, usize)> {
        let parts = self.groups.iter().flat_map(|group| {
            group_sizes(group.chains(), 8)
                .enumerate()
                .map(move |(part, chains)| (group.state(part), chains.len()))
        });
        parts
            .map(|((positions, _), chains)| (self.job.quantities(positions, Pack::zero()), chains))
            .collect()
    }

    /// Tunes the step for `iterations`, and returns the factor by which the trajectory should grow.
    fn window(&mut self, iterations: usize) -> f64 {
        self.step.restart(self.longest_step);
        let mut motion = Motion::new(self.snapshot());
        let mut accepted = 0.0;
        for _ in 0..iterations {
            let acceptance = self.iterate(Mode::Adapt);
            self.step.update((acceptance - ACCEPTANCE) * GAIN);
            accepted += acceptance / iterations as f64;
            motion.add(self.snapshot());
        }
        let Stride { size, count } = self.groups[0].stride;
        let turned = (1.0 - motion.slowest() / accepted.max(0.3)).clamp(-1.0, 1.0).acos();
        // The slowest of many noisy estimates looks slower than it is, so long trajectories ask for less.
        let wanted = TURN.min(FRAC_PI_2 * (FRAC_PI_2 / self.length).powf(0.2));
        (wanted / turned).clamp(0.7, 2.0) * (size * count as f64 / self.length).clamp(0.5, 1.0)
    }
}

impl<T: Precision> Sampler for Hmc<'_, T> {
    fn warm_up(&mut self, iterations: Option<usize>, caution: i32) -> f64 {
        let before = self.work;
        if caution > self.caution {
            (self.caution, self.longest_step) = (caution, RETREAT * self.groups[0].stride.size);
        }
        // Later warm-ups start in the bulk, and the driver has better evidence on the length.
        let (approach, tune_length) = if before == 0.0 {
            (self.approach(iterations.map_or(MAX_APPROACH, |iterations| iterations / 2)), true)
        } else {
            (0, false)
        };
        let lengths = iterations
            .map_or(WINDOWS[if tune_length { 0 } else { 2 }..].to_vec(), |iterations| {
                windows(iterations - approach, &WINDOWS)
            });
        if let Some((&last, tuning)) = lengths.split_last() {
            let extra = if iterations.is_none() && tune_length { MAX_EXTRA_WINDOWS } else { 0 };
            let mut growth = f64::INFINITY;
            for (number, &length) in
                tuning.iter().chain(std::iter::repeat_n(&last, extra)).enumerate()
            {
                if number >= tuning.len() && (growth < UNSETTLED_GROWTH || self.is_over_budget()) {
                    break;
                }
                self.refresh_whitening();
                growth = self.window(length);
                if tune_length {
                    self.length = (self.length * growth).max(self.shortest);
                }
            }
            self.window(last);
        }
        self.set_stride();
        self.work - before
    }

    fn groups(&mut self) -> Vec<&mut dyn Group> {
        self.groups.iter_mut().map(|group| group as _).collect()
    }

    fn lengthen(&mut self, factor: f64) -> bool {
        let count = self.groups[0].stride.count;
        self.shortest = self.length * factor;
        self.length = self.shortest;
        self.set_stride();
        self.groups[0].stride.count > count + count / 4
    }

    fn first_length(&self) -> usize {
        400
    }
}
