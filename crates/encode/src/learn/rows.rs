//! Which training rows are used, and what dropping the others costs.

use std::borrow::Cow;
use std::sync::Arc;

use design::pick;

use super::predictor::Predictor;
use crate::apply::Exclusions;
use crate::error::by_column;
use crate::note::{count_rows, list};
use crate::target::{self, Target};
use crate::{Column, Error, Missing, Note, Options, Reason, Table};

/// The rows of a training table that are still in use.
pub(super) struct Rows<'a> {
    pub table: &'a Table,
    pub used: Vec<usize>,
    /// The weight of each used row.
    pub weights: Option<Vec<f64>>,
    pub excluded: Exclusions,
    frequencies: Option<Arc<Vec<f64>>>,
    /// The columns whose gaps cost rows, with their number.
    gaps: Vec<(String, usize)>,
}

impl<'a> Rows<'a> {
    /// The rows that have an outcome and stand for at least one observation.
    pub(super) fn with_outcome(
        table: &'a Table,
        outcome: &Column,
        options: &Options,
    ) -> Result<Self, Error> {
        let frequencies = options
            .data
            .weights
            .as_ref()
            .map(|name| target::frequencies(table, name))
            .transpose()?;
        let zeros = frequencies
            .iter()
            .flat_map(|weights| weights.iter().enumerate())
            .filter(|(_, weight)| **weight == 0.0);
        let excluded = zeros.map(|(row, _)| (row, Reason::ZeroWeight)).collect();
        let mut rows = Self {
            table,
            used: Vec::new(),
            weights: None,
            excluded,
            frequencies,
            gaps: Vec::new(),
        };
        rows.exclude_gaps(outcome);
        if let Some(name) = &options.data.weights {
            rows.exclude_gaps(table.column(name)?);
        }
        rows.settle();
        if rows.used.is_empty() {
            Err(Error::NoRows { column: outcome.name.clone() })
        } else {
            Ok(rows)
        }
    }

    /// A column in the used rows.
    pub(super) fn of<'c>(&self, column: &'c Column) -> Cow<'c, Column> {
        if self.excluded.is_empty() {
            Cow::Borrowed(column)
        } else {
            Cow::Owned(column.take(&self.used))
        }
    }

    /// The error for a cell of a column that [`Rows::of`] gave.
    pub(super) fn bad_value(
        &self,
        column: &Column,
        position: usize,
        why: impl Into<String>,
    ) -> Error {
        let (row, value) =
            (self.table.row_number(self.used[position]), column.cell(position).into_owned());
        Error::BadValue { column: column.name.clone(), row, value, why: why.into() }
    }

    /// Drops the rows with a gap that is not to be filled. Given the target, it stops if that costs too much.
    pub(super) fn keep_complete(
        &mut self,
        predictors: &[Predictor],
        options: &Options,
        guarded: Option<&Target>,
        notes: &mut Vec<Note>,
    ) -> Result<(), Error> {
        let (rows, outcome_gaps) = (self.used.len(), self.gaps.len());
        for predictor in predictors
            .iter()
            .filter(|predictor| options.data.missing == Missing::Drop && predictor.has_gaps)
        {
            self.exclude_gaps(&predictor.column);
        }
        let can_impute = self.gaps.len() > outcome_gaps;
        for name in options.cluster.iter().chain(&options.time) {
            self.exclude_gaps(self.table.column(name)?);
        }
        self.settle();

        let mut gaps = self.gaps[outcome_gaps..].to_vec();
        gaps.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        if self.used.is_empty() || (guarded.is_some() && 2 * self.used.len() < rows) {
            return Err(Error::MostRowsIncomplete {
                left: self.used.len(),
                rows,
                gaps,
                can_impute,
            });
        }
        if let Some(target) =
            guarded.filter(|target| self.used.len() < rows && !target.classes.is_empty())
        {
            let y = target.read(self.table)?.cells.into_numbers();
            let is_lost = |&class: &usize| self.used.iter().all(|&row| y[row] != class as f64);
            if let Some(class) = (0..target.classes.len()).find(is_lost) {
                return Err(Error::ClassIncomplete {
                    class: target.classes[class].clone(),
                    gaps,
                    can_impute,
                });
            }
        }
        notes.extend(self.note(can_impute));
        Ok(())
    }

    fn exclude_gaps(&mut self, column: &Column) {
        let gaps = column.gaps();
        if gaps == 0 || self.gaps.iter().any(|(name, _)| *name == column.name) {
            return;
        }
        for row in (0..column.rows()).filter(|&row| column.is_gap(row)) {
            self.excluded.entry(row).or_insert_with(|| Reason::Gap { column: column.name.clone() });
        }
        self.gaps.push((column.name.clone(), gaps));
    }

    fn settle(&mut self) {
        self.used = crate::apply::remaining(self.table.rows(), &self.excluded);
        self.weights = self.frequencies.as_ref().map(|weights| pick(weights, &self.used));
    }

    fn note(&self, can_impute: bool) -> Option<Note> {
        let with_gaps = self.excluded.iter().filter(|(_, reason)| **reason != Reason::ZeroWeight);
        let dropped: Vec<usize> = with_gaps.map(|(&row, _)| self.table.row_number(row)).collect();
        let which =
            if dropped.len() <= 10 { format!(" (row {})", list(&dropped)) } else { String::new() };
        let message = format!(
            "Dropped {} with gaps{which}, leaving {} of {}. Gaps by column: {}.{}",
            count_rows(dropped.len()),
            self.used.len(),
            self.table.rows(),
            by_column(&self.gaps),
            if can_impute { " --missing impute fills the gaps in predictors instead." } else { "" },
        );
        (!dropped.is_empty()).then(|| Note::new("rows_dropped", message))
    }
}
