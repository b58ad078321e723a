//! How far a fresh figure may lie from the documented one.
//!
//! One seed gives one result on one processor. On another, rounding sends chains and network
//! training along other paths, as a new seed would.

use std::fmt::Debug;

use super::run::Run;

/// The relative error of a figure that involves no randomness.
pub(super) const ROUNDING: f64 = 1e-5;
/// The relative error of a loss that does.
pub(super) const LOSS_NOISE: f64 = 0.05;
/// An accuracy or a coverage may move by this share of the test rows, or by `NOISY_ROWS`.
const SHARE_NOISE: f64 = 0.006;
const NOISY_ROWS: f64 = 2.0;
/// Chains that have not converged are this many times as erratic.
const UNCONVERGED: f64 = 4.0;
/// A run that extends itself may stop a round earlier or later, which changes its ESS by this much.
const ESS_FACTOR: f64 = 3.0;
/// Below this R-hat, a failed verdict could have passed by chance.
const NEAR_MISS: f64 = 1.05;

/// The figures found to be stale.
#[derive(Default)]
pub(super) struct Drift(Vec<String>);

impl Drift {
    pub(super) fn into_findings(self) -> Vec<String> {
        self.0
    }

    pub(super) fn same<T: Debug + PartialEq>(&mut self, what: &str, fresh: T, documented: T) {
        self.unless(fresh == documented, what, fresh, documented);
    }

    /// Allows a difference of `room`.
    pub(super) fn near(&mut self, what: &str, fresh: f64, documented: f64, room: f64) {
        self.unless((fresh - documented).abs() <= room, what, fresh, documented);
    }

    /// Compares scores and diagnostics, but never times.
    pub(super) fn run(&mut self, name: &str, fresh: &Run, documented: &Run) {
        let identity = |run: &Run| (run.method.clone(), run.sampler.clone(), run.test_rows);
        self.same(
            &format!("{name}: method, sampler and rows"),
            identity(fresh),
            identity(documented),
        );
        for metric in ["accuracy", "coverage", "log_loss", "mse"] {
            let what = format!("{name}: {metric}");
            match (fresh.score(metric), documented.score(metric)) {
                (Some(new), Some(old)) => self.near(&what, new, old, room(metric, old, documented)),
                (new, old) => self.same(&what, new, old),
            }
        }
        let is_close = |run: &Run| run.max_rhat.is_some_and(|rhat| rhat < NEAR_MISS);
        if !(is_close(fresh) && is_close(documented)) {
            self.same(&format!("{name}: converged"), fresh.converged, documented.converged);
        } else if let Some((new, old)) = fresh.min_ess().zip(documented.min_ess()) {
            let is_alike = new.max(old) <= ESS_FACTOR * new.min(old);
            self.unless(is_alike, &format!("{name}: smallest ESS"), new, old);
        }
    }

    fn unless<T: Debug>(&mut self, is_current: bool, what: &str, fresh: T, documented: T) {
        if !is_current {
            self.0.push(format!("stale: {what} is {fresh:?}, but documented as {documented:?}"));
        }
    }
}

fn room(metric: &str, documented: f64, run: &Run) -> f64 {
    if !run.uses_seed {
        return ROUNDING * documented.abs();
    }
    let noise = match metric {
        // Half a row more keeps a whole number of rows clear of rounding.
        "accuracy" | "coverage" => SHARE_NOISE.max((NOISY_ROWS + 0.5) / run.test_rows as f64),
        _ => LOSS_NOISE * documented.abs(),
    };
    let is_erratic = !run.converged && run.max_rhat.is_none_or(|rhat| rhat >= NEAR_MISS);
    if is_erratic { UNCONVERGED * noise } else { noise }
}
