//! A fitted glm or network, as it is saved and as it predicts.

use std::sync::Arc;

use design::{Columns, Matrix, Scaling};
use faer::MatRef;
use glm_irls::Linear;
use likelihood::{Family, Model, Prior, Units, map_outputs, sum_responses};
use mlp_backprop::{Network, Shape};
use serde::{Deserialize, Serialize};

/// A glm or a network with its parameters, which are on the scaled columns.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parametric {
    pub(super) family: Family,
    pub(super) units: Units,
    /// `None` for a glm.
    pub(super) network: Option<Shape>,
    /// One parameter vector for a point fit, and otherwise one for each draw.
    pub(super) thetas: Vec<Vec<f64>>,
    /// The σ of the scaled outcome that goes with each, or 1.
    pub(super) sigmas: Vec<f64>,
    /// How sure a glm's point fit is.
    pub(super) spread: Option<Spread>,
    #[serde(skip)]
    pub(super) prior: Option<Arc<Prior>>,
}

/// The sampling distribution of a point fit, or the normal approximation at a mode.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Spread {
    pub covariance: Vec<f64>,
    /// Student's degrees of freedom; `None` for a normal.
    pub freedom: Option<f64>,
    /// Those of σ, where clusters leave the coefficients with fewer.
    #[serde(default)]
    pub residual_freedom: Option<f64>,
}

impl Spread {
    pub(super) fn matrix(&self) -> MatRef<'_, f64> {
        let size = self.covariance.len().isqrt();
        MatRef::from_column_major_slice(&self.covariance, size, size)
    }
}

impl Parametric {
    pub(super) fn point(
        family: Family,
        units: Units,
        network: Option<Shape>,
        theta: Vec<f64>,
        sigma: f64,
    ) -> Self {
        Self {
            family,
            units,
            network,
            thetas: vec![theta],
            sigmas: vec![sigma],
            spread: None,
            prior: None,
        }
    }

    /// A glm from coefficients in the user's units, as term, then output, with an intercept first.
    pub(crate) fn from_coefficients(
        family: Family,
        columns: usize,
        coefficients: Vec<f64>,
    ) -> Self {
        Self::point(
            family,
            Units::of_predictors(Scaling::identity(columns, true)),
            None,
            coefficients,
            f64::NAN,
        )
    }

    pub(super) fn model(&self) -> Box<dyn Model> {
        let terms = self.units.x.terms();
        match &self.network {
            Some(shape) => Box::new(Network::new(shape, terms, self.family)),
            None => Box::new(Linear { terms, outputs: self.family.outputs() }),
        }
    }

    /// Whether the parts of a loaded model agree, so that predicting cannot panic.
    pub(crate) fn is_consistent(&self, columns: usize) -> bool {
        let size = self.thetas.first().map_or(0, Vec::len);
        let within = |count: &usize| (1..=size).contains(count);
        let shaped = |shape: &Shape| {
            within(&shape.hidden.len()) && shape.hidden.iter().all(within) && self.spread.is_none()
        };
        self.units.x.columns.len() == columns
            && self.family.classes().is_none_or(|classes| within(&classes.wrapping_sub(1)))
            && self.network.as_ref().is_none_or(shaped)
            && size > 0
            && self.model().parameters() == size
            && self.thetas.iter().all(|theta| theta.len() == size)
            && self.sigmas.len() == self.thetas.len()
            && self.spread.as_ref().is_none_or(|spread| {
                spread.covariance.len() == size * size
                    && spread
                        .freedom
                        .iter()
                        .chain(&spread.residual_freedom)
                        .all(|&freedom| freedom > 0.0)
            })
    }

    /// Whether a glm left a column out, as a combination of the others.
    pub(crate) fn is_aliased(&self, column: usize) -> bool {
        let at = (self.units.x.first_slope() + column) * self.family.outputs();
        self.spread
            .as_ref()
            .is_some_and(|spread| self.thetas[0][at] == 0.0 && spread.matrix()[(at, at)] == 0.0)
    }

    /// The residual standard deviation in the user's units, where the fit has one.
    pub(crate) fn sigma(&self) -> Option<f64> {
        Some(self.sigmas().iter().sum::<f64>() / self.sigmas.len() as f64)
            .filter(|sigma| self.family.has_scale() && sigma.is_finite())
    }

    /// Each draw's σ in the user's units, or 1 for a family without one.
    pub(crate) fn sigmas(&self) -> Vec<f64> {
        self.sigmas
            .iter()
            .map(|sigma| if self.family.has_scale() { sigma * self.units.scale } else { 1.0 })
            .collect()
    }

