//! What the driver asks of a sampler.

use std::ops::AddAssign;

use lanes::Pack;

/// What some iterations cost, and how many went wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effort {
    /// Roughly the vector operations.
    pub work: f64,
    /// The transitions that diverged.
    pub divergences: usize,
}

impl AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.work += other.work;
        self.divergences += other.divergences;
    }
}

/// Chains that move in step on one thread.
pub trait Group: Send {
    /// The number of chains. They fill the first lanes.
    fn chains(&self) -> usize;

    /// Makes one transition, without adapting.
    fn advance(&mut self) -> Effort;

    /// The positions and log densities of the `part`th eight chains.
    fn state(&self, part: usize) -> (&[Pack], Pack);

    /// The position of each chain.
    fn positions(&self) -> Vec<Vec<f64>> {
        (0..self.chains()).map(|chain| lanes::lane(self.state(chain / 8).0, chain % 8)).collect()
    }
}

/// A way to move chains.
pub trait Sampler {
    /// Adapts, from wherever the chains are, and returns the work spent.
    /// `iterations` is the user's choice, if any. Each step up in `caution` asks for smaller steps.
    fn warm_up(&mut self, iterations: Option<usize>, caution: i32) -> f64;

    /// Asks for moves that are `factor` times as long from the next warm-up on, and says whether it can.
    fn lengthen(&mut self, _factor: f64) -> bool {
        false
    }

    /// The chains.
    fn groups(&mut self) -> Vec<&mut dyn Group>;

    /// The iterations that an easy posterior needs to pass its checks.
    fn first_length(&self) -> usize;
}

/// The chains in each group, when a group holds at most `lanes`.
pub fn group_sizes(chains: usize, lanes: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..chains).step_by(lanes).map(move |first| first..chains.min(first + lanes))
}
