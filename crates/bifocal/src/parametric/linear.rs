//! A glm under a prior: its mode, or its posterior.

use design::Operator;
use evaluate::Reference;
use glm_irls::{Linear, aliased_columns, fit_map, is_separated, with_posterior};
use lanes::Pack;
use likelihood::{Prior, Problem};

use super::predictor::Spread;
use super::sampling::{Plan, Sampling};
use super::{Estimate, FitError, Parametric, Training, priors};
use crate::results::Coefficient;

use crate::{Method, Note, Progress, Spec};

pub(super) fn fit(
    training: &Training,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Estimate, FitError> {
    let Training { data, family, intercept, .. } = *training;
    let names = quantity_names(training);
    let plan = (spec.method() == Some(Method::Bayes))
        .then(|| Plan::new(training, spec, names))
        .transpose()?;
    let merged = plan.as_ref().filter(|_| !family.has_scale()).and_then(|_| data.merged());
    let data = merged.as_ref().unwrap_or(data);
    // An earlier posterior is a prior in its own model's units.
    let problem = match training.prior_from {
        Some(earlier) => Problem::in_units(data, family, earlier.units.clone()),
        None => Problem::new(data, family, intercept),
    };
    let (prior, words) = priors::for_glm(&problem, training, spec)?;
    let estimate = || match plan {
        Some(plan) => sample(&problem, prior, training, plan, progress),
        None => Ok(mode(&problem, &prior, training, spec)),
    };
    // With more terms than rows nearly all are aliased, and saying so helps no one.
    let aliased = || {
        if training.effort.infers(spec) && problem.matrix.terms() < training.data.x.rows {
            aliased_columns(&problem)
        } else {
            Vec::new()
        }
    };
    let (estimate, aliased) = rayon::join(estimate, aliased);
    let mut estimate = estimate?;
    estimate.notes.extend(training.aliasing_note(&aliased, "so only the prior sets it apart"));
    Ok(Estimate { prior: Some(words), ..estimate })
}

fn mode(problem: &Problem, prior: &Prior, training: &Training, spec: &Spec) -> Estimate {
    let fit = fit_map(problem, prior);
    let (mut coefficients, terms) = (training.coefficient_rows(), problem.matrix.terms());
    // Where the rows say most about σ, not knowing it widens intervals as it does for least squares.
    let freedom = Some(problem.count - terms as f64)
        .filter(|&freedom| problem.family.has_scale() && freedom > 2.0);
    let reach = Reference::new(freedom).reach(spec.inference.level);
    for (at, row) in coefficients.iter_mut().enumerate() {
        row.set_normal(fit.coefficient(&problem.units, at % terms, at / terms), reach);
    }
    let covariance: Vec<f64> = (0..fit.theta.len())
        .map(|column| fit.covariance.col_as_slice(column))
        .collect::<Vec<_>>()
        .concat();
    let spread = Some(Spread { covariance, freedom, residual_freedom: None });
    let predictor = Parametric {
        spread,
        ..Parametric::point(
            problem.family,
            problem.units.clone(),
            None,
            fit.theta.clone(),
            fit.sigma,
        )
    };
    Estimate { coefficients, ..Estimate::of_point(predictor, "map", &fit) }
}

/// The rows of a posterior's table: the terms, then σ.
fn posterior_rows(training: &Training) -> Vec<Coefficient> {
    let sigma = training
        .family
        .has_scale()
        .then(|| Coefficient { term: "sigma".into(), ..Coefficient::default() });
    training.coefficient_rows().into_iter().chain(sigma).collect()
}

fn quantity_names(training: &Training) -> Vec<String> {
    let name = |row: Coefficient| {
        row.class.map_or_else(|| row.term.clone(), |class| format!("{}[{class}]", row.term))
    };
    posterior_rows(training).into_iter().map(name).collect()
}

/// From parameters to the rows of the table, in the user's units.
fn to_user_units(problem: &Problem) -> impl Fn(&[Pack], Pack) -> Vec<Pack> + Sync {
    let (Linear { terms, outputs }, units) = (Linear::of(problem), &problem.units);
    let row = |at: usize| {
        units
            .coefficient(at % terms)
            .0
            .into_iter()
            .map(|(term, x)| (term * outputs + at / terms, x))
            .collect()
    };
    let map = Operator::new((0..terms * outputs).map(|at| (at, row(at))));
    move |parameters, _| {
        let mut quantities = parameters.to_vec();
        map.apply(parameters, &mut quantities);
        if let Some(ln_sigma) = quantities.get_mut(terms * outputs) {
            *ln_sigma = ln_sigma.map(f64::exp) * units.scale;
            quantities[0] = quantities[0] + units.shift;
        }
        quantities
    }
}

fn sample(
    problem: &Problem,
    prior: Prior,
    training: &Training,
    plan: Plan,
    progress: &dyn Progress,
) -> Result<Estimate, FitError> {
    let monitor = &to_user_units(problem);
    let sampled = with_posterior(problem, &prior, plan.is_joint(), |posterior, target, modes| {
        plan.run(&Sampling { posterior, target, modes, monitor }, progress)
    })?;

    // Where the likelihood levels off, the hierarchical prior's Cauchy tails leave no mean.
    let meanless =
        prior.is_hierarchical() && (!aliased_columns(problem).is_empty() || is_separated(problem));
    let mut coefficients = posterior_rows(training);
    for (row, summary) in coefficients.iter_mut().zip(&sampled.run.summaries) {
        let finite = |x: f64| Some(x).filter(|x| x.is_finite());
        (row.conf_low, row.conf_high) = (finite(summary.lower), finite(summary.upper));
        let mixing = row.mixing.insert(summary.into());
        (row.estimate, row.std_error) = (finite(summary.mean), finite(summary.sd));
        if meanless {
            (row.estimate, row.std_error, mixing.mcse) = (finite(summary.median), None, None);
        }
    }
    let mut estimate = Estimate { coefficients, ..sampled.into_estimate(problem, None, prior) };
    if meanless {
        let message = "The data are separated or have aliased terms, so under the hierarchical prior the posterior has no mean. The estimates are medians.";
        estimate.notes.push(Note::new("medians", message));
    }
    Ok(estimate)
}
