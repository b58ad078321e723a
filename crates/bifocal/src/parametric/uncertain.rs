//! Average responses that carry their uncertainty through differences.

use std::ops::{Mul, Sub};

use design::Columns;
use faer::ColRef;

use super::Parametric;
use super::intervals::central;
use super::predictor::Spread;
use super::reference::Reference;

/// A function of a model's parameters.
#[derive(Clone)]
pub(crate) struct Uncertain<'a> {
    value: f64,
    /// Its gradient if there is a `spread`, and otherwise its value under each draw.
    parts: Vec<f64>,
    spread: Option<&'a Spread>,
}

impl Uncertain<'_> {
    pub(crate) fn value(&self) -> f64 {
        self.value
    }

    pub(crate) fn std_error(&self) -> Option<f64> {
        let variance = match &self.spread {
            Some(spread) => {
                ColRef::from_slice(&self.parts).transpose()
                    * spread.matrix()
                    * ColRef::from_slice(&self.parts)
            }
            None => {
                self.parts.iter().map(|draw| (draw - self.value).powi(2)).sum::<f64>()
                    / (self.parts.len() - 1) as f64
            }
        };
        variance.is_finite().then(|| variance.max(0.0).sqrt())
    }

    pub(crate) fn interval(&self, level: f64) -> Option<[f64; 2]> {
        let error = self.std_error()?;
        let Some(spread) = &self.spread else {
            return Some(central(&mut self.parts.clone(), level));
        };
        let half = error * Reference::new(spread.freedom).reach(level);
        Some([self.value - half, self.value + half])
    }

    pub(crate) fn p_value(&self) -> Option<f64> {
        Reference::new(self.spread?.freedom).p_value(self.value / self.std_error()?)
    }
}

impl Sub for Uncertain<'_> {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self.parts.iter_mut().zip(other.parts).for_each(|(part, other)| *part -= other);
        Self { value: self.value - other.value, ..self }
    }
}

impl Mul<f64> for Uncertain<'_> {
    type Output = Self;

    fn mul(mut self, factor: f64) -> Self {
        self.parts.iter_mut().for_each(|part| *part *= factor);
        Self { value: self.value * factor, ..self }
    }
}

impl Parametric {
    /// Each response's weighted mean over the rows.
    pub(crate) fn average_response(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> Vec<Uncertain<'_>> {
        let ([_, by_draw], width) =
            (self.margins(x, offset, weights), self.family.response_width());
        let mut gradients =
            self.spread.as_ref().map(|_| self.response_gradients(x, offset, weights).into_iter());

        let response = |column: usize| {
            let draws: Vec<f64> = by_draw[column..].iter().step_by(width).copied().collect();
            let value = draws.iter().sum::<f64>() / draws.len() as f64;
            Uncertain {
                value,
                parts: gradients.as_mut().and_then(Iterator::next).unwrap_or(draws),
                spread: self.spread.as_ref(),
            }
        };
        (0..width).map(response).collect()
    }

    /// The gradient of each average response in a glm's parameters.
    fn response_gradients(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        weights: Option<&[f64]>,
    ) -> Vec<Vec<f64>> {
        let (family, outputs, matrix) = (self.family, self.family.outputs(), self.matrix(x));
        let means = family.means(&self.mean_outputs(x, offset));
        let share =
            self.units.scale / weights.map_or(x.rows as f64, |weights| weights.iter().sum());
        let of_output = |output: usize| {
            let mut slopes = vec![0.0; matrix.padded_rows() * outputs];
            for (at, slope) in slopes.iter_mut().enumerate().take(x.rows * outputs) {
                let row = matrix.source_row(at / outputs);
                *slope = share
                    * weights.map_or(1.0, |weights| weights[row])
                    * family.covariance(&means[row * outputs..][..outputs], output, at % outputs);
            }
            matrix.transpose_times(&slopes, outputs)
        };
        let gradients: Vec<Vec<f64>> = (0..outputs).map(of_output).collect();
        let first_class = family.classes().map(|_| {
            (0..gradients[0].len())
                .map(|at| -gradients.iter().map(|gradient| gradient[at]).sum::<f64>())
                .collect()
        });
        first_class.into_iter().chain(gradients).collect()
    }
}
