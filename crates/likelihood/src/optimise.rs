//! Limited-memory BFGS, for the objectives that have no cheap Hessian.

use std::collections::VecDeque;

use lanes::dispatch;

const MEMORY: usize = 20;
const LINE_SEARCH_TRIALS: usize = 40;

/// When a search ends.
#[derive(Clone, Copy, Debug)]
pub struct Stopping {
    /// It has converged when a step promises to gain less than this.
    pub gain: f64,
    /// It gives up after this many more steps.
    pub iterations: usize,
}

/// Where a search ended.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The best point found.
    pub theta: Vec<f64>,
    /// The objective there.
    pub value: f64,
    /// Its gradient there.
    pub gradient: Vec<f64>,
    /// The steps taken.
    pub iterations: usize,
    /// Whether the stopping rule was met.
    pub converged: bool,
}

impl Optimum {
    /// The start of a search.
    pub fn at(mut objective: impl FnMut(&[f64], &mut [f64]) -> f64, theta: Vec<f64>) -> Self {
        let mut gradient = vec![0.0; theta.len()];
        let value = objective(&theta, &mut gradient);
        Self { theta, value, gradient, iterations: 0, converged: false }
    }
}

/// The inner product.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum: f64, (x, y)| sum.algebraic_add(x * y))
}

#[inline(always)]
fn add_scaled(to: &mut [f64], factor: f64, from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(x, y)| *x += factor * y);
}

/// A step, the fall in the gradient over it, and their inner product.
struct Secant {
    step: Vec<f64>,
    fall: Vec<f64>,
    curvature: f64,
}

/// Maximises `objective(theta, gradient)` from `start`.
///
/// `precondition` multiplies by a guess at the inverse curvature. If that guess is singular, the
/// search never leaves its range, which is how a caller holds a combination of parameters fixed.
/// `proceed` sees each new point and may end the search.
pub fn maximise(
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    start: Optimum,
    precondition: impl Fn(&[f64]) -> Vec<f64>,
    stopping: Stopping,
    mut proceed: impl FnMut(&Optimum) -> bool,
) -> Optimum {
    let last = start.iterations + stopping.iterations;
    let mut best = start;
    let mut secants = VecDeque::new();
    while best.iterations < last {
        let direction =
            dispatch!(lanes::level(), _ => direction(&best.gradient, &secants, &precondition));
        let slope = dot(&direction, &best.gradient);
        best.converged = slope.abs() <= 2.0 * stopping.gain;
        if best.converged {
            break;
        }
        let Some(next) = line_search(&mut objective, &best, &direction, slope) else {
            if secants.is_empty() {
                break;
            }
            secants.clear();
            continue;
        };
        let step: Vec<f64> =
            next.theta.iter().zip(&best.theta).map(|(new, old)| new - old).collect();
        let fall: Vec<f64> =
            best.gradient.iter().zip(&next.gradient).map(|(old, new)| old - new).collect();
        let curvature = dot(&step, &fall);
        if curvature > 0.0 {
            secants.push_front(Secant { step, fall, curvature });
            secants.truncate(MEMORY);
        }
        best = next;
        if !proceed(&best) {
            break;
        }
    }
    best
}

/// The two-loop recursion, with the newest secant first.
#[inline(always)]
fn direction(
    gradient: &[f64],
    secants: &VecDeque<Secant>,
    precondition: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let mut rest = gradient.to_vec();
    let mut shares = Vec::with_capacity(secants.len());
    for secant in secants {
        let share = dot(&secant.step, &rest) / secant.curvature;
        add_scaled(&mut rest, -share, &secant.fall);
        shares.push(share);
    }
    let mut direction = precondition(&rest);
    if let Some(newest) = secants.front() {
        let scale = newest.curvature / dot(&newest.fall, &precondition(&newest.fall));
        direction.iter_mut().for_each(|x| *x *= scale);
    }
    for (secant, share) in secants.iter().zip(shares).rev() {
        let correction = share - dot(&secant.fall, &direction) / secant.curvature;
        add_scaled(&mut direction, correction, &secant.step);
    }
    direction
}

/// Finds a step that meets the weak Wolfe conditions, by doubling and bisection.
fn line_search(
    objective: &mut impl FnMut(&[f64], &mut [f64]) -> f64,
    from: &Optimum,
    direction: &[f64],
    slope: f64,
) -> Option<Optimum> {
    // Near the optimum, gains are lost in the rounding of the value and only slopes can be trusted.
    let rounding = 1e-12 * (1.0 + from.value.abs());
    let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
    let mut accepted = None;
    for _ in 0..LINE_SEARCH_TRIALS {
        let mut next = Optimum { iterations: from.iterations + 1, ..from.clone() };
        add_scaled(&mut next.theta, length, direction);
        next.value = objective(&next.theta, &mut next.gradient);
        let (gain, new_slope) = (next.value - from.value, dot(&next.gradient, direction));
        if gain >= 1e-4 * length * slope || (gain >= -rounding && new_slope >= -0.8 * slope) {
            (low, accepted) = (length, Some(next));
            if new_slope <= 0.9 * slope {
                break;
            }
        } else {
            high = length;
        }
        length = match (low > 0.0, high.is_finite()) {
            (true, true) => f64::midpoint(low, high),
            (true, false) => 3.0 * low,
            (false, _) => 0.3 * high,
        };
    }
    accepted
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
        let (a, b) = (1.0 - x[0], x[1] - x[0] * x[0]);
        gradient.copy_from_slice(&[2.0 * a + 400.0 * b * x[0], -200.0 * b]);
        -(a * a + 100.0 * b * b)
    }

    const TIGHT: Stopping = Stopping { gain: 1e-20, iterations: 200 };

    #[test]
    fn finds_the_top_of_a_curved_ridge() {
        let best = maximise(
            rosenbrock,
            Optimum::at(rosenbrock, vec![-1.2, 1.0]),
            <[f64]>::to_vec,
            TIGHT,
            |_| true,
        );
        assert!(best.converged && best.theta.iter().all(|x| (x - 1.0).abs() < 1e-8), "{best:?}");
    }

    #[test]
    fn a_singular_preconditioner_holds_a_parameter_fixed() {
        let best = maximise(
            rosenbrock,
            Optimum::at(rosenbrock, vec![2.0, 0.0]),
            |gradient| vec![0.0, gradient[1]],
            TIGHT,
            |_| true,
        );
        assert!(
            best.converged && best.theta[0] == 2.0 && (best.theta[1] - 4.0).abs() < 1e-9,
            "{best:?}"
        );
    }
}
