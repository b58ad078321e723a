//! One prediction, or one reason for none, for each row of a table.

use evaluate::predicted_class;

use super::Model;
use crate::results::{Key, Predicted, Prediction};
use crate::spec::{SpecError, check_fraction};
use crate::{Error, Note, Predictions, Table};

impl Model {
    /// Predicts each row of `table`, whose columns are matched by name, at the level and threshold of the fit.
    pub fn predict(&self, table: &Table) -> Result<Predictions, Error> {
        self.predict_with(table, None, None)
    }

    /// As [`Model::predict`], with another coverage for the intervals or another decision threshold.
    pub fn predict_with(
        &self,
        table: &Table,
        level: Option<f64>,
        threshold: Option<f64>,
    ) -> Result<Predictions, Error> {
        check_fraction("--level", level)?;
        check_fraction("--threshold", threshold)?;
        if threshold.is_some() && self.family().classes() != Some(2) {
            let fits = format!("a {} model", self.family().name());
            return Err(SpecError::NotHonoured {
                setting: "--threshold",
                fits,
                needs: "a target with two classes",
            }
            .into());
        }
        let (level, threshold) = (level.unwrap_or(self.level), threshold.unwrap_or(self.threshold));

        let encoded = self.encoding.predictors(table)?;
        let (responses, width) =
            (self.predictor.responses(&encoded.data), self.family().response_width());
        let intervals = self.predictor.intervals(&encoded.data, level);
        let mut rows = vec![Prediction::default(); table.rows()];
        for (index, (&row, responses)) in
            encoded.rows.iter().zip(responses.chunks(width)).enumerate()
        {
            rows[row] = prediction(
                responses,
                intervals.as_ref().map(|all| &all[index * width..]),
                threshold,
            );
        }
        for skipped in &encoded.skipped {
            rows[skipped.row].reason = Some(skipped.reason.to_string());
        }
        let notes =
            table.notes.iter().cloned().chain(encoded.notes).chain(self.caveats()).collect();
        let (classes, key) = (self.encoding.classes().to_vec(), self.key(table));
        Ok(Predictions { classes, level, key, rows, notes })
    }

    fn key(&self, table: &Table) -> Option<Key> {
        let column = table.get(self.encoding.key()?)?;
        let value = |row| (!column.is_gap(row)).then(|| column.cell(row).into_owned());
        Some(Key { column: column.name.clone(), values: (0..table.rows()).map(value).collect() })
    }

    fn caveats(&self) -> impl Iterator<Item = Note> {
        let failed = "This model failed its convergence checks when it was fitted, so its predictions may be wrong.";
        let target = self.encoding.target();
        let is_transformed = self.layout().target.as_ref().is_some_and(|column| column != target);
        let scale = is_transformed.then(|| {
            Note::new("target_transformed", format!("Predictions are of {target}, on that scale."))
        });
        (!self.converged).then(|| Note::new("not_converged", failed)).into_iter().chain(scale)
    }
}

fn prediction(responses: &[f64], intervals: Option<&[[f64; 2]]>, threshold: f64) -> Prediction {
    if !responses.iter().all(|response| response.is_finite()) {
        return Prediction {
            reason: Some("its values are too extreme for a finite prediction".into()),
            ..Prediction::default()
        };
    }
    let (value, probabilities, interval_of) = match responses {
        &[mean] => (Predicted::Number(mean), Vec::new(), 0),
        _ => {
            let class = predicted_class(responses, threshold);
            (
                Predicted::Class(class),
                responses.to_vec(),
                if responses.len() == 2 { 1 } else { class },
            )
        }
    };
    Prediction {
        value: Some(value),
        probabilities,
        interval: intervals.map(|all| all[interval_of]),
        reason: None,
    }
}
