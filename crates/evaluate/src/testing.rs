//! Data and assertions that the tests share.

use crate::Predictions;

/// The minimal standard generator from state 42, which R and Python reproduce exactly.
pub(crate) fn uniforms() -> impl Iterator<Item = f64> {
    let states = std::iter::successors(Some(42u64), |state| Some(state * 48271 % 2147483647));
    states.skip(1).map(|state| state as f64 / 2147483647.0)
}

/// Informative, heavily tied probabilities, with weights from 0 to 3.
#[derive(Default)]
pub(crate) struct Example {
    observed: Vec<f64>,
    predicted: Vec<f64>,
    weights: Vec<f64>,
}

impl Example {
    pub(crate) fn classes(classes: usize, rows: usize) -> Self {
        let mut uniforms = uniforms();
        let mut below = |limit: usize| (uniforms.next().unwrap() * limit as f64).floor();
        let mut example = Self::default();
        for _ in 0..rows {
            let class = below(classes);
            example.observed.push(class);
            example.weights.push(below(4));
            let mut votes: Vec<f64> = (0..classes).map(|_| below(4) + 1.0).collect();
            votes[class as usize] += 1.0;
            example.predicted.extend(votes.iter().map(|vote| vote / votes.iter().sum::<f64>()));
        }
        example
    }

    pub(crate) fn predictions(&self) -> Predictions<'_> {
        let classes = self.predicted.len() / self.observed.len();
        Predictions::new(&self.observed, &self.predicted, Some(classes), Some(&self.weights))
            .unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: impl Into<Option<f64>>, expected: f64, relative: f64) {
    let actual = actual.into().expect("a defined figure");
    assert!((actual - expected).abs() <= relative * expected.abs(), "{actual} is not {expected}");
}
