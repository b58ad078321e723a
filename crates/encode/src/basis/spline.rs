//! Natural cubic splines, in the same basis as R's `splines::ns`.
//!
//! The cubic B-splines, less the first, are rotated so that two of them carry all the curvature at the two ends.
//! The others are the basis. Beyond the ends it continues in a straight line.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spline {
    /// The two ends, with the inner knots between them.
    knots: Vec<f64>,
}

impl Spline {
    pub(super) fn new(knots: Vec<f64>) -> Result<Self, String> {
        let spline = Self { knots };
        if spline.is_consistent() {
            return Ok(spline);
        }
        let knots = crate::note::list(&spline.knots);
        Err(format!(
            "a spline's ends and knots must rise, but they are {knots}; ask for fewer, or give knots = c(...)"
        ))
    }

    pub(super) fn size(&self) -> usize {
        self.knots.len() - 1
    }

    pub(super) fn is_consistent(&self) -> bool {
        self.knots.len() >= 2
            && self.knots.iter().all(|knot| knot.is_finite())
            && self.knots.is_sorted_by(|a, b| a < b)
    }

    pub(super) fn columns(&self, x: &[f64]) -> Vec<Vec<f64>> {
        let (low, high) = (self.knots[0], self.knots[self.size()]);
        let padded = [&[low; 3], self.knots.as_slice(), &[high; 3]].concat();
        let at = |x: f64, derivative: usize| {
            let mut values = vec![0.0; self.size() + 3];
            add_b_splines(&padded, x, derivative, 1.0, &mut values);
            values.split_off(1)
        };
        let first = Reflection::onto_axis(at(low, 2));
        let mut curvature = at(high, 2);
        first.apply(&mut curvature);
        let second = Reflection::onto_axis(curvature.split_off(1));

        let mut columns: Vec<Vec<f64>> =
            (0..self.size()).map(|_| Vec::with_capacity(x.len())).collect();
        let mut values = vec![0.0; self.size() + 3];
        for &x in x {
            let inside = x.clamp(low, high);
            values.fill(0.0);
            add_b_splines(&padded, inside, 0, 1.0, &mut values);
            if x != inside {
                add_b_splines(&padded, inside, 1, x - inside, &mut values);
            }
            first.apply(&mut values[1..]);
            second.apply(&mut values[2..]);
            columns.iter_mut().zip(&values[3..]).for_each(|(column, &value)| column.push(value));
        }
        columns
    }
}

/// Adds `factor` times a derivative of each cubic B-spline at `x` to `sums`, by de Boor's recurrence.
fn add_b_splines(knots: &[f64], x: f64, derivative: usize, factor: f64, sums: &mut [f64]) {
    let interval = knots.partition_point(|&knot| knot <= x).clamp(4, sums.len()) - 1;
    let mut values = [1.0, 0.0, 0.0, 0.0];
    for degree in 1..=3 {
        let mut carried = 0.0;
        for (index, value) in values.iter_mut().enumerate().take(degree) {
            let (left, right) = (knots[interval + 1 + index - degree], knots[interval + 1 + index]);
            let share = *value / (right - left);
            let (down, up) = if degree + derivative > 3 {
                (-(degree as f64), degree as f64)
            } else {
                (right - x, x - left)
            };
            *value = carried + down * share;
            carried = up * share;
        }
        values[degree] = carried;
    }
    sums[interval - 3..].iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// A Householder reflection, with the sign that R's `qr` chooses.
struct Reflection(Vec<f64>);

impl Reflection {
    fn onto_axis(mut vector: Vec<f64>) -> Self {
        let norm = vector.iter().fold(0.0_f64, |norm, &value| norm.hypot(value));
        let norm = if vector[0] < 0.0 { -norm } else { norm };
        vector.iter_mut().for_each(|value| *value /= norm);
        vector[0] += 1.0;
        Self(vector)
    }

    fn apply(&self, values: &mut [f64]) {
        let along = self.0.iter().zip(&*values).map(|(a, b)| a * b).sum::<f64>() / self.0[0];
        values.iter_mut().zip(&self.0).for_each(|(value, direction)| *value -= along * direction);
    }
}
