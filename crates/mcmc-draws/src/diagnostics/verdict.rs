//! Whether a run has converged, and if not, why.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Summary;

/// R-hat must be below this.
pub const RHAT_LIMIT: f64 = 1.01;

/// How many names a description lists before it counts the rest.
const LISTED: usize = 5;

/// The bulk and tail effective sample size that a run needs: 100 a chain, and 400 in all.
pub fn required_ess(chains: usize) -> f64 {
    100.0 * chains.max(4) as f64
}

/// The judgement of a whole run. Its extremes are over the diagnostics that are defined.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// Whether there are no problems.
    pub converged: bool,
    /// The largest R-hat.
    pub max_rhat: Option<f64>,
    /// The smallest bulk effective sample size.
    pub min_ess_bulk: Option<f64>,
    /// The smallest tail effective sample size.
    pub min_ess_tail: Option<f64>,
    /// The divergent transitions after warm-up.
    pub divergences: usize,
    /// Each check that failed.
    pub problems: Vec<Problem>,
}

/// A failed check. Quantities are indices into the summaries, the worst first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Problem {
    /// There was nothing to diagnose.
    NoDraws,
    /// Some transitions diverged.
    Divergences {
        /// How many.
        count: usize,
    },
    /// Some chains never move.
    StuckChains {
        /// The chains, counted from 0.
        chains: Vec<usize>,
        /// The quantities in which just those chains are stuck.
        quantities: Vec<usize>,
    },
    /// A diagnostic is undefined, which never counts as passing.
    Undefined {
        /// Why.
        reason: Reason,
        /// The quantities affected.
        quantities: Vec<usize>,
    },
    /// The chains disagree.
    HighRhat {
        /// The largest R-hat.
        worst: f64,
        /// The quantities at or above [`RHAT_LIMIT`].
        quantities: Vec<usize>,
    },
    /// There are too few effective draws.
    LowEss {
        /// Whether this is the tail rather than the bulk effective sample size.
        tail: bool,
        /// The smallest.
        worst: f64,
        /// What [`required_ess`] asks of this run.
        required: f64,
        /// The quantities that fall short.
        quantities: Vec<usize>,
    },
}

/// Why a diagnostic is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// A draw is missing or infinite.
    NotFinite,
    /// Every draw is the same.
    Constant,
    /// The chains are too short or unequal, or repeat too few values.
    TooFewValues,
}

impl Reason {
    fn of(summary: &Summary) -> Option<Self> {
        if summary.rhat.and(summary.ess_bulk).and(summary.ess_tail).is_some() {
            None
        } else if summary.mean.is_nan() {
            Some(Self::NotFinite)
        } else {
            Some(if summary.sd == 0.0 { Self::Constant } else { Self::TooFewValues })
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::NotFinite => "some draws are not finite",
            Self::Constant => "every draw is the same",
            Self::TooFewValues => "the chains hold too few distinct draws",
        }
    }
}

impl Verdict {
    /// Judges a run of `chains` chains by the summaries of all its quantities.
    pub fn of(summaries: &[Summary], chains: usize, divergences: usize) -> Self {
        let mut problems = Vec::new();
        problems.extend(summaries.is_empty().then_some(Problem::NoDraws));
        problems.extend((divergences > 0).then_some(Problem::Divergences { count: divergences }));
        let stuck =
            |summary: &Summary| Some(summary.stuck_chains.clone()).filter(|c| !c.is_empty());
        for (chains, quantities) in grouped(summaries, stuck) {
            problems.push(Problem::StuckChains { chains, quantities });
        }
        for (reason, quantities) in grouped(summaries, Reason::of) {
            problems.push(Problem::Undefined { reason, quantities });
        }

        let negated_rhat = |summary: &Summary| summary.rhat.map(|rhat| -rhat);
        let (lowest, quantities) = failures(summaries, negated_rhat, |x| -x >= RHAT_LIMIT);
        let max_rhat = lowest.map(|x| -x);
        let worst = max_rhat.filter(|_| !quantities.is_empty());
        problems.extend(worst.map(|worst| Problem::HighRhat { worst, quantities }));

        let required = required_ess(chains);
        let [min_ess_bulk, min_ess_tail] = [false, true].map(|tail| {
            let ess = |summary: &Summary| if tail { summary.ess_tail } else { summary.ess_bulk };
            let (lowest, quantities) = failures(summaries, ess, |ess| ess < required);
            let worst = lowest.filter(|_| !quantities.is_empty());
            problems.extend(worst.map(|worst| Problem::LowEss {
                tail,
                worst,
                required,
                quantities,
            }));
            lowest
        });
        let converged = problems.is_empty();
        Self { converged, max_rhat, min_ess_bulk, min_ess_tail, divergences, problems }
    }
}

/// The quantities that have a key, under each key.
fn grouped<K: Ord>(
    summaries: &[Summary],
    key: impl Fn(&Summary) -> Option<K>,
) -> BTreeMap<K, Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    for (quantity, summary) in summaries.iter().enumerate() {
        if let Some(key) = key(summary) {
            groups.entry(key).or_default().push(quantity);
        }
    }
    groups
}

/// The lowest defined figure, and the quantities whose figures fail, the lowest first.
fn failures(
    summaries: &[Summary],
    figure: impl Fn(&Summary) -> Option<f64>,
    fails: impl Fn(f64) -> bool,
) -> (Option<f64>, Vec<usize>) {
    let mut figures: Vec<(usize, f64)> =
        (0..summaries.len()).filter_map(|at| Some((at, figure(&summaries[at])?))).collect();
    figures.sort_by(|a, b| a.1.total_cmp(&b.1));
    let failing = figures.iter().filter(|(_, figure)| fails(*figure)).map(|(at, _)| *at);
    (figures.first().map(|lowest| lowest.1), failing.collect())
}

impl Problem {
    /// One sentence for people, with `names[i]` for quantity `i` and chains counted from 1.
    pub fn describe(&self, names: &[String]) -> String {
        let name = |at: usize| names.get(at).cloned().unwrap_or(format!("quantity {}", at + 1));
        match self {
            Self::NoDraws => "There are no draws to diagnose.".to_owned(),
            Self::Divergences { count } => {
                let noun = if *count == 1 { "transition" } else { "transitions" };
                format!("{count} {noun} diverged, so the draws may miss part of the posterior.")
            }
            Self::StuckChains { chains, quantities } => {
                let (noun, verb) =
                    if chains.len() == 1 { ("chain", "is") } else { ("chains", "are") };
                let chains = list(chains, |chain| (chain + 1).to_string());
                format!("In {}, {noun} {chains} {verb} stuck at one value.", list(quantities, name))
            }
            Self::Undefined { reason, quantities } => format!(
                "R-hat or ESS is undefined for {}: {}.",
                list(quantities, name),
                reason.describe()
            ),
            Self::HighRhat { worst, quantities } => format!(
                "The chains disagree on {}: R-hat reaches {worst:.3} and should be below {RHAT_LIMIT}.",
                list(quantities, name)
            ),
            Self::LowEss { tail, worst, required, quantities } => format!(
                "There are too few effective draws of {}: {} ESS falls to {} and should reach {required}.",
                list(quantities, name),
                if *tail { "tail" } else { "bulk" },
                worst.floor()
            ),
        }
    }
}

/// "a", "a and b", "a, b and c", or the first few and a count of the rest.
fn list(items: &[usize], name: impl Fn(usize) -> String) -> String {
    let mut names: Vec<String> = items.iter().take(LISTED).map(|&item| name(item)).collect();
    if items.len() > LISTED {
        names.push(format!("{} more", items.len() - LISTED));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
