//! What a model predicted beside what happened, and the loss of each row.

use crate::error::{check_classes, check_length, check_weights};
use crate::{Error, weight, weighted_mean};

/// Predictions with their outcomes, checked to agree in shape.
#[derive(Clone, Copy, Debug)]
pub struct Predictions<'a> {
    pub(crate) observed: &'a [f64],
    pub(crate) predicted: &'a [f64],
    pub(crate) classes: Option<usize>,
    pub(crate) weights: Option<&'a [f64]>,
    pub(crate) intervals: Option<&'a [[f64; 2]]>,
    threshold: f64,
}

impl<'a> Predictions<'a> {
    /// With `classes`, `observed` counts classes from 0 and `predicted` holds each row's probability
    /// of every class, row after row. Without, both hold one number a row.
    pub fn new(
        observed: &'a [f64],
        predicted: &'a [f64],
        classes: Option<usize>,
        weights: Option<&'a [f64]>,
    ) -> Result<Self, Error> {
        check_length("predictions", observed.len() * classes.unwrap_or(1), predicted.len())?;
        check_weights(weights, observed.len())?;
        classes.map_or(Ok(()), |classes| check_classes(observed, classes))?;
        Ok(Self { observed, predicted, classes, weights, intervals: None, threshold: 0.5 })
    }

    /// Sets the probability above which the second of two classes is predicted; 0.5 by default.
    pub fn with_threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Adds an interval around each predicted value, so that a numeric outcome's coverage is scored.
    pub fn with_intervals(self, intervals: &'a [[f64; 2]]) -> Result<Self, Error> {
        check_length("intervals", self.predicted.len(), intervals.len())?;
        Ok(Self { intervals: Some(intervals), ..self })
    }

    /// The loss by which models are ranked, for each row: log loss, or else squared error.
    pub fn losses(&self) -> Vec<f64> {
        (0..self.rows()).map(|row| self.loss(row)).collect()
    }

    pub(crate) fn loss(&self, row: usize) -> f64 {
        match self.classes {
            // A forest can give a class no vote. As in scikit-learn, that costs much but not all.
            Some(_) => 0.0 - self.row(row)[self.class(row)].clamp(f64::EPSILON, 1.0).ln(),
            None => self.residual(row).powi(2),
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.observed.len()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        weight(self.weights, row)
    }

    /// One row's probabilities.
    pub(crate) fn row(&self, row: usize) -> &'a [f64] {
        let width = self.classes.unwrap_or(1);
        &self.predicted[row * width..][..width]
    }

    pub(crate) fn class(&self, row: usize) -> usize {
        self.observed[row] as usize
    }

    pub(crate) fn decision(&self, row: usize) -> usize {
        predicted_class(self.row(row), self.threshold)
    }

    pub(crate) fn residual(&self, row: usize) -> f64 {
        self.observed[row] - self.predicted[row]
    }

    /// The mean over observations of a function of the row.
    pub(crate) fn mean(&self, of: impl Fn(usize) -> f64) -> Option<f64> {
        weighted_mean((0..self.rows()).map(|row| (of(row), self.weight(row))))
    }
}

/// The class that one row's probabilities select: of two, the second when it exceeds `threshold`;
/// of more, the first of the most probable.
pub fn predicted_class(probabilities: &[f64], threshold: f64) -> usize {
    if let [_, positive] = probabilities {
        return usize::from(*positive > threshold);
    }
    let likelier = |best: usize, class: usize| {
        if probabilities[class] > probabilities[best] { class } else { best }
    };
    (1..probabilities.len()).fold(0, likelier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_go_to_the_earlier_class() {
        assert_eq!(predicted_class(&[0.5, 0.5], 0.5), 0);
        assert_eq!(predicted_class(&[0.7, 0.3], 0.25), 1);
        assert_eq!(predicted_class(&[0.2, 0.4, 0.4], 0.5), 1);
    }

    #[test]
    fn an_impossible_outcome_has_a_finite_loss() {
        // scikit-learn 1.10: log_loss([1], [[1, 0]], labels=[0, 1])
        let losses = Predictions::new(&[1.0], &[1.0, 0.0], Some(2), None).unwrap().losses();
        assert_eq!(losses, [36.04365338911715]);
    }

    #[test]
    fn bad_input_is_named() {
        let message = |observed, weights| {
            Predictions::new(observed, &[0.5; 4], Some(2), weights).unwrap_err().to_string()
        };
        assert_eq!(message(&[0.0], None), "expected 2 predictions, but found 4");
        assert_eq!(message(&[0.0, 2.0], None), "row 2 holds 2, which is not a class");
        assert_eq!(
            message(&[0.0, 1.0], Some(&[0.5, 1.0])),
            "row 1 holds 0.5, which is not a frequency"
        );
    }
}
