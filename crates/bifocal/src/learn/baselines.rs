//! The models that stand beside the grid: the constant, one-vs-rest, the forest and the booster.

use std::sync::Once;

use design::{Columns, Dataset};
use glm_irls::{Mle, fit_mle};
use likelihood::Family;
use trees::{Booster, Forest};

use super::{Learnt, heading, training};
use crate::cross::run_jobs;
use crate::parametric::{self, Parametric, Training};
use crate::predictor::Predictor;
use crate::results::{Coefficient, Diagnostics, FitSummary};
use crate::sample::Sample;
use crate::{Error, Method, ModelKind, Progress, Silent, Spec};

/// The share of each class, or the mean. Beside an offset it is the intercept that is constant.
pub(super) fn constant(sample: &Sample, spec: &Spec) -> Learnt {
    let (data, family) = (sample.data(), sample.family());
    if data.offset.is_some() {
        let bare =
            Dataset { x: Columns { rows: data.x.rows, columns: Vec::new() }, ..data.clone() };
        // Only a single row is too few for an intercept.
        let mut coefficients =
            fit_mle(&bare, family, true).map_or_default(|Mle { problem, fit, .. }| {
                (0..family.outputs())
                    .map(|output| fit.coefficient(&problem.units, 0, output).0)
                    .collect::<Vec<_>>()
            });
        coefficients.resize((1 + sample.terms.len()) * family.outputs(), 0.0);
        let predictor = Parametric::from_coefficients(family, sample.terms.len(), coefficients);
        return without_estimates(predictor.into(), sample, spec);
    }
    let mut sums = vec![0.0; family.response_width()];
    for (row, &y) in data.y.iter().enumerate() {
        let (slot, value) = if family.classes().is_some() { (y as usize, 1.0) } else { (0, y) };
        sums[slot] += data.weight(row) * value;
    }
    let total = data.total_weight();
    without_estimates(
        Predictor::Constant(sums.iter().map(|sum| sum / total).collect()),
        sample,
        spec,
    )
}

pub(super) fn trees(
    sample: &Sample,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let started = Once::new();
    let report = |_done: usize, total: usize| {
        started.call_once(|| progress.start("growing trees", Some(total as u64)));
        progress.advance(1);
    };
    let (data, family, seed) = (sample.data(), sample.family(), spec.seed);
    let ensemble = match spec.model {
        ModelKind::Forest => Forest { seed, ..Forest::default() }.fit(data, family, &report)?,
        _ => Booster { seed, ..Booster::default() }.fit(data, family, &report)?,
    };
    Ok(without_estimates(Predictor::Trees(ensemble), sample, spec))
}

fn without_estimates(predictor: Predictor, sample: &Sample, spec: &Spec) -> Learnt {
    Learnt {
        predictor,
        summary: FitSummary { diagnostics: Diagnostics::passed(), ..heading(sample, spec) },
    }
}

/// The posterior mode of a logistic regression for each class against the rest. Two classes need only one.
pub(super) fn one_vs_rest(
    sample: &Sample,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Learnt, Error> {
    let labels = sample.encoding.classes();
    let classes: Vec<usize> = match labels.len() {
        0 => return Err(Error::NeedsClasses { target: sample.encoding.target().to_owned() }),
        2 => vec![1],
        count => (0..count).collect(),
    };
    let binomial_spec = spec.clone().using(ModelKind::Glm, Method::Map);
    progress.start("fitting each class against the rest", Some(classes.len() as u64));
    let estimates = run_jobs(&classes, progress, |&class| {
        let y = sample.data().y.iter().map(|&y| f64::from(y == class as f64)).collect();
        let data = &Dataset { y, ..sample.data().clone() };
        let classes = &["the rest".to_owned(), labels[class].clone()];
        let training = Training { data, family: Family::Binomial, classes, ..training(sample) };
        parametric::fit(&training, &binomial_spec, &[], &Silent)
    });

    let (mut members, mut summary) = (Vec::new(), heading(sample, spec));
    for (estimate, &class) in estimates.into_iter().zip(&classes) {
        let estimate = estimate?;
        let of_class = |row: Coefficient| Coefficient { class: Some(labels[class].clone()), ..row };
        summary.coefficients.extend(estimate.coefficients.into_iter().map(of_class));
        if members.is_empty() {
            (summary.diagnostics, summary.prior, summary.notes) =
                (estimate.diagnostics, estimate.prior, estimate.notes);
        } else {
            summary.diagnostics = summary.diagnostics.worst(estimate.diagnostics);
        }
        members.push(estimate.predictor);
    }
    let predictor =
        if members.len() == 1 { members.remove(0).into() } else { Predictor::OneVsRest(members) };
    Ok(Learnt { predictor, summary })
}
