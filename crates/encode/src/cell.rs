//! What one cell of text means: a gap, a number, or neither.

use serde::{Deserialize, Serialize};

/// The decimal mark. The other of the two may then group thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decimal {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    /// The mark that this one is not.
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    /// The mark as it is written.
    pub fn mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// Whether trimmed text is one of the usual spellings of a gap. `None` is not: it is often a real level.
pub fn is_gap(text: &str) -> bool {
    // `Na` and `Nan` are left out, being an element and a name.
    matches!(
        text,
        "" | "?"
            | "NA"
            | "na"
            | "N/A"
            | "n/a"
            | "N/a"
            | "n.a."
            | "N.A."
            | "<NA>"
            | "NaN"
            | "nan"
            | "NAN"
    ) || matches!(
        text,
        "-nan" | "NaT" | "NULL" | "null" | "Null" | "(null)" | "\\N" | "#N/A" | "#NA" | "#NV"
    ) || matches!(text, "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!")
}

/// Whether trimmed text is a gap in a column that otherwise holds numbers. Among labels, these are labels.
pub fn is_gap_among_numbers(text: &str) -> bool {
    matches!(text, "." | ".." | "..." | "-" | "--" | "\u{2013}" | "\u{2014}" | "Na" | "Nan")
        || text.eq_ignore_ascii_case("missing")
        || is_gap(text)
}

/// The number in trimmed text, which may have thousands separators, or a minus sign as typesetters or
/// accountants write it. An infinity is a number; NaN is not.
pub fn number(text: &str, decimal: Decimal) -> Option<f64> {
    if decimal == Decimal::Point
        && let Ok(value) = fast_float2::parse::<f64, _>(text)
    {
        return (!value.is_nan()).then_some(value);
    }
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    let negative = text.strip_prefix(['-', '\u{2212}']).or_else(bracketed);
    // "3-" is more often a grade or an open range than a number, so a trailing minus needs a fraction or more digits.
    match negative.or_else(|| text.strip_suffix('-').filter(|rest| rest.len() > 1)) {
        Some(magnitude) => unsigned(magnitude, decimal).map(|value| -value),
        None => unsigned(text.strip_prefix('+').unwrap_or(text), decimal),
    }
}

fn unsigned(text: &str, decimal: Decimal) -> Option<f64> {
    let (whole, fraction) =
        text.split_once(decimal.mark()).map_or((text, None), |(whole, rest)| (whole, Some(rest)));
    let mut plain = String::with_capacity(text.len());
    match whole
        .chars()
        .find(|&c| c == decimal.other().mark() || " \u{a0}\u{202f}\u{2009}'\u{2019}".contains(c))
    {
        Some(separator) if groups_thousands(whole, separator) => {
            plain.extend(whole.split(separator))
        }
        Some(_) => return None,
        None => plain.push_str(whole),
    }
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    if !plain.is_ascii() {
        plain = plain.chars().map(narrow).collect();
    }
    fast_float2::parse::<f64, _>(&plain)
        .ok()
        .filter(|value| !value.is_nan() && !plain.starts_with(['+', '-']))
}

/// Groups of three digits, or with commas the Indian groups of two before the last.
fn groups_thousands(whole: &str, separator: char) -> bool {
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let all_of =
        |digits: usize| first.len() <= digits && middle.iter().all(|group| group.len() == digits);
    groups.iter().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()))
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || (separator == ',' && all_of(2)))
}

/// A full-width form, as East Asian keyboards type it, as its ASCII character.
fn narrow(c: char) -> char {
    if ('\u{ff01}'..='\u{ff5e}').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
}

/// The shortest text that reads back as exactly this number.
pub fn format(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-5..1e16 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    #[test]
    fn numbers_as_people_write_them() {
        let point = [
            ("1,234.5", 1234.5),
            ("1'234", 1234.0),
            ("12,34,567", 1_234_567.0),
            ("1.225e+006", 1_225_000.0),
        ];
        let signs = [
            ("(12.5)", -12.5),
            ("12.5-", -12.5),
            ("\u{2212}3", -3.0),
            ("+4", 4.0),
            ("１２.５", 12.5),
        ];
        for (text, value) in point.into_iter().chain(signs) {
            assert_eq!(number(text, Point), Some(value), "{text}");
        }
        for (text, value) in
            [("1.234,5", 1234.5), ("1\u{a0}234,5", 1234.5), ("-0,5", -0.5), ("1,5E-3", 0.0015)]
        {
            assert_eq!(number(text, Comma), Some(value), "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in [
            "1,5", "0,123", "1,2345", "1,234,5", "1.2.3", "--1", "(-1)", "nan", "", "-", "3-",
            "1 2", "e5",
        ] {
            assert_eq!(number(text, Point), None, "{text}");
        }
        for text in ["1.5", "0.123", "1,2,3", "1,234.5", "192.168.1.1", ","] {
            assert_eq!(number(text, Comma), None, "{text}");
        }
    }
}
