//! The location and spread of one column.

use serde::Serialize;

use crate::observations;
use crate::quantiles::{quantile, total_weight};

/// Moments and quartiles of a column. Quartiles interpolate as R's default (type 7) does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The number of observations.
    pub count: f64,
    /// How many of them are not zero.
    pub nonzero: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with divisor n − 1; `None` for a single observation.
    pub sd: Option<f64>,
    /// The smallest value.
    pub min: f64,
    /// The 25% quantile.
    pub lower_quartile: f64,
    /// The 50% quantile.
    pub median: f64,
    /// The 75% quantile.
    pub upper_quartile: f64,
    /// The largest value.
    pub max: f64,
}

impl Summary {
    /// Summarises the finite values, so a NaN can mark a gap. `None` when there are none.
    pub fn of(values: &[f64], weights: Option<&[f64]>) -> Option<Self> {
        Self::of_pairs(observations(values, weights).collect())
    }

    fn of_pairs(mut pairs: Vec<(f64, f64)>) -> Option<Self> {
        let min = pairs.iter().map(|pair| pair.0).reduce(f64::min)?;
        let max = pairs.iter().map(|pair| pair.0).reduce(f64::max)?;
        let count = total_weight(&pairs);
        let nonzero = pairs.iter().filter(|pair| pair.0 != 0.0).fold(0.0, |sum, pair| sum + pair.1);
        // Measuring from the minimum gives a constant column a spread of exactly zero.
        let mean = min + pairs.iter().map(|(x, weight)| (x - min) * weight).sum::<f64>() / count;
        let squares: f64 = pairs.iter().map(|(x, weight)| (x - mean).powi(2) * weight).sum();
        let sd = (count > 1.0).then(|| (squares / (count - 1.0)).sqrt());
        let [lower_quartile, median, upper_quartile] =
            [0.25, 0.5, 0.75].map(|level| quantile(&mut pairs, level));
        Some(Self { count, nonzero, mean, sd, min, lower_quartile, median, upper_quartile, max })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn matches_r() {
        // R 4.2.2: x <- c(2, 9, 4, 0, 7, 4); summary(x); sd(x)
        let summary = Summary::of(&[2.0, 9.0, f64::NAN, 4.0, 0.0, 7.0, 4.0], None).unwrap();
        assert_eq!((summary.count, summary.nonzero), (6.0, 5.0));
        assert_eq!((summary.min, summary.median, summary.max), (0.0, 4.0, 9.0));
        assert_eq!((summary.lower_quartile, summary.upper_quartile), (2.5, 6.25));
        assert!((summary.mean - 26.0 / 6.0).abs() < 1e-14);
        assert!((summary.sd.unwrap() - 3.265986323710904).abs() < 1e-14);
    }

    #[test]
    fn too_little_data_is_undefined() {
        assert_eq!(Summary::of(&[f64::NAN], None), None);
        assert_eq!(Summary::of(&[3.0], None).unwrap().sd, None);
        assert_eq!(Summary::of(&[0.1; 7], None).unwrap().sd, Some(0.0));
    }

    #[test]
    fn a_weighted_column_equals_its_expansion() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..200 {
            let rows: Vec<u32> = (0..30).filter(|_| rng.random_bool(0.6)).collect();
            let values = rows.iter().map(|_| rng.random_range(-5..6).into()).collect();
            let column = design::Column::Sparse { rows, values: Some(values) };
            let weights: Vec<f64> = (0..30).map(|_| rng.random_range(0..4).into()).collect();
            let copies = |(x, &weight): (f64, &f64)| vec![x; weight as usize];
            let expanded: Vec<f64> =
                column.to_vec(30).into_iter().zip(&weights).flat_map(copies).collect();
            let plain = Summary::of(&expanded, None).unwrap();
            let weighted = Summary::of(&column.to_vec(30), Some(&weights)).unwrap();
            assert!((weighted.sd.unwrap() - plain.sd.unwrap()).abs() < 1e-12);
            assert_eq!(Summary { sd: plain.sd, ..weighted }, plain);
        }
    }
}
