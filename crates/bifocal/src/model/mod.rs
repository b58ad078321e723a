//! A fitted model with its encoding: all that prediction needs.

mod file;
mod predict;

use std::fmt;

use encode::{Encoding, Layout, Options};
pub use file::FileFault;
#[cfg(test)]
pub(crate) use file::write_frame;
use serde::{Deserialize, Serialize};

use crate::predictor::Predictor;
use crate::sample::Sample;
use crate::spec::{Candidate, check_fraction};
use crate::{Family, Method, ModelKind, Spec};

/// A fitted model of any kind. It comes from [`fit`](crate::fit) or [`Model::load`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    kind: ModelKind,
    method: Option<Method>,
    converged: bool,
    level: f64,
    threshold: f64,
    pub(crate) options: Options,
    pub(crate) encoding: Encoding,
    pub(crate) predictor: Predictor,
}

impl Model {
    pub(crate) fn new(
        Sample { encoding, options, .. }: Sample,
        predictor: Predictor,
        spec: &Spec,
        converged: bool,
    ) -> Self {
        let (level, threshold) = (spec.inference.level, spec.threshold());
        Self {
            kind: spec.model,
            method: spec.method(),
            converged,
            level,
            threshold,
            options,
            encoding,
            predictor,
        }
    }

    /// The model and the method that were asked for.
    pub fn candidate(&self) -> Candidate {
        Candidate { model: self.kind, method: self.method }
    }

    /// The outcome's distribution.
    pub fn family(&self) -> Family {
        self.encoding.family()
    }

    /// What the training file was like. Give it to [`table::Options::like`] to read new rows the same way.
    pub fn layout(&self) -> &Layout {
        self.encoding.layout()
    }

    fn is_consistent(&self) -> bool {
        [self.level, self.threshold]
            .into_iter()
            .all(|value| check_fraction("", Some(value)).is_ok())
            && self.encoding.is_consistent()
            && self.predictor.is_consistent(self.family(), self.encoding.terms().len())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({} of {:?})", self.candidate(), self.encoding.target())
    }
}