    pub(super) fn is_posterior(&self) -> bool {
        self.thetas.len() > 1
    }

    pub(super) fn matrix(&self, x: &Columns) -> Matrix {
        Matrix::new(x, &self.units.x)
    }

    pub(super) fn theta_slices(&self) -> Vec<&[f64]> {
        self.thetas.iter().map(Vec::as_slice).collect()
    }

    /// Linear outputs in the user's units.
    pub(super) fn unscale(&self, eta: &mut [f64], offset: f64) {
        eta.iter_mut().for_each(|eta| *eta = *eta * self.units.scale + self.units.shift + offset);
    }

    /// `f(row, eta)` for each row, with its linear outputs as draw, then output.
    pub(crate) fn map_rows<R: Send>(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        f: impl Fn(usize, &[f64]) -> R + Sync,
    ) -> Vec<R> {
        map_outputs(
            &*self.model(),
            &self.matrix(x),
            self.family.outputs(),
            &self.theta_slices(),
            |row, eta| {
                self.unscale(eta, offset.map_or(0.0, |offset| offset[row]));
                f(row, eta)
            },
        )
    }

    /// A glm's linear outputs under the mean of its parameter vectors, as row, then output.
    pub(super) fn mean_outputs(&self, x: &Columns, offset: Option<&[f64]>) -> Vec<f64> {
        let outputs = self.family.outputs();
        let mut eta = self.units.x.times(x, &self.mean_theta(), outputs);
        eta.chunks_mut(outputs)
            .enumerate()
            .for_each(|(row, eta)| self.unscale(eta, offset.map_or(0.0, |offset| offset[row])));
        eta
    }

    pub(super) fn mean_theta(&self) -> Vec<f64> {
        let mut sum = vec![0.0; self.thetas[0].len()];
        self.thetas
            .iter()
            .for_each(|theta| sum.iter_mut().zip(theta).for_each(|(sum, x)| *sum += x));
        sum.into_iter().map(|sum| sum / self.thetas.len() as f64).collect()
    }

    /// Each row's class probabilities or mean, averaged over draws.
    pub(crate) fn responses(&self, x: &Columns, offset: Option<&[f64]>) -> Vec<f64> {
        let family = self.family;
        if self.network.is_none() && (!self.is_posterior() || family.has_scale()) {
            return family.responses(&self.mean_outputs(x, offset));
        }
        // A scaled outcome has an identity link, so its offset can wait until the scaling is undone.
        let offset_of = |row: usize| offset.map_or(0.0, |offset| offset[row]);
        let (inner, outer) = if family.has_scale() { (0.0, 1.0) } else { (1.0, 0.0) };
        let (model, matrix, thetas) = (self.model(), self.matrix(x), self.theta_slices());
        let mut sums =
            sum_responses(&*model, &matrix, family, &thetas, |row| inner * offset_of(row));
        let mut responses = Vec::with_capacity(x.rows * family.response_width());
        for (row, means) in sums.chunks_mut(family.outputs()).enumerate() {
            means.iter_mut().for_each(|sum| *sum /= thetas.len() as f64);
            self.unscale(means, outer * offset_of(row));
            responses.extend(family.classes().map(|_| (1.0 - means.iter().sum::<f64>()).max(0.0)));
            responses.extend(&*means);
        }
        responses
    }

    /// The same model with evenly spaced draws.
    pub(crate) fn with_draws(&self, at_most: usize) -> Self {
        let count = self.thetas.len().min(at_most);
        let kept = (0..count).map(|at| at * self.thetas.len() / count);
        self.with_parameters(
            kept.map(|draw| (self.thetas[draw].clone(), self.sigmas[draw])).unzip(),
        )
    }

    /// The same model with draws from its prior, which only a fresh posterior knows.
    pub(crate) fn prior_draws(&self, count: usize, seed: u64) -> Option<Self> {
        let (prior, mut rng) = (self.prior.as_ref()?, mcmc_draws::stream(seed, 0));
        Some(self.with_parameters((
            prior.draw(count, &mut rng),
            (0..count).map(|_| prior.scale.draw(&mut rng)).collect(),
        )))
    }

    fn with_parameters(&self, (thetas, sigmas): (Vec<Vec<f64>>, Vec<f64>)) -> Self {
        let Self { family, units, network, spread, prior, .. } = self;
        Self {
            family: *family,
            units: units.clone(),
            network: network.clone(),
            thetas,
            sigmas,
            spread: spread.clone(),
            prior: prior.clone(),
        }
    }
}
