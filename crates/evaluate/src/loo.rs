//! Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari, Gelman and
//! Gabry, 2017), as R's loo computes it with a relative efficiency of 1.

use lanes::Vector;
use serde::Serialize;

use crate::pareto::Pareto;
use crate::{weight, weighted_mean};

/// The fewest importance ratios to which a tail is fitted.
const SHORTEST_TAIL: usize = 5;

/// One observation's leave-one-out estimate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LooRow {
    /// Its log predictive density had it been left out of the fit.
    pub elpd: f64,
    /// Its log predictive density under the whole fit.
    pub lpd: f64,
    /// The shape of the importance ratios' tail: infinite when it cannot be fitted, and negative
    /// infinity when the ratios are all the same, so that the estimate is exact.
    pub pareto_k: f64,
}

impl LooRow {
    /// Estimates from one observation's log-likelihood under each posterior draw, in linear time.
    pub fn of(log_likelihoods: &[f64]) -> Self {
        let draws = log_likelihoods.len();
        if draws == 0 || !log_likelihoods.iter().all(|x| x.is_finite()) {
            return Self { elpd: f64::NAN, lpd: f64::NAN, pareto_k: f64::INFINITY };
        }
        // The least likely draws have the largest ratios, so the tail comes first.
        let mut values = log_likelihoods.to_vec();
        let length = (0.2 * draws as f64).min(3.0 * (draws as f64).sqrt()).ceil() as usize;
        let length = length.min(draws - 1);
        values.select_nth_unstable_by(length, f64::total_cmp);
        values[..length].sort_unstable_by(f64::total_cmp);
        let (lowest, highest) = (values[0], values.iter().copied().fold(f64::MIN, f64::max));
        let fit = fit_tail(&values[..length], values[length]);
        let smoothed = if fit.is_some() { length } else { 0 };

        // Ratios are scaled so that the largest is 1. A raw one times its likelihood is then 1 too.
        let mut ratios = sum_exp(&values[smoothed..], lowest, -1.0);
        let mut log_products = vec![((draws - smoothed) as f64).ln()];
        if let Some(fit) = &fit {
            let cutoff = (lowest - values[length]).exp();
            for (rank, value) in values[..length].iter().rev().enumerate() {
                let ratio = (cutoff + fit.quantile((rank as f64 + 0.5) / length as f64)).min(1.0);
                ratios += ratio;
                log_products.push(ratio.ln() + value - lowest);
            }
        }
        let largest = log_products.iter().copied().fold(f64::MIN, f64::max);
        let unfitted = if lowest == highest { f64::NEG_INFINITY } else { f64::INFINITY };
        Self {
            elpd: lowest + largest + (sum_exp(&log_products, largest, 1.0) / ratios).ln(),
            lpd: highest + (sum_exp(&values, highest, 1.0) / draws as f64).ln(),
            pareto_k: fit.map_or(unfitted, |fit| fit.shape),
        }
    }
}

/// Fits the excess over the cut-off of the ratios of ascending log-likelihoods.
fn fit_tail(tail: &[f64], cutoff: f64) -> Option<Pareto> {
    if tail.len() < SHORTEST_TAIL || tail[0] == tail[tail.len() - 1] {
        return None;
    }
    let excess = |value: &f64| (tail[0] - value).exp() * -(value - cutoff).exp_m1();
    Pareto::fit(&tail.iter().rev().map(excess).collect::<Vec<_>>())
}

/// The sum of exp(sign × (value − shift)).
fn sum_exp(values: &[f64], shift: f64, sign: f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let in_blocks = lanes::dispatch!(lanes::level(), simd => {
        let mut sum = Vector::<f64, _>::zero(simd);
        for block in blocks {
            sum = sum + ((Vector::read(simd, block) - shift) * sign).exp();
        }
        sum.pack().sum()
    });
    in_blocks + rest.iter().map(|value| (sign * (value - shift)).exp()).sum::<f64>()
}

/// A model's expected log predictive density, and whether the estimate can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loo {
    /// The sum over observations. Higher is better.
    pub elpd: f64,
    /// Its standard error; `None` for a single observation.
    pub se: Option<f64>,
    /// The effective number of parameters.
    pub p_loo: f64,
    /// The Pareto k above which this many draws give an unreliable estimate.
    pub threshold: f64,
    /// The largest Pareto k.
    pub max_pareto_k: f64,
    /// The rows, counted from 0, whose Pareto k is above the threshold.
    pub unreliable_rows: Vec<usize>,
}

