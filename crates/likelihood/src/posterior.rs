//! Likelihood times prior, with σ put back for the families that have one.

use lanes::Pack;

use crate::{CurvatureBlock, Density, Likelihood, Precision, Prior, Target, Want};

/// A posterior over a model's parameters, followed by ln σ if the family has a scale.
#[derive(Clone, Copy)]
pub struct Posterior<'a> {
    /// The model on its rows.
    pub likelihood: Likelihood<'a>,
    /// The prior.
    pub prior: &'a Prior,
}

impl Posterior<'_> {
    /// Whether the last coordinate is ln σ.
    pub fn has_scale(&self) -> bool {
        self.likelihood.problem.family.has_scale()
    }

    /// Given the log-likelihood at σ = 1, the log-likelihood at ln σ plus the log prior of ln σ,
    /// and the derivative of that in ln σ.
    pub fn with_scale(&self, unit_log_likelihood: f64, ln_sigma: f64) -> (f64, f64) {
        let (fit, count) =
            (unit_log_likelihood * (-2.0 * ln_sigma).exp(), self.likelihood.problem.count);
        let (prior, prior_slope) = self.prior.scale.at(ln_sigma);
        (fit - count * ln_sigma + prior, -2.0 * fit - count + prior_slope)
    }

    /// The position of `theta` and `sigma`, which is ignored by a family without a scale.
    pub fn position(&self, theta: &[f64], sigma: f64) -> Vec<f64> {
        theta.iter().copied().chain(self.has_scale().then(|| sigma.ln())).collect()
    }

    /// The log density at σ and a single `theta`, with the rows computed in the given precision.
    /// `gradient` takes as many derivatives as it has room for: none, those in `theta`, or also
    /// the one in ln σ.
    pub fn given_sigma<T: Precision>(
        &self,
        theta: &[f64],
        sigma: f64,
        gradient: &mut [f64],
    ) -> f64 {
        let (slopes, scale_slope) = gradient.split_at_mut(theta.len().min(gradient.len()));
        let mut value = self.likelihood.at_in::<T>(theta, slopes);
        if self.has_scale() {
            let slope;
            (value, slope) = self.with_scale(value, sigma.ln());
            scale_slope.fill(slope);
            slopes.iter_mut().for_each(|slope| *slope /= sigma * sigma);
        }
        value + self.prior.at(theta, slopes)
    }
}

impl<T: Precision> Density<T> for Posterior<'_> {
    fn log_density(&self, position: &[Pack<T>], want: Want, gradient: &mut [Pack<T>]) -> Pack<T> {
        let (theta, scale) = position.split_at(self.likelihood.model.parameters());
        let (slopes, scale_slope) =
            gradient.split_at_mut(if want == Want::Value { 0 } else { theta.len() });
        let [ln_sigma] = scale else {
            let value = self.likelihood.evaluate(theta, want, slopes);
            return value + self.prior.log_density(theta, slopes);
        };
        let unit = self.likelihood.evaluate(
            theta,
            if want == Want::Value { want } else { Want::Both },
            slopes,
        );
        let scaled: Vec<_> =
            (0..T::LANES).map(|lane| self.with_scale(unit.at(lane), ln_sigma.at(lane))).collect();
        if want != Want::Value {
            let precision = ln_sigma.map(|ln_sigma| (-2.0 * ln_sigma).exp());
            slopes.iter_mut().for_each(|slope| *slope = *slope * precision);
            scale_slope[0] = Pack::from_fn(|lane| scaled[lane].1);
        }
        Pack::from_fn(|lane| scaled[lane].0) + self.prior.log_density(theta, slopes)
    }
}

impl Target for Posterior<'_> {
    fn dimension(&self) -> usize {
        self.likelihood.model.parameters() + usize::from(self.has_scale())
    }

    fn work(&self) -> usize {
        self.likelihood.work() + self.prior.work()
    }

    fn at(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let (theta, scale) = position.split_at(self.likelihood.model.parameters());
        self.given_sigma::<f64>(
            theta,
            scale.first().map_or(1.0, |ln_sigma| ln_sigma.exp()),
            gradient,
        )
    }

    fn curvature(&self, positions: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        let Likelihood { problem, model } = self.likelihood;
        let size = model.parameters();
        let thetas: Vec<_> = positions.iter().map(|position| position[..size].to_vec()).collect();
        let mut blocks = model.curvature(problem, &thetas);
        if self.has_scale() {
            let precision =
                positions.iter().map(|position| (-2.0 * position[size]).exp()).sum::<f64>()
                    / positions.len() as f64;
            blocks.iter_mut().for_each(|block| block.matrix *= faer::Scale(precision));
        }
        self.prior.add_curvature(&thetas, &mut blocks);
        if self.has_scale() {
            blocks.push(CurvatureBlock::single(
                size,
                2.0 * problem.count + self.prior.scale.curvature(),
            ));
        }
        blocks
    }
}
