//! The one loop that runs every sampler.

use std::time::Instant;

use rayon::prelude::*;

use crate::diagnostics::{RHAT_LIMIT, Summary, Verdict, required_ess, summarise_all};
use crate::store::Store;
use crate::{Effort, Event, Job, MAX_STORED_VALUES, Sampler};

/// A self-extending run thins itself to keep at most this many draws in a chain.
const MOST_DRAWS: usize = 4000;
/// With an R-hat above this the chains have not arrived, and their draws count as warm-up.
const UNSETTLED_RHAT: f64 = 1.2;
/// How many times a run may start again.
const MAX_RESTARTS: usize = 4;
/// The fewest iterations worth diagnosing, drawn even when the budget is spent.
const FEWEST_ITERATIONS: usize = 32;
/// Roughly the vector operations of an iteration's bookkeeping, for each coordinate of eight chains.
const OVERHEAD: f64 = 150.0;

/// A finished run.
#[derive(Clone, Debug)]
pub struct Run {
    /// The number of chains.
    pub chains: usize,
    /// For each monitored quantity, its draws, chain after chain.
    pub values: Vec<Vec<f64>>,
    /// For each, its summary.
    pub summaries: Vec<Summary>,
    /// Whether the draws can be trusted.
    pub verdict: Verdict,
    /// Evenly spaced draws of the model's parameters, then ln σ if there is one.
    pub parameters: Vec<Vec<f64>>,
    /// The iterations of each chain since its last warm-up.
    pub iterations: usize,
    /// The time spent on diagnostics, at every check.
    pub diagnose_seconds: f64,
}

struct Driver<'a> {
    sampler: &'a mut dyn Sampler,
    job: &'a Job<'a>,
    store: Store,
    chains: usize,
    quantities: usize,
    starts: usize,
    iterations: usize,
    divergences: usize,
    spent: f64,
    work_per_iteration: f64,
    diagnose_seconds: f64,
}

/// Warms a sampler up and draws from it. Unless the number of draws is set, the run grows
/// geometrically, or starts again with smaller steps, until it converges or its budget ends.
pub fn run(sampler: &mut dyn Sampler, job: &Job) -> Run {
    let groups = sampler.groups();
    let (positions, log_density) = groups[0].state(0);
    let (chains, quantities) = (
        groups.iter().map(|group| group.chains()).sum(),
        job.quantities(positions, log_density).len(),
    );
    let mut driver = Driver {
        sampler,
        job,
        store: Store::new(chains, quantities, 1),
        chains,
        quantities,
        starts: 0,
        iterations: 0,
        divergences: 0,
        spent: 0.0,
        work_per_iteration: 0.0,
        diagnose_seconds: 0.0,
    };
    driver.start(0);
    let (summaries, verdict) = match job.settings.draws {
        Some(draws) => {
            driver.make_room(draws);
            driver.extend_to(draws);
            driver.check()
        }
        None => driver.until_converged(),
    };
    let Driver { store, iterations, diagnose_seconds, .. } = driver;
    let (values, parameters) = store.finish();
    Run { chains, values, summaries, verdict, parameters, iterations, diagnose_seconds }
}

