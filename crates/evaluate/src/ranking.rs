//! How well probabilities order the rows: the ROC curve, its area and average precision.

use serde::Serialize;

use crate::{Predictions, ratio};

/// A point of a ROC curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RocPoint {
    /// The share of the other classes' observations that are selected.
    pub false_positive_rate: f64,
    /// The share of the class's observations that are selected.
    pub true_positive_rate: f64,
}

/// What is selected by one cut-off.
#[derive(Clone, Copy, Default)]
struct Selected {
    positives: f64,
    negatives: f64,
}

/// One class against the rest: what each distinct cut-off selects, from nothing to everything.
pub(crate) struct Ranking(Vec<Selected>);

impl Ranking {
    pub(crate) fn of(predictions: &Predictions, class: usize) -> Self {
        // The weight's sign carries the outcome, which keeps the sorted items small.
        let scored = |row| {
            let sign = if predictions.class(row) == class { 1.0 } else { -1.0 };
            (predictions.row(row)[class], sign * predictions.weight(row))
        };
        let mut rows: Vec<(f64, f64)> =
            (0..predictions.rows()).map(scored).filter(|row| row.1 != 0.0).collect();
        if rows.iter().any(|row| row.0.is_nan()) {
            rows.clear();
        }
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut selected = Selected::default();
        let mut steps = vec![selected];
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            for (_, weight) in tied {
                selected.positives += weight.max(0.0);
                selected.negatives -= weight.min(0.0);
            }
            steps.push(selected);
        }
        Self(steps)
    }

    /// Of two classes, the other's ranking, without a second sort.
    pub(crate) fn reversed(&self) -> Self {
        let all = self.all();
        let rest = |selected: &Selected| Selected {
            positives: all.negatives - selected.negatives,
            negatives: all.positives - selected.positives,
        };
        Self(self.0.iter().rev().map(rest).collect())
    }

    fn all(&self) -> Selected {
        self.0[self.0.len() - 1]
    }

    /// Trapezoids give each tied pair half credit.
    pub(crate) fn auc(&self) -> Option<f64> {
        let trapezoid = |[a, b]: &[Selected; 2]| {
            (b.negatives - a.negatives) * (a.positives + b.positives) / 2.0
        };
        let Selected { positives, negatives } = self.all();
        ratio(self.0.array_windows().map(trapezoid).sum(), positives * negatives)
    }

    pub(crate) fn average_precision(&self) -> Option<f64> {
        let step = |[a, b]: &[Selected; 2]| {
            (b.positives - a.positives) * b.positives / (b.positives + b.negatives)
        };
        ratio(self.0.array_windows().map(step).sum(), self.all().positives)
    }
}

impl Predictions<'_> {
    /// The ROC curve of one class against the rest, thinned evenly along its length to at most
    /// `points` points, the two ends included. `None` unless the class and another both occur.
    pub fn roc(&self, class: usize, points: usize) -> Option<Vec<RocPoint>> {
        self.classes.filter(|&classes| class < classes)?;
        let ranking = Ranking::of(self, class);
        let all = ranking.all();
        let point = |selected: &Selected| {
            Some(RocPoint {
                false_positive_rate: ratio(selected.negatives, all.negatives)?,
                true_positive_rate: ratio(selected.positives, all.positives)?,
            })
        };
        let mut curve: Vec<RocPoint> = ranking.0.iter().map(point).collect::<Option<_>>()?;
        if curve.len() > points {
            let stretches = (points.max(2) - 1) as f64;
            curve.dedup_by_key(|point| {
                ((point.false_positive_rate + point.true_positive_rate) / 2.0 * stretches) as usize
            });
        }
        Some(curve)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Example, assert_close};

    #[test]
    fn auc_is_the_share_of_pairs_in_order() {
        let example = Example::classes(2, 80);
        let predictions = example.predictions();
        let (mut credit, mut pairs) = (0.0, 0.0);
        for a in (0..80).filter(|&row| predictions.class(row) == 1) {
            for b in (0..80).filter(|&row| predictions.class(row) == 0) {
                let order = predictions.row(a)[1].total_cmp(&predictions.row(b)[1]) as i8;
                let weight = predictions.weight(a) * predictions.weight(b);
                credit += weight * f64::from(order + 1) / 2.0;
                pairs += weight;
            }
        }
        assert_close(Ranking::of(&predictions, 1).auc(), credit / pairs, 1e-14);
    }

    #[test]
    fn a_reversed_ranking_is_the_other_class() {
        let example = Example::classes(2, 80);
        let [first, second] = [0, 1].map(|class| Ranking::of(&example.predictions(), class));
        assert_eq!(second.reversed().auc(), first.auc());
        assert_eq!(second.reversed().average_precision(), first.average_precision());
    }

    #[test]
    fn the_curve_steps_once_for_tied_scores() {
        let predicted = [0.1, 0.9, 0.5, 0.5, 0.5, 0.5, 0.8, 0.2];
        let predictions = Predictions::new(&[1., 1., 0., 0.], &predicted, Some(2), None).unwrap();
        let pair = |point: &RocPoint| [point.false_positive_rate, point.true_positive_rate];
        let curve = |points| Vec::from_iter(predictions.roc(1, points).unwrap().iter().map(pair));
        assert_eq!(curve(9), [[0.0, 0.0], [0.0, 0.5], [0.5, 1.0], [1.0, 1.0]]);
        assert_eq!(curve(3), [[0.0, 0.0], [0.5, 1.0], [1.0, 1.0]]);
    }

    #[test]
    fn one_class_has_no_curve() {
        let predictions = Predictions::new(&[1.0], &[0.4, 0.6], Some(2), None).unwrap();
        assert_eq!(predictions.roc(1, 9), None);
        assert_eq!(predictions.scores().get("auc"), None);
    }
}
