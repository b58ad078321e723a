//! Which fits honour which settings: the one table behind both refusing a setting and narrowing a comparison.

use std::mem::take;

use super::{
    Candidate, Extras, InferenceSpec, Method, ModelKind, PriorKind, SamplerKind, Spec, SpecError,
};

/// The fits that a group of settings applies to.
struct Scope {
    /// Those fits, in words.
    needs: &'static str,
    honours: fn(&Spec) -> bool,
    settings: &'static [Setting],
}

/// A setting's flag, and a function that unsets it and says whether it was set.
type Setting = (&'static str, fn(&mut Spec) -> bool);

const SCOPES: &[Scope] = &[
    Scope {
        needs: "--method lasso",
        honours: |spec| spec.method() == Some(Method::Lasso),
        settings: &[("--lambda", |spec| spec.lambda.take().is_some())],
    },
    Scope {
        needs: "a glm by --method bayes",
        honours: |spec| spec.model == ModelKind::Glm && samples(spec),
        settings: &[("--prior hierarchical", |spec| {
            spec.prior.kind.take_if(|kind| *kind == PriorKind::Hierarchical).is_some()
        })],
    },
    Scope {
        needs: "--method map or bayes",
        honours: |spec| has_prior(spec) || spec.model == ModelKind::Ovr,
        settings: &[
            ("--prior", |spec| spec.prior.kind.take().is_some()),
            ("--prior-scale", |spec| spec.prior.scale.take().is_some()),
        ],
    },
    Scope {
        needs: "a glm by --method map or bayes",
        honours: |spec| spec.model == ModelKind::Glm && has_prior(spec),
        settings: &[
            ("a prior for a term", |spec| !take(&mut spec.prior.terms).is_empty()),
            ("--prior-from", |spec| spec.prior.from.take().is_some()),
        ],
    },
    Scope {
        needs: "--model mlp",
        honours: |spec| spec.model == ModelKind::Mlp,
        settings: &[
            ("--hidden", |spec| !take(&mut spec.network.hidden).is_empty()),
            ("--activation", |spec| spec.network.activation.take().is_some()),
            ("--no-output-bias", |spec| take(&mut spec.network.no_output_bias)),
        ],
    },
    Scope {
        needs: "--method bayes",
        honours: samples,
        settings: &[
            ("--sampler", |spec| spec.sampler.kind.take().is_some()),
            ("--chains", |spec| spec.sampler.chains.take().is_some()),
            ("--warmup", |spec| spec.sampler.warmup.take().is_some()),
            ("--draws", |spec| spec.sampler.draws.take().is_some()),
            ("--thin", |spec| spec.sampler.thin.take().is_some()),
            ("--init", |spec| spec.sampler.init.take().is_some()),
            ("--loo", |spec| take(&mut spec.extras.loo)),
            ("a predictive check", |spec| take(&mut spec.extras.predictive_checks)),
        ],
    },
    Scope {
        needs: "--method bayes with --sampler mwg",
        honours: |spec| samples(spec) && spec.sampler.kind == Some(SamplerKind::Mwg),
        settings: &[("the adaptation exponent", |spec| {
            spec.sampler.adaptation_exponent.take().is_some()
        })],
    },
    Scope {
        needs: "a glm by --method mle",
        honours: Spec::is_classical,
        settings: &[
            ("--se", |spec| spec.inference.se.take().is_some()),
            ("a profile-likelihood interval", |spec| take(&mut spec.inference.profile)),
            ("a likelihood-ratio test", |spec| take(&mut spec.inference.term_tests)),
        ],
    },
    Scope {
        needs: "a glm or a network",
        honours: |spec| spec.method().is_some(),
        settings: &[("--effects", |spec| take(&mut spec.extras.effects))],
    },
    Scope {
        needs: "a glm or --model ovr",
        honours: |spec| matches!(spec.model, ModelKind::Glm | ModelKind::Ovr),
        settings: &[("--no-intercept", |spec| take(&mut spec.data.no_intercept))],
    },
];

/// Settings that cross-validation honours whatever the model, and that otherwise depend on the fit.
const SPLITTING: &[Scope] = &[
    Scope {
        needs: "a glm by --method mle, or cross-validation",
        honours: |spec| spec.is_classical() || spec.tunes(),
        settings: &[("--cluster", |spec| spec.inference.cluster.take().is_some())],
    },
    Scope {
        needs: "cross-validation: a comparison without --test, a lasso without --lambda, or several network layouts",
        honours: Spec::tunes,
        settings: &[
            ("--folds", |spec| spec.validation.folds.take().is_some()),
            ("--time", |spec| spec.validation.time.take().is_some()),
        ],
    },
];

fn samples(spec: &Spec) -> bool {
    spec.method() == Some(Method::Bayes)
}

fn has_prior(spec: &Spec) -> bool {
    matches!(spec.method(), Some(Method::Map | Method::Bayes))
}

impl Spec {
    /// Whether the fit is a glm by maximum likelihood.
    pub(crate) fn is_classical(&self) -> bool {
        self.model == ModelKind::Glm && self.method() == Some(Method::Mle)
    }

    /// Whether the fit cross-validates within its training rows, to choose a penalty or a layout.
    pub(crate) fn tunes(&self) -> bool {
        match self.model {
            ModelKind::Mlp => self.network.hidden.len() > 1,
            _ => self.method() == Some(Method::Lasso) && self.lambda.is_none(),
        }
    }

    /// These settings for one candidate, without those that it does not honour.
    pub(crate) fn narrowed(&self, candidate: Candidate) -> Self {
        let mut spec = self.clone().using(candidate.model, candidate.method);
        for scope in SCOPES.iter().chain(SPLITTING) {
            if !(scope.honours)(&spec) {
                scope.settings.iter().for_each(|(_, unset)| _ = unset(&mut spec));
            }
        }
        spec
    }

    /// These settings for a fit that is only asked to predict held-out rows.
    pub(crate) fn for_folds(&self) -> Self {
        let cluster = self.inference.cluster.clone().filter(|_| self.tunes());
        let inference =
            InferenceSpec { level: self.inference.level, cluster, ..InferenceSpec::default() };
        Self { inference, extras: Extras::default(), ..self.clone() }
    }

    /// Refuses a setting that none of the candidates honours. `cross_validated` says whether they are scored in folds.
    pub(super) fn check_scopes(
        &self,
        candidates: &[Candidate],
        cross_validated: bool,
    ) -> Result<(), SpecError> {
        let fits: Vec<Self> =
            candidates.iter().map(|fit| self.clone().using(fit.model, fit.method)).collect();
        let splitting = if cross_validated { &[] } else { SPLITTING };
        for scope in SCOPES.iter().chain(splitting).filter(|scope| !fits.iter().any(scope.honours))
        {
            if let Some(&(setting, _)) =
                scope.settings.iter().find(|(_, unset)| unset(&mut self.clone()))
            {
                return Err(SpecError::not_honoured(setting, candidates, scope.needs));
            }
        }
        Ok(())
    }
}