impl Driver<'_> {
    fn start(&mut self, caution: i32) {
        (self.job.progress)(Event::WarmingUp);
        self.spent += self.sampler.warm_up(self.job.settings.warmup, caution);
        let thin = self.job.settings.thin.unwrap_or(1);
        self.store = Store::new(self.chains, self.quantities, thin);
        (self.starts, self.iterations, self.divergences) = (self.starts + 1, 0, 0);
    }

    fn until_converged(&mut self) -> (Vec<Summary>, Verdict) {
        let first_length = self
            .sampler
            .first_length()
            .max(self.job.settings.thin.unwrap_or(1).saturating_mul(400));
        let (mut goal, mut caution) = (first_length, 0);
        loop {
            // A short first leg measures what an iteration costs.
            if self.iterations == 0 {
                self.make_room(FEWEST_ITERATIONS);
                self.extend_to(FEWEST_ITERATIONS);
            }
            goal = goal.clamp(self.iterations, self.iterations.saturating_add(self.affordable()));
            // Iterations that thinning would all discard are not worth drawing.
            if self.job.settings.thin.is_some_and(|thin| goal < thin) {
                return self.check();
            }
            self.make_room(goal);
            while self.iterations < goal && !(self.divergences > 0 && self.can_restart()) {
                self.extend_to(goal.min(self.iterations.saturating_add(first_length / 4)));
            }
            if self.divergences > 0 && self.can_restart() {
                caution += 1;
                self.start(caution);
                continue;
            }
            let (summaries, verdict) = self.check();
            if verdict.converged || self.divergences > 0 || self.affordable() < self.iterations / 4
            {
                return (summaries, verdict);
            }
            let shortfall = shortfall(&verdict, self.chains);
            // A slow quantity diffuses, so its ESS grows with the square of a move's length.
            let stretch =
                (shortfall * self.iterations as f64 / first_length as f64 / 1.5).sqrt().min(3.0);
            let can_stretch =
                stretch > 1.7 && self.affordable() as f64 > 2.0 * stretch * first_length as f64;
            if self.can_restart() && can_stretch && self.sampler.lengthen(stretch) {
                goal = first_length;
                self.start(caution);
            } else if self.can_restart()
                && verdict.max_rhat.is_none_or(|rhat| rhat > UNSETTLED_RHAT)
            {
                goal = goal.saturating_mul(2);
                self.start(caution);
            } else {
                goal = (self.iterations as f64 * (1.2 * shortfall).clamp(1.25, 4.0)) as usize;
            }
        }
    }

    /// Whether the budget has room to warm up again and still draw more than there is now.
    fn can_restart(&self) -> bool {
        self.starts <= MAX_RESTARTS
            && self.affordable() > 2 * self.iterations.max(self.sampler.first_length() / 2)
    }

    /// The further iterations that the budget, and under a set thinning the store, have room for.
    fn affordable(&self) -> usize {
        let by_work = ((self.job.settings.budget - self.spent) / self.work_per_iteration) as usize;
        self.job.settings.thin.map_or(by_work, |thin| {
            by_work.min(self.room().saturating_mul(thin).saturating_sub(self.iterations))
        })
    }

    fn room(&self) -> usize {
        MAX_STORED_VALUES / (self.chains * self.quantities.max(1))
    }

    /// Shapes the store for a run of `iterations`.
    fn make_room(&mut self, iterations: usize) {
        let settings = self.job.settings;
        let chosen = settings.draws.is_some() || settings.thin.is_some();
        let most_draws = if chosen { usize::MAX } else { self.room().min(MOST_DRAWS) };
        self.store.resize(iterations, [most_draws, settings.parameter_draws.div_ceil(self.chains)]);
    }

    fn extend_to(&mut self, goal: usize) {
        let (job, first, more) = (self.job, self.iterations, goal.saturating_sub(self.iterations));
        if more == 0 {
            return;
        }
        let groups = self.sampler.groups();
        let recorders = self.store.recorders(groups.iter().map(|group| group.chains()));
        (job.progress)(Event::Sampling(more * groups.len()));
        let efforts: Vec<Effort> = (groups.into_par_iter().zip(recorders))
            .map(|(group, mut recorder)| {
                let (mut effort, report_every) = (Effort::default(), more.div_ceil(50));
                for done in 1..=more {
                    effort += group.advance();
                    recorder.record(first + done, group, job);
                    if done.is_multiple_of(report_every) {
                        (job.progress)(Event::Advanced(report_every));
                    }
                }
                effort
            })
            .collect();
        let work = efforts.iter().map(|effort| effort.work).sum::<f64>();
        self.work_per_iteration = work / more as f64
            + OVERHEAD * (self.chains.div_ceil(8) * job.target.dimension()) as f64;
        self.spent += self.work_per_iteration * more as f64;
        self.divergences += efforts.iter().map(|effort| effort.divergences).sum::<usize>();
        self.iterations = goal;
    }

    fn check(&mut self) -> (Vec<Summary>, Verdict) {
        let clock = Instant::now();
        let summaries = summarise_all(&self.store.values, self.chains, self.job.settings.level);
        let verdict = Verdict::of(&summaries, self.chains, self.divergences);
        self.diagnose_seconds += clock.elapsed().as_secs_f64();
        (summaries, verdict)
    }
}

/// How much longer a run should be to pass: R-hat² − 1 falls, and ESS rises, in step with length.
fn shortfall(verdict: &Verdict, chains: usize) -> f64 {
    let by_rhat =
        verdict.max_rhat.map(|rhat| (rhat * rhat - 1.0) / (RHAT_LIMIT * RHAT_LIMIT - 1.0));
    let by_ess =
        [verdict.min_ess_bulk, verdict.min_ess_tail].map(|ess| Some(required_ess(chains) / ess?));
    by_ess.into_iter().chain([by_rhat]).flatten().fold(0.0, f64::max)
}
