//! The current coefficients and their scores, and the working set of those that may move.

use super::curvature::Coordinate;
use super::loss::Loss;
use super::quadratic::violation;
use super::terms::{Term, products};

/// A fit in progress. Coefficients are standardised and laid out `[term][slot]`.
pub(super) struct State<'a> {
    pub loss: Loss<'a>,
    pub lambda: f64,
    /// The value of the loss, up to a constant.
    pub value: f64,
    pub coefficients: Vec<f64>,
    /// The slope of the mean log-likelihood in each coefficient; may be old outside `working`.
    pub scores: Vec<f64>,
    /// The coefficients that may move, in the order in which they were admitted.
    pub working: Vec<usize>,
    coordinates: Vec<Coordinate<'a>>,
    /// The other slopes, all zero, each with its slot's `drift` when it was last scored.
    resting: Vec<(usize, f64)>,
    /// How far each slot's residuals have travelled, from each check of the resting to the next.
    drift: Vec<f64>,
    checked_residuals: Vec<Vec<f64>>,
    /// Each slot's sum of terms in each row.
    sums: Vec<Vec<f64>>,
}

/// The drift of a slope whose score is unknown.
const NEVER_SCORED: f64 = f64::NEG_INFINITY;

impl<'a> State<'a> {
    /// No slopes, and roughly the right intercepts.
    pub(super) fn new(terms: &'a [Term], loss: Loss<'a>) -> Self {
        let slots = loss.slots();
        let in_slots = |term| (0..slots).map(move |slot| Coordinate { term, slot });
        let coordinates: Vec<_> = terms.iter().flat_map(in_slots).collect();
        let first_slope = coordinates.partition_point(|coordinate| coordinate.term.index == 0);
        let intercepts = if first_slope > 0 { loss.rough_intercepts() } else { Vec::new() };
        // Of many classes the first keeps an intercept of zero, since only differences matter.
        let free = first_slope - intercepts.len()..first_slope;
        let mut coefficients = vec![0.0; coordinates.len()];
        coefficients[free.clone()].copy_from_slice(&intercepts);
        let mut state = Self {
            lambda: 0.0,
            value: 0.0,
            coefficients,
            scores: vec![0.0; coordinates.len()],
            working: free.collect(),
            resting: (first_slope..coordinates.len()).map(|index| (index, NEVER_SCORED)).collect(),
            coordinates,
            drift: vec![0.0; slots],
            checked_residuals: loss.residuals.clone(),
            sums: loss.residuals.clone(),
            loss,
        };
        state.value = state.evaluate();
        state.score_working();
        state
    }

    pub(super) fn coordinate(&self, index: usize) -> Coordinate<'a> {
        self.coordinates[index]
    }

    /// The working set's part of a value for every coefficient.
    pub(super) fn gather(&self, all: &[f64]) -> Vec<f64> {
        self.working.iter().map(|&index| all[index]).collect()
    }

    fn is_slope(&self, index: usize) -> bool {
        self.coordinates[index].term.index > 0
    }

    pub(super) fn penalty(&self, index: usize) -> f64 {
        if self.is_slope(index) { self.lambda } else { 0.0 }
    }

    pub(super) fn objective(&self) -> f64 {
        let penalty = |&index: &usize| self.penalty(index) * self.coefficients[index].abs();
        self.value + self.working.iter().map(penalty).sum::<f64>()
    }

    /// The largest failure of the optimality conditions in the working set.
    pub(super) fn violation(&self) -> f64 {
        let violation = |&index: &usize| {
            violation(self.coefficients[index], self.scores[index], self.penalty(index))
        };
        let worse = |a: f64, b: f64| if a > b || a.is_nan() { a } else { b };
        self.working.iter().map(violation).fold(0.0, worse)
    }

    /// Brings the loss to the current coefficients, and returns its value.
    pub(super) fn evaluate(&mut self) -> f64 {
        self.sums.iter_mut().for_each(|sums| sums.fill(0.0));
        for &index in self.working.iter().filter(|&&index| self.coefficients[index] != 0.0) {
            let Coordinate { term, slot } = self.coordinates[index];
            term.add_to(&mut self.sums[slot], self.coefficients[index], []);
        }
        self.loss.move_to(&self.sums)
    }

    pub(super) fn score_working(&mut self) {
        let cost = self.working.iter().map(|&index| self.coordinates[index].term.cost()).sum();
        let scores = products(&self.working, cost, |&index| self.score(index));
        self.working.iter().zip(scores).for_each(|(&index, score)| self.scores[index] = score);
    }

    fn score(&self, index: usize) -> f64 {
        let Coordinate { term, slot } = self.coordinates[index];
        term.dot([&self.loss.residuals[slot]])
    }

    /// Scores each resting slope that could now exceed the penalty. By Cauchy-Schwarz, a score
    /// moves by at most the size of its term times the distance that the residuals have moved.
    pub(super) fn score_resting(&mut self) {
        if self.resting.is_empty() {
            return;
        }
        // Steps on a sum of squares leave the residuals behind.
        if self.loss.is_quadratic() {
            self.evaluate();
        }
        for (slot, checked) in self.checked_residuals.iter_mut().enumerate() {
            self.drift[slot] += self.loss.distance(&self.loss.residuals[slot], checked);
            checked.clone_from(&self.loss.residuals[slot]);
        }
        for (index, scored_at) in &mut self.resting {
            let Coordinate { term, slot } = self.coordinates[*index];
            let most = self.scores[*index].abs() + term.size * (self.drift[slot] - *scored_at);
            if most > self.lambda {
                self.scores[*index] = term.dot([&self.loss.residuals[slot]]);
                *scored_at = self.drift[slot];
            }
        }
    }

    /// The largest score of a resting slope.
    pub(super) fn largest_resting(&self) -> f64 {
        self.resting.iter().map(|&(index, _)| self.scores[index].abs()).fold(0.0, f64::max)
    }

    /// Admits the resting slopes whose score exceeds `least`, and says whether there were any.
    /// The resting must have been checked since the last step.
    pub(super) fn admit(&mut self, least: f64) -> bool {
        let admitted: Vec<_> =
            self.resting.extract_if(.., |(index, _)| self.scores[*index].abs() > least).collect();
        for &(index, scored_at) in &admitted {
            self.working.push(index);
            if scored_at != self.drift[self.coordinates[index].slot] {
                self.scores[index] = self.score(index);
            }
        }
        !admitted.is_empty()
    }

    /// Rests the slopes that are zero and score no more than `least`, if they are enough to be
    /// worth a new Hessian. Says whether it did.
    pub(super) fn prune(&mut self, least: f64) -> bool {
        let (idle, kept): (Vec<_>, Vec<_>) = self.working.iter().partition(|&&index| {
            self.is_slope(index)
                && self.coefficients[index] == 0.0
                && self.scores[index].abs() <= least
        });
        let is_worthwhile = idle.len() > kept.len() / 2 + 16;
        if is_worthwhile {
            self.resting.extend(idle.into_iter().map(|index| (index, NEVER_SCORED)));
            self.working = kept;
        }
        is_worthwhile
    }
}
