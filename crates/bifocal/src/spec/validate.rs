//! Checks a specification once, before any work.

use std::fmt::Display;

use likelihood::Family;

use super::{Candidate, Method, Missing, ModelKind, PriorKind, Spec, SpecError, StandardErrors};

const MAX_THREADS: usize = 1024;
const MAX_FOLDS: usize = 1000;

impl Spec {
    /// Checks the settings of a [`fit`](crate::fit), which does so itself. Call it to fail before reading any data.
    pub fn validate_fit(&self) -> Result<(), SpecError> {
        if !self.validation.models.is_empty() {
            return Err(conflict("--models", "fit", "it lists the models of a comparison"));
        }
        self.validate(&[self.candidate()], false)
    }

    /// Checks the settings of a [`compare`](crate::compare), which does so itself.
    pub fn validate_compare(&self, has_test_table: bool) -> Result<(), SpecError> {
        if self.model != ModelKind::default() || self.method.is_some() {
            return Err(conflict(
                "--model or --method",
                "compare",
                "list the models with --models",
            ));
        }
        if has_test_table && self.validation.folds.is_some() {
            return Err(conflict(
                "--folds",
                "--test",
                "models are scored either in folds or on the test rows",
            ));
        }
        let candidates = self.candidates();
        distinct("--models", &candidates)?;
        self.validate(&candidates, !has_test_table)
    }

    /// Checks the settings of an [`explore`](crate::explore), which reads only the data settings.
    pub fn validate_explore(&self) -> Result<(), SpecError> {
        self.check_ranges()?;
        let data = &self.data;
        let needing_target = [
            ("--family", data.family.is_some()),
            ("--positive", data.positive.is_some()),
            ("--keep", !data.keep.is_empty()),
            ("--missing", data.missing != Missing::default()),
            ("--weights", data.weights.is_some()),
            ("--screen", data.screen.is_some()),
            ("--no-intercept", data.no_intercept),
        ];
        match needing_target.into_iter().find(|&(_, given)| given && !self.has_target()) {
            Some((setting, _)) => Err(SpecError::NotHonoured {
                setting,
                fits: "explore alone".into(),
                needs: "--target",
            }),
            None => Ok(()),
        }
    }

    /// The models that a comparison runs.
    pub(crate) fn candidates(&self) -> Vec<Candidate> {
        let given = &self.validation.models;
        if given.is_empty() { Candidate::DEFAULTS } else { given }
            .iter()
            .map(|candidate| candidate.resolved())
            .collect()
    }

    pub(crate) fn has_target(&self) -> bool {
        self.data.target.is_some() || self.data.formula.is_some()
    }

    fn validate(&self, candidates: &[Candidate], cross_validated: bool) -> Result<(), SpecError> {
        if !self.has_target() {
            return Err(SpecError::NoTarget);
        }
        candidates.iter().try_for_each(check_method)?;
        self.check_scopes(candidates, cross_validated)?;
        self.check_ranges()?;
        self.check_conflicts()?;
        self.prior.from.as_deref().map_or(Ok(()), |earlier| self.check_update(earlier))
    }

    fn check_ranges(&self) -> Result<(), SpecError> {
        let Self { prior, sampler, .. } = self;
        let positive = |x: f64| x > 0.0 && x.is_finite();
        check_fraction("--level", Some(self.inference.level))?;
        check_fraction("--threshold", self.threshold)?;
        within("--lambda", self.lambda, "0 or more", |x| x == 0.0 || positive(x))?;
        within("--prior-scale", prior.scale, "from 1e-6 to 1e6", |x| (1e-6..=1e6).contains(&x))?;
        within(
            "a prior's mean",
            prior.terms.iter().map(|term| term.mean),
            "within 1e30 of zero",
            |x| x.abs() <= 1e30,
        )?;
        within(
            "a prior's standard deviation",
            prior.terms.iter().map(|term| term.sd),
            "from 1e-30 to 1e30",
            |x| (1e-30..=1e30).contains(&x),
        )?;
        within(
            "the adaptation exponent",
            sampler.adaptation_exponent,
            "a positive number",
            positive,
        )?;
        within("--chains", sampler.chains, "1 or more", |n| n >= 1)?;
        within("--draws", sampler.draws, "1 or more", |n| n >= 1)?;
        within("--thin", sampler.thin, "1 or more", |n| n >= 1)?;
        within("--thin", sampler.thin, "at most --draws", |n| {
            sampler.draws.is_none_or(|draws| n <= draws)
        })?;
        within("--folds", self.validation.folds, "from 2 to 1,000", |n| {
            (2..=MAX_FOLDS).contains(&n)
        })?;
        check_threads(self.threads)?;
        let layouts = &self.network.hidden;
        within("the number of hidden layers", layouts.iter().map(Vec::len), "1 or more", |n| {
            n >= 1
        })?;
        within("a hidden layer's width", layouts.iter().flatten().copied(), "1 or more", |n| {
            n >= 1
        })?;
        distinct("--audit", &self.extras.audit)?;
        distinct("the prior", &prior.terms.iter().map(|term| &term.term).collect::<Vec<_>>())?;
        match &self.data.family {
            Some(name) if !Family::NAMES.contains(&name.as_str()) => {
                Err(SpecError::UnknownChoice {
                    what: "family",
                    given: name.clone(),
                    known: Family::NAMES,
                })
            }
            _ => Ok(()),
        }
    }

