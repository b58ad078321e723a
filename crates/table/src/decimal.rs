//! Which decimal mark a file uses.

use encode::{Column, Decimal, Text, Values, cell};

use crate::typing::{is_label_column, split_unit};
use crate::{Error, Options};

fn figures(field: &str, decimal: Decimal) -> Option<f64> {
    cell::number(field, decimal).or_else(|| cell::number(&split_unit(field)?.0, decimal))
}

/// The mark that most columns of numbers show, by a value that can be read in only one way.
pub(crate) fn shown<'a, C>(columns: impl Iterator<Item = C>, separator: u8) -> Option<Decimal>
where
    C: Iterator<Item = &'a str> + Clone,
{
    let shows = |cells: &C, decimal: Decimal| {
        let some = || cells.clone().filter(|field| !cell::is_gap_among_numbers(field)).take(20);
        let is_telling = |field: &str| {
            field.contains(['.', ','])
                && figures(field, decimal).is_some()
                && figures(field, decimal.other()).is_none()
        };
        4 * some().filter(|field| figures(field, decimal).is_some()).count() >= 3 * some().count()
            && cells.clone().any(is_telling)
    };
    let (mut points, mut commas) = (0, 0);
    for cells in columns.filter(|cells| cells.clone().any(|field| field.contains(['.', ',']))) {
        if shows(&cells, Decimal::Point) {
            points += 1;
        } else if shows(&cells, Decimal::Comma) {
            commas += 1;
        }
    }
    let is_comma = commas > points || (commas == points && separator == b';');
    (points + commas > 0).then_some(if is_comma { Decimal::Comma } else { Decimal::Point })
}

/// The mark of a file whose first rows did not show it.
pub(crate) fn of_columns(
    columns: &[Column],
    separator: u8,
    options: &Options,
) -> Result<Decimal, Error> {
    let texts = columns.iter().filter(|column| !is_label_column(&column.name, options));
    let texts = texts.filter_map(|column| {
        if let Values::Text(text) = &column.values { Some((column, text)) } else { None }
    });
    if let Some(decimal) =
        shown(texts.clone().map(|(_, text)| text.levels().iter().map(String::as_str)), separator)
    {
        return Ok(decimal);
    }
    let expected = options
        .like
        .as_ref()
        .map(|like| like.decimal)
        .or((separator != b';').then_some(Decimal::Point));
    let is_doubtful = |field: &str| {
        field.contains(['.', ','])
            && expected.is_none_or(|decimal| field.contains(decimal.other().mark()))
    };
    let is_numeric = |text: &Text| {
        text.levels().iter().all(|level| {
            cell::is_gap_among_numbers(level) || figures(level, Decimal::Point).is_some()
        })
    };
    for (column, text) in texts.filter(|(_, text)| is_numeric(text)) {
        if let Some(row) = (0..column.rows()).find(|&row| {
            text.get(row)
                .is_some_and(|field| is_doubtful(field) && !cell::is_gap_among_numbers(field))
        }) {
            return Err(Error::AmbiguousDecimal {
                column: column.name.clone(),
                row: row + 1,
                value: column.cell(row).into(),
            });
        }
    }
    Ok(expected.unwrap_or_default())
}
