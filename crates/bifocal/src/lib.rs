//! Frequentist and Bayesian regression and neural networks for tables.
//!
//! A [`Spec`] says what to fit. [`fit`] gives estimates, checks and a [`Model`] that predicts and can be saved;
//! [`compare`] ranks several models on held-out rows; [`explore`] and [`diagnose`] look at data and at draws.
//!
//! ```
//! # fn main() -> Result<(), bifocal::Error> {
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use bifocal::{Method, ModelKind, Silent, Spec};
//!
//! let table = bifocal::read("data/iris.csv")?;
//! let spec = Spec::new("species").using(ModelKind::Glm, Method::Bayes);
//! let fit = bifocal::fit(&table, None, &spec, &Silent)?;
//! assert!(fit.summary.diagnostics.converged);
//! let predictions = fit.model.predict(&table)?;
//! assert!(predictions.rows[0].probabilities[0] > 0.9);
//! # Ok(())
//! # }
//! ```

mod compare;
mod cross;
mod diagnose;
mod error;
mod explore;
mod extras;
mod fit;
mod learn;
mod model;
mod parametric;
mod predictor;
mod progress;
pub mod results;
mod sample;
mod scoring;
pub mod spec;
#[cfg(test)]
mod tests;
mod threads;

use std::path::Path;

pub use compare::compare;
pub use diagnose::{DrawsError, diagnose};
pub use encode::{Column, Table};
pub use error::Error;
pub use explore::explore;
pub use fit::fit;
pub use likelihood::Family;
pub use model::{FileFault, Model};
pub use parametric::FitError;
pub use progress::{Progress, Silent};
pub use results::{Comparison, Diagnosis, Exploration, Fit, Note, Predictions};
pub use spec::{Method, ModelKind, Spec};
pub use table;
pub use threads::with_threads;

/// Reads a table from delimited text, Parquet or a spreadsheet. [`table::read`] takes options, for an ambiguous file.
pub fn read(path: impl AsRef<Path>) -> Result<Table, Error> {
    Ok(table::read(path, &table::Options::default())?)
}
