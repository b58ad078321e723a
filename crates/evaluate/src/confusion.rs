//! The confusion matrix and the rates read from it.

use serde::Serialize;

use crate::{Predictions, ratio};

/// Observations by observed and predicted class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion {
    /// `counts[observed][predicted]`. Of two classes, `counts[1][1]` holds the true positives and
    /// `counts[0][1]` the false positives.
    pub counts: Vec<Vec<f64>>,
}

impl Predictions<'_> {
    /// The confusion matrix; `None` for a numeric outcome.
    pub fn confusion(&self) -> Option<Confusion> {
        let classes = self.classes?;
        let mut counts = vec![vec![0.0; classes]; classes];
        for row in 0..self.rows() {
            counts[self.class(row)][self.decision(row)] += self.weight(row);
        }
        Some(Confusion { counts })
    }
}

impl Confusion {
    /// The observations that belong to a class.
    pub fn observed(&self, class: usize) -> f64 {
        self.counts[class].iter().sum()
    }

    /// The observations assigned to a class.
    pub fn predicted(&self, class: usize) -> f64 {
        self.counts.iter().map(|row| row[class]).sum()
    }

    pub(crate) fn total(&self) -> f64 {
        self.counts.iter().flatten().sum()
    }

    pub(crate) fn accuracy(&self) -> Option<f64> {
        ratio(self.counts.iter().enumerate().map(|(class, row)| row[class]).sum(), self.total())
    }

    /// The accuracy of always predicting the commonest class.
    pub fn majority_rate(&self) -> Option<f64> {
        let largest = (0..self.counts.len()).map(|class| self.observed(class)).reduce(f64::max)?;
        ratio(largest, self.total())
    }

    pub(crate) fn precision(&self, class: usize) -> Option<f64> {
        ratio(self.counts[class][class], self.predicted(class))
    }

    pub(crate) fn recall(&self, class: usize) -> Option<f64> {
        ratio(self.counts[class][class], self.observed(class))
    }

    pub(crate) fn f1(&self, class: usize) -> Option<f64> {
        ratio(2.0 * self.counts[class][class], self.observed(class) + self.predicted(class))
    }
}
