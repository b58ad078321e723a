//! Minimises a quadratic plus the penalty.
//!
//! Coordinate descent finds which coefficients are zero, but crawls when columns are correlated.
//! Conjugate gradients then finish on the others, for which the penalty is linear.

use super::curvature::Hessian;
use super::face::Face;

/// Sweeps of coordinate descent between runs of conjugate gradients.
const SWEEPS: usize = 3;
/// The first run of conjugate gradients gives way to sweeps once this many coefficients have hit
/// zero. Later runs persist longer, lest the two methods keep undoing each other's work.
const MOST_DROPPED: usize = 4;

/// How far a coefficient's score is from what it must be at the minimum.
pub(super) fn violation(value: f64, score: f64, penalty: f64) -> f64 {
    if value == 0.0 { score.abs() - penalty } else { (score - penalty.copysign(value)).abs() }
}

/// The loss around `start`, over the working set.
pub(super) struct Quadratic<'s, 'a> {
    pub hessian: &'s mut Hessian<'a>,
    pub start: &'s [f64],
    /// The slope of the log-likelihood at `start`.
    pub scores: &'s [f64],
    /// The penalty on each coordinate.
    pub penalties: &'s [f64],
    /// The largest error in a score to leave.
    pub tolerance: f64,
}

impl Quadratic<'_, '_> {
    /// Moves `values` to the minimum, and returns the sweeps' worth of work spent, which is about
    /// `budget` at most. The Hessian is left holding the step from `start`.
    pub(super) fn minimise(mut self, values: &mut [f64], budget: usize) -> usize {
        self.hold_step_to(values);
        let mut spent = 0;
        for turn in 1.. {
            spent += match turn % (SWEEPS + 1) {
                0 => self.conjugate_gradients(values, turn / (SWEEPS + 1)),
                _ => self.sweep(values),
            };
            let is_off = |(index, &value): (usize, &f64)| {
                violation(value, self.score(index), self.penalties[index]) > self.tolerance
            };
            if spent >= budget || !values.iter().enumerate().rev().any(is_off) {
                break;
            }
        }
        spent
    }

    fn hold_step_to(&mut self, values: &[f64]) {
        self.hessian.clear();
        for (index, (value, start)) in values.iter().zip(self.start).enumerate() {
            self.hessian.add(index, value - start);
        }
    }

    fn score(&self, index: usize) -> f64 {
        self.scores[index] - self.hessian.product(index)
    }

    /// Minimises along each coordinate in turn. The intercepts come last, to take up the shift
    /// left by columns that are not centred.
    fn sweep(&mut self, values: &mut [f64]) -> usize {
        for (index, value) in values.iter_mut().enumerate().rev() {
            let curvature = self.hessian.diagonal[index];
            let pull = self.score(index) + curvature * *value;
            let excess = pull.abs() - self.penalties[index];
            let best = if excess > 0.0 { excess.copysign(pull) / curvature } else { 0.0 };
            self.hessian.add(index, best - *value);
            *value = best;
        }
        1
    }

    /// Moves the coefficients that are not held at zero, without letting any change sign.
    /// Returns the number of products with the Hessian.
    fn conjugate_gradients(&mut self, values: &mut [f64], run: usize) -> usize {
        let mut face = Face::new(self.hessian, values, self.penalties, |index| self.score(index));
        let (size, mut products) = (face.len(), 1);
        while products < run * (2 * size + 10)
            && size - face.len() < run * MOST_DROPPED
            && face.steepest() > self.tolerance / 2.0
            && face.advance(self.hessian, values)
        {
            products += 1;
        }
        self.hold_step_to(values);
        products
    }
}
