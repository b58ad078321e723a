//! A gaussian problem's rows, reduced to one more than its terms.

use design::{Columns, Dataset, Scaling};
use faer::{Col, Mat};
use likelihood::{Optimum, Problem, Stopping, Units, maximise};

use crate::factor::Factor;
use crate::linear::Linear;

/// An exact fit is given this much residual variance on the scaled outcome, the size of rounding.
const SMALLEST_VARIANCE: f64 = 1e-26;

/// The least-squares solution and its residual sum of squares. The steps after the first refine
/// it against the rows themselves, which recovers the digits that forming XᵀX loses.
pub(crate) fn least_squares(problem: &Problem, gram: &Factor) -> (Optimum, f64) {
    let model = Linear::of(problem);
    let objective = |theta: &[f64], gradient: &mut [f64]| model.on(problem).at(theta, gradient);
    let stopping = Stopping { gain: 1e-27 * problem.count, iterations: 3 };
    let best = maximise(
        objective,
        Optimum::at(objective, vec![0.0; model.terms]),
        |gradient| gram.solve(gradient),
        stopping,
        |_| true,
    );
    let squares = (-2.0 * best.value).max(SMALLEST_VARIANCE * problem.count);
    (best, squares)
}

/// The residual sum of squares of any coefficients, as `squares + |outcome − root θ|²`.
#[derive(Clone, Debug)]
pub(crate) struct Reduction {
    pub(crate) root: Mat<f64>,
    pub(crate) outcome: Col<f64>,
    pub(crate) squares: f64,
    pub(crate) count: f64,
}

impl Reduction {
    /// Reduces a problem whose family has a scale.
    pub(crate) fn new(problem: &Problem) -> Self {
        let factor = Factor::new(problem.matrix.gram(problem.weights()));
        let (best, squares) = least_squares(problem, &factor);
        let root = factor.root();
        Self { outcome: &root * Col::from_iter(best.theta), root, squares, count: problem.count }
    }

    /// A problem with the same likelihood as `original`, at a cost that ignores its rows.
    pub(crate) fn problem(&self, original: &Problem) -> Problem {
        let terms = self.root.ncols();
        let x = Columns::dense(
            terms + 1,
            self.root.col_iter().map(|column| column.iter().copied().chain([0.0]).collect()),
        );
        let y = self.outcome.iter().copied().chain([self.squares.sqrt()]).collect();
        let mut reduced = Problem::in_units(
            &Dataset::new(x, y),
            original.family,
            Units::of_predictors(Scaling::identity(terms, false)),
        );
        reduced.count = self.count;
        reduced
    }
}
