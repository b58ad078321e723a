//! Moves from one penalty to the next: a warm start, a working set, and a check of the rest.

use super::Point;
use super::loss::Loss;
use super::newton::Newton;
use super::state::State;
use super::terms::Term;

/// A far penalty is approached by this ratio, so that each start is warm and the strong rule bites.
const STRIDE: f64 = 0.7;

/// How closely the optimality conditions must hold.
#[derive(Clone, Copy)]
pub(super) enum Precision {
    Path,
    Full,
}

/// The fit at the latest penalty.
pub(super) struct Solver<'a> {
    terms: &'a [Term],
    state: State<'a>,
    newton: Newton<'a>,
    /// Whether the working set takes every coefficient from the start.
    takes_all: bool,
    /// The penalty before the latest, and its coefficients.
    earlier: (f64, Vec<f64>),
    null: Null,
}

/// What the fit without slopes tells of the problem's size.
#[derive(Default)]
struct Null {
    lambda: f64,
    value: f64,
    /// How much lower the value would be if every row were fitted perfectly.
    excess: f64,
    residual_size: f64,
}

impl<'a> Solver<'a> {
    /// Starts from the fit without slopes, to serve about `points` penalties.
    pub(super) fn new(terms: &'a [Term], loss: Loss<'a>, points: usize) -> Self {
        // The whole Hessian of a sum of squares replaces two passes over the rows at each point.
        let takes_all = loss.is_quadratic() && terms.len() <= 8 * points;
        let (state, newton) = (State::new(terms, loss), Newton::default());
        let null = Null { residual_size: state.loss.residual_size(), ..Null::default() };
        let mut solver = Self { terms, state, newton, takes_all, earlier: (0.0, vec![]), null };
        solver.descend(None, solver.tolerance(Precision::Full));
        let state = &mut solver.state;
        state.value = state.evaluate();
        state.score_resting();
        state.lambda = state.largest_resting();
        solver.earlier = (f64::INFINITY, state.coefficients.clone());
        solver.null = Null {
            lambda: state.lambda,
            value: state.value,
            excess: state.value - state.loss.saturated(),
            residual_size: state.loss.residual_size(),
        };
        solver
    }

    /// The least penalty that leaves every slope zero, or `None` if they are zero without one.
    pub(super) fn largest_lambda(&self) -> Option<f64> {
        Some(self.null.lambda).filter(|&lambda| lambda > self.tolerance(Precision::Full))
    }

    /// Moves down to a penalty.
    pub(super) fn fit(&mut self, lambda: f64, precision: Precision) -> Point {
        while STRIDE * self.state.lambda > lambda.max(1e-6 * self.null.lambda) {
            self.solve((STRIDE * self.state.lambda).min(self.null.lambda), Precision::Path);
        }
        let converged =
            if lambda > 0.0 { self.solve(lambda, precision) } else { self.solve_unpenalised() };
        let explained = (self.null.value - self.state.value) / self.null.excess;
        let deviance_explained = if explained.is_finite() { explained } else { 0.0 };
        let coefficients = self.state.loss.raw_coefficients(self.terms, &self.state.coefficients);
        let converged = converged && coefficients.iter().all(|value| value.is_finite());
        Point { lambda, coefficients, deviance_explained, converged }
    }

    /// With no penalty there may be no minimum: the scores vanish as the coefficients run away.
    fn solve_unpenalised(&mut self) -> bool {
        self.solve(0.0, Precision::Path);
        let rough = self.state.coefficients.clone();
        let has_settled = |fine: &[f64]| rough.iter().zip(fine).all(|(a, b)| (a - b).abs() < 0.1);
        self.solve(0.0, Precision::Full)
            && (self.state.loss.is_quadratic() || has_settled(&self.state.coefficients))
    }

    fn solve(&mut self, lambda: f64, precision: Precision) -> bool {
        let mut guess = self.extrapolate(lambda);
        self.earlier = (self.state.lambda, self.state.coefficients.clone());
        // The sequential strong rule (Tibshirani and others, 2012).
        let likely_from = if self.takes_all { -1.0 } else { 2.0 * lambda - self.state.lambda };
        self.state.lambda = lambda;
        if self.state.prune(likely_from) {
            self.newton = Newton::default();
        }
        self.state.admit(likely_from);
        loop {
            let converged = self.descend(guess.take(), self.tolerance(precision));
            self.state.score_resting();
            if !converged || !self.state.admit(lambda) {
                return converged;
            }
        }
    }

    fn descend(&mut self, guess: Option<Vec<f64>>, tolerance: f64) -> bool {
        self.newton.descend(&mut self.state, guess, tolerance)
    }

    /// Continues each coefficient's line through the last two fits, stopping at zero.
    fn extrapolate(&self, lambda: f64) -> Option<Vec<f64>> {
        let (earlier_lambda, earlier) = &self.earlier;
        let reach = (self.state.lambda - lambda) / (earlier_lambda - self.state.lambda);
        let next = |(&latest, earlier): (&f64, &f64)| {
            let next = latest + reach.min(1.0) * (latest - earlier);
            if next * latest > 0.0 { next } else { 0.0 }
        };
        (reach > 0.0).then(|| self.state.coefficients.iter().zip(earlier).map(next).collect())
    }

    /// The error allowed in a score.
    fn tolerance(&self, precision: Precision) -> f64 {
        let size = self.null.residual_size;
        let allowed = match precision {
            Precision::Path => (2e-2 * self.state.lambda).min(5e-5 * size).max(1e-8 * size),
            Precision::Full => 1e-11 * size,
        };
        allowed + self.state.loss.rounding
    }
}
