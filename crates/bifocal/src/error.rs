//! Everything that can go wrong at the front door.

use std::path::PathBuf;

use crate::model::FileFault;
use crate::parametric::FitError;
use crate::spec::SpecError;

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings are at fault.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// A file cannot be read or written.
    #[error(transparent)]
    Table(#[from] table::Error),
    /// The table cannot be encoded.
    #[error(transparent)]
    Encode(#[from] encode::Error),
    /// A glm or a network cannot be fitted.
    #[error(transparent)]
    Fit(#[from] FitError),
    /// Trees cannot be fitted.
    #[error(transparent)]
    Trees(#[from] trees::Error),
    /// The rows cannot be split or scored.
    #[error(transparent)]
    Evaluate(#[from] evaluate::Error),
    /// The test table cannot be encoded.
    #[error("in the test table, {cause}")]
    InTest {
        /// Why not.
        cause: encode::Error,
    },
    /// One fold of a cross-validation failed.
    #[error("in fold {fold} of {folds}, {cause}")]
    InFold {
        /// The fold, counted from 1.
        fold: usize,
        /// The number of folds.
        folds: usize,
        /// What went wrong in it.
        cause: Box<Error>,
    },
    /// Not one row can be used.
    #[error("no row of {table} can be used: {reason}")]
    NoUsableRows {
        /// Which table.
        table: &'static str,
        /// What is wrong with the first row.
        reason: String,
    },
    /// A prior names a term that the model lacks.
    #[error(
        "a prior is given for '{term}', which is not a term of the model; the nearest is '{nearest}'"
    )]
    UnknownTerm {
        /// The name given.
        term: String,
        /// The model's most similar term.
        nearest: String,
    },
    /// Most rows of an update cannot be encoded as the earlier model's were.
    #[error(
        "{lost} of the {rows} rows do not fit the model of --prior-from; in the first, {reason}"
    )]
    UnlikePrior {
        /// The rows that would be dropped.
        lost: usize,
        /// All rows.
        rows: usize,
        /// Why the first would be.
        reason: String,
    },
    /// One-vs-rest was asked of a numeric target.
    #[error(
        "ovr needs classes, but '{target}' is numeric; if its values are class codes, add --family multinomial"
    )]
    NeedsClasses {
        /// The target.
        target: String,
    },
    /// A model's held-out loss overflowed or is undefined.
    #[error("its predictions for the held-out rows are not all finite")]
    NotFinite,
    /// A stated limit was passed.
    #[error("too many {what}: {count}, and the limit is {limit}")]
    Limit {
        /// What was counted.
        what: String,
        /// How many there are.
        count: usize,
        /// How many are allowed.
        limit: usize,
    },
    /// A table is not one of draws.
    #[error(transparent)]
    Draws(#[from] crate::diagnose::DrawsError),
    /// A saved model cannot be opened.
    #[error("cannot open the model '{}': {fault}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: FileFault,
    },
    /// The system would not start the threads.
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Error {
    /// Whether the settings are at fault, rather than the data or a file.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Spec(_))
    }

    pub(crate) fn unknown_term(term: &str, terms: &[String]) -> Self {
        let nearest = terms.iter().min_by_key(|known| strsim::levenshtein(term, known));
        Self::UnknownTerm { term: term.to_owned(), nearest: nearest.cloned().unwrap_or_default() }
    }

    /// Names the fold, counted from 0, in which this happened, unless it is the only one.
    pub(crate) fn in_fold(self, fold: usize, folds: usize) -> Self {
        if folds == 1 {
            self
        } else {
            Self::InFold { fold: fold + 1, folds, cause: Box::new(self) }
        }
    }

    pub(crate) fn check_limit(
        what: impl Into<String>,
        count: usize,
        limit: usize,
    ) -> Result<(), Self> {
        if count > limit { Err(Self::Limit { what: what.into(), count, limit }) } else { Ok(()) }
    }
}
