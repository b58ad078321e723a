//! The methods of the second study, and the settings of each.

use bifocal::spec::{Init, SamplerKind, SamplerSpec};
use bifocal::{Method, ModelKind, Spec};
use serde::{Deserialize, Serialize};

/// The article's draws, here in each chain.
pub(super) const DRAWS: usize = 5_000;
pub(super) const WARMUP: usize = 1_000;
/// One vector of lanes.
pub(super) const METROPOLIS_CHAINS: usize = 8;
pub(super) const NUTS_CHAINS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Contender {
    Constant,
    Boost,
    Forest,
    OneVsRest,
    Lasso,
    /// The article's sampler from a random start.
    RandomStart,
    /// The article's sampler from around the mode.
    MapStart,
    Map,
    /// bifocal's default sampler.
    Default,
    DefaultRandomStart,
}

use Contender::{
    Boost, Constant, Default, DefaultRandomStart, Forest, Lasso, Map, MapStart, OneVsRest,
    RandomStart,
};

impl Contender {
    /// The columns of Table 3 or Table 4.
    pub(super) fn tabled(classes: bool) -> [Self; 7] {
        let linear = if classes { OneVsRest } else { Lasso };
        [Boost, Forest, linear, RandomStart, MapStart, Map, Default]
    }

    pub(super) fn all(classes: bool) -> impl Iterator<Item = Self> {
        Self::tabled(classes).into_iter().chain([DefaultRandomStart, Constant])
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Constant => "constant",
            Boost => "boosted trees",
            Forest => "random forest",
            OneVsRest => "one-vs-rest",
            Lasso => "lasso",
            RandomStart => "MCMC, random start",
            MapStart => "MCMC, MAP start",
            Map => "MAP",
            Default => "default sampler",
            DefaultRandomStart => "default sampler, random start",
        }
    }

    /// `defaults`, with this method.
    pub(super) fn spec(self, defaults: Spec, classes: bool) -> Spec {
        let (model, method) = match self {
            Constant => (ModelKind::Constant, None),
            Boost => (ModelKind::Boost, None),
            Forest => (ModelKind::Forest, None),
            OneVsRest => (ModelKind::Ovr, None),
            Lasso => (ModelKind::Glm, Some(Method::Lasso)),
            Map => (ModelKind::Glm, Some(Method::Map)),
            RandomStart | MapStart | Default | DefaultRandomStart => {
                (ModelKind::Glm, Some(Method::Bayes))
            }
        };
        let init = matches!(self, RandomStart | DefaultRandomStart).then_some(Init::Random);
        let mut sampler = SamplerSpec { init, ..SamplerSpec::default() };
        if matches!(self, RandomStart | MapStart) {
            sampler.kind = Some(if classes { SamplerKind::Metropolis } else { SamplerKind::Nuts });
            sampler.chains = Some(if classes { METROPOLIS_CHAINS } else { NUTS_CHAINS });
            (sampler.warmup, sampler.draws) = (Some(WARMUP), Some(DRAWS));
        }
        Spec { sampler, ..defaults.using(model, method) }
    }
}
