//! The named alternatives of a specification, each with the one name that users type and read.

use std::fmt;
use std::str::FromStr;

use super::SpecError;

/// Declares an enum whose variants print as, serialise as and parse from a fixed name.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// The name of every alternative.
            pub const NAMES: &[&str] = &[$($text),+];

            /// The name that users type and read.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::spec::SpecError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(Self::Err::UnknownChoice { what: $what, given: text.into(), known: Self::NAMES }),
                }
            }
        }
    };
}
pub(super) use choice;

choice! {
    /// What turns predictors into predictions.
    #[derive(Default)]
    ModelKind, "model" {
        /// A generalised linear model.
        #[default]
        Glm = "glm",
        /// A feed-forward neural network.
        Mlp = "mlp",
        /// One logistic regression for each class against the rest.
        Ovr = "ovr",
        /// A random forest.
        Forest = "forest",
        /// Gradient-boosted trees.
        Boost = "boost",
        /// The same prediction for every row: the bar that a model must clear.
        Constant = "constant",
    }
}

choice! {
    /// How a glm or a network finds its parameters.
    Method, "method" {
        /// Maximum likelihood.
        Mle = "mle",
        /// Maximum likelihood with an L1 penalty.
        Lasso = "lasso",
        /// The mode of the posterior.
        Map = "map",
        /// Draws from the posterior.
        Bayes = "bayes",
    }
}

choice! {
    /// The shape of the prior.
    #[derive(Default)]
    PriorKind, "prior" {
        /// Independent normals.
        #[default]
        Normal = "normal",
        /// A normal whose mean is normal and whose covariance is Inverse-Wishart.
        Hierarchical = "hierarchical",
    }
}

choice! {
    /// Where chains start.
    #[derive(Default)]
    Init, "starting point" {
        /// Overdispersed around the posterior mode.
        #[default]
        Map = "map",
        /// At random.
        Random = "random",
    }
}

choice! {
    /// How standard errors are estimated.
    #[derive(Default)]
    StandardErrors, "kind of standard error" {
        /// From the model's own information matrix.
        #[default]
        Model = "model",
        /// The plain sandwich estimator.
        Hc0 = "hc0",
        /// The sandwich, corrected for degrees of freedom.
        Hc1 = "hc1",
        /// The sandwich, corrected for leverage.
        Hc3 = "hc3",
    }
}

/// A model with its method, written `glm:bayes` or `boost`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The model.
    pub model: ModelKind,
    /// The method; `None` for the model's default.
    pub method: Option<Method>,
}

impl Candidate {
    /// What a comparison runs unless told otherwise.
    pub const DEFAULTS: &[Self] = &[
        Self { model: ModelKind::Constant, method: None },
        Self { model: ModelKind::Glm, method: Some(Method::Mle) },
        Self { model: ModelKind::Glm, method: Some(Method::Bayes) },
        Self { model: ModelKind::Mlp, method: Some(Method::Map) },
        Self { model: ModelKind::Mlp, method: Some(Method::Bayes) },
        Self { model: ModelKind::Boost, method: None },
    ];

    /// The same candidate with the default method of a glm or a network filled in.
    pub fn resolved(self) -> Self {
        let default = match self.model {
            ModelKind::Glm => Some(Method::Mle),
            ModelKind::Mlp => Some(Method::Map),
            ModelKind::Ovr | ModelKind::Forest | ModelKind::Boost | ModelKind::Constant => None,
        };
        Self { method: self.method.or(default), ..self }
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.resolved().method {
            Some(method) => f.pad(&format!("{}:{method}", self.model)),
            None => self.model.fmt(f),
        }
    }
}

impl FromStr for Candidate {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        match text.split_once(':') {
            Some((model, method)) => {
                Ok(Self { model: model.parse()?, method: Some(method.parse()?) })
            }
            None => Ok(Self { model: text.parse()?, method: None }),
        }
    }
}
