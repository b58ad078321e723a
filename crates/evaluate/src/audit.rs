//! How a yes-or-no decision treats each group.

use serde::Serialize;

use crate::error::check_length;
use crate::intervals::{Share, student_bound};
use crate::{Error, Estimate, Predictions, code_count, ratio};

/// The audit of one grouping. Its intervals treat the observations as independent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// The group that the ratios divide by: the first of the largest.
    pub reference: usize,
    /// The figures of each group, by its code.
    pub groups: Vec<GroupAudit>,
}

/// One group's outcomes and decisions. Rates have Wilson's interval and ratios Koopman's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupAudit {
    /// The observations in the group.
    pub observations: f64,
    /// How many had the positive outcome.
    pub positives: f64,
    /// How many the model selects.
    pub selected: f64,
    /// The share with the positive outcome.
    pub observed_rate: Option<Estimate>,
    /// That share over the reference group's; `None` for the reference itself.
    pub observed_ratio: Option<Estimate>,
    /// The share that the model selects.
    pub selection_rate: Option<Estimate>,
    /// That share over the reference group's; `None` for the reference itself.
    pub selection_ratio: Option<Estimate>,
    /// The share of negatives that the model selects.
    pub false_positive_rate: Option<Estimate>,
    /// The share of positives that the model passes over.
    pub false_negative_rate: Option<Estimate>,
    /// The mean predicted probability.
    pub mean_prediction: Option<f64>,
    /// The mean prediction less the observed rate, with a t interval: above 0 where the model
    /// overrates the group.
    pub calibration_gap: Option<Estimate>,
}

#[derive(Clone, Default)]
struct Tally {
    observed: Share,
    selected: Share,
    /// Wrong decisions among the negatives, then among the positives.
    errors: [Share; 2],
    predicted: f64,
    squared_error: f64,
}

impl Predictions<'_> {
    /// Audits the decisions at the threshold. `groups` holds each row's group, counted from 0.
    /// It is an error unless there are two classes.
    pub fn audit(&self, groups: &[u32], level: f64) -> Result<Audit, Error> {
        check_length("classes", 2, self.classes.unwrap_or(0))?;
        check_length("group codes", self.rows(), groups.len())?;
        let mut tallies = vec![Tally::default(); code_count(groups)];
        for (row, &group) in groups.iter().enumerate() {
            let (class, decision, weight) = (self.class(row), self.decision(row), self.weight(row));
            let (tally, probability) = (&mut tallies[group as usize], self.row(row)[1]);
            tally.observed.add(class == 1, weight);
            tally.selected.add(decision == 1, weight);
            tally.errors[class].add(decision != class, weight);
            tally.predicted += weight * probability;
            tally.squared_error += weight * (probability - class as f64).powi(2);
        }
        let size = |group: usize| tallies[group].observed.total;
        let reference = (0..tallies.len()).min_by(|&a, &b| size(b).total_cmp(&size(a)));
        let reference = reference.unwrap_or(0);
        let report = |(group, tally): (usize, &Tally)| {
            tally.report((group != reference).then(|| &tallies[reference]), level)
        };
        Ok(Audit { reference, groups: tallies.iter().enumerate().map(report).collect() })
    }
}

impl Tally {
    fn report(&self, reference: Option<&Self>, level: f64) -> GroupAudit {
        GroupAudit {
            observations: self.observed.total,
            positives: self.observed.count,
            selected: self.selected.count,
            observed_rate: self.observed.estimate(level),
            observed_ratio: reference.and_then(|other| self.observed.over(other.observed, level)),
            selection_rate: self.selected.estimate(level),
            selection_ratio: reference.and_then(|other| self.selected.over(other.selected, level)),
            false_positive_rate: self.errors[0].estimate(level),
            false_negative_rate: self.errors[1].estimate(level),
            mean_prediction: ratio(self.predicted, self.observed.total),
            calibration_gap: self.calibration_gap(level),
        }
    }

    fn calibration_gap(&self, level: f64) -> Option<Estimate> {
        let count = self.observed.total;
        let value = ratio(self.predicted - self.observed.count, count)?;
        let variance = ratio((self.squared_error / count - value * value).max(0.0), count - 1.0)?;
        let reach = student_bound(level, count - 1.0)? * variance.sqrt();
        Some(Estimate { value, lower: value - reach, upper: value + reach })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Example, assert_close};

    #[test]
    fn a_group_matches_statsmodels() {
        // statsmodels 0.15 ("wilson", "score") and scipy's ttest_1samp, on the expanded rows.
        let groups: Vec<u32> = (0..200).map(|row| if row % 3 == 0 { 0 } else { 2 }).collect();
        let audit = Example::classes(2, 200).predictions().audit(&groups, 0.95).unwrap();
        let group = &audit.groups[0];
        for (estimate, [value, lower, upper]) in [
            (group.observed_rate, [0.336448598131, 0.253972695408, 0.430260980579]),
            (group.observed_ratio, [0.547441786789, 0.405310230001, 0.720127210942]),
            (group.selection_rate, [0.289719626168, 0.212243263652, 0.381771462617]),
            (group.selection_ratio, [0.604632263308, 0.429744194117, 0.830773739475]),
            (group.false_positive_rate, [0.112676056338, 0.058212717298, 0.206900485108]),
            (group.false_negative_rate, [0.361111111111, 0.224755929465, 0.524249245144]),
            (group.calibration_gap, [0.133396380359, 0.054019737033, 0.212773023685]),
        ] {
            let estimate = estimate.unwrap();
            assert_close(estimate.value, value, 1e-9);
            assert_close(estimate.lower, lower, 1e-9);
            assert_close(estimate.upper, upper, 1e-9);
        }
        assert_eq!((audit.reference, audit.groups[2].selection_ratio), (2, None));
        assert_eq!((audit.groups[1].selection_rate, audit.groups[1].calibration_gap), (None, None));
    }

    #[test]
    fn many_classes_are_refused() {
        let error = Example::classes(3, 2).predictions().audit(&[0, 1], 0.95).unwrap_err();
        assert_eq!(error.to_string(), "expected 2 classes, but found 3");
    }
}
