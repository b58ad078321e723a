//! Tables as models see them: the rows to learn from, and the rows to be scored on.

use std::time::Instant;

use design::Dataset;
use encode::{Encoded, Encoding, Options};
use likelihood::Family;

use crate::results::ReferenceLevel;
use crate::{Error, Note, Spec, Table};

/// A table beside its encoded rows.
pub(crate) struct Rows {
    pub table: Table,
    pub encoded: Encoded,
}

impl Rows {
    /// The rows of `table` that a learnt encoding can score.
    pub(crate) fn scorable(encoding: &Encoding, table: Table) -> Result<Self, encode::Error> {
        Ok(Self { encoded: encoding.dataset(&table)?, table })
    }

    pub(crate) fn data(&self) -> &Dataset {
        &self.encoded.data
    }

    /// The entries of the encoded rows, out of one for each row of the table.
    pub(crate) fn pick<T: Copy>(&self, by_table_row: &[T]) -> Vec<T> {
        design::pick(by_table_row, &self.encoded.rows)
    }

    /// Each encoded row's group in a column, with only the groups that occur in those rows.
    pub(crate) fn groups(&self, name: &str) -> Result<encode::Groups, encode::Error> {
        Table::new(vec![self.table.column(name)?.clone()])?.take(&self.encoded.rows).groups(name)
    }

    /// What was decided in reading and encoding.
    pub(crate) fn notes(&self) -> impl Iterator<Item = Note> {
        self.table.notes.iter().chain(&self.encoded.notes).cloned()
    }

    fn unless_empty(self, table: &'static str) -> Result<Self, Error> {
        if !self.encoded.rows.is_empty() {
            return Ok(self);
        }
        let first = self.encoded.skipped.first();
        let reason = first.map_or_else(
            || "it has none".into(),
            |first| format!("in the first, {}", first.reason),
        );
        Err(Error::NoUsableRows { table, reason })
    }
}

/// Training rows, with the encoding that was learnt from them.
pub(crate) struct Sample {
    pub rows: Rows,
    pub encoding: Encoding,
    pub options: Options,
    /// The name of each column of the data.
    pub terms: Vec<String>,
    /// The time spent encoding.
    pub seconds: f64,
    /// Whether the encoding is an earlier model's, and so is never learnt again.
    is_inherited: bool,
}

impl Sample {
    pub(crate) fn new(table: &Table, spec: &Spec) -> Result<Self, Error> {
        let started = Instant::now();
        match &spec.prior.from {
            Some(earlier) => {
                Self::inherit(table.clone(), &earlier.encoding, &earlier.options, started)
            }
            None => {
                let options = spec.options();
                Ok(Self::of(table.clone(), Encoding::learn(table, &options)?, options, started))
            }
        }
    }

    /// Makes every decision again on a fold's training rows.
    pub(crate) fn for_fold(&self, table: Table) -> Result<Self, Error> {
        let started = Instant::now();
        if self.is_inherited {
            return Self::inherit(table, &self.encoding, &self.options, started);
        }
        let learnt = self.encoding.relearn(&table, &self.options)?;
        Ok(Self::of(table, learnt, self.options.clone(), started))
    }

    fn of(
        table: Table,
        (encoding, encoded): (Encoding, Encoded),
        options: Options,
        started: Instant,
    ) -> Self {
        let (terms, seconds) = (encoding.terms(), started.elapsed().as_secs_f64());
        Self {
            rows: Rows { table, encoded },
            encoding,
            options,
            terms,
            seconds,
            is_inherited: false,
        }
    }

    fn inherit(
        table: Table,
        encoding: &Encoding,
        options: &Options,
        started: Instant,
    ) -> Result<Self, Error> {
        let Rows { table, encoded } = Rows::scorable(encoding, table)?.unless_empty("the table")?;
        if let Some(first) =
            encoded.skipped.first().filter(|_| encoded.skipped.len() > encoded.rows.len())
        {
            return Err(Error::UnlikePrior {
                lost: encoded.skipped.len(),
                rows: table.rows(),
                reason: first.reason.to_string(),
            });
        }
        Ok(Self {
            is_inherited: true,
            ..Self::of(table, (encoding.clone(), encoded), options.clone(), started)
        })
    }

    /// Encodes a test table as the training table was.
    pub(crate) fn test_rows(&self, test: &Table) -> Result<Rows, Error> {
        let rows = Rows::scorable(&self.encoding, test.clone())
            .map_err(|cause| Error::InTest { cause })?;
        rows.unless_empty("the test table")
    }

    /// What was decided about the training table, then about the test table.
    pub(crate) fn notes(&self, test: Option<&Rows>) -> Vec<Note> {
        let of_test = |note: Note| Note::new(note.kind, format!("Test table: {}", note.message));
        self.rows.notes().chain(test.into_iter().flat_map(Rows::notes).map(of_test)).collect()
    }

    pub(crate) fn data(&self) -> &Dataset {
        self.rows.data()
    }

    pub(crate) fn family(&self) -> Family {
        self.encoding.family()
    }

    pub(crate) fn reference_levels(&self) -> Vec<ReferenceLevel> {
        let levels = self.encoding.reference_levels().into_iter();
        levels
            .map(|(column, level)| ReferenceLevel { column: column.into(), level: level.into() })
            .collect()
    }

    /// What the test of a term means where an interaction holds it.
    pub(crate) fn interactions_note(&self) -> Option<Note> {
        let terms = self.encoding.terms_in_interactions();
        let message = format!(
            "Interactions stay in the model when {} is dropped. Such a test is of the term's effect where the \
             variables that it interacts with are 0 or at their reference levels, not of its effect overall.",
            terms.iter().map(|term| format!("'{term}'")).collect::<Vec<_>>().join(" or ")
        );
        (!terms.is_empty()).then(|| Note::new("term_in_interaction", message))
    }

    /// The positive label of a two-class target.
    pub(crate) fn positive(&self) -> Option<String> {
        match self.encoding.classes() {
            [_, positive] => Some(positive.clone()),
            _ => None,
        }
    }
}
