//! Ways in which a specification contradicts itself or asks for what a fit cannot do.

/// Bad usage: the settings are at fault, not the data. Settings are named by their command-line flags.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpecError {
    /// Neither a target nor a formula was given.
    #[error("no target was given: name the column to predict with --target")]
    NoTarget,
    /// A name that is none of the alternatives.
    #[error("there is no {what} called {given:?}: choose from {}", known.join(", "))]
    UnknownChoice {
        /// What was being chosen.
        what: &'static str,
        /// The name given.
        given: String,
        /// The names that exist.
        known: &'static [&'static str],
    },
    /// A model that the method does not apply to.
    #[error("{model} cannot be fitted by {method}: {remedy}")]
    NoSuchFit {
        /// The model.
        model: super::ModelKind,
        /// The method.
        method: super::Method,
        /// What to do instead.
        remedy: &'static str,
    },
    /// A setting that the chosen fit, or every compared fit, would have to ignore.
    #[error("{setting} cannot be honoured by {fits}: it needs {needs}")]
    NotHonoured {
        /// The setting.
        setting: &'static str,
        /// The fit or fits chosen.
        fits: String,
        /// What it applies to.
        needs: &'static str,
    },
    /// Two settings that exclude each other.
    #[error("{first} cannot be combined with {second}: {reason}")]
    Conflict {
        /// One setting.
        first: &'static str,
        /// The other.
        second: &'static str,
        /// Why not.
        reason: &'static str,
    },
    /// A value outside its range.
    #[error("{setting} must be {range}, not {value}")]
    OutOfRange {
        /// The setting.
        setting: &'static str,
        /// The value given.
        value: String,
        /// The values allowed.
        range: &'static str,
    },
    /// Something listed twice.
    #[error("{setting} names {name:?} twice")]
    Repeated {
        /// The setting.
        setting: &'static str,
        /// What it repeats.
        name: String,
    },
}

impl SpecError {
    pub(super) fn not_honoured(
        setting: &'static str,
        fits: &[super::Candidate],
        needs: &'static str,
    ) -> Self {
        let names: Vec<String> = fits.iter().map(ToString::to_string).collect();
        Self::NotHonoured { setting, fits: names.join(" or "), needs }
    }
}
