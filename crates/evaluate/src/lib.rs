//! Metrics, folds, paired comparison, leave-one-out and audit statistics.
//!
//! Weights are whole-number frequencies: a row of weight 3 counts as three copies of it.
//! A figure that the data do not define is `None`, never 0.

mod audit;
mod calibration;
mod comparison;
mod confusion;
mod error;
mod folds;
mod intervals;
mod loo;
mod metrics;
mod pareto;
mod predictions;
mod proxies;
mod ranking;
mod reference;
#[cfg(test)]
mod testing;

pub use audit::{Audit, GroupAudit};
pub use calibration::CalibrationBin;
pub use comparison::{Gap, HeldOut};
pub use confusion::Confusion;
pub use error::Error;
pub use folds::{Fold, Part, Rows, test_to_train};
pub use intervals::Estimate;
pub use loo::{Loo, LooRow};
pub use metrics::{ClassScores, METRICS, Metric, Scores};
pub use predictions::{Predictions, predicted_class};
pub use proxies::{Proxy, proxies};
pub use ranking::RocPoint;
pub use reference::Reference;

fn weight(weights: Option<&[f64]>, row: usize) -> f64 {
    weights.map_or(1.0, |weights| weights[row])
}

/// A quotient, undefined unless it is finite.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    Some(numerator / denominator).filter(|ratio| ratio.is_finite())
}

/// The mean of `(value, weight)` pairs. A pair of weight 0 is absent, whatever its value.
fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let present = pairs.filter(|&(_, weight)| weight > 0.0);
    let (sum, total) = present.fold((0.0, 0.0), |(sum, total), (x, w)| (sum + x * w, total + w));
    ratio(sum, total)
}

/// How many codes there are when they count from 0.
fn code_count(codes: &[u32]) -> usize {
    codes.iter().max().map_or(0, |&last| last as usize + 1)
}
