//! A linear model's posterior, in the form that is cheapest to sample.

use likelihood::{Posterior, Prior, Problem, Target};

use crate::collapsed::Collapsed;
use crate::map::fit_from_the_rows;
use crate::reduction::Reduction;
use crate::{Linear, fit_map};

/// Calls `sample` with the posterior, the same distribution as a target, and that target's modes.
///
/// A gaussian's rows are reduced first. For a `joint` sampler, which moves all coordinates at
/// once, its target under a normal prior is σ's marginal beside independent scores.
pub fn with_posterior<R>(
    problem: &Problem,
    prior: &Prior,
    joint: bool,
    sample: impl FnOnce(Posterior, &dyn Target, &[Vec<f64>]) -> R,
) -> R {
    let model = Linear::of(problem);
    let reduction = problem.family.has_scale().then(|| Reduction::new(problem));
    let reduced = reduction.as_ref().map(|reduction| reduction.problem(problem));
    let posterior = Posterior { likelihood: model.on(reduced.as_ref().unwrap_or(problem)), prior };
    if let Some(reduction) = reduction.filter(|_| joint && !prior.is_hierarchical()) {
        let collapsed = Collapsed::new(&reduction, prior);
        return sample(posterior, &collapsed, &collapsed.modes());
    }
    // Otherwise the log density is concave, and has one mode.
    let may_have_two = prior.is_hierarchical() || problem.family.has_scale();
    let second = may_have_two.then(|| fit_from_the_rows(problem, prior));
    let fits = [fit_map(problem, prior)].into_iter().chain(second);
    let modes: Vec<_> = fits.map(|fit| posterior.position(&fit.theta, fit.sigma)).collect();
    sample(posterior, &posterior, &modes)
}
