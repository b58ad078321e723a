//! From training rows to a predictor and its estimates, for every model and method.

mod baselines;
mod effort;
mod lasso;
mod layouts;

use std::time::Instant;

pub(crate) use effort::Effort;

use crate::parametric::{self, Training};
use crate::predictor::Predictor;
use crate::results::{Coefficient, FitSummary, Ratios, Trial, Tuning};
use crate::sample::Sample;
use crate::{Error, Method, ModelKind, Progress, Spec};

pub(crate) const INTERCEPT: &str = "intercept";

/// A predictor with what its fit found, before any scoring.
pub(crate) struct Learnt {
    pub predictor: Predictor,
    pub summary: FitSummary,
}

/// Fits the model that `spec` names.
pub(crate) fn learn(
    sample: &Sample,
    spec: &Spec,
    effort: Effort,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let started = Instant::now();
    let mut learnt = match spec.model {
        ModelKind::Glm if spec.method() == Some(Method::Lasso) => {
            lasso::learn(sample, spec, progress)?
        }
        ModelKind::Glm => estimate(sample, spec, &[], effort, progress)?,
        ModelKind::Mlp => layouts::learn(sample, spec, effort, progress)?,
        ModelKind::Ovr => baselines::one_vs_rest(sample, spec, progress)?,
        ModelKind::Forest | ModelKind::Boost => baselines::trees(sample, spec, progress)?,
        ModelKind::Constant => baselines::constant(sample, spec),
    };
    let summary = &mut learnt.summary;
    summary.seconds.fit = (started.elapsed().as_secs_f64() - summary.seconds.diagnose).max(0.0);
    summary.seconds.read = sample.seconds;
    tracing::info!(
        rows = summary.rows_used,
        terms = sample.terms.len(),
        seconds = summary.seconds.fit,
        converged = summary.diagnostics.converged,
        "fitted {}",
        spec.candidate()
    );
    if spec.is_classical() {
        add_constant_columns(&mut summary.coefficients, sample.encoding.constants());
    }
    if let Some((log_likelihood, parameters)) = summary.log_likelihood.zip(summary.parameters) {
        let criterion = |penalty: f64| Some(penalty * parameters as f64 - 2.0 * log_likelihood);
        (summary.aic, summary.bic) = (criterion(2.0), criterion(sample.data().total_weight().ln()));
    }
    if spec.model == ModelKind::Glm {
        summary.ratios =
            sample.family().ratio_name().map(|name| ratios(name, &summary.coefficients));
    }
    Ok(learnt)
}

/// What is known of a fit before it starts.
pub(crate) fn heading(sample: &Sample, spec: &Spec) -> FitSummary {
    let (data, positive) = (sample.data(), sample.positive());
    FitSummary {
        family: sample.family().name(),
        model: spec.model,
        method: spec.method().map(Method::name),
        target: sample.encoding.target().to_owned(),
        classes: sample.encoding.classes().to_vec(),
        threshold: positive.is_some().then(|| spec.threshold()),
        positive,
        reference_levels: sample.reference_levels(),
        rows_read: sample.rows.table.rows(),
        rows_used: data.x.rows,
        total_weight: data.weights.is_some().then(|| data.total_weight()),
        level: spec.inference.level,
        seed: spec.seed,
        ..FitSummary::default()
    }
}

/// A sample as a glm's training rows, with nothing optional.
fn training(sample: &Sample) -> Training<'_> {
    Training {
        data: sample.data(),
        family: sample.family(),
        intercept: sample.encoding.intercept(),
        terms: &sample.terms,
        term_groups: &[],
        classes: sample.encoding.classes(),
        clusters: None,
        prior_from: None,
        effort: Effort::Fold,
    }
}

/// A glm, or a network with the given hidden layers, by `mle`, `map` or `bayes`.
fn estimate(
    sample: &Sample,
    spec: &Spec,
    hidden: &[usize],
    effort: Effort,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let cluster = spec.inference.cluster.as_ref().filter(|_| spec.is_classical());
    let clusters = cluster.map(|name| sample.rows.groups(name)).transpose()?;
    let training = Training {
        intercept: spec.model == ModelKind::Mlp || sample.encoding.intercept(),
        term_groups: &sample.encoding.term_groups(),
        clusters: clusters.as_ref().map(|groups| groups.codes.as_slice()),
        prior_from: spec.prior.from.as_deref().and_then(|earlier| earlier.predictor.parametric()),
        effort,
        ..training(sample)
    };
    // A fold can lack a rare level that has a prior of its own.
    let mut spec = spec.clone();
    spec.prior.terms.retain(|prior| prior.term == INTERCEPT || sample.terms.contains(&prior.term));
    let estimate = parametric::fit(&training, &spec, hidden, progress)?;
    let mut summary = FitSummary {
        method: Some(estimate.method),
        sampler: estimate.sampler,
        prior: estimate.prior,
        coefficients: estimate.coefficients,
        term_tests: estimate.term_tests,
        log_likelihood: estimate.log_likelihood,
        parameters: estimate.parameters,
        sigma: estimate.predictor.sigma(),
        diagnostics: estimate.diagnostics,
        draws: estimate.draws,
        notes: estimate.notes,
        ..heading(sample, &spec)
    };
    summary.seconds.diagnose = estimate.diagnose_seconds;
    Ok(Learnt { predictor: estimate.predictor.into(), summary })
}

/// Lists the columns that were set aside as constant, without estimates, after each class's terms.
fn add_constant_columns(coefficients: &mut Vec<Coefficient>, constants: &[String]) {
    let with_constants = |rows: &[Coefficient]| {
        let blank = |term: &String| Coefficient {
            term: term.clone(),
            class: rows[0].class.clone(),
            ..Coefficient::default()
        };
        rows.iter().cloned().chain(constants.iter().map(blank)).collect::<Vec<_>>()
    };
    *coefficients =
        coefficients.chunk_by(|a, b| a.class == b.class).flat_map(with_constants).collect();
}

fn ratios(name: &'static str, coefficients: &[Coefficient]) -> Ratios {
    let exp = |value: Option<f64>| value.map(f64::exp).filter(|ratio| ratio.is_finite());
    let ratio = |row: &Coefficient| Coefficient {
        estimate: exp(row.estimate),
        std_error: None,
        conf_low: exp(row.conf_low),
        conf_high: exp(row.conf_high),
        mixing: None,
        ..row.clone()
    };
    Ratios {
        name,
        rows: coefficients.iter().filter(|row| row.term != INTERCEPT).map(ratio).collect(),
    }
}

/// Chooses the first of the eligible trials with the lowest loss.
fn choose(
    trials: Vec<Trial>,
    folds: usize,
    is_eligible: impl Fn(usize) -> bool,
) -> Result<Tuning, Error> {
    let losses = trials.iter().enumerate().filter_map(|(index, trial)| Some((index, trial.loss?)));
    let best = losses.filter(|&(index, _)| is_eligible(index)).min_by(|a, b| a.1.total_cmp(&b.1));
    Ok(Tuning { folds, chosen: best.ok_or(Error::NotFinite)?.0, trials })
}
