//! One candidate column: whether it is usable, and what it learns from the complete rows.

use std::collections::BTreeMap;

use super::identifiers::{is_key_name, is_numeric_key, is_text_key};
use super::rows::Rows;
use crate::basis::quantiles;
use crate::formula::Formula;
use crate::labels::{self, GAP_LEVEL, Matcher};
use crate::note::quoted;
use crate::variable::{read_numbers, typed};
use crate::{
    Column, DateOrder, Error, Kind, Missing, Note, Options, Text, Values, Variable, cell, date,
    limits,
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
                    "dates written as numbers, like 20240131; --keep overrides that"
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
        let is_exact = options.categorical.contains(name);
        let is_category = is_exact || formula.categories.contains_key(name);
        let is_kept = options.keep.contains(name) || formula.named.contains(name);
        let mut column = if is_category { written.clone() } else { typed(written, table.decimal) };
        let judged = rows.of(&column).into_owned();
        let gaps = judged.gaps();
        if gaps == judged.rows() && !formula.named.contains(name) {
            return Ok(Err(Aside::Empty));
        } else if !is_kept && 2 * gaps > judged.rows() {
            return Ok(Err(Aside::MostlyEmpty));
        } else if !is_kept && !stands_for_intercept(&judged, formula) && judged.is_constant() {
            // Filling the gaps in text makes a second level.
            if gaps == 0
                || options.missing == Missing::Drop
                || (judged.as_numbers().is_some() && !is_category)
            {
                return Ok(Err(Aside::Constant));
            }
        }
        let (role, note) = match &judged.values {
            _ if is_category => (Role::Category { merges_spellings: !is_exact }, None),
            Values::Text(text) if holds_dates(text) && !is_kept => return Ok(Err(Aside::Date)),
            Values::Text(text) if holds_dates(text) => {
                let order = date::order(name, text)?;
                let days =
                    read_numbers(&column, table.decimal, None, Some(order)).cells.into_numbers();
                column = Column::new(name, Values::Numbers(days));
                (
                    Role::Number(Some(order)),
                    Some(Note::new(
                        "dates",
                        format!("'{name}' is used as days since 1970 (--keep)."),
                    )),
                )
            }
            Values::Text(text) => {
                let is_key = !is_kept && is_text_key(text, rows.weights.as_deref());
                let note = if is_key && is_key_name(name) {
                    None
                } else {
                    check_stray_text(&judged, rows)?
                };
                if is_key {
                    return Ok(Err(Aside::RareLabels));
                }
                (Role::Category { merges_spellings: true }, note)
            }
            Values::Numbers(numbers) => {
                let position =
                    table.headerless.then(|| usize::from(table.columns()[0].name != *name));
                if !is_kept && is_numeric_key(&judged, numbers, position, rows.weights.is_some()) {
                    return Ok(Err(Aside::Key));
                } else if !is_kept
                    && numbers.iter().all(|&x| {
                        x.is_nan() || (x.fract() == 0.0 && date::compact(x as u32).is_some())
                    })
                {
                    return Ok(Err(Aside::CompactDate));
                }
                (Role::Number(None), code_hint(written, numbers))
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
                let median = || quantiles(numbers, rows.weights.as_deref(), &[0.5])[0];
                Kind::Number {
                    fill: (options.missing == Missing::Impute)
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
        Error::check_limit(
            &format!("levels in '{name}' (--drop leaves it out)"),
            text.levels().len(),
            limits::LEVELS - 1 + usize::from(column.gaps() == 0),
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

fn code_hint(written: &Column, numbers: &[f64]) -> Option<Note> {
    let is_padded = |level: &String| {
        level.len() > 1 && level.starts_with('0') && level.bytes().all(|byte| byte.is_ascii_digit())
    };
    let sign = match &written.values {
        Values::Text(text) if text.levels().iter().any(is_padded) => "its leading zeros suggest",
        _ if is_key_name(&written.name)
            && numbers.iter().any(|&x| x > 1.0)
            && numbers.iter().all(|x| x.is_nan() || x.fract() == 0.0) =>
        {
            "its name suggests"
        }
        _ => return None,
    };
    let message = format!(
        "'{}' is used as a number, but {sign} codes; if so, use --categorical or --drop.",
        written.name
    );
    Some(Note::new("numeric_codes", message))
}

pub(super) fn check_finite(column: &Column, rows: &Rows) -> Result<(), Error> {
    match column.as_numbers().and_then(|numbers| numbers.iter().position(|x| x.is_infinite())) {
        Some(position) => {
            let written = rows
                .table
                .get(&column.name)
                .map_or(column.clone(), |written| rows.of(written).into_owned());
            Err(rows.bad_value(
                &written,
                position,
                "which is not a finite number; correct or empty the cell, or --drop the column",
            ))
        }
        None => Ok(()),
    }
}

/// Stops at a measurement with a few cells of text in it, which would otherwise become many categories.
/// Where the numbers could as well be codes, it only says so.
pub(super) fn check_stray_text(column: &Column, rows: &Rows) -> Result<Option<Note>, Error> {
    let Values::Text(text) = &column.values else { return Ok(None) };
    let decimal = rows.table.decimal;
    let own: Vec<Option<f64>> =
        text.levels().iter().map(|level| cell::number(level, decimal)).collect();
    let either = text
        .levels()
        .iter()
        .zip(&own)
        .map(|(level, own)| own.or_else(|| cell::number(level, decimal.other())));
    let numbers: Vec<(f64, f64)> = either
        .zip(text.totals(None))
        .filter_map(|(number, total)| Some((number?, total)))
        .collect();
    let share = numbers.iter().map(|(_, total)| total).sum::<f64>()
        / (column.rows() - column.gaps()) as f64;
    let is_stray = |code: &u32| own.get(*code as usize) == Some(&None);
    let stray = text.codes().iter().position(is_stray).filter(|_| share >= 0.75);
    let Some(position) =
        stray.filter(|_| !text.levels().iter().all(|level| labels::truth(level).is_some()))
    else {
        return Ok(None);
    };
    let (name, value) = (&column.name, column.cell(position));
    if cell::number(&value, decimal.other()).is_some() {
        let why = format!(
            "but the file's decimal mark is '{}'; use --decimal, or --categorical for labels",
            decimal.mark()
        );
        Err(rows.bad_value(column, position, why))
    } else if numbers.iter().any(|(number, _)| number.fract() != 0.0)
        || (numbers.len() > 12 && share >= 0.9)
    {
        let why = "which is not a number like its other values; correct or empty the cell, or use --categorical or --drop";
        Err(rows.bad_value(column, position, why))
    } else {
        let row = rows.table.row_number(rows.used[position]);
        let message = format!(
            "'{name}' is mostly numbers, but is read as labels because row {row} holds '{value}'; --categorical confirms that."
        );
        Ok(Some(Note::new("mixed_types", message)))
    }
}
