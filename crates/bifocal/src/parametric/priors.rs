//! The prior that a specification asks for, and the words that describe it.

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Mat, Par, Side};
use glm_irls::default_beliefs;
use likelihood::{Belief, Prior, Problem, ScalePrior};
use mlp_backprop::Network;

use super::{FitError, Parametric, Training};
use crate::Spec;
use crate::spec::PriorKind;

const GLM_SCALE: f64 = 2.5;
const NETWORK_SCALE: f64 = 1.0;

/// What a description adds for the family.
fn family_words(training: &Training) -> &'static str {
    if training.family.has_scale() {
        "; the target is scaled by its own standard deviation, and on that scale σ is half-Cauchy(1)"
    } else if training.family.outputs() > 1 {
        ", for every class alike"
    } else {
        ""
    }
}

pub(super) fn for_network(network: &Network, training: &Training, spec: &Spec) -> (Prior, String) {
    let sd = spec.prior.scale.unwrap_or(NETWORK_SCALE);
    let words = format!(
        "Normal(0, {sd}²) on every weight and bias, with 0/1 inputs left alone and the others standardised"
    );
    (Prior::normal(network.beliefs(sd)), words + family_words(training))
}

pub(super) fn for_glm(
    problem: &Problem,
    training: &Training,
    spec: &Spec,
) -> Result<(Prior, String), FitError> {
    if let Some(earlier) = training.prior_from {
        let words = "a Gaussian approximation to the saved model's posterior".to_owned();
        return Ok((from_earlier(earlier).ok_or(FitError::UnusablePrior)?, words));
    }
    let places = if training.intercept {
        "each slope, and on the intercept at the column means"
    } else {
        "each slope"
    };
    let places =
        format!("{places} (per standard deviation of a column, or per unit of a 0/1 column)");
    if spec.prior.kind == Some(PriorKind::Hierarchical) {
        let words = format!(
            "θ ~ N(μ, Σ), μ ~ N(0, I), Σ ~ Inverse-Wishart(I, p) on {places}{}",
            family_words(training)
        );
        return Ok((
            Prior::hierarchical(default_beliefs(&problem.units.x, training.family, 1.0)),
            words,
        ));
    }
    let (sd, outputs) = (spec.prior.scale.unwrap_or(GLM_SCALE), training.family.outputs());
    let mut beliefs = default_beliefs(&problem.units.x, training.family, sd);
    let mut words = format!("Normal(0, {sd}²) on {places}{}", family_words(training));
    for (term, name) in training.term_names().enumerate() {
        if let Some(own) = spec.prior.terms.iter().find(|own| own.term == name) {
            let (row, constant) = problem.units.coefficient(term);
            beliefs.splice(
                term * outputs..(term + 1) * outputs,
                Belief::normal(row, own.mean - constant, own.sd).of_each_output(0, outputs),
            );
            words += &format!("; {name} is Normal({}, {}²) in its own units", own.mean, own.sd);
        }
    }
    Ok((Prior::normal(beliefs), words))
}

/// The normal with an earlier glm's mean and covariance, in that model's units.
fn from_earlier(earlier: &Parametric) -> Option<Prior> {
    let (mean, draws) = (earlier.mean_theta(), earlier.thetas.len());
    let covariance = match &earlier.spread {
        Some(spread) => spread.matrix().to_owned(),
        None if earlier.network.is_none() && draws >= 2 * mean.len() => {
            let deviations =
                Mat::from_fn(mean.len(), draws, |at, draw| earlier.thetas[draw][at] - mean[at]);
            &deviations * deviations.transpose() / (draws - 1) as f64
        }
        None => return None,
    };
    let mut rows = Mat::zeros(mean.len(), mean.len());
    invert_lower_triangular(rows.as_mut(), covariance.llt(Side::Lower).ok()?.L(), Par::Seq);
    let belief = |score: usize| {
        let row: Vec<_> = (0..=score).map(|at| (at, rows[(score, at)])).collect();
        Belief { centre: row.iter().map(|&(at, x)| x * mean[at]).sum(), row }
    };
    let mut prior = Prior::normal((0..mean.len()).map(belief).collect());
    if earlier.family.has_scale() && earlier.is_posterior() {
        let logarithms =
            design::Column::dense(earlier.sigmas.iter().map(|sigma| sigma.ln()).collect());
        let (mean, sd) = design::mean_and_sd(&logarithms, draws, None);
        prior.scale = ScalePrior::LogNormal { mean, sd };
    }
    Some(prior)
}
