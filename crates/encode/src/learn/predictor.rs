//! One candidate column: whether it is usable, and what it learns from the complete rows.

use std::collections::BTreeMap;

use super::identifiers::{are_serial_dates, is_key_name, is_numeric_key, is_text_key};
use super::rows::Rows;
use super::values::{check_finite, check_stray_text, code_hint};
use crate::formula::Formula;
use crate::labels::{self, GAP_LEVEL, Matcher};
use crate::note::quoted;
use crate::variable::{read_numbers, typed};
use crate::{
    Column, DateOrder, Error, Kind, Missing, Note, Options, Text, Values, Variable, date, limits,
};

/// Why a rule keeps a column out of the model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aside {
    Empty,
    MostlyEmpty,
    Key,
    RareLabels,
    Date,
    CompactDate,
    Constant,
}

impl Aside {
    /// One note for each reason, naming its columns.
    pub(super) fn notes(aside: &[(String, Self)]) -> Vec<Note> {
        let mut by_reason: BTreeMap<Self, Vec<String>> = BTreeMap::new();
        aside
            .iter()
            .for_each(|(name, why)| by_reason.entry(*why).or_default().push(format!("'{name}'")));
        let note = |(why, names): (Self, Vec<String>)| {
            let reason = match why {
                Self::Empty => "empty",
                Self::MostlyEmpty => "more than half empty; --keep overrides that",
                Self::Key => "a row index or key; --keep overrides that",
                Self::RareLabels => {
                    "a key or free text, with many values that occur once; --keep overrides that"
                }
                Self::Date => "dates; --keep uses them as days since 1970",
                Self::CompactDate => {
                    "dates written as numbers, like 20240131 or 45322; --keep overrides that"
                }
                Self::Constant => "constant in the rows used; --keep overrides that for numbers",
            };
            Note::new("column_set_aside", format!("Set aside {} as {reason}.", names.join(", ")))
        };
        by_reason.into_iter().map(note).collect()
    }
}

/// A usable column.
pub(super) struct Predictor {
    /// All its rows, as numbers unless it is a category.
    pub column: Column,
    pub has_gaps: bool,
    pub note: Option<Note>,
    role: Role,
    is_kept: bool,
}

#[derive(Clone, Copy)]
enum Role {
    Number(Option<DateOrder>),
    Category { merges_spellings: bool },
}

impl Predictor {
    /// Applies the rules to the rows that have an outcome, before any row is dropped for a gap in a predictor.
    pub(super) fn judge(
        written: &Column,
        rows: &Rows,
        options: &Options,
        formula: &Formula,
    ) -> Result<Result<Self, Aside>, Error> {
        let (name, table) = (&written.name, rows.table);
        let is_exact = options.data.categorical.contains(name);
        let is_category = is_exact || formula.categories.contains_key(name);
        let is_kept = options.data.keep.contains(name) || formula.named.contains(name);
        let mut column = if is_category { written.clone() } else { typed(written, table.decimal) };
        let judged = rows.of(&column).into_owned();
        let gaps = judged.gaps();
        let aside = match &judged.values {
            _ if gaps == judged.rows() && !formula.named.contains(name) => Some(Aside::Empty),
            _ if is_kept => None,
            _ if 2 * gaps > judged.rows() => Some(Aside::MostlyEmpty),
            // Filling the gaps among labels makes a second level.
            Values::Text(text)
                if text.levels().len() == 1
                    && gaps > 0
                    && options.data.missing == Missing::Impute =>
            {
                None
            }
            _ if judged.is_constant() && !stands_for_intercept(&judged, formula) => {
                Some(Aside::Constant)
            }
            _ if is_category => None,
            _ => identifies_rows(&judged, rows)?,
        };
        if let Some(why) = aside {
            return Ok(Err(why));
        }
        let (role, note) = match &judged.values {
            _ if is_category => (Role::Category { merges_spellings: !is_exact }, None),
            Values::Numbers(numbers) => (Role::Number(None), code_hint(written, numbers)),
            Values::Text(text) if holds_dates(text) => {
                let order = Some(date::order(name, text)?);
                let days = read_numbers(&column, table.decimal, None, order).cells.into_numbers();
                column = Column::new(name, Values::Numbers(days));
                (
                    Role::Number(order),
                    Some(Note::new("dates", format!("'{name}' is used as days since 1970."))),
                )
            }
            Values::Text(_) => {
                (Role::Category { merges_spellings: true }, check_stray_text(&judged, rows)?)
            }
        };
        Ok(Ok(Self { has_gaps: gaps > 0, column, note, role, is_kept }))
    }

