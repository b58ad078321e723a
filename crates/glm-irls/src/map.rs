//! The default prior, and the mode of a posterior.

use design::Scaling;
use likelihood::{Belief, Family, Optimum, Posterior, Prior, Problem, Stopping, Target};

use crate::Linear;
use crate::collapsed::Collapsed;
use crate::factor::Factor;
use crate::irls::{FINAL_GAIN, PointFit, climb, null_start, steps_per_round};
use crate::reduction::Reduction;

/// Normal(0, `sd`²) on each scaled slope and on the output at the column means, for every class
/// alike. The beliefs are laid out like the parameters: term, then output.
pub fn default_beliefs(scaling: &Scaling, family: Family, sd: f64) -> Vec<Belief> {
    let slopes = (1..)
        .zip(&scaling.columns)
        .map(|(term, column)| (term, column.mean))
        .filter(|&(_, mean)| mean != 0.0);
    let at_the_means = scaling.intercept.then(|| [(0, 1.0)].into_iter().chain(slopes).collect());
    let rows = at_the_means
        .into_iter()
        .chain((scaling.first_slope()..scaling.terms()).map(|term| vec![(term, 1.0)]));
    rows.flat_map(|row| Belief::normal(row, 0.0, sd).of_outputs(0, family)).collect()
}

/// The posterior mode, with the inverse curvature there as its covariance.
///
/// A gaussian's σ is the mode of its marginal posterior: the joint mode is zero whenever the
/// model can interpolate.
pub fn fit_map(problem: &Problem, prior: &Prior) -> PointFit {
    if !problem.family.has_scale() {
        return mode_given(problem, problem, prior, (null_start(problem), 1.0));
    }
    let reduction = Reduction::new(problem);
    let ln_sigma = Collapsed::new(&reduction, prior).modes()[0][problem.matrix.terms()];
    let rows = reduction.problem(problem);
    mode_given(&rows, problem, prior, (null_start(&rows), ln_sigma.exp()))
}

/// The mode nearest to what the rows alone would say. A prior with heavy tails, or with a σ to
/// take the blame, can have another one near its own centre.
pub(crate) fn fit_from_the_rows(problem: &Problem, prior: &Prior) -> PointFit {
    const VAGUE_SD: f64 = 1e4;
    let vague = Prior::normal(default_beliefs(&problem.units.x, problem.family, VAGUE_SD));
    let PointFit { theta, sigma, .. } = fit_map(problem, &vague);
    mode_given(problem, problem, prior, (theta, sigma))
}

/// Climbs from `theta` with σ fixed, on `rows`, which have the same likelihood as `original`.
fn mode_given(
    rows: &Problem,
    original: &Problem,
    prior: &Prior,
    (theta, sigma): (Vec<f64>, f64),
) -> PointFit {
    let model = Linear::of(rows);
    let posterior = Posterior { likelihood: model.on(rows), prior };
    let objective =
        |theta: &[f64], gradient: &mut [f64]| posterior.given_sigma::<f64>(theta, sigma, gradient);
    let curvature = |theta: &[f64]| {
        posterior.curvature(&[posterior.position(theta, sigma)]).swap_remove(0).matrix
    };
    let start = Optimum::at(objective, theta);
    let factor = Factor::new(curvature(&start.theta));
    // A near-exact fit leaves the gradient with rounding error that grows as σ shrinks.
    let gain = FINAL_GAIN.max(1e-28 * rows.count / (sigma * sigma));
    let round = Stopping { gain, iterations: steps_per_round(rows) };
    let (best, factor) = climb(objective, curvature, (start, factor), round, f64::INFINITY);
    PointFit {
        covariance: factor.inverse(),
        sigma,
        log_likelihood: original
            .full_log_likelihood(posterior.likelihood.value(&best.theta), sigma),
        iterations: best.iterations,
        converged: best.converged,
        theta: best.theta,
    }
}
