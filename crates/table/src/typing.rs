//! Text that is really numbers, in any format.

use encode::{Column, Decimal, Note, Table, Text, Values, cell};
use rayon::prelude::*;

use crate::{Error, Options, decimal};

/// Whole numbers with a word beside them are measurements only beyond this many distinct values.
const FEW_LEVELS: usize = 12;

/// Whether reading these digits as a number would lose something: leading zeros, or the end of a long key.
#[inline]
pub(crate) fn is_code(digits: &[u8], value: f64) -> bool {
    matches!(digits, [b'0', b'0'..=b'9', ..])
        || (value.abs() >= 9e15 && digits.iter().all(u8::is_ascii_digit))
}

/// A field as a number, with NaN for a gap. With no known decimal mark, it must read the same under both.
pub(crate) fn measurement(field: &str, decimal: Option<Decimal>) -> Option<f64> {
    let number = cell::number(field, decimal.unwrap_or_default())
        .filter(|_| decimal.is_some() || !field.contains(['.', ',']));
    number
        .filter(|&value| !is_code(field.as_bytes(), value))
        .or_else(|| cell::is_gap_among_numbers(field).then_some(f64::NAN))
}

/// Whether the training file had labels in this column.
pub(crate) fn is_label_column(name: &str, options: &Options) -> bool {
    options.like.as_ref().is_some_and(|like| like.text.iter().any(|text| text == name))
}

/// Whether a unit is a currency or percent sign, which no label would carry.
pub(crate) fn is_symbol(unit: &str) -> bool {
    unit.chars().count() <= 3 && unit.ends_with(['%', '$', '€', '£', '¥', '₹', '₩', '₽', '₺'])
}

/// The figures and the unit of `$1,200`, `-€5`, `12%` or `3.5 kg`.
pub(crate) fn split_unit(field: &str) -> Option<(String, &str)> {
    let (first, last) =
        (field.find(|c: char| c.is_ascii_digit())?, field.rfind(|c: char| c.is_ascii_digit())?);
    let is_mark = |c: char| c.is_whitespace() || "+-\u{2212}().,".contains(c);
    let unit = match (field[..first].trim_matches(is_mark), field[last + 1..].trim_matches(is_mark))
    {
        (before, "") if is_symbol(before) => before,
        ("", after) if !after.is_empty() => after,
        _ => return None,
    };
    let (left, right) = field.split_once(unit)?;
    Some(([left.trim(), right.trim()].concat(), unit))
}

/// Settles the decimal mark, turns text that is all numbers into numbers, and makes the table.
pub(crate) fn finish(
    mut columns: Vec<Column>,
    decimal: Option<Decimal>,
    separator: u8,
    options: &Options,
    mut notes: Vec<Note>,
) -> Result<Table, Error> {
    if columns.first().is_none_or(|column| column.rows() == 0) {
        return Err(Error::Empty);
    }
    let decimal = decimal.map_or_else(|| decimal::of_columns(&columns, separator, options), Ok)?;
    if decimal == Decimal::Comma && options.decimal.is_none() {
        notes.push(Note::new(
            "decimal_comma",
            "Numbers were read with a decimal comma; --decimal sets the mark.",
        ));
    }
    let units: Vec<(String, String)> =
        columns.par_iter_mut().filter_map(|column| retype(column, decimal, options)).collect();
    check_percentages(&columns, &units, options)?;
    for (name, unit) in &units {
        let reading = if unit == "%" {
            "as fractions, so that 50% is 0.5".to_owned()
        } else {
            format!("without the unit '{unit}'")
        };
        notes.push(Note::new(
            "units",
            format!("The values of '{name}' were read {reading}; --categorical makes them levels."),
        ));
    }
    let mut table = Table::new(columns)?;
    (table.notes, table.decimal, table.units) = (notes, decimal, units);
    Ok(table)
}

/// Where the training file had `12%`, a bare 12 could be a hundred times too large.
fn check_percentages(
    columns: &[Column],
    units: &[(String, String)],
    options: &Options,
) -> Result<(), Error> {
    let trained = options.like.iter().flat_map(|like| &like.units);
    let lost =
        trained.filter(|(name, unit)| unit == "%" && units.iter().all(|(own, _)| own != name));
    for column in lost.filter_map(|(name, _)| columns.iter().find(|column| column.name == *name)) {
        if let Some(&value) =
            column.as_numbers().and_then(|numbers| numbers.iter().find(|x| x.abs() > 1.0))
        {
            return Err(Error::AmbiguousPercent { column: column.name.clone(), value });
        }
    }
    Ok(())
}

/// Makes numbers of a text column that holds nothing else. Returns its name and unit, if it had one.
fn retype(column: &mut Column, decimal: Decimal, options: &Options) -> Option<(String, String)> {
    let Values::Text(text) = &column.values else { return None };
    if is_label_column(&column.name, options) {
        return None;
    }
    let mut unit = None;
    let mut numbers = Vec::new();
    for level in text.levels() {
        numbers.push(match cell::number(level, decimal) {
            Some(number) => number,
            None if cell::is_gap_among_numbers(level) => f64::NAN,
            None => {
                let (figures, own) =
                    split_unit(level).filter(|&(_, own)| *unit.get_or_insert(own) == own)?;
                // Moving the point in the text keeps 12.3% the same float as 0.123.
                cell::number(&figures, decimal).and_then(|number| {
                    if own == "%" { format!("{number}e-2").parse().ok() } else { Some(number) }
                })?
            }
        });
    }
    if unit.is_some_and(|unit| !accepts_unit(&column.name, unit, text, &numbers, options)) {
        return None;
    }
    let unit = unit.map(|unit| (column.name.clone(), unit.to_owned()));
    let values = if text
        .levels()
        .iter()
        .zip(&numbers)
        .any(|(level, &number)| is_code(level.as_bytes(), number))
        && unit.is_none()
    {
        // The spelling is kept in case the column is used as labels.
        let codes: Vec<u32> = numbers
            .iter()
            .zip(0..)
            .map(|(number, code)| if number.is_nan() { Text::GAP } else { code })
            .collect();
        Values::Text(Text::new(text.spread(&codes, Text::GAP), text.levels().to_vec()))
    } else {
        Values::Numbers(text.spread(&numbers, f64::NAN).into())
    };
    *column = Column::new(&column.name, values);
    unit
}

/// Whether a unit stands beside every value but zero, and is the training file's or else plainly a unit.
fn accepts_unit(name: &str, unit: &str, text: &Text, numbers: &[f64], options: &Options) -> bool {
    let is_everywhere = text
        .levels()
        .iter()
        .zip(numbers)
        .all(|(level, &number)| level.contains(unit) || number == 0.0 || number.is_nan());
    let is_measured = numbers.len() > FEW_LEVELS
        || numbers.iter().any(|number| number.is_finite() && number.fract() != 0.0);
    let trained =
        options.like.as_ref().map(|like| like.units.iter().find(|(column, _)| column == name));
    match trained {
        Some(Some((_, trained))) => is_everywhere && trained == unit,
        _ if is_symbol(unit) => is_everywhere || unit != "%",
        Some(None) => false,
        None => is_everywhere && is_measured,
    }
}