    fn check_conflicts(&self) -> Result<(), SpecError> {
        let Self { data, prior, inference, .. } = self;
        let hierarchical = ("--prior hierarchical", prior.kind == Some(PriorKind::Hierarchical));
        let scale = ("--prior-scale", prior.scale.is_some());
        let terms = ("a prior for a term", !prior.terms.is_empty());
        let from = ("--prior-from", prior.from.is_some());
        let cluster = ("--cluster", inference.cluster.is_some());
        let model_se = ("--se model", inference.se == Some(StandardErrors::Model));
        let hc3 = ("--se hc3", inference.se == Some(StandardErrors::Hc3));
        let robust_se =
            ("a sandwich --se", inference.se.is_some_and(|se| se != StandardErrors::Model));
        let by_likelihood =
            ("inference from the likelihood ratio", inference.profile || inference.term_tests);
        let screen = ("--screen", data.screen.is_some());
        let audit_kept = self.extras.audit.iter().any(|column| data.keep.contains(column));
        let whole_prior = "each of them decides the prior";
        let exclusions = [
            (hierarchical, scale, "the hierarchical prior learns its own scale"),
            (hierarchical, terms, whole_prior),
            (hierarchical, from, whole_prior),
            (from, scale, whole_prior),
            (from, terms, whole_prior),
            (cluster, model_se, "clustered standard errors are sandwich estimates"),
            (cluster, hc3, "its leverage correction is for independent rows; use hc0 or hc1"),
            (cluster, by_likelihood, "the likelihood takes the rows to be independent"),
            (robust_se, by_likelihood, "the likelihood takes the model's variance to be right"),
            (
                cluster,
                ("--time", self.validation.time.is_some()),
                "folds follow either the groups or the dates",
            ),
            (
                ("--loo", self.extras.loo),
                screen,
                "screening has already seen the outcome of every row left out",
            ),
            (
                ("--audit", audit_kept),
                ("--keep of the same column", true),
                "audited columns stay out of the model",
            ),
        ];
        match exclusions.into_iter().find(|((_, first), (_, second), _)| *first && *second) {
            Some(((first, _), (second, _), reason)) => Err(conflict(first, second, reason)),
            None => Ok(()),
        }
    }
}

pub(crate) fn check_fraction(setting: &'static str, value: Option<f64>) -> Result<(), SpecError> {
    within(setting, value, "between 0 and 1", |x| x > 0.0 && x < 1.0)
}

pub(crate) fn check_threads(threads: usize) -> Result<(), SpecError> {
    within("--threads", [threads], "at most 1,024", |n| n <= MAX_THREADS)
}

fn check_method(&Candidate { model, method }: &Candidate) -> Result<(), SpecError> {
    let (method, remedy) = match (model, method) {
        (ModelKind::Mlp, Some(method @ Method::Lasso)) => (method, "choose mle, map or bayes"),
        (ModelKind::Glm | ModelKind::Mlp, _) | (_, None) => return Ok(()),
        (_, Some(method)) => (method, "a baseline takes no method"),
    };
    Err(SpecError::NoSuchFit { model, method, remedy })
}

pub(super) fn conflict(
    first: &'static str,
    second: &'static str,
    reason: &'static str,
) -> SpecError {
    SpecError::Conflict { first, second, reason }
}

fn within<T: Copy + Display>(
    setting: &'static str,
    values: impl IntoIterator<Item = T>,
    range: &'static str,
    allowed: impl Fn(T) -> bool,
) -> Result<(), SpecError> {
    match values.into_iter().find(|&value| !allowed(value)) {
        Some(value) => Err(SpecError::OutOfRange { setting, value: value.to_string(), range }),
        None => Ok(()),
    }
}

fn distinct<T: PartialEq + Display>(setting: &'static str, items: &[T]) -> Result<(), SpecError> {
    match items.iter().enumerate().find(|&(index, item)| items[..index].contains(item)) {
        Some((_, item)) => Err(SpecError::Repeated { setting, name: item.to_string() }),
        None => Ok(()),
    }
}
