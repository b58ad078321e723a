//! Values that a column should not hold, or that may not be what they seem.

use super::identifiers::is_key_name;
use super::rows::Rows;
use crate::{Column, Error, Note, Values, cell, labels};

/// A note if numbers may really be codes.
pub(super) fn code_hint(written: &Column, numbers: &[f64]) -> Option<Note> {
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
