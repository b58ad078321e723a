//! Conjugate gradients over the coefficients that are not held at zero, keeping their signs.

use super::curvature::Hessian;

/// A direction with less than this share of its coordinates' own curvature counts as flat.
const FLAT: f64 = 1e-14;

/// A search in progress.
pub(super) struct Face {
    /// Those of one term lie together.
    free: Vec<Free>,
    /// The squared size of the last slopes; infinite to start the directions afresh.
    previous: f64,
}

/// A coefficient that may move.
struct Free {
    /// Its position in the working set.
    index: usize,
    term: usize,
    is_penalised: bool,
    /// How fast the objective falls as it grows.
    slope: f64,
    /// The slope, preconditioned.
    pull: f64,
    direction: f64,
    /// Its part of the Hessian times the direction.
    bend: f64,
}

impl Face {
    /// Starts at `values`, after shifting them in ways that lower the penalty and change no score.
    pub(super) fn new(
        hessian: &Hessian,
        values: &mut [f64],
        penalties: &[f64],
        score: impl Fn(usize) -> f64,
    ) -> Self {
        let term = |index: usize| hessian.coordinate(index).term.index;
        let mut order: Vec<_> = (0..values.len()).collect();
        if hessian.slots() > 1 {
            order.sort_by_key(|&index| term(index));
            let terms = order.chunk_by(|&a, &b| term(a) == term(b));
            terms.filter(|all| all.len() == hessian.slots()).for_each(|all| centre(values, all));
        }
        order.retain(|&index| values[index] != 0.0 || penalties[index] == 0.0);
        let free = |index: usize| Free {
            index,
            term: term(index),
            is_penalised: penalties[index] > 0.0,
            slope: score(index) - penalties[index].copysign(values[index]),
            pull: 0.0,
            direction: 0.0,
            bend: 0.0,
        };
        Self { free: order.into_iter().map(free).collect(), previous: f64::INFINITY }
    }

    pub(super) fn len(&self) -> usize {
        self.free.len()
    }

    pub(super) fn steepest(&self) -> f64 {
        self.free.iter().map(|free| free.slope.abs()).fold(0.0, f64::max)
    }

    /// Follows the next direction to its minimum, or until a coefficient reaches zero and leaves.
    /// Says whether there was either to reach.
    pub(super) fn advance(&mut self, hessian: &mut Hessian, values: &mut [f64]) -> bool {
        self.precondition(hessian);
        let size: f64 = self.free.iter().map(|free| free.slope * free.pull).sum();
        let kept = size / std::mem::replace(&mut self.previous, size);
        self.free.iter_mut().for_each(|free| free.direction = free.pull + kept * free.direction);
        let to_minimum = size / self.curvature_along(hessian);
        let blocked = self.first_zero(values).filter(|&(_, length)| length < to_minimum);
        let length = blocked.map_or(to_minimum, |(_, length)| length);
        if !length.is_finite() {
            return false;
        }
        for free in &mut self.free {
            values[free.index] += length * free.direction;
            free.slope -= length * free.bend;
        }
        if let Some((position, _)) = blocked {
            values[self.free.remove(position).index] = 0.0;
            self.previous = f64::INFINITY;
        }
        true
    }

    /// Divides by the diagonal. Moving a term's slopes in several classes together is resisted
    /// only by the other classes, which can be rare, so that direction gets a part of its own.
    fn precondition(&mut self, hessian: &Hessian) {
        for classes in self.free.chunk_by_mut(|a, b| a.term == b.term) {
            let mut together = 0.0;
            if classes.len() > 1 {
                let slope: f64 = classes.iter().map(|free| free.slope).sum();
                together = slope / hessian.joint_curvature(classes.iter().map(|free| free.index));
            }
            for free in classes {
                free.pull = free.slope / hessian.diagonal[free.index] + together;
            }
        }
    }

    /// Sets each `bend`, and returns the curvature along the direction; 0 if it is flat.
    fn curvature_along(&mut self, hessian: &mut Hessian) -> f64 {
        hessian.clear();
        self.free.iter().for_each(|free| hessian.add(free.index, free.direction));
        let (mut along, mut apart) = (0.0, 0.0);
        for free in &mut self.free {
            free.bend = hessian.product(free.index);
            along += free.direction * free.bend;
            apart += free.direction.powi(2) * hessian.diagonal[free.index];
        }
        if along > FLAT * apart { along } else { 0.0 }
    }

    /// The position of the penalised coefficient that the direction brings to zero first, and when.
    fn first_zero(&self, values: &[f64]) -> Option<(usize, f64)> {
        (self.free.iter().enumerate())
            .filter(|(_, free)| free.is_penalised && values[free.index] * free.direction < 0.0)
            .map(|(position, free)| (position, -values[free.index] / free.direction))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// Only the differences of a term's slopes between classes matter to the likelihood, and their
/// penalty is least when their median is zero.
fn centre(values: &mut [f64], classes: &[usize]) {
    let mut sorted: Vec<_> = classes.iter().map(|&index| values[index]).collect();
    sorted.sort_by(f64::total_cmp);
    let (low, high) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]);
    let median = if low.abs() < high.abs() { low } else { high };
    classes.iter().for_each(|&index| values[index] -= median);
}
