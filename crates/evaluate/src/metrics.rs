//! Every metric. To add one, write its function and list it in [`METRICS`].

use serde::{Serialize, Serializer};

use crate::ranking::Ranking;
use crate::{Confusion, Predictions, ratio, weighted_mean};

/// A figure that scores predictions.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    /// Its key in serialised output.
    pub name: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Where it has no value, to follow "There is no ... where".
    pub undefined_where: &'static str,
    compute: Compute,
}

/// A metric's function, by the kind of outcome that it applies to.
#[derive(Clone, Copy, Debug)]
enum Compute {
    Classes(fn(&Predictions, &Confusion) -> Option<f64>),
    /// Reported for the positive one of two classes, and otherwise averaged over the classes.
    EachClass(fn(&ClassScores) -> Option<f64>),
    Numbers(fn(&Predictions) -> Option<f64>),
}

use Compute::{Classes, EachClass, Numbers};

/// Every metric, in the order of display.
pub const METRICS: &[Metric] = &[
    metric("log_loss", "log loss", Classes(|predictions, _| mean_loss(predictions))),
    metric("accuracy", "accuracy", Classes(|_, confusion| confusion.accuracy())),
    metric("precision", "precision", EachClass(|class| class.precision))
        .unless("no row is predicted to be positive"),
    metric("recall", "recall", EachClass(|class| class.recall)).unless("no row is positive"),
    metric("f1", "F1", EachClass(|class| class.f1)).unless("no row is positive or predicted to be"),
    metric("auc", "AUC", EachClass(|class| class.auc)).unless("the rows hold only one class"),
    metric("average_precision", "average precision", EachClass(|class| class.average_precision))
        .unless("no row is positive"),
    metric("brier", "Brier score", Classes(|predictions, _| brier(predictions))),
    metric("mse", "MSE", Numbers(mean_loss)),
    metric("mae", "MAE", Numbers(mean_absolute_error)),
    metric("r_squared", "R²", Numbers(r_squared)).unless("the target does not vary"),
    metric("coverage", "interval coverage", Numbers(coverage))
        .unless("the rows were fitted, or the model gives no prediction intervals"),
];

const fn metric(name: &'static str, label: &'static str, compute: Compute) -> Metric {
    Metric { name, label, undefined_where: "the rows scored do not define it", compute }
}

impl Metric {
    const fn unless(self, undefined_where: &'static str) -> Self {
        Self { undefined_where, ..self }
    }

    /// Whether, beyond two classes, it is an average over them.
    pub fn is_averaged(&self) -> bool {
        matches!(self.compute, EachClass(_))
    }

    /// Whether it scores a class outcome rather than a numeric one.
    pub fn is_for_classes(&self) -> bool {
        !matches!(self.compute, Numbers(_))
    }
}

fn mean_loss(predictions: &Predictions) -> Option<f64> {
    predictions.mean(|row| predictions.loss(row))
}

/// The squared error summed over classes, halved for two classes as is the custom.
fn brier(predictions: &Predictions) -> Option<f64> {
    let scale = if predictions.classes == Some(2) { 0.5 } else { 1.0 };
    predictions.mean(|row| {
        let error = |(class, p): (usize, &f64)| p - f64::from(class == predictions.class(row));
        scale * predictions.row(row).iter().enumerate().map(error).map(|e| e * e).sum::<f64>()
    })
}

fn mean_absolute_error(predictions: &Predictions) -> Option<f64> {
    predictions.mean(|row| predictions.residual(row).abs())
}

fn r_squared(predictions: &Predictions) -> Option<f64> {
    // Measuring from an observed value gives a constant outcome a variance of exactly zero.
    let first = (0..predictions.rows()).find(|&row| predictions.weight(row) > 0.0)?;
    let shifted = |row: usize| predictions.observed[row] - predictions.observed[first];
    let centre = predictions.mean(shifted)?;
    let variance = predictions.mean(|row| (shifted(row) - centre).powi(2))?;
    Some(1.0 - ratio(mean_loss(predictions)?, variance)?)
}

fn coverage(predictions: &Predictions) -> Option<f64> {
    let intervals = predictions.intervals?;
    predictions.mean(|row| {
        let [lower, upper] = intervals[row];
        f64::from((lower..=upper).contains(&predictions.observed[row]))
    })
}

/// One class scored against the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClassScores {
    /// The observations in the class.
    pub support: f64,
    /// The share of its predictions that are right; `None` when it is never predicted.
    pub precision: Option<f64>,
    /// The share of its observations that are found; `None` when it never occurs.
    pub recall: Option<f64>,
    /// The harmonic mean of the two; `None` when it neither occurs nor is predicted.
    pub f1: Option<f64>,
    /// The area under the ROC curve, with half credit for ties.
    pub auc: Option<f64>,
    /// The mean precision at the cut-off of each of its observations.
    pub average_precision: Option<f64>,
}

/// The value of every metric. It serialises as one map: `rows`, then each of [`METRICS`] by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// The number of rows scored.
    pub rows: usize,
    /// The confusion matrix; `None` for a numeric outcome.
    pub confusion: Option<Confusion>,
    /// Each class against the rest; empty for a numeric outcome.
    pub classes: Vec<ClassScores>,
    values: Vec<Option<f64>>,
}

impl Scores {
    /// The metric of this name; `None` where it is undefined or does not apply.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|(metric, _)| metric.name == name)?.1
    }

    /// Every metric with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Metric, Option<f64>)> {
        METRICS.iter().zip(self.values.iter().copied())
    }
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(Some(1 + METRICS.len()))?;
        map.serialize_entry("rows", &self.rows)?;
        self.iter().try_for_each(|(metric, value)| map.serialize_entry(metric.name, &value))?;
        map.end()
    }
}

