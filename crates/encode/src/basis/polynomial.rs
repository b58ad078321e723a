//! Polynomials that are orthonormal over the training rows, as R's `poly` makes them.

use serde::{Deserialize, Serialize};

/// The three-term recurrence `p[k+1] = ((x - centre[k]) p[k] - scale[k-1] p[k-1]) / scale[k]`.
/// Scaling at every step keeps high degrees of large values from overflowing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Orthogonal {
    /// The polynomial of degree 0.
    constant: f64,
    /// The centre and scale of each step.
    steps: Vec<(f64, f64)>,
}

/// The last two polynomials in every row.
struct Recurrence {
    previous: Vec<f64>,
    current: Vec<f64>,
    scale: f64,
}

impl Recurrence {
    fn start(constant: f64, rows: usize) -> Self {
        Self { previous: vec![0.0; rows], current: vec![constant; rows], scale: 0.0 }
    }

    fn unscaled_next(&self, x: &[f64], centre: f64) -> Vec<f64> {
        (0..x.len())
            .map(|row| (x[row] - centre) * self.current[row] - self.scale * self.previous[row])
            .collect()
    }

    fn advance(&mut self, mut next: Vec<f64>, scale: f64) {
        next.iter_mut().for_each(|value| *value /= scale);
        self.previous = std::mem::replace(&mut self.current, next);
        self.scale = scale;
    }
}

impl Orthogonal {
    pub(super) fn learn(degree: usize, x: &[f64], weights: Option<&[f64]>) -> Result<Self, String> {
        let mut distinct = Vec::new();
        for &value in x {
            if distinct.len() <= degree && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        if distinct.len() <= degree {
            return Err(format!(
                "a polynomial of degree {degree} needs more than the {} distinct values here",
                distinct.len()
            ));
        }
        let sum = |term: &dyn Fn(usize) -> f64| -> f64 {
            (0..x.len()).map(|row| weights.map_or(1.0, |weights| weights[row]) * term(row)).sum()
        };
        let constant = sum(&|_| 1.0).sqrt().recip();
        let (mut recurrence, mut steps) = (Recurrence::start(constant, x.len()), Vec::new());
        for _ in 0..degree {
            // Summing about a value of the data keeps the digits of a column far from zero.
            let centre = x[0] + sum(&|row| (x[row] - x[0]) * recurrence.current[row].powi(2));
            let next = recurrence.unscaled_next(x, centre);
            let scale = sum(&|row| next[row].powi(2)).sqrt();
            recurrence.advance(next, scale);
            steps.push((centre, scale));
        }
        let learnt = Self { constant, steps };
        if learnt.is_consistent() {
            Ok(learnt)
        } else {
            Err("the values are too extreme for a polynomial".to_owned())
        }
    }

    pub(super) fn degree(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.constant.is_finite()
            && self.steps.iter().all(|&(centre, scale)| centre.is_finite() && scale.is_normal())
    }

    pub(super) fn columns(&self, x: &[f64]) -> Vec<Vec<f64>> {
        let mut recurrence = Recurrence::start(self.constant, x.len());
        let column = |&(centre, scale): &(f64, f64)| {
            recurrence.advance(recurrence.unscaled_next(x, centre), scale);
            recurrence.current.clone()
        };
        self.steps.iter().map(column).collect()
    }
}
