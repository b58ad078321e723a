//! Figures that carry their uncertainty through differences.

use std::ops::{Mul, Sub};

use evaluate::Reference;
use faer::ColRef;

use super::intervals::central;
use super::predictor::Spread;

/// A function of a model's parameters.
#[derive(Clone)]
pub(crate) struct Uncertain<'a> {
    pub(super) value: f64,
    /// Its gradient if there is a `spread`, and otherwise its value under each draw.
    pub(super) parts: Vec<f64>,
    pub(super) spread: Option<&'a Spread>,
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
