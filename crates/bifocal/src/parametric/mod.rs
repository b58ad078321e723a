//! Every glm and network by `mle`, `map` or `bayes`: the numerical crates, joined to a
//! specification on one side and to results on the other.

mod classical;
mod dispersion;
mod error;
mod intervals;
mod linear;
mod network;
mod notes;
mod predictor;
mod priors;
mod sampling;
mod shifts;
mod uncertain;

use design::Dataset;
use glm_irls::PointFit;
use likelihood::Family;

pub use error::FitError;
pub(crate) use predictor::Parametric;
pub(crate) use shifts::Shifts;
pub(crate) use uncertain::Uncertain;

use crate::learn::{Effort, INTERCEPT};
use crate::results::{Coefficient, Diagnostics, Draws, TermTest};
use crate::{Method, ModelKind, Note, Progress, Spec};

/// A glm's information matrix is dense, so its memory grows with the square of this.
const MAX_GLM_PARAMETERS: usize = 6000;

/// The rows to learn from, with the names that results use.
pub(crate) struct Training<'a> {
    pub data: &'a Dataset,
    pub family: Family,
    pub intercept: bool,
    /// One name for each column.
    pub terms: &'a [String],
    /// Formula terms and their columns, for likelihood-ratio tests.
    pub term_groups: &'a [(String, Vec<usize>)],
    pub classes: &'a [String],
    pub clusters: Option<&'a [u32]>,
    /// A model fitted on the same terms.
    pub prior_from: Option<&'a Parametric>,
    pub effort: Effort,
}

/// A fit, before any scoring.
pub(crate) struct Estimate {
    pub predictor: Parametric,
    /// What ran: `firth` after separation.
    pub method: &'static str,
    pub sampler: Option<&'static str>,
    pub coefficients: Vec<Coefficient>,
    pub log_likelihood: Option<f64>,
    /// The count behind AIC and BIC.
    pub parameters: Option<usize>,
    pub term_tests: Vec<TermTest>,
    pub diagnostics: Diagnostics,
    /// The prior in force, in words.
    pub prior: Option<String>,
    pub draws: Option<Draws>,
    pub notes: Vec<Note>,
    pub diagnose_seconds: f64,
}

/// Fits a glm, or a network with the given hidden layers.
pub(crate) fn fit(
    training: &Training,
    spec: &Spec,
    hidden: &[usize],
    progress: &dyn Progress,
) -> Result<Estimate, FitError> {
    if spec.model == ModelKind::Mlp {
        return network::fit(training, spec, hidden, progress);
    }
    let parameters = training.term_names().count() * training.family.outputs();
    FitError::check_parameters(
        parameters,
        MAX_GLM_PARAMETERS,
        "drop some columns, or use --method lasso",
    )?;
    let mut estimate = match spec.method() {
        _ if parameters == 0 => return Err(FitError::NoTerms),
        Some(Method::Mle) => classical::fit(training, spec)?,
        _ => linear::fit(training, spec, progress)?,
    };
    if training.effort != Effort::Fold && spec.inference.se.is_none() && training.clusters.is_none()
    {
        estimate.notes.extend(dispersion::note(training, &estimate.predictor));
    }
    Ok(estimate)
}

impl Training<'_> {
    fn term_names(&self) -> impl Iterator<Item = &str> {
        self.intercept.then_some(INTERCEPT).into_iter().chain(self.terms.iter().map(String::as_str))
    }

    /// The class that an output stands for, where a family has one output for each.
    fn class_of(&self, output: usize) -> Option<&String> {
        matches!(self.family, Family::Multinomial { .. }).then(|| &self.classes[output + 1])
    }

    /// A row without figures for each coefficient, class after class.
    pub(crate) fn coefficient_rows(&self) -> Vec<Coefficient> {
        let row = |output, term: &str| Coefficient {
            term: term.to_owned(),
            class: self.class_of(output).cloned(),
            ..Coefficient::default()
        };
        (0..self.family.outputs())
            .flat_map(|output| self.term_names().map(move |term| row(output, term)))
            .collect()
    }

    fn cluster_count(&self) -> Option<usize> {
        Some(self.clusters?.iter().collect::<std::collections::HashSet<_>>().len())
    }
}

impl Estimate {
    fn new(predictor: Parametric, method: &'static str) -> Self {
        Self {
            predictor,
            method,
            sampler: None,
            coefficients: Vec::new(),
            log_likelihood: None,
            parameters: None,
            term_tests: Vec::new(),
            diagnostics: Diagnostics::default(),
            prior: None,
            draws: None,
            notes: Vec::new(),
            diagnose_seconds: 0.0,
        }
    }

    fn of_point(predictor: Parametric, method: &'static str, fit: &PointFit) -> Self {
        let stopping = if fit.converged {
            "a further Newton step would gain nothing"
        } else {
            "the search ended short of the optimum"
        };
        Self {
            log_likelihood: Some(fit.log_likelihood),
            diagnostics: Diagnostics::of_search(fit.converged, fit.iterations, stopping),
            ..Self::new(predictor, method)
        }
    }
}

impl Diagnostics {
    fn of_search(converged: bool, iterations: usize, stopping: &str) -> Self {
        let problems = if converged { Vec::new() } else { vec![stopping.to_owned()] };
        Self {
            converged,
            iterations: Some(iterations),
            stopping: Some(stopping.to_owned()),
            problems,
            ..Self::default()
        }
    }
}

impl Coefficient {
    /// An estimate with its standard error, and an interval of `reach` such errors either way.
    fn set_normal(&mut self, (estimate, error): (f64, f64), reach: f64) {
        let finite = |x: f64| Some(x).filter(|x| x.is_finite());
        (self.estimate, self.std_error) = (finite(estimate), finite(error));
        (self.conf_low, self.conf_high) =
            (finite(estimate - reach * error), finite(estimate + reach * error));
    }
}
