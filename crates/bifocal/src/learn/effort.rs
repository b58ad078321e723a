//! How much work a fit may take, which depends on how many others the user is waiting for.

use mcmc_draws::DEFAULT_BUDGET;

use crate::{ModelKind, Spec};

/// A network's sampling budget in a comparison: about six seconds on two cores.
const COMPARED_NETWORK_BUDGET: f64 = 4e10;
/// A fold gets this share of that.
const FOLD_SHARE: f64 = 0.2;

/// The place of a fit in the job.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// The one fit that was asked for.
    Full,
    /// One of several models.
    Compared,
    /// One fold of many, wanted only for its predictions.
    Fold,
}

impl Effort {
    /// Whether to do the work that only a reader of the coefficients needs.
    pub(crate) fn infers(self, spec: &Spec) -> bool {
        self == Self::Full
            || (self == Self::Compared && (spec.inference.profile || spec.inference.term_tests))
    }

    /// The vector operations that sampling may spend. A glm always gets them all, since it
    /// converges in the end; a network may not, and would hold up every other model.
    pub(crate) fn budget(self, model: ModelKind) -> f64 {
        match (model, self) {
            (ModelKind::Mlp, Self::Compared) => COMPARED_NETWORK_BUDGET,
            (ModelKind::Mlp, Self::Fold) => FOLD_SHARE * COMPARED_NETWORK_BUDGET,
            _ => DEFAULT_BUDGET,
        }
    }
}