impl Loo {
    /// Adds up the rows' estimates, each from `draws` draws. `None` if there are no rows or one of
    /// them is undefined.
    pub fn of(rows: &[LooRow], weights: Option<&[f64]>, draws: usize) -> Option<Self> {
        let present = || (0..rows.len()).filter(|&row| weight(weights, row) > 0.0);
        let mean = |of: &dyn Fn(&LooRow) -> f64| {
            weighted_mean(present().map(|row| (of(&rows[row]), weight(weights, row))))
        };
        let count: f64 = present().map(|row| weight(weights, row)).sum();
        let elpd = mean(&|row| row.elpd)?;
        let spread = mean(&|row| (row.elpd - elpd).powi(2))?;
        let threshold = (1.0 - 1.0 / (draws as f64).log10()).min(0.7);
        Some(Self {
            elpd: count * elpd,
            se: (count > 1.0).then(|| count * (spread / (count - 1.0)).sqrt()),
            p_loo: count * mean(&|row| row.lpd - row.elpd)?,
            threshold,
            max_pareto_k: present().map(|row| rows[row].pareto_k).reduce(f64::max)?,
            unreliable_rows: present().filter(|&row| rows[row].pareto_k > threshold).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, uniforms};

    /// A normal observation under logistic draws of its mean, whose ratios have heavy tails.
    fn row(y: f64, draws: usize) -> LooRow {
        let log_likelihood = |u: f64| -0.5 * (y - 0.15 * (u / (1.0 - u)).ln()).powi(2);
        LooRow::of(&uniforms().take(draws).map(log_likelihood).collect::<Vec<_>>())
    }

    // Expected values in this module: R 4.2.2 with loo 2.5.1 and r_eff = 1.
    #[test]
    fn rows_and_totals_match_r() {
        let rows = [0.0, 1.0, 3.0, 8.0].map(|y| row(y, 1000));
        for (row, (elpd, k)) in rows.iter().zip([
            (-0.04093324016866, 0.4849273144356),
            (-0.5773110167206, 0.3462178966001),
            (-4.918245404237, 0.5675893836935),
            (-35.08880925326, 1.218004881567),
        ]) {
            assert_close(row.elpd, elpd, 1e-10);
            assert_close(row.pareto_k, k, 1e-10);
        }
        let loo = Loo::of(&rows, None, 1000).unwrap();
        assert_close(loo.elpd, -40.62529891439, 1e-10);
        assert_close(loo.se, 33.5289906049, 1e-10);
        assert_close(loo.p_loo, 7.91823495499, 1e-10);
        assert_close(loo.threshold, 2.0 / 3.0, 1e-15);
        assert_eq!(loo.unreliable_rows, [3]);

        let weighted = Loo::of(&rows, Some(&[3.0, 1.0, 2.0, 0.0]), 1000).unwrap();
        assert_close(weighted.elpd, -10.5366015457, 1e-10);
        assert_close(weighted.se, 6.021288396109, 1e-10);
        assert!(weighted.unreliable_rows.is_empty());
    }

    #[test]
    fn too_few_draws_are_not_smoothed_or_trusted() {
        assert_close(row(1.0, 20).elpd, -0.792188887844, 1e-10);
        assert_eq!(row(1.0, 20).pareto_k, f64::INFINITY);
    }

    #[test]
    fn a_constant_likelihood_is_exact() {
        let row = LooRow::of(&[-2.0; 100]);
        assert_close(row.elpd, -2.0, 1e-15);
        assert_eq!(row.pareto_k, f64::NEG_INFINITY);
    }

    #[test]
    fn extreme_rows_are_flagged_and_impossible_ones_undefined() {
        let extreme = row(2000.0, 1000);
        assert!(extreme.elpd.is_finite() && extreme.pareto_k > 1.0, "{extreme:?}");
        assert_eq!(Loo::of(&[LooRow::of(&[-1.0, f64::NEG_INFINITY])], None, 2), None);
        assert_eq!(Loo::of(&[LooRow::of(&[])], None, 0), None);
    }
}
