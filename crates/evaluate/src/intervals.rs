//! Confidence intervals for a share and for a ratio of two shares.

use serde::Serialize;

use crate::{Reference, ratio};

/// A figure with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The interval's lower end.
    pub lower: f64,
    /// The interval's upper end.
    pub upper: f64,
}

/// The half-width, in standard errors, of a two-sided normal interval.
pub(crate) fn normal_bound(level: f64) -> Option<f64> {
    (0.0..1.0).contains(&level).then(|| Reference::new(None).reach(level))
}

/// The same under Student's t.
pub(crate) fn student_bound(level: f64, freedom: f64) -> Option<f64> {
    ((0.0..1.0).contains(&level) && freedom > 0.0)
        .then(|| Reference::new(Some(freedom)).reach(level))
}

/// Some observations out of a total.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Share {
    pub(crate) count: f64,
    pub(crate) total: f64,
}

impl Share {
    pub(crate) fn add(&mut self, counts: bool, weight: f64) {
        self.count += f64::from(counts) * weight;
        self.total += weight;
    }

    /// The share with Wilson's score interval, which stays honest at 0 and 1.
    pub(crate) fn estimate(self, level: f64) -> Option<Estimate> {
        let (value, z) = (ratio(self.count, self.total)?, normal_bound(level)?);
        let centre = self.count + z * z / 2.0;
        let reach = z * (self.count * (1.0 - value) + z * z / 4.0).sqrt();
        let end = |end: f64| end / (self.total + z * z);
        let (lower, upper) = (end(centre - reach), end(centre + reach));
        Some(Estimate { value, lower: lower.clamp(0.0, value), upper: upper.clamp(value, 1.0) })
    }

    /// This share over another, with the score interval of Koopman (1984).
    pub(crate) fn over(self, other: Self, level: f64) -> Option<Estimate> {
        let value = ratio(ratio(self.count, self.total)?, ratio(other.count, other.total)?)?;
        let z = normal_bound(level)?;
        // Bisects the logarithm between the estimate and a ratio that any data would reject.
        let end = |mut rejected: f64| {
            let mut accepted = value.max(1e-30);
            for _ in 0..64 {
                let middle = (accepted * rejected).sqrt();
                if self.misfit(other, middle) > z * z {
                    rejected = middle;
                } else {
                    accepted = middle;
                }
            }
            accepted
        };
        Some(Estimate { value, lower: end(1e-30).min(value), upper: end(1e30) })
    }

    /// Pearson's χ² at the best pair of rates that have the given ratio.
    fn misfit(self, other: Self, ratio: f64) -> f64 {
        let a = (self.total + other.total) * ratio;
        let b = (self.total + other.count) * ratio + self.count + other.total;
        let c = self.count + other.count;
        let base = 2.0 * c / (b + (b * b - 4.0 * a * c).max(0.0).sqrt());
        let term = |share: Self, rate: f64| {
            let variance = share.total * rate * (1.0 - rate);
            if variance > 0.0 { (share.count - share.total * rate).powi(2) / variance } else { 0.0 }
        };
        term(self, base * ratio) + term(other, base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    fn share(count: f64, total: f64) -> Share {
        Share { count, total }
    }

    #[test]
    fn student_bounds_match_r() {
        // R 4.2.2: qt(1 - 0.0001 / 2, freedom)
        for (freedom, expected) in [
            (1.0, 6366.197671317),
            (1.5, 384.5724025216),
            (4.0, 15.54410058155),
            (300.0, 3.943541602422),
            (9999.0, 3.892162140652),
            (10001.0, 3.892161826519),
            (1e6, 3.890607581803),
        ] {
            assert_close(student_bound(0.9999, freedom), expected, 1e-6);
        }
    }

    #[test]
    fn intervals_match_statsmodels() {
        // statsmodels 0.15: proportion_confint by "wilson"; confint_proportions_2indep by "score"
        let none = share(0.0, 20.0).estimate(0.95).unwrap();
        assert_eq!(none.lower, 0.0);
        assert_close(none.upper, 0.1611251580528, 1e-9);
        let ratio = share(538.0, 734.0).over(share(96.0, 1252.0), 0.95).unwrap();
        assert_close(ratio.lower, 7.862716487234, 1e-9);
        assert_close(ratio.upper, 11.652423119897, 1e-9);
    }

    #[test]
    fn ratios_survive_shares_of_none_and_all() {
        let zero = share(0.0, 20.0).over(share(10.0, 20.0), 0.95).unwrap();
        assert!(zero.lower == 0.0 && (0.1..0.5).contains(&zero.upper), "{zero:?}");
        assert_eq!(share(5.0, 20.0).over(share(0.0, 20.0), 0.95), None);
        // With every observation counted on both sides, the ends are n / (n + z²) and its inverse.
        let all = share(20.0, 20.0).over(share(20.0, 20.0), 0.95).unwrap();
        assert_close(all.lower, 20.0 / 23.841458820694, 1e-9);
        assert_close(all.upper, 23.841458820694 / 20.0, 1e-9);
    }
}
