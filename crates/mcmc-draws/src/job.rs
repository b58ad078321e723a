//! What to sample, and how long for.

use lanes::Pack;
use likelihood::Target;

/// The most numbers that a run keeps: chains × draws × monitored quantities.
pub const MAX_STORED_VALUES: usize = 100_000_000;
/// About forty seconds on two cores.
pub const DEFAULT_BUDGET: f64 = 3e11;

/// The choices of a run. Those left at `None` are the sampler's.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The number of chains.
    pub chains: Option<usize>,
    /// Iterations of warm-up in each chain.
    pub warmup: Option<usize>,
    /// Iterations in each chain after warm-up. Without it the run extends itself.
    pub draws: Option<usize>,
    /// Keep one iteration in this many. Without it a long self-extending run thins itself.
    pub thin: Option<usize>,
    /// Start at random instead of around the mode.
    pub random_start: bool,
    /// The source of all randomness.
    pub seed: u64,
    /// The coverage of the summaries' intervals.
    pub level: f64,
    /// The vector operations that all chains together may spend before a run gives up.
    pub budget: f64,
    /// The shortest trajectory that HMC may choose. A standard normal forgets its start in π/2.
    pub trajectory: f64,
    /// About how many parameter vectors to keep for predictions.
    pub parameter_draws: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            chains: None,
            warmup: None,
            draws: None,
            thin: None,
            random_start: false,
            seed: 1,
            level: 0.95,
            budget: DEFAULT_BUDGET,
            trajectory: std::f64::consts::FRAC_PI_2,
            parameter_draws: 4096,
        }
    }
}

/// The quantities that a run stores and is judged by.
pub trait Monitor: Sync {
    /// Their values, given eight chains' parameters and log densities.
    fn quantities(&self, parameters: &[Pack], log_density: Pack) -> Vec<Pack>;
}

impl<F: Fn(&[Pack], Pack) -> Vec<Pack> + Sync> Monitor for F {
    fn quantities(&self, parameters: &[Pack], log_density: Pack) -> Vec<Pack> {
        self(parameters, log_density)
    }
}

/// News of a run's progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Warm-up has begun.
    WarmingUp,
    /// This many more iterations, over all groups of chains, are about to be drawn.
    Sampling(usize),
    /// This many of them are done.
    Advanced(usize),
}

/// Everything a sampler needs.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The distribution.
    pub target: &'a dyn Target,
    /// A position at or near each mode that is known: at least one. They need not differ.
    pub modes: &'a [Vec<f64>],
    /// What to store.
    pub monitor: &'a dyn Monitor,
    /// The choices of the run.
    pub settings: &'a Settings,
    /// Hears of progress, from any thread.
    pub progress: &'a (dyn Fn(Event) + Sync),
}

impl Job<'_> {
    /// The monitored quantities at eight chains' positions.
    pub fn quantities(&self, positions: &[Pack], log_density: Pack) -> Vec<Pack> {
        self.monitor.quantities(&self.target.parameters(positions), log_density)
    }
}
