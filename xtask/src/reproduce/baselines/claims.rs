//! The references that the second study is held to: scikit-learn 1.9 and XGBoost 3.2 on our splits.

use super::Contender::{Boost, Default, DefaultRandomStart, Forest};
use super::{Contender, Set};
use crate::reproduce::markdown::{percent, precise};
use crate::reproduce::publish::Claim;

/// An accuracy may fall short of its reference by one point or by three rows.
const POINTS: f64 = 0.01;
const ROWS: f64 = 3.0;
/// A mean squared error may be this many times its reference.
const ERROR_RATIO: f64 = 1.15;

/// The accuracy or mean squared error of a linear model, a forest and XGBoost.
/// Financial-distress has none: one extreme test row decides every score there.
fn references(set: &str) -> Option<[f64; 3]> {
    let share = |percent: f64| percent / 100.0;
    Some(match set {
        "optdigits" => [94.71, 96.99, 96.16].map(share),
        "adult" => [85.28, 84.98, 87.13].map(share),
        "glass" => [69.05, 85.71, 80.95].map(share),
        "iris" => [96.67, 90.00, 90.00].map(share),
        "titanic" => [78.54, 80.46, 81.23].map(share),
        "bank" => [91.17, 91.13, 91.30].map(share),
        "kc-house" => [4.475e10, 1.890e10, 1.878e10],
        "boston" => [23.53, 8.283, 10.49],
        "wine-quality" => [0.4793, 0.3675, 0.3897],
        "diabetes" => [3279.0, 3605.0, 4195.0],
        "ccpp" => [19.66, 10.61, 9.80],
        _ => return None,
    })
}

pub(super) fn claims(set: &Set) -> Vec<Claim> {
    let name = |label| format!("{}, {label}", set.name);
    let converges =
        |start: Contender| Some(Claim::converges(&name(start.label()), set.runs.get(&start)?));
    let mut claims: Vec<_> =
        [Default, DefaultRandomStart].into_iter().filter_map(converges).collect();
    for (contender, reference) in
        [Default, Forest, Boost].into_iter().zip(references(&set.name).into_iter().flatten())
    {
        let ours = set.score(contender, if set.has_classes() { "accuracy" } else { "mse" });
        let show = if set.has_classes() { percent } else { precise };
        let holds = ours.is_some_and(|ours| match set.has_classes() {
            true => is_accurate_enough(ours, reference, set.shape.test_rows),
            false => ours <= ERROR_RATIO * reference,
        });
        let statement =
            format!("{}: near {} or better", name(contender.label()), show(Some(reference)));
        claims.push(Claim::new(statement, show(ours), holds));
    }
    claims
}

fn is_accurate_enough(ours: f64, reference: f64, rows: usize) -> bool {
    let shortfall = reference - ours;
    shortfall <= POINTS || (shortfall * rows as f64).round() <= ROWS
}

#[cfg(test)]
mod tests {
    use super::is_accurate_enough;

    #[test]
    fn an_accuracy_may_fall_short_by_a_point_or_three_rows() {
        assert!(is_accurate_enough(33.0 / 42.0, 0.8571, 42));
        assert!(!is_accurate_enough(32.0 / 42.0, 0.8571, 42));
        assert!(is_accurate_enough(0.8430, 0.8528, 16_281));
        assert!(!is_accurate_enough(0.8426, 0.8528, 16_281));
        assert!(is_accurate_enough(0.99, 0.8528, 16_281));
    }
}
