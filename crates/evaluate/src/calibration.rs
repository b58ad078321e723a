//! Whether outcomes happen as often as their predicted probabilities say.

use serde::Serialize;

use crate::intervals::Share;
use crate::{Estimate, Predictions};

/// The observations whose predicted probabilities fall in one range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// How many there are.
    pub observations: f64,
    /// Their mean predicted probability.
    pub predicted: f64,
    /// How often the outcome happened, with Wilson's interval.
    pub observed: Estimate,
}

impl Predictions<'_> {
    /// The occupied ones of `bins` equal ranges of probability: that of the positive one of two
    /// classes, and otherwise that of each row's predicted class. Empty for a numeric outcome.
    pub fn calibration(&self, bins: usize, level: f64) -> Vec<CalibrationBin> {
        let Some(classes) = self.classes.filter(|_| bins > 0) else { return Vec::new() };
        let mut sums = vec![(0.0, Share::default()); bins];
        for row in 0..self.rows() {
            let class = if classes == 2 { 1 } else { self.decision(row) };
            let probability = self.row(row)[class];
            let bin = ((probability * bins as f64).ceil() as usize).clamp(1, bins) - 1;
            sums[bin].0 += probability * self.weight(row);
            sums[bin].1.add(self.class(row) == class, self.weight(row));
        }
        let bin = |(predicted, share): (f64, Share)| {
            Some(CalibrationBin {
                observations: share.total,
                predicted: predicted / share.total,
                observed: share.estimate(level)?,
            })
        };
        sums.into_iter().filter_map(bin).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bins(observed: &[f64], predicted: &[f64], classes: usize) -> Vec<[f64; 3]> {
        let predictions = Predictions::new(observed, predicted, Some(classes), None).unwrap();
        let figures = |bin: CalibrationBin| [bin.observations, bin.predicted, bin.observed.value];
        predictions.calibration(4, 0.95).into_iter().map(figures).collect()
    }

    #[test]
    fn bins_are_closed_above_and_empty_ones_are_left_out() {
        let predicted = [1.0, 0.0, 0.75, 0.25, 0.0, 1.0];
        assert_eq!(bins(&[0.0, 1.0, 1.0], &predicted, 2), [[2.0, 0.125, 0.5], [1.0, 1.0, 1.0]]);
    }

    #[test]
    fn many_classes_are_judged_on_the_predicted_one() {
        let predicted = [0.5, 0.25, 0.25, 0.25, 0.25, 0.5];
        assert_eq!(bins(&[0.0, 1.0], &predicted, 3), [[2.0, 0.5, 0.5]]);
    }
}