impl Predictions<'_> {
    /// Computes every metric that applies. With more than two classes, precision, recall, F1, AUC
    /// and average precision are macro averages over the classes for which each is defined.
    pub fn scores(&self) -> Scores {
        let confusion = self.confusion();
        let classes = confusion.as_ref().map_or_default(|confusion| self.class_scores(confusion));
        let value = |metric: &Metric| match (metric.compute, &confusion) {
            (Numbers(compute), None) => compute(self),
            (Classes(compute), Some(confusion)) => compute(self, confusion),
            (EachClass(read), _) => match classes.as_slice() {
                [_, positive] => read(positive),
                all => weighted_mean(all.iter().filter_map(read).map(|value| (value, 1.0))),
            },
            _ => None,
        };
        let values = METRICS.iter().map(value).collect();
        Scores { rows: self.rows(), confusion, classes, values }
    }

    fn class_scores(&self, confusion: &Confusion) -> Vec<ClassScores> {
        let score = |class, ranking: &Ranking| ClassScores {
            support: confusion.observed(class),
            precision: confusion.precision(class),
            recall: confusion.recall(class),
            f1: confusion.f1(class),
            auc: ranking.auc(),
            average_precision: ranking.average_precision(),
        };
        if confusion.counts.len() == 2 {
            let positive = Ranking::of(self, 1);
            return vec![score(0, &positive.reversed()), score(1, &positive)];
        }
        (0..confusion.counts.len()).map(|class| score(class, &Ranking::of(self, class))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Example, assert_close};

    /// The defined metrics, in order, against scikit-learn 1.10 with `sample_weight`.
    #[track_caller]
    fn assert_scores(predictions: Predictions, expected: &[f64]) {
        let actual: Vec<f64> = predictions.scores().iter().filter_map(|(_, value)| value).collect();
        assert_eq!(actual.len(), expected.len());
        actual.iter().zip(expected).for_each(|(&a, &b)| assert_close(a, b, 1e-11));
    }

    #[test]
    fn two_classes_match_scikit_learn() {
        let example = Example::classes(2, 200);
        let expected = [
            [0.563246792378, 0.769230769231, 0.845528455285, 0.675324675325],
            [0.750902527076, 0.806314375280, 0.822109632269, 0.189794637538],
        ];
        assert_scores(example.predictions(), expected.as_flattened());
        let lenient = example.predictions().with_threshold(0.4).confusion().unwrap();
        assert_eq!(lenient.counts, [[67.0, 78.0], [23.0, 131.0]]);
        assert_eq!(lenient.majority_rate(), Some(154.0 / 299.0));
    }

    #[test]
    fn four_classes_match_scikit_learn() {
        let expected = [
            [1.180761244458, 0.458064516129, 0.489873910160, 0.478061489936],
            [0.451768264714, 0.750648950410, 0.502240648030, 0.650923991260],
        ];
        assert_scores(Example::classes(4, 200).predictions(), expected.as_flattened());
    }

    #[test]
    fn numbers_match_scikit_learn() {
        let weights = Some([1.0, 2.0, 0.0, 3.0].as_slice());
        let predictions = Predictions::new(&[3., -0.5, 2., 7.], &[2.5, 0., 2., 8.], None, weights);
        let intervals = [[2.0, 3.0], [-0.4, 0.4], [1.0, 3.0], [6.0, 9.0]];
        let predictions = predictions.unwrap().with_intervals(&intervals).unwrap();
        assert_scores(predictions, &[0.625, 0.75, 0.945121951220, 4.0 / 6.0]);
    }

    #[test]
    fn a_macro_average_leaves_out_undefined_classes() {
        // scikit-learn 1.10 with zero_division=nan. Class 2 is never predicted and 3 never occurs.
        let (first, second) = ([0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1]);
        let predicted = [first, second, second, second];
        let predictions =
            Predictions::new(&[0., 0., 1., 2.], predicted.as_flattened(), Some(4), None);
        let scores = predictions.unwrap().scores();
        assert_close(scores.get("precision"), 2.0 / 3.0, 1e-15);
        assert_close(scores.get("recall"), 0.5, 1e-15);
        assert_close(scores.get("f1"), 7.0 / 18.0, 1e-15);
    }

    #[test]
    fn no_rows_and_constant_outcomes_are_undefined() {
        for classes in [None, Some(2), Some(3)] {
            assert_scores(Predictions::new(&[], &[], classes, None).unwrap(), &[]);
        }
        let constant = Predictions::new(&[0.1; 3], &[0.2; 3], None, None).unwrap();
        assert_eq!(constant.scores().get("r_squared"), None);
    }

    #[test]
    fn undefined_metrics_serialise_as_null() {
        let predicted = [0.75, 0.25, 1.0, 0.0];
        let scores = Predictions::new(&[1.0, 0.0], &predicted, Some(2), None).unwrap().scores();
        insta::assert_json_snapshot!(scores, @r#"
        {
          "rows": 2,
          "log_loss": 0.6931471805599453,
          "accuracy": 0.5,
          "precision": null,
          "recall": 0.0,
          "f1": 0.0,
          "auc": 1.0,
          "average_precision": 1.0,
          "brier": 0.28125,
          "mse": null,
          "mae": null,
          "r_squared": null,
          "coverage": null
        }
        "#);
    }
}