    /// The variable, or `None` if it is constant in the rows that are used.
    pub(super) fn learn(
        &self,
        rows: &Rows,
        options: &Options,
        formula: &Formula,
    ) -> Result<Option<Variable>, Error> {
        let column = rows.of(&self.column);
        let kind = match (self.role, column.as_numbers()) {
            (Role::Number(dates), Some(numbers)) => {
                check_finite(&column, rows)?;
                if !self.is_kept && column.is_constant() && !stands_for_intercept(&column, formula)
                {
                    return Ok(None);
                }
                let median = || eda::quantiles(numbers, rows.weights.as_deref(), &[0.5])[0];
                Kind::Number {
                    fill: (options.data.missing == Missing::Impute)
                        .then(median)
                        .filter(|fill| fill.is_finite()),
                    dates,
                }
            }
            _ => match self.levels(&column, rows, formula)? {
                levels if levels.len() < 2 => return Ok(None),
                levels => Kind::Category { levels },
            },
        };
        Ok(Some(Variable { name: column.name.clone(), kind }))
    }

    /// The reference level, which is the first in byte order unless the formula chooses, and then the others.
    fn levels(
        &self,
        column: &Column,
        rows: &Rows,
        formula: &Formula,
    ) -> Result<Vec<String>, Error> {
        let (text, name) = (column.labels(), &column.name);
        let count = text.levels().len() + usize::from(column.gaps() > 0);
        Error::check_limit(
            &format!("levels in '{name}' (--drop leaves it out)"),
            count,
            limits::LEVELS,
        )?;
        let mut levels = match self.role {
            Role::Category { merges_spellings: true } => {
                labels::merged(&text, rows.weights.as_deref())
            }
            _ => text.levels().to_vec(),
        };
        labels::sort_numerically(levels.get_mut(1..).unwrap_or_default());
        if column.gaps() > 0 && !levels.iter().any(|level| level == GAP_LEVEL) {
            levels.push(GAP_LEVEL.to_owned());
        }
        if let Some(Some((reference, span))) = formula.categories.get(name) {
            let unknown = || {
                formula.error(
                    span,
                    format!("'{name}' has no such level; its levels are {}", quoted(&levels)),
                )
            };
            let position =
                Matcher::new(&levels, false).find(reference).ok_or_else(unknown)? as usize;
            levels[..=position].rotate_right(1);
            labels::sort_numerically(&mut levels[1..]);
        }
        Ok(levels)
    }
}

/// Whether a column is a key or a date, which says which row this is and nothing of new ones.
fn identifies_rows(column: &Column, rows: &Rows) -> Result<Option<Aside>, Error> {
    let is_compact_date =
        |&x: &f64| x.is_nan() || (x.fract() == 0.0 && date::compact(x as u32).is_some());
    Ok(match &column.values {
        Values::Numbers(numbers) if is_numeric_key(column, numbers, rows) => Some(Aside::Key),
        Values::Numbers(numbers) if numbers.iter().all(is_compact_date) => Some(Aside::CompactDate),
        Values::Numbers(numbers) if are_serial_dates(&column.name, numbers) => {
            Some(Aside::CompactDate)
        }
        Values::Text(text) if holds_dates(text) => Some(Aside::Date),
        Values::Text(text) if is_text_key(text, rows.weights.as_deref()) => {
            // A measurement with one bad cell is all distinct labels too.
            if !is_key_name(&column.name) {
                check_stray_text(column, rows)?;
            }
            Some(Aside::RareLabels)
        }
        _ => None,
    })
}

/// In a model with no intercept, a column of ones is the user's own.
fn stands_for_intercept(column: &Column, formula: &Formula) -> bool {
    !formula.intercept
        && column.as_numbers().is_some_and(|numbers| numbers.iter().all(|&x| x == 1.0))
}

/// A few placeholders such as "unknown" do not stop a column from being dates.
fn holds_dates(text: &Text) -> bool {
    let levels = text.levels();
    let sample = levels.iter().step_by(levels.len().div_ceil(100).max(1));
    !levels.is_empty()
        && 10 * sample.clone().filter(|level| date::is_date(level)).count() >= 9 * sample.count()
}
