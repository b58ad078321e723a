//! Proximal Newton steps within the working set, on a Hessian that is kept while it serves.

use super::curvature::Hessian;
use super::quadratic::Quadratic;
use super::state::State;

/// The work budget of one descent, in Newton steps and in sweeps.
const MOST_STEPS: usize = 1000;
const MOST_SWEEPS: usize = 100_000;

/// The Hessian at some earlier fit. Only the speed of convergence depends on its age.
#[derive(Default)]
pub(super) struct Newton<'a> {
    hessian: Option<Hessian<'a>>,
    /// The work that a fresh Hessian would have saved.
    wasted: usize,
}

impl<'a> Newton<'a> {
    /// Steps until no score in the working set is wrong by more than `tolerance`, and says whether
    /// it got there. The coefficients `guess` are tried first.
    pub(super) fn descend(
        &mut self,
        state: &mut State<'a>,
        mut guess: Option<Vec<f64>>,
        tolerance: f64,
    ) -> bool {
        // On a sum of squares, the first step can start from the guess without a pass over the rows.
        if let Some(guess) = guess.take_if(|_| !state.loss.is_quadratic()) {
            search_line(state, &state.gather(&guess), 1);
        }
        let (mut sweeps_left, mut previous) = (MOST_SWEEPS, f64::INFINITY);
        for count in 0..MOST_STEPS {
            let violation = state.violation();
            if violation <= tolerance || !violation.is_finite() || sweeps_left == 0 {
                return violation <= tolerance;
            }
            let mut hessian = self.take_hessian(state, violation >= previous);
            // A model that is only approximate is not worth minimising exactly.
            let share = if state.loss.is_quadratic() { 0.0 } else { 0.03 };
            let step_tolerance = (share * violation).max(tolerance / 2.0);
            let sweeps = self.step(state, &mut hessian, guess.take(), step_tolerance, sweeps_left);
            // A fresh Hessian would have finished in about one step.
            if count >= 1 {
                let pass = 2 * hessian.cost_through_rows() + state.loss.cost();
                self.wasted += pass + sweeps * hessian.len().pow(2);
            }
            self.hessian = Some(hessian);
            (sweeps_left, previous) = (sweeps_left.saturating_sub(sweeps), violation);
        }
        false
    }

    /// The Hessian over the working set, renewed once its age has cost as much as a new one.
    fn take_hessian(&mut self, state: &State<'a>, has_stalled: bool) -> Hessian<'a> {
        let serves = |hessian: &Hessian| {
            state.loss.is_quadratic() || (!has_stalled && self.wasted < hessian.cost_to_renew())
        };
        let mut hessian = self.hessian.take().filter(serves).unwrap_or_else(|| {
            self.wasted = 0;
            Hessian::new(state.loss.curvature())
        });
        hessian.extend(state.working[hessian.len()..].iter().map(|&index| state.coordinate(index)));
        hessian
    }

    /// Takes one step, and returns the sweeps that it needed.
    fn step(
        &mut self,
        state: &mut State,
        hessian: &mut Hessian,
        guess: Option<Vec<f64>>,
        tolerance: f64,
        budget: usize,
    ) -> usize {
        let (start, scores) = (&state.gather(&state.coefficients), &state.gather(&state.scores));
        let penalties =
            &state.working.iter().map(|&index| state.penalty(index)).collect::<Vec<_>>();
        let mut target = guess.map_or_else(|| start.clone(), |guess| state.gather(&guess));
        let quadratic = Quadratic { hessian, start, scores, penalties, tolerance };
        let sweeps = quadratic.minimise(&mut target, budget);
        if state.loss.is_quadratic() {
            for (position, &index) in state.working.iter().enumerate() {
                state.coefficients[index] = target[position];
                state.scores[index] -= hessian.product(position);
                let mean_score = scores[position].midpoint(state.scores[index]);
                state.value -= (target[position] - start[position]) * mean_score;
            }
        } else if !search_line(state, &target, 60) {
            // A Hessian that overshoots is renewed, whatever that costs.
            self.wasted = usize::MAX / 2;
        }
        sweeps
    }
}

/// Moves the working set towards `target`, halving the step until the objective does not rise,
/// or else stays. Says whether the whole step was taken.
fn search_line(state: &mut State, target: &[f64], tries: i32) -> bool {
    let start = state.gather(&state.coefficients);
    let limit = state.objective() + 1e-13 * state.value.abs() + 10.0 * state.loss.rounding;
    let is_good = |&share: &f64| {
        for ((&index, start), target) in state.working.iter().zip(&start).zip(target) {
            state.coefficients[index] = (1.0 - share) * start + share * target;
        }
        state.value = state.evaluate();
        state.objective() <= limit
    };
    let taken = (0..tries).map(|halvings| 0.5_f64.powi(halvings)).chain([0.0]).find(is_good);
    state.score_working();
    taken == Some(1.0)
}
