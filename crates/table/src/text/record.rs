//! One record near the top or the end of a file, and what its fields look like.

use encode::{Decimal, cell};

use crate::typing;

pub(super) struct Record {
    pub fields: Vec<String>,
    /// The bytes of the text that it spans.
    pub start: usize,
    pub end: usize,
    /// Whether its first field is in quotes.
    pub is_quoted: bool,
    pub follows_blank: bool,
}

impl Record {
    pub(super) fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }

    /// Whether it holds dashes in several fields, and nothing else.
    pub(super) fn is_dashes(&self) -> bool {
        self.filled() > 1 && self.fields.iter().all(|field| field.is_empty() || is_dash(field))
    }

    /// Whether the fields are 0, 1, 2..., as pandas names the columns of an array.
    pub(super) fn is_numbered(&self) -> bool {
        let fields = &self.fields[usize::from(self.fields[0].is_empty())..];
        fields.len() >= 3
            && fields.iter().enumerate().all(|(position, field)| *field == position.to_string())
    }

    /// Whether its numbers rise in equal whole steps, as years or positions used for names do.
    pub(super) fn counts_up(&self) -> bool {
        let numbers: Vec<&String> = self.fields.iter().filter(|field| is_number(field)).collect();
        let Ok(numbers) = numbers
            .iter()
            .map(|field| field.parse::<i32>().map(i64::from))
            .collect::<Result<Vec<_>, _>>()
        else {
            return false;
        };
        let is_year = |number: &i64| (1900..2100).contains(number);
        let is_long = numbers.len() >= 4 || (numbers.len() >= 2 && numbers.iter().all(is_year));
        is_long
            && numbers[1] > numbers[0]
            && numbers.windows(2).all(|pair| pair[1] - pair[0] == numbers[1] - numbers[0])
    }
}

/// Whether a field is a number, a date or an amount, and so no name.
pub(super) fn is_value(field: &str) -> bool {
    let has_unit = || typing::split_unit(field).is_some_and(|(_, unit)| typing::is_symbol(unit));
    is_number(field) || encode::is_date(field) || has_unit()
}

/// Whether a field is `-`, which says that there is no unit, or a piece of a rule such as `---:`.
pub(super) fn is_dash(field: &str) -> bool {
    let dashes = field.trim_matches(':');
    !dashes.is_empty() && dashes.chars().all(|c| matches!(c, '-' | '=' | '\u{2013}' | '\u{2014}'))
}

pub(super) fn is_number(field: &str) -> bool {
    cell::number(field, Decimal::Point).or_else(|| cell::number(field, Decimal::Comma)).is_some()
}

/// The label of a row such as `Total,,1234`.
pub(super) fn totals_label(fields: &[String]) -> Option<&str> {
    const LABELS: [&str; 8] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"];
    let mut filled = fields
        .iter()
        .map(String::as_str)
        .filter(|field| !cell::is_gap_among_numbers(field))
        .peekable();
    let label = filled
        .next()
        .filter(|label| LABELS.contains(&label.trim_end_matches(':').to_lowercase().as_str()))?;
    (filled.peek().is_some() && filled.all(is_value)).then_some(label)
}
