//! The first study's fits, and the settings of each.

use anyhow::{Context, Result};
use bifocal::results::{Draws, Features, Trial};
use bifocal::spec::{PriorKind, SamplerKind, SamplerSpec};
use bifocal::{Method, ModelKind, Spec};

use super::{Coefficient, Layout, Models, Results, STAND_IN, Variants, figures, published};
use crate::datasets::{SCREEN, Store, Workload};
use crate::reproduce::publish::Document;
use crate::reproduce::run::{fit, machine};

const WIDTHS: [usize; 13] = [1, 2, 4, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50];
const CHOSEN_WIDTH: usize = 12;
/// Neighbouring counts further apart than this belong to different groups of skills.
const WIDE_GAP: usize = 10;
const FOLDS: usize = 10;
const ITERATIONS: usize = 10_000;
const CHAINS: usize = 8;

/// The results, and the figures that need the table or the draws.
pub(in crate::reproduce) fn run(
    workload: &Workload,
    store: &Store,
) -> Result<(Results, Vec<Document>)> {
    let all = features(workload, &workload.spec())?;
    let important = features(workload, &screened(workload))?;
    let density = all.density.as_ref().context("the skills' counts have no density")?;
    let widths = WIDTHS.map(|width| vec![width]).into();
    let depths = (1..=5).map(|depth| vec![CHOSEN_WIDTH; depth]).collect();
    let (paper_settings, draws) = paper_settings(workload)?;
    let results = Results {
        simulated: workload.simulated.then(|| STAND_IN.into()),
        machine: machine(),
        training_rows: workload.train.rows(),
        interviewed: all.positives as usize,
        skills: all.count,
        important: important.all.iter().map(|skill| skill.term.clone()).collect(),
        groups: groups(&all),
        top_skills: all.top.iter().map(|top| (top.term.clone(), top.positives as usize)).collect(),
        widths: cross_validated("widths", workload, widths)?,
        depths: cross_validated("depths", workload, depths)?,
        paper_settings,
        defaults: defaults(workload)?,
        variants: variants(workload, store)?,
        coefficients: coefficients(&draws),
        published: (!workload.simulated).then(published::published),
    };
    let mut drawn = figures::of_skills(&results, &all, &important, density);
    drawn.extend(figures::of_draws(&results, &draws));
    Ok((results, drawn))
}

fn features(workload: &Workload, spec: &Spec) -> Result<Features> {
    bifocal::explore(&workload.train, spec)?.features.context("the table has no 0/1 skills")
}

fn screened(workload: &Workload) -> Spec {
    let mut spec = workload.spec();
    spec.data.screen = Some(SCREEN);
    spec
}

/// The range of each run of counts that no wide gap breaks.
fn groups(skills: &Features) -> Vec<[usize; 2]> {
    let mut counts: Vec<usize> = skills.all.iter().map(|skill| skill.positives as usize).collect();
    counts.sort_unstable();
    counts.chunk_by(|a, b| b - a <= WIDE_GAP).map(|run| [run[0], run[run.len() - 1]]).collect()
}

fn cross_validated(
    what: &str,
    workload: &Workload,
    hidden: Vec<Vec<usize>>,
) -> Result<Vec<Layout>> {
    let mut spec = workload.spec().using(ModelKind::Mlp, Method::Mle);
    spec.network.hidden = hidden;
    spec.validation.folds = Some(FOLDS);
    let (_, fitted) = fit(&format!("resumes: cross-validating {what}"), workload, &spec)?;
    let layout = |trial: Trial| {
        Some(Layout { hidden: trial.hidden?, loss: trial.loss?, seconds: trial.seconds? })
    };
    let layouts =
        fitted.summary.tuning.and_then(|all| all.trials.into_iter().map(layout).collect());
    layouts.with_context(|| format!("one of the {what} could not be fitted in every fold"))
}

/// The paper's Metropolis-within-Gibbs on the important skills.
fn paper_posterior(workload: &Workload, model: ModelKind, burn_in: usize, thin: usize) -> Spec {
    let sampler = SamplerSpec {
        kind: Some(SamplerKind::Mwg),
        chains: Some(CHAINS),
        warmup: Some(burn_in),
        draws: Some(ITERATIONS - burn_in),
        thin: Some(thin),
        adaptation_exponent: Some(2.0),
        init: None,
    };
    Spec { sampler, ..screened(workload).using(model, Method::Bayes) }
}

/// Table 3's fits, with the Bayesian logistic model's draws.
fn paper_settings(workload: &Workload) -> Result<(Models, Draws)> {
    let fitted = |model, spec| fit(&format!("resumes: {model}, paper's settings"), workload, &spec);
    let mut logistic = paper_posterior(workload, ModelKind::Glm, 1_000, 15);
    logistic.prior.kind = Some(PriorKind::Hierarchical);
    let mut network = paper_posterior(workload, ModelKind::Mlp, 500, 10);
    network.network.no_output_bias = true;
    let (bayesian_logistic, posterior) = fitted("Bayesian logistic", logistic)?;
    let models = Models {
        logistic: fitted("logistic", workload.spec())?.0,
        bayesian_logistic,
        network: fitted("network", workload.spec().using(ModelKind::Mlp, Method::Mle))?.0,
        bayesian_network: fitted("Bayesian network", network)?.0,
    };
    Ok((models, posterior.summary.draws.context("the posterior has no draws")?))
}

fn defaults(workload: &Workload) -> Result<Models> {
    let fitted = |name, model, method| {
        let spec = workload.spec().using(model, method);
        fit(&format!("resumes: {name}, defaults"), workload, &spec).map(|(run, _)| run)
    };
    Ok(Models {
        logistic: fitted("logistic", ModelKind::Glm, None)?,
        bayesian_logistic: fitted("Bayesian logistic", ModelKind::Glm, Some(Method::Bayes))?,
        network: fitted("network", ModelKind::Mlp, None)?,
        bayesian_network: fitted("Bayesian network", ModelKind::Mlp, Some(Method::Bayes))?,
    })
}

fn variants(workload: &Workload, store: &Store) -> Result<Variants> {
    let mut spec = screened(workload);
    let (important, fitted) = fit("resumes: the important skills", workload, &spec)?;
    spec.data.no_intercept = true;
    let with_protected = || {
        let workload = Workload::load("resumes36-protected", store)?;
        fit("resumes: with the protected columns", &workload, &workload.spec()).map(|(run, _)| run)
    };
    Ok(Variants {
        important,
        deviance: -2.0 * fitted.summary.log_likelihood.context("the fit has no likelihood")?,
        no_intercept: fit("resumes: without an intercept", workload, &spec)?.0,
        with_protected: (!workload.simulated).then(with_protected).transpose()?,
    })
}

fn coefficients(draws: &Draws) -> Vec<Coefficient> {
    let named = draws.names.iter().zip(&draws.summaries);
    named
        .map(|(term, summary)| Coefficient {
            term: term.clone(),
            mean: summary.mean,
            interval: [summary.lower, summary.upper],
            mcse: summary.mcse,
            rhat: summary.rhat,
            ess_bulk: summary.ess_bulk,
        })
        .collect()
}
