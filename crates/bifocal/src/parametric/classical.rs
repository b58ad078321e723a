//! A glm by maximum likelihood: its table of coefficients, its tests and its warnings.

use design::{ColumnScale, Scaling};
use evaluate::Reference;
use glm_irls::{
    Correction, Mle, MleError, Profile, Separation, clustered_covariance, fit_mle,
    robust_covariance,
};
use likelihood::Units;
use rayon::prelude::*;

use super::notes::listed;
use super::predictor::Spread;
use super::{Estimate, FitError, Parametric, Training};
use crate::results::{Coefficient, TermTest};
use crate::spec::StandardErrors;
use crate::{Note, Spec};

/// The vector operations that Firth's intervals may take unless asked for: about a second.
const FIRTH_INTERVAL_BUDGET: usize = 4_000_000_000;
/// Below this many clusters, sandwich errors are noticeably too small.
const FEW_CLUSTERS: usize = 30;

pub(super) fn fit(training: &Training, spec: &Spec) -> Result<Estimate, FitError> {
    let mut mle =
        fit_mle(training.data, training.family, training.intercept).map_err(
            |error| match error {
                MleError::TooFewRows { rows, .. } => {
                    FitError::TooFewRows { rows, predictors: training.terms.len() }
                }
                MleError::NoTerms => FitError::NoTerms,
            },
        )?;
    let mut notes: Vec<Note> =
        training.aliasing_note(&mle.aliased, "so it has no estimate").into_iter().collect();
    notes.extend(mle.separation.as_ref().map(|separation| separation_note(training, separation)));
    let sandwich = use_sandwich(&mut mle, training, spec, &mut notes)?;
    let freedom = residual_freedom(&mle).map(|residual| {
        training.cluster_count().map_or(residual, |clusters| (clusters - 1) as f64)
    });

    let mut coefficients = training.coefficient_rows();
    let places = places(training, &mle);
    let reference = Reference::new(freedom);
    let reach = reference.reach(spec.inference.level);
    for (row, &(term, output)) in
        coefficients.iter_mut().zip(&places).filter_map(|(row, place)| Some((row, place.as_ref()?)))
    {
        row.set_normal(mle.fit.coefficient(&mle.problem.units, term, output), reach);
        row.statistic = row
            .estimate
            .zip(row.std_error)
            .map(|(estimate, error)| estimate / error)
            .filter(|z| z.is_finite());
        row.p_value = row.statistic.and_then(|statistic| reference.p_value(statistic));
    }
    if mle.separation.is_some() {
        coefficients.iter_mut().for_each(|row| {
            (row.conf_low, row.conf_high, row.statistic, row.p_value) = (None, None, None, None)
        });
    }
    let mut term_tests = Vec::new();
    if training.effort.infers(spec) {
        if wants_profile(&mle, spec, sandwich, &mut notes) {
            add_profile(&mle, &places, reach, &mut coefficients);
        }
        if spec.inference.term_tests {
            term_tests = test_terms(training, &mle);
        }
    }
    let method = if mle.separation.is_some() { "firth" } else { "mle" };
    Ok(Estimate {
        coefficients,
        parameters: Some(mle.fit.theta.len() + usize::from(training.family.has_scale())),
        term_tests,
        notes,
        ..Estimate::of_point(predictor(training, &mle, freedom), method, &mle.fit)
    })
}

/// The degrees of freedom of σ, if there is one.
fn residual_freedom(mle: &Mle) -> Option<f64> {
    mle.problem.family.has_scale().then_some(mle.problem.count - mle.fit.theta.len() as f64)
}

/// The kept term that a source column became.
fn kept_term(mle: &Mle, column: usize) -> Option<usize> {
    Some(mle.kept.binary_search(&column).ok()? + mle.problem.units.x.first_slope())
}

/// For each term of the user's model, the kept term, unless it is aliased.
fn kept_terms(training: &Training, mle: &Mle) -> Vec<Option<usize>> {
    training
        .intercept
        .then_some(Some(0))
        .into_iter()
        .chain((0..training.terms.len()).map(|column| kept_term(mle, column)))
        .collect()
}

/// For each row of the table, its kept term and output.
fn places(training: &Training, mle: &Mle) -> Vec<Option<(usize, usize)>> {
    let terms = kept_terms(training, mle);
    (0..training.family.outputs())
        .flat_map(|output| terms.iter().map(move |term| Some(((*term)?, output))))
        .collect()
}

/// The fit on all source columns, with zero for the aliased ones.
fn predictor(training: &Training, mle: &Mle, freedom: Option<f64>) -> Parametric {
    let (Mle { problem, fit, .. }, outputs) = (mle, training.family.outputs());
    let unused = ColumnScale { shift: 0.0, scale: 1.0, mean: 0.0 };
    let scale = |column| {
        mle.kept.binary_search(&column).map_or(unused, |kept| problem.units.x.columns[kept])
    };
    let x = Scaling {
        intercept: training.intercept,
        columns: (0..training.terms.len()).map(scale).collect(),
    };
    let sources: Vec<Option<usize>> = kept_terms(training, mle)
        .into_iter()
        .flat_map(|term| (0..outputs).map(move |output| Some(term? * outputs + output)))
        .collect();
    let theta = sources.iter().map(|source| source.map_or(0.0, |at| fit.theta[at])).collect();
    let covariance = sources
        .iter()
        .flat_map(|b| sources.iter().map(|a| a.zip(*b).map_or(0.0, |at| fit.covariance[at])))
        .collect();
    Parametric {
        spread: Some(Spread {
            covariance,
            freedom,
            residual_freedom: training.clusters.and(residual_freedom(mle)),
        }),
        ..Parametric::point(training.family, Units { x, ..problem.units }, None, theta, fit.sigma)
    }
}

