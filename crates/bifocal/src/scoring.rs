//! A model's predictions for rows whose outcome is known.

use design::Dataset;
use likelihood::Family;

use crate::predictor::Predictor;
use crate::results::Scores;
use crate::{Error, Note, Spec};

/// Predictions beside their outcomes.
pub(crate) struct Scored {
    pub observed: Vec<f64>,
    pub responses: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    intervals: Option<Vec<[f64; 2]>>,
    classes: Option<usize>,
}

impl Scored {
    pub(crate) fn new(predictor: &Predictor, data: &Dataset, family: Family) -> Self {
        Self {
            observed: data.y.clone(),
            responses: predictor.responses(data),
            weights: data.weights.clone(),
            intervals: None,
            classes: family.classes(),
        }
    }

    /// As `new`, with the intervals whose coverage is scored for a numeric outcome.
    pub(crate) fn held_out(
        predictor: &Predictor,
        data: &Dataset,
        family: Family,
        level: f64,
    ) -> Self {
        let intervals =
            family.classes().is_none().then(|| predictor.intervals(data, level)).flatten();
        Self { intervals, ..Self::new(predictor, data, family) }
    }

    /// These rows, then the other's.
    pub(crate) fn join(self, other: Self) -> Self {
        fn chain<T>(mut first: Vec<T>, second: Vec<T>) -> Vec<T> {
            first.extend(second);
            first
        }
        Self {
            observed: chain(self.observed, other.observed),
            responses: chain(self.responses, other.responses),
            weights: self.weights.zip(other.weights).map(|(first, second)| chain(first, second)),
            intervals: self
                .intervals
                .zip(other.intervals)
                .map(|(first, second)| chain(first, second)),
            classes: self.classes,
        }
    }

    pub(crate) fn predictions(&self) -> Result<evaluate::Predictions<'_>, Error> {
        let plain = evaluate::Predictions::new(
            &self.observed,
            &self.responses,
            self.classes,
            self.weights.as_deref(),
        )?;
        Ok(self
            .intervals
            .as_deref()
            .map_or(Ok(plain), |intervals| plain.with_intervals(intervals))?)
    }

    pub(crate) fn scores(&self, spec: &Spec) -> Result<Scores, Error> {
        Ok(self.predictions()?.with_threshold(spec.threshold()).scores())
    }

    /// The log loss or squared error, summed over the observations.
    pub(crate) fn loss(&self) -> Result<Loss, Error> {
        let weight = |row: usize| self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let by_row = self.predictions()?.losses().into_iter().enumerate();
        Ok(by_row
            .map(|(row, loss)| Loss { sum: loss * weight(row), observations: weight(row) })
            .sum())
    }
}

/// A loss that can be added up over folds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    sum: f64,
    observations: f64,
}

impl Loss {
    /// The mean, if it is finite.
    pub(crate) fn mean(self) -> Option<f64> {
        Some(self.sum / self.observations).filter(|mean| mean.is_finite())
    }
}

impl std::iter::Sum for Loss {
    fn sum<I: Iterator<Item = Self>>(losses: I) -> Self {
        losses.fold(Self::default(), |a, b| Self {
            sum: a.sum + b.sum,
            observations: a.observations + b.observations,
        })
    }
}

/// What a reader might misread in the scores of the `training` or `held-out` rows.
pub(crate) fn caveats(
    scores: &Scores,
    rows: &str,
    classes: &[String],
    threshold: f64,
) -> Vec<Note> {
    let Some(confusion) = &scores.confusion else { return Vec::new() };
    let mut notes = Vec::new();
    if let [_, positive] = classes
        && confusion.predicted(1) == 0.0
    {
        let message = format!(
            "Precision on the {rows} rows is undefined: at the threshold {threshold}, no row is predicted \
             '{positive}'. --threshold moves the cut-off."
        );
        notes.push(Note::new("undefined_metric", message));
    }
    if let Some((accuracy, majority)) = scores.get("accuracy").zip(confusion.majority_rate())
        && accuracy <= majority
    {
        let relation = if accuracy == majority { "equals" } else { "is below" };
        let message = format!(
            "Accuracy on the {rows} rows {relation} the majority-class rate, {:.1}%, which always predicting the \
             commonest class would score.",
            100.0 * majority
        );
        notes.push(Note::new("majority_rate", message));
    }
    notes
}
