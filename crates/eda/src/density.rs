//! Gaussian kernel density estimates.

use serde::Serialize;

use crate::{Summary, observations};

/// How far the grid runs past the data, in bandwidths.
const MARGIN: f64 = 3.0;

/// A density on an even grid.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Density {
    /// The kernel's standard deviation, by Silverman's rule as in R's `bw.nrd0`.
    pub bandwidth: f64,
    /// The grid, which ends three bandwidths past the data on each side.
    pub x: Vec<f64>,
    /// The density at each grid point.
    pub y: Vec<f64>,
}

impl Density {
    /// Estimates the density of the finite values at `points` points.
    ///
    /// Values are binned before they are smoothed, so the cost is linear in their number.
    /// `None` with fewer than two observations or points.
    pub fn of(values: &[f64], weights: Option<&[f64]>, points: usize) -> Option<Self> {
        let summary = Summary::of(values, weights)?;
        let bandwidth = silverman(&summary)?;
        let start = summary.min - MARGIN * bandwidth;
        let step = (summary.max + MARGIN * bandwidth - start) / points.checked_sub(1)? as f64;
        if !step.is_normal() {
            return None;
        }
        let mut mass = vec![0.0; points];
        for (value, weight) in observations(values, weights) {
            let position = (value - start) / step;
            let left = (position as usize).min(points - 2);
            let share = position - left as f64;
            mass[left] += weight * (1.0 - share);
            mass[left + 1] += weight * share;
        }
        let kernel: Vec<f64> =
            (0..points).map(|gap| (-0.5 * (gap as f64 * step / bandwidth).powi(2)).exp()).collect();
        // The sampled kernel's own area keeps the total at 1 when an outlier makes the grid coarse.
        let area = (2.0 * kernel.iter().sum::<f64>() - 1.0) * step * summary.count;
        let smooth = |at: usize| {
            let terms = mass.iter().enumerate().map(|(bin, mass)| mass * kernel[bin.abs_diff(at)]);
            terms.sum::<f64>() / area
        };
        let x = (0..points).map(|at| start + at as f64 * step).collect();
        Some(Self { bandwidth, x, y: (0..points).map(smooth).collect() })
    }
}

fn silverman(summary: &Summary) -> Option<f64> {
    let sd = summary.sd?;
    let robust = sd.min((summary.upper_quartile - summary.lower_quartile) / 1.34);
    let spread = [robust, sd, summary.min.abs()].into_iter().find(|&x| x > 0.0).unwrap_or(1.0);
    Some(0.9 * spread * summary.count.powf(-0.2))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    const VALUES: [f64; 6] = [2.0, 9.0, 4.0, 0.0, 7.0, 4.0];

    #[test]
    fn bandwidths_match_r() {
        // R 4.2.2: bw.nrd0 of each vector. The last three take the rule's fallbacks in turn.
        let cases: [(&[f64], f64); 4] = [
            (&VALUES, 1.76010561630901),
            (&[0.0, 0.0, 0.0, 0.0, 1.0], 0.291718187404697),
            (&[-3.0, -3.0], 2.35048652089954),
            (&[0.0, 0.0], 0.783495506966512),
        ];
        for (values, expected) in cases {
            assert!((Density::of(values, None, 64).unwrap().bandwidth - expected).abs() < 1e-13);
        }
    }

    #[test]
    fn agrees_with_a_sum_of_gaussians() {
        let Density { bandwidth, x, y } = Density::of(&VALUES, None, 512).unwrap();
        for (x, y) in x.iter().zip(y) {
            let kernel = |value: f64| (-0.5 * ((x - value) / bandwidth).powi(2)).exp();
            let exact = VALUES.map(kernel).iter().sum::<f64>() / (6.0 * bandwidth * TAU.sqrt());
            assert!((y - exact).abs() < 1e-5, "{y} against {exact} at {x}");
        }
    }

    #[test]
    fn weights_are_frequencies() {
        let weighted = Density::of(&[2.0, 9.0, 4.0, 0.0, 7.0], Some(&[1., 1., 2., 1., 1.]), 64);
        let plain = Density::of(&VALUES, None, 64).unwrap();
        assert!(weighted.unwrap().y.iter().zip(plain.y).all(|(a, b)| (a - b).abs() < 1e-14));
    }

    #[test]
    fn an_outlier_keeps_the_area_at_one() {
        let Density { x, y, .. } = Density::of(&[1.0, 2.0, 3.0, 4.0, 5.0, 1e9], None, 128).unwrap();
        assert!((y.iter().sum::<f64>() * (x[1] - x[0]) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn needs_two_values_and_two_points() {
        assert_eq!(Density::of(&[1.0], None, 64), None);
        assert_eq!(Density::of(&VALUES, None, 1), None);
        assert_eq!(Density::of(&VALUES, None, 0), None);
    }
}