fn separation_note(training: &Training, separation: &Separation) -> Note {
    let names = listed(separation.columns.iter().map(|&column| &training.terms[column]));
    let extent = if separation.complete { "every row" } else { "some rows" };
    let message = format!(
        "The data are separated: {names} can predict {extent} without error, so no maximum-likelihood estimate exists. \
         These are Firth's penalised estimates instead. --method bayes is another remedy."
    );
    Note::new("separation", message)
}

/// Swaps in the sandwich covariance that the settings ask for, and says whether it did.
fn use_sandwich(
    mle: &mut Mle,
    training: &Training,
    spec: &Spec,
    notes: &mut Vec<Note>,
) -> Result<bool, FitError> {
    let correction = match spec.inference.se {
        None | Some(StandardErrors::Model) => None,
        Some(StandardErrors::Hc0) => Some(Correction::Hc0),
        Some(StandardErrors::Hc1) => Some(Correction::Hc1),
        Some(StandardErrors::Hc3) => Some(Correction::Hc3),
    };
    let (covariance, message) = match (training.clusters.zip(training.cluster_count()), correction)
    {
        (None, None) => return Ok(false),
        (Some((_, 0 | 1)), _) => return Err(FitError::OneCluster),
        (Some(_), Some(Correction::Hc3)) => return Err(FitError::ClusteredHc3),
        (Some((clusters, count)), correction) => {
            let hc1 = correction
                .map_or(training.family.has_scale(), |correction| correction == Correction::Hc1);
            let caveat = if count < FEW_CLUSTERS {
                "; with so few they are likely to be too small"
            } else {
                ""
            };
            let message = format!(
                "Standard errors are clustered (hc{}) over {count} groups{caveat}.",
                u8::from(hc1)
            );
            (clustered_covariance(&mle.problem, &mle.fit, clusters, hc1), message)
        }
        (None, Some(correction)) => {
            let covariance = robust_covariance(&mle.problem, &mle.fit, correction);
            let caveat = if covariance.is_all_finite() {
                ""
            } else {
                ", and undefined here because a row determines its own fit; use hc1"
            };
            (
                covariance,
                format!(
                    "Standard errors are sandwich estimates ({}){caveat}.",
                    spec.inference.se.unwrap_or_default()
                ),
            )
        }
    };
    mle.fit.covariance = covariance;
    notes.push(Note::new("sandwich", message));
    Ok(true)
}

fn wants_profile(mle: &Mle, spec: &Spec, sandwich: bool, notes: &mut Vec<Note>) -> bool {
    let asked = spec.inference.profile;
    let (wanted, message) = match mle.separation {
        None if !asked => return false,
        None if mle.problem.family.has_scale() => (
            false,
            "The t intervals of a linear model are exact, so they stand for the profile-likelihood ones.",
        ),
        None => (true, "Intervals are from the profile likelihood, and p-values from Wald tests."),
        Some(_) if sandwich => (
            false,
            "Wald tests mislead under separation and the likelihood ignores the sandwich, so there are no intervals or p-values.",
        ),
        Some(_) if asked || Profile::work(mle) <= FIRTH_INTERVAL_BUDGET => (
            true,
            "Wald tests mislead under separation, so intervals and p-values are from the penalised likelihood.",
        ),
        Some(_) => (
            false,
            "Wald tests mislead under separation, and intervals and p-values from the penalised likelihood would pass the work budget, so there are none. --profile computes them however long it takes.",
        ),
    };
    let caveat = if wanted && Profile::follows_one_peak(mle) {
        " It can have several peaks, and with this many terms only the estimate's own is followed, so an interval may be too narrow."
    } else {
        ""
    };
    notes.push(Note::new(
        if wanted { "profile" } else { "no_profile" },
        format!("{message}{caveat}"),
    ));
    wanted
}

fn add_profile(
    mle: &Mle,
    places: &[Option<(usize, usize)>],
    reach: f64,
    coefficients: &mut [Coefficient],
) {
    let profile = Profile::new(mle);
    coefficients.par_iter_mut().zip(places).for_each(|(row, place)| {
        let Some((term, output)) = *place else { return };
        (row.conf_low, row.conf_high) =
            (profile.limit(term, output, -reach), profile.limit(term, output, reach));
        if mle.separation.is_some() {
            let test = profile.test(&[(term, output)]);
            row.statistic = test
                .zip(row.estimate)
                .map(|((statistic, _), estimate)| statistic.sqrt().copysign(estimate));
            row.p_value = test.map(|(_, p_value)| p_value);
        }
    });
}

fn test_terms(training: &Training, mle: &Mle) -> Vec<TermTest> {
    let profile = Profile::new(mle);
    let test = |(name, columns): &(String, Vec<usize>)| {
        let terms = columns.iter().filter_map(|&column| kept_term(mle, column));
        let dropped: Vec<_> = terms
            .flat_map(|term| (0..training.family.outputs()).map(move |output| (term, output)))
            .collect();
        let (statistic, p_value) =
            (!dropped.is_empty()).then(|| profile.test(&dropped)).flatten().unzip();
        TermTest { term: name.clone(), df: dropped.len(), statistic, p_value }
    };
    training.term_groups.par_iter().map(test).collect()
}
