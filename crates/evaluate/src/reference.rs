//! The distribution of an estimate's distance from the truth, in standard errors.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Student's t, or the standard normal.
#[derive(Clone, Copy, Debug)]
pub struct Reference(Option<StudentsT>);

impl Reference {
    /// Student's t with these degrees of freedom, or for `None` the normal.
    pub fn new(freedom: Option<f64>) -> Self {
        Self(freedom.and_then(|freedom| StudentsT::new(0.0, 1.0, freedom).ok()))
    }

    /// The value with this probability below it.
    pub fn quantile(self, probability: f64) -> f64 {
        let normal = Normal::standard().inverse_cdf(probability);
        match self.0 {
            // The library's inverse loses digits with many degrees of freedom, where this series is exact.
            Some(t) if t.freedom() > 1e4 => {
                let (z, n) = (normal, t.freedom());
                z + (z.powi(3) + z) / (4.0 * n)
                    + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * n * n)
            }
            Some(t) => t.inverse_cdf(probability),
            None => normal,
        }
    }

    /// The half-width of a central interval.
    pub fn reach(self, level: f64) -> f64 {
        self.quantile(0.5 + level / 2.0)
    }

    /// The two-sided p-value of a statistic.
    pub fn p_value(self, statistic: f64) -> Option<f64> {
        let tail = |statistic| {
            self.0.map_or_else(|| Normal::standard().sf(statistic), |t| t.sf(statistic))
        };
        statistic.is_finite().then(|| 2.0 * tail(statistic.abs()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From R: `qt(0.975, df)` and `2 * pt(-8, 30)`.
    #[test]
    fn quantiles_and_tails_match_r() {
        for (freedom, expected) in
            [(3.0, 3.182_446_305_283_71), (9000.0, 1.9602276050815), (1e6, 1.959_966_356_814_11)]
        {
            assert!(
                (Reference::new(Some(freedom)).reach(0.95) - expected).abs() < 1e-8,
                "{freedom}"
            );
        }
        assert!(
            (Reference::new(Some(30.0)).p_value(8.0).unwrap() / 6.2658224757008e-09 - 1.0).abs()
                < 1e-8
        );
    }
}
