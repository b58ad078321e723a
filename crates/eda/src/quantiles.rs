//! Quantiles of weighted values, interpolated as R's default (type 7) does.

use crate::observations;

/// The quantile of the finite values at each of `levels`, from 0 to 1. They are NaN if no value is finite.
pub fn quantiles(values: &[f64], weights: Option<&[f64]>, levels: &[f64]) -> Vec<f64> {
    let mut pairs: Vec<(f64, f64)> = observations(values, weights).collect();
    levels.iter().map(|&level| quantile(&mut pairs, level)).collect()
}

/// One quantile of values with their weights, which are left in another order.
pub(crate) fn quantile(pairs: &mut [(f64, f64)], level: f64) -> f64 {
    if pairs.is_empty() {
        return f64::NAN;
    }
    let position = level * (total_weight(pairs) - 1.0).max(0.0);
    let below = select(pairs, position.floor());
    below + position.fract() * (select(pairs, position.ceil()) - below)
}

pub(crate) fn total_weight(pairs: &[(f64, f64)]) -> f64 {
    pairs.iter().map(|pair| pair.1).sum()
}

/// The value at a position, from 0, of the sorted and expanded data, in linear time.
fn select(pairs: &mut [(f64, f64)], position: f64) -> f64 {
    let (below, &mut (value, weight), above) =
        pairs.select_nth_unstable_by(pairs.len() / 2, |a, b| a.0.total_cmp(&b.0));
    let weight_below = total_weight(below);
    if position < weight_below {
        select(below, position)
    } else if position < weight_below + weight || above.is_empty() {
        value
    } else {
        select(above, position - (weight_below + weight))
    }
}

#[test]
fn quantiles_match_r() {
    // R 4.2.2: quantile(c(2, 9, 4, 4, 0, 7), c(0, 0.25, 0.75, 1))
    let (values, weights) = ([2.0, 9.0, 4.0, f64::NAN, 0.0, 7.0], [1.0, 1.0, 2.0, 5.0, 1.0, 1.0]);
    assert_eq!(quantiles(&values, Some(&weights), &[0.0, 0.25, 0.75, 1.0]), [0.0, 2.5, 6.25, 9.0]);
    assert!(quantiles(&[f64::NAN], None, &[0.5])[0].is_nan());
}
