//! The distributions of an outcome given its linear outputs, each with its canonical link.
//!
//! A new family is a file that implements [`Distribution`], with its `mod` line and its entry in `families!`.

mod distribution;
mod kernel;
#[cfg(test)]
mod tests;

use lanes::{Level, Pack, Real};
use rand::Rng;
use serde::{Deserialize, Serialize};

use distribution::Distribution;
pub use distribution::Margin;
pub(crate) use kernel::Outcomes;
pub use kernel::Want;

/// Declares each family's variant and name. Entries are `Variant in module`, where the
/// module, whose name users type, has a [`Distribution`] named like the variant.
macro_rules! families {
    ($($(#[$doc:meta])* $variant:ident $({ $(#[$field_doc:meta])* $classes:ident })? in $module:ident,)+) => {
        /// The kind of outcome. Linear outputs, `eta`, are laid out as row, then output.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Family {
            $($(#[$doc])* $variant $({ $(#[$field_doc])* $classes: usize })?,)+
        }

        impl Family {
            /// The name of every family.
            pub const NAMES: &[&str] = &[$(stringify!($module)),+];

            /// Every family. `classes` matters only to a multinomial.
            pub const fn all(classes: usize) -> [Self; Self::NAMES.len()] {
                [$(Self::$variant $({ $classes: classes })?),+]
            }

            /// Its name on the command line and in results.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($module),)+
                }
            }
        }

        /// Evaluates `$body` with `$name` bound to the family's [`Distribution`].
        macro_rules! with_distribution {
            ($family:expr, $name:ident => $body:expr) => {
                match $family {
                    $(Family::$variant $({ $classes })? => {
                        let $name = $module::$variant $({ $classes })?;
                        $body
                    })+
                }
            };
        }
    };
}

mod binomial;
mod gaussian;
mod multinomial;
mod poisson;

families! {
    /// Two classes, with the log odds of class 1 as the output.
    Binomial in binomial,
    /// Many classes, with one output for each class after the first, as a contrast against it.
    Multinomial {
        /// The number of classes.
        classes
    } in multinomial,
    /// A number with normal errors.
    Gaussian in gaussian,
    /// A count, with its log mean as the output.
    Poisson in poisson,
}

impl Family {
    /// The family of that name. `classes` matters only to a multinomial.
    pub fn named(name: &str, classes: usize) -> Option<Self> {
        Self::all(classes).into_iter().find(|family| family.name() == name)
    }

    /// The sums that a model without a reference class keeps for each row: one for a single
    /// output, and otherwise one for every class.
    pub fn slots(self) -> usize {
        self.classes().filter(|&classes| classes > 2).unwrap_or(1)
    }

    /// The number of linear outputs for each row.
    #[inline]
    pub fn outputs(self) -> usize {
        with_distribution!(self, d => d.outputs())
    }

    /// The number of classes, if the outcome is a class.
    #[inline]
    pub fn classes(self) -> Option<usize> {
        with_distribution!(self, d => d.classes())
    }

    /// Whether it has normal errors, and so a σ, the identity link and a sum of squares for its loss.
    pub fn has_scale(self) -> bool {
        with_distribution!(self, d => d.has_scale())
    }

    /// What the exponential of a coefficient is called, where it means something.
    pub fn ratio_name(self) -> Option<&'static str> {
        with_distribution!(self, d => d.ratio_name())
    }

    /// Why a numeric outcome is impossible, if it is.
    pub fn rejects(self, y: f64) -> Option<&'static str> {
        with_distribution!(self, d => d.rejects(y))
    }

    /// What an outcome contributes to one output: the score in that output is this less the mean.
    #[inline]
    pub fn observed(self, y: f64, output: usize) -> f64 {
        if self.outputs() == 1 { y } else { f64::from(y == (output + 1) as f64) }
    }

    /// The derivative of one row's `mean[a]` in its output `b`.
    #[inline]
    pub fn covariance(self, mean: &[f64], a: usize, b: usize) -> f64 {
        with_distribution!(self, d => d.covariance(mean, a, b))
    }

    /// The derivative in `mean[output]` of Σ `leverage(a, b)` × `covariance(a, b)`, for Firth's fit.
    pub fn leverage_slope(
        self,
        mean: &[f64],
        leverage: impl Fn(usize, usize) -> f64,
        output: usize,
    ) -> f64 {
        with_distribution!(self, d => d.leverage_slope(mean, leverage, output))
    }

    /// The differences of outputs that an outcome's likelihood depends on, for the separation check.
    pub fn margins(self, y: f64) -> Vec<Margin> {
        with_distribution!(self, d => d.margins(y))
    }

    /// The part of an outcome's log density that no parameter changes.
    pub(crate) fn constant(self, y: f64) -> f64 {
        with_distribution!(self, d => d.constant(y))
    }

    /// A new outcome for one row's means.
    pub fn simulate(self, mean: &[f64], sigma: f64, rng: &mut impl Rng) -> f64 {
        with_distribution!(self, d => d.simulate(mean, sigma, rng))
    }

    /// The outputs of the best constant prediction. A class that never occurs gets a tiny share.
    pub fn null_outputs(self, y: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let total: f64 = (0..y.len()).map(weight).sum();
        let mean = |output| {
            y.iter()
                .enumerate()
                .map(|(row, &y)| weight(row) * self.observed(y, output))
                .sum::<f64>()
                / total
        };
        let means: Vec<f64> = (0..self.outputs()).map(mean).collect();
        with_distribution!(self, d => d.link(&means))
    }

    /// The mean of each output: for classes, the probability of each after the first.
    pub fn means(self, eta: &[f64]) -> Vec<f64> {
        with_distribution!(self, d => kernel::means(d, eta))
    }

    /// The number of values that [`responses`](Self::responses) gives for each row.
    pub fn response_width(self) -> usize {
        self.classes().unwrap_or(1)
    }

    /// For each row, the probability of every class, or else the mean.
    pub fn responses(self, eta: &[f64]) -> Vec<f64> {
        let means = self.means(eta);
        if self.classes().is_none() {
            return means;
        }
        // One less the rest would lose a small probability of the first class to rounding.
        let first = with_distribution!(self, d => kernel::first_class(d, eta));
        let mut responses = Vec::with_capacity(first.len() + means.len());
        for (&first, rest) in first.iter().zip(means.chunks(self.outputs())) {
            responses.push(first);
            responses.extend(rest.iter().copied());
        }
        responses
    }

    /// Each row's log density, with all constants. `sigma` is 1 for a family without a scale.
    pub fn log_densities(self, eta: &[f64], y: &[f64], sigma: f64) -> Vec<f64> {
        let mut densities = with_distribution!(self, d => kernel::log_kernels(d, eta, y));
        let (precision, ln_sigma) = (sigma.powi(-2), sigma.ln());
        densities.iter_mut().zip(y).for_each(|(density, &y)| {
            *density = *density * precision - ln_sigma + self.constant(y)
        });
        densities
    }

    /// The log-likelihood of a block's slots at σ = 1, without constants. If the gradient is
    /// wanted, `eta` becomes the derivative in each output.
    pub(crate) fn score<T: Real>(
        self,
        level: Level,
        outcomes: &Outcomes<T>,
        eta: &mut [Pack<T>],
        want: Want,
    ) -> Pack<T> {
        with_distribution!(self, d => kernel::score(d, level, outcomes, eta, want))
    }

    /// Replaces outputs with their means.
    pub fn to_means(self, level: Level, eta: &mut [Pack]) {
        with_distribution!(self, d => kernel::to_means(d, level, eta));
    }
}
