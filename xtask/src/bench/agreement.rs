//! Whether two fits reached the same posterior or the same optimum.

use std::collections::HashMap;

use serde::Deserialize;

/// Means may differ by this many Monte Carlo errors; a fit has up to a few hundred of them.
const MEAN_TOLERANCE: f64 = 5.0;
/// Standard deviations may differ by this share.
const SD_TOLERANCE: f64 = 0.15;
/// Each side leaves its own constant out of this.
const LOG_POSTERIOR: &str = "log_posterior";

/// A coefficient's estimate, or the summary of one quantity's draws.
#[derive(Clone, Deserialize)]
pub(super) struct Quantity {
    pub(super) name: String,
    pub(super) mean: f64,
    pub(super) sd: Option<f64>,
    pub(super) mcse: Option<f64>,
}

/// The verdict on the means and standard deviations, and its evidence.
pub(super) fn same_posterior(ours: &[Quantity], theirs: &[Quantity]) -> (bool, String) {
    let mean_gap = largest_gap(ours, theirs, |a, b| match a.name.as_str() {
        LOG_POSTERIOR => Some(0.0),
        _ => Some((a.mean - b.mean) / a.mcse?.hypot(b.mcse?)),
    });
    let sd_gap = largest_gap(ours, theirs, |a, b| Some(a.sd? / b.sd? - 1.0));
    let Some((mean_gap, sd_gap)) = mean_gap.zip(sd_gap) else { return incomparable() };
    let evidence = format!("{mean_gap:.1} MCSE, {:.0}%", 100.0 * sd_gap);
    (mean_gap <= MEAN_TOLERANCE && sd_gap <= SD_TOLERANCE, evidence)
}

/// The verdict on the estimates, within `tolerance` of our standard errors, and its evidence.
pub(super) fn same_optimum(
    ours: &[Quantity],
    theirs: &[Quantity],
    tolerance: f64,
) -> (bool, String) {
    let gap = largest_gap(ours, theirs, |a, b| Some((a.mean - b.mean) / a.sd?));
    gap.map_or_else(incomparable, |gap| (gap <= tolerance, format!("{gap:.0e} SE")))
}

fn incomparable() -> (bool, String) {
    (false, "the terms differ or lack a figure".into())
}

/// The largest absolute gap, if both sides have the same terms and each has a finite gap.
fn largest_gap(
    ours: &[Quantity],
    theirs: &[Quantity],
    gap: impl Fn(&Quantity, &Quantity) -> Option<f64>,
) -> Option<f64> {
    let by_name: HashMap<&str, _> = theirs.iter().map(|term| (term.name.as_str(), term)).collect();
    if ours.is_empty() || ours.len() != by_name.len() {
        return None;
    }
    ours.iter().try_fold(0.0, |largest: f64, term| {
        let gap = gap(term, by_name.get(term.name.as_str())?)?;
        gap.is_finite().then(|| largest.max(gap.abs()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn term(name: &str, mean: f64, sd: f64) -> Quantity {
        Quantity { name: name.into(), mean, sd: Some(sd), mcse: Some(0.01) }
    }

    #[test]
    fn a_shifted_or_stretched_posterior_is_caught() {
        let ours = [term("a", 1.0, 1.0), term("b", 2.0, 1.0)];
        let agrees = |mean, sd| same_posterior(&ours, &[term("b", mean, sd), ours[0].clone()]).0;
        assert!(agrees(2.03, 1.05));
        assert!(!agrees(2.1, 1.0));
        assert!(!agrees(2.0, 1.3));
        assert!(!agrees(f64::NAN, 1.0));
    }

    #[test]
    fn optima_agree_only_on_the_same_terms() {
        let ours = [term("a", 1.0, 2.0)];
        assert_eq!(same_optimum(&ours, &[term("a", 1.01, 0.0)], 0.01), (true, "5e-3 SE".into()));
        assert!(!same_optimum(&ours, &[term("a", 1.03, 0.0)], 0.01).0);
        assert!(!same_optimum(&ours, &[term("b", 1.0, 0.0)], 0.01).0);
        assert!(!same_optimum(&ours, &[term("a", 1.0, 0.0), term("b", 1.0, 0.0)], 0.01).0);
        assert!(!same_optimum(&[], &[], 0.01).0);
    }
}
