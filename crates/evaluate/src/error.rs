//! Why rows cannot be split or scored.

/// Past this, a float no longer holds every whole number.
const MAX_FREQUENCY: f64 = (1u64 << 53) as f64;

/// A request that the data cannot meet.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Fewer than two folds were asked for.
    #[error("cross-validation needs at least 2 folds, not {folds}")]
    TooFewFolds {
        /// The number asked for.
        folds: usize,
    },
    /// There is too little to put in each fold.
    #[error("{folds} folds need at least {needed} {units}, but the data have {found}")]
    TooFewUnits {
        /// The number of folds.
        folds: usize,
        /// What is dealt into folds: "rows", "clusters" or "distinct times".
        units: &'static str,
        /// How many the folds need.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// Two inputs disagree about the number of rows.
    #[error("expected {expected} {what}, but found {found}")]
    Length {
        /// The input at fault.
        what: &'static str,
        /// The length that the other inputs imply.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A value is impossible.
    #[error("row {} holds {value}, which is not {expected}", row + 1)]
    Value {
        /// The row, counted from 0.
        row: usize,
        /// The value in it.
        value: f64,
        /// What belongs there.
        expected: &'static str,
    },
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn check_values(
    values: &[f64],
    expected: &'static str,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    let invalid = values.iter().position(|&value| !is_valid(value));
    invalid.map_or(Ok(()), |row| Err(Error::Value { row, value: values[row], expected }))
}

pub(crate) fn check_weights(weights: Option<&[f64]>, rows: usize) -> Result<(), Error> {
    let Some(weights) = weights else { return Ok(()) };
    check_length("weights", rows, weights.len())?;
    let is_frequency =
        |weight: f64| (0.0..=MAX_FREQUENCY).contains(&weight) && weight.fract() == 0.0;
    check_values(weights, "a frequency", is_frequency)
}

pub(crate) fn check_classes(observed: &[f64], classes: usize) -> Result<(), Error> {
    check_values(observed, "a class", |y| (0.0..classes as f64).contains(&y) && y.fract() == 0.0)
}
