//! Results as terminal tables, CSV, SVG plots and one HTML page.
//!
//! A [`Report`] words each result once, as a document of sentences, tables and figures, and the
//! terminal and the page are two layouts of that document. [`plot`] draws plain numbers.

mod document;
mod export;
mod figures;
mod grid;
mod page;
pub mod plot;
mod sections;
mod terminal;
#[cfg(test)]
mod tests;
pub mod text;

use std::io::{self, Write};

use bifocal::results::FitSummary;
use bifocal::{Comparison, Diagnosis, Exploration, Predictions};
use serde::Serialize;

use document::{Document, Medium};
pub use page::{Checksum, Provenance};

/// A result, ready to be shown. It serialises as the result itself.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
pub enum Report<'a> {
    /// What a table holds.
    Exploration(&'a Exploration),
    /// One fit.
    Fit(&'a FitSummary),
    /// Several models on the same rows.
    Comparison(&'a Comparison),
    /// The checks of a table of draws.
    Diagnosis(&'a Diagnosis),
    /// Predictions for new rows.
    Predictions(&'a Predictions),
}

impl Report<'_> {
    /// The result as sentences and aligned tables, for a terminal.
    pub fn text(self) -> String {
        terminal::document(&self.document(Medium::Terminal))
    }

    /// The result as one HTML page that runs no script and fetches nothing. A fit or a comparison has
    /// its curves only if [`Extras::plots`](bifocal::spec::Extras::plots) was set.
    pub fn html(self, provenance: &Provenance) -> String {
        page::render(&self.document(Medium::Page), provenance)
    }

    /// Writes the result's figures as one CSV table, at full precision.
    pub fn write_csv(self, out: impl Write) -> io::Result<()> {
        export::write(self, out)
    }

    /// What CSV has no place for: the verdict, the settings in force and the notes.
    pub fn remarks(self) -> String {
        terminal::remarks(&self.document(Medium::Remarks))
    }

    fn document(self, medium: Medium) -> Document {
        let mut document = Document::new(medium);
        match self {
            Self::Exploration(exploration) => sections::exploration(&mut document, exploration),
            Self::Fit(fit) => sections::fit(&mut document, fit),
            Self::Comparison(comparison) => sections::comparison(&mut document, comparison),
            Self::Diagnosis(diagnosis) => sections::diagnosis(&mut document, diagnosis),
            Self::Predictions(predictions) => sections::predictions(&mut document, predictions),
        }
        document
    }
}
