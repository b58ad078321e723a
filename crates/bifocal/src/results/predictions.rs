//! Predictions for new rows.

use serde::ser::{Serialize, SerializeMap, SerializeStruct, Serializer};

use super::Note;

/// One prediction for each input row, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// The class labels, in the order of each row's probabilities. Empty for a numeric target.
    pub classes: Vec<String>,
    /// The coverage of the intervals.
    pub level: f64,
    /// The column that names the rows, if the fit set one aside and the table has it.
    pub key: Option<Key>,
    /// The predictions.
    pub rows: Vec<Prediction>,
    /// What the reader should know, such as how many rows have no prediction and why.
    pub notes: Vec<Note>,
}

/// A column to join predictions on.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Key {
    /// Its name.
    pub column: String,
    /// Its text in each row; `None` for a gap.
    pub values: Vec<Option<String>>,
}

/// The prediction for one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The predicted class or number; `None` where there is a `reason`.
    pub value: Option<Predicted>,
    /// The probability of each class.
    pub probabilities: Vec<f64>,
    /// The interval for a new observation of a numeric target, for the probability of the positive
    /// one of two classes, or for the probability of the predicted one of many.
    pub interval: Option<[f64; 2]>,
    /// Why there is no prediction.
    pub reason: Option<String>,
}

/// A predicted value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Predicted {
    /// An index into [`Predictions::classes`].
    Class(usize),
    /// The expected value of a numeric target.
    Number(f64),
}

impl Serialize for Predictions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows: Vec<_> =
            self.rows.iter().map(|row| Labelled { row, classes: &self.classes }).collect();
        let mut object = serializer.serialize_struct("Predictions", 3)?;
        object.serialize_field("predictions", &rows)?;
        object.serialize_field("key", &self.key)?;
        object.serialize_field("notes", &self.notes)?;
        object.end()
    }
}

/// A row with the labels that it shares with the others.
#[derive(Clone, Copy)]
struct Labelled<'a> {
    row: &'a Prediction,
    classes: &'a [String],
}

impl Serialize for Labelled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = self.row;
        let mut object = serializer.serialize_map(Some(5))?;
        match row.value {
            Some(Predicted::Class(class)) => {
                object.serialize_entry("prediction", &self.classes[class])?
            }
            Some(Predicted::Number(number)) => object.serialize_entry("prediction", &number)?,
            None => object.serialize_entry("prediction", &None::<f64>)?,
        }
        object.serialize_entry(
            "probabilities",
            &(!row.probabilities.is_empty()).then_some(ByLabel(*self)),
        )?;
        object.serialize_entry("lower", &row.interval.map(|[lower, _]| lower))?;
        object.serialize_entry("upper", &row.interval.map(|[_, upper]| upper))?;
        object.serialize_entry("reason", &row.reason)?;
        object.end()
    }
}

struct ByLabel<'a>(Labelled<'a>);

impl Serialize for ByLabel<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.classes.iter().zip(&self.0.row.probabilities))
    }
}
