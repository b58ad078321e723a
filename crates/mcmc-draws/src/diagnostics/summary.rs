//! One quantity's estimates and diagnostics.

use rayon::prelude::*;
use serde::Serialize;

use super::autocovariance::Centred;
use super::ranks::{NormalScores, Sorted};
use super::{chain_length, fast_sum};

/// What the draws of one quantity say about it, and about the sampler.
///
/// If a draw is not finite, the estimates are NaN. A diagnostic is `None` for such draws, for
/// constant ones, and for chains that are unequal or too short.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The median.
    pub median: f64,
    /// The lower end of the central interval.
    pub lower: f64,
    /// The upper end of the central interval.
    pub upper: f64,
    /// The larger of the rank-normalised split R-hat and its folded version.
    pub rhat: Option<f64>,
    /// The effective sample size of the rank-normalised draws.
    pub ess_bulk: Option<f64>,
    /// The smaller effective sample size of the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// The Monte Carlo standard error of the mean.
    pub mcse: Option<f64>,
    /// The chains, counted from 0, that never move although the quantity is not constant.
    pub stuck_chains: Vec<usize>,
}

const UNDEFINED: Summary = Summary {
    mean: f64::NAN,
    sd: f64::NAN,
    median: f64::NAN,
    lower: f64::NAN,
    upper: f64::NAN,
    rhat: None,
    ess_bulk: None,
    ess_tail: None,
    mcse: None,
    stuck_chains: Vec::new(),
};

/// Summarises one quantity, with a central interval that holds `level` of its draws.
///
/// For several quantities [`summarise_all`] is faster.
pub fn summarise(draws: &[f64], chains: usize, level: f64) -> Summary {
    Workspace::default().summarise(draws, &Layout::new(draws.len(), chains), level)
}

/// Summarises each quantity in parallel, sharing the work that depends only on the run's shape.
pub fn summarise_all(
    quantities: &[impl AsRef<[f64]> + Sync],
    chains: usize,
    level: f64,
) -> Vec<Summary> {
    let layout = Layout::new(quantities.first().map_or(0, |draws| draws.as_ref().len()), chains);
    let summarise_one = |workspace: &mut Workspace, draws: &[f64]| {
        if draws.len() == layout.draws {
            workspace.summarise(draws, &layout, level)
        } else {
            summarise(draws, chains, level)
        }
    };
    quantities.par_iter().map(AsRef::as_ref).map_init(Workspace::default, summarise_one).collect()
}

/// How the draws divide into chains and half-chains.
struct Layout {
    draws: usize,
    /// The length of a chain; 0 if the chains are unequal.
    length: usize,
    scores: NormalScores,
}

impl Layout {
    fn new(draws: usize, chains: usize) -> Self {
        let length = chain_length(draws, chains).unwrap_or(0);
        Self { draws, length, scores: NormalScores::new(length / 2 * 2 * chains) }
    }

    /// Loads both halves of each chain. An odd chain's middle draw is in neither.
    fn split<'a>(
        &self,
        values: &[f64],
        into: &'a mut Centred,
        transform: impl Fn(f64) -> f64,
    ) -> &'a mut Centred {
        let half = self.length / 2;
        let chains = values.chunks(self.length);
        into.load(chains.flat_map(|x| [&x[..half], &x[x.len() - half..]]), half, transform)
    }

    fn stuck_chains(&self, draws: &[f64]) -> Vec<usize> {
        let chains = draws.chunks(self.length).enumerate();
        chains.filter(|(_, chain)| chain.iter().all(|&x| x == chain[0])).map(|(at, _)| at).collect()
    }
}

#[derive(Default)]
struct Workspace {
    sorted: Sorted,
    centred: Centred,
    scores: Vec<f64>,
}

impl Workspace {
    fn summarise(&mut self, draws: &[f64], layout: &Layout, level: f64) -> Summary {
        let Some(Moments { mean, sd, min, max }) = Moments::of(draws) else { return UNDEFINED };
        self.sorted.sort(draws, min, max);
        let [lower, median, upper] =
            [(1.0 - level) / 2.0, 0.5, (1.0 + level) / 2.0].map(|p| self.sorted.quantile(p));
        let estimates = Summary { mean, sd, median, lower, upper, ..UNDEFINED };
        if min == max || layout.length < 2 {
            return estimates;
        }
        let [low_tail, high_tail] = [0.05, 0.95].map(|probability| {
            let quantile = self.sorted.quantile(probability);
            layout.split(draws, &mut self.centred, |x| f64::from(x <= quantile)).ess()
        });
        let ess_mean = layout.split(draws, &mut self.centred, |x| x).ess();
        let (rhat, ess_bulk) = self.rank_diagnostics(layout, median);
        Summary {
            rhat,
            ess_bulk,
            ess_tail: low_tail.zip(high_tail).map(|(low, high)| low.min(high)),
            mcse: ess_mean.map(|ess| sd / ess.sqrt()),
            stuck_chains: layout.stuck_chains(draws),
            ..estimates
        }
    }

    /// R-hat and bulk ESS of the sorted draws.
    fn rank_diagnostics(&mut self, layout: &Layout, median: f64) -> (Option<f64>, Option<f64>) {
        if layout.length % 2 == 1 {
            self.sorted.draws.retain(|draw| draw.index() % layout.length != layout.length / 2);
        }
        self.scores.resize(layout.draws, 0.0);
        layout.scores.assign(&mut self.sorted.draws, &mut self.scores);
        let bulk = layout.split(&self.scores, &mut self.centred, |x| x);
        let (location, ess_bulk) = (bulk.rhat(), bulk.ess());
        layout.scores.assign(self.sorted.fold(median), &mut self.scores);
        let spread = layout.split(&self.scores, &mut self.centred, |x| x).rhat();
        (location.zip(spread).map(|(location, spread)| location.max(spread)), ess_bulk)
    }
}

struct Moments {
    mean: f64,
    sd: f64,
    min: f64,
    max: f64,
}

impl Moments {
    /// `None` unless there are draws, all finite, and few enough to index with 32 bits.
    fn of(draws: &[f64]) -> Option<Self> {
        let (first, count) = (*draws.first()?, f64::from(u32::try_from(draws.len()).ok()?));
        lanes::dispatch!(lanes::level(), _simd => {
            let mean = first + fast_sum(draws.iter().map(|x| x - first)) / count;
            let sd = (fast_sum(draws.iter().map(|x| (x - mean).powi(2))) / (count - 1.0)).sqrt();
            let min = draws.iter().copied().fold(first, f64::min);
            let max = draws.iter().copied().fold(first, f64::max);
            mean.is_finite().then_some(Self { mean, sd, min, max })
        })
    }
}
