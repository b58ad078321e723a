//! The separator and the quote of a file: one call to csv-nose, and a rule for each thing that it misreads.

use csv_nose::{Quote, Sniffer};
use encode::{Decimal, cell};

use super::dialect::Dialect;
use super::record::is_number;
use super::records::Records;

const MARKS: [char; 4] = [',', ';', '\t', '|'];
/// csv-nose has no setting to leave these out of its separators, and would split dates and addresses at them.
const NEVER_SEPARATORS: [char; 6] = ['/', '#', '&', '^', '~', '§'];
const LINES: usize = 60;

pub(super) fn dialect(text: &str, given: Option<u8>) -> Dialect {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(LINES);
    let lines: Vec<String> = lines.map(without_padding).collect();
    let sample: String = text.split_inclusive(['\n', '\r']).take(2 * LINES).collect();
    let mut shown = (lines.join("\n") + "\n").replace(NEVER_SEPARATORS, "_");
    // Decimal commas split rows as evenly as a separator does.
    if b";\t|".iter().any(|&separator| leaves_no_marks(&sample, separator)) {
        shown = shown.replace(',', ".");
    }
    let found = Sniffer::new().sniff_bytes(shown.as_bytes()).ok().map(|found| found.dialect);
    let is_single = found.as_ref().is_some_and(|found| found.quote == Quote::Some(b'\''));
    let separator = match found.map_or(b',', |found| found.delimiter) {
        _ if is_column_of_values(&lines) => b';',
        _ if is_spaced(&lines, &sample) => b' ',
        b' ' if is_column_of_phrases(&lines) => b',',
        separator => separator,
    };
    Dialect { separator: given.unwrap_or(separator), quote: if is_single { b'\'' } else { b'"' } }
}

/// csv-nose takes each space of a run for a separator, and misses a quote that follows padding.
fn without_padding(line: &str) -> String {
    let mut tidy = String::new();
    for word in line.split(' ').filter(|word| !word.is_empty()) {
        let is_parted = tidy.is_empty() || tidy.ends_with(MARKS) || word.starts_with(MARKS);
        tidy.extend([if is_parted { "" } else { " " }, word]);
    }
    tidy
}

/// Whether `separator` splits the rows, and leaves other separators only inside numbers, phrases and titles.
fn leaves_no_marks(sample: &str, separator: u8) -> bool {
    let dialect = Dialect { separator, quote: b'"' };
    let mut rows: Vec<_> = Records::new(&dialect.standardise(sample), dialect).collect();
    rows.retain(|row| !row.is_empty());
    // This row is below any titles and above any footnote.
    let Some(usual) = rows.get(rows.len() * 3 / 4).filter(|row| row.len() > 1) else {
        return false;
    };
    let commas = |row: &[String]| row.concat().matches(',').count();
    let is_stray = |field: &str| {
        let is_phrase = field.contains(' ')
            && usual.iter().any(|field| is_number(field) || cell::is_gap(field));
        field.contains(MARKS) && !is_phrase && (!is_number(field) || field.ends_with(','))
    };
    let has_stray = |row: &[String]| row.iter().any(|field| is_stray(field));
    // The header of a comma-separated file has as many commas as its rows.
    let expected = commas(usual);
    let is_rival = |row: &Vec<String>| expected > 0 && commas(row) == expected && has_stray(row);
    !has_stray(usual) && !rows.iter().any(is_rival)
}

/// csv-nose marks spaces down so far that it prefers one column, or decimal commas, to them.
fn is_spaced(lines: &[String], sample: &str) -> bool {
    let has_tabs = is_common(lines, |line| line.contains('\t'));
    !has_tabs && leaves_no_marks(sample, b' ') && !is_column_of_phrases(lines)
}

/// csv-nose splits a single column if it can: here one name above numbers or dates that hold commas.
fn is_column_of_values(lines: &[String]) -> bool {
    let is_value = |line: &String| {
        cell::is_gap(line) || cell::number(line, Decimal::Comma).is_some() || encode::is_date(line)
    };
    lines.split_first().is_some_and(|(name, rows)| {
        !name.contains(MARKS)
            && rows.iter().all(is_value)
            && rows.iter().any(|row| row.contains(','))
    })
}

/// Likewise one word above phrases, or above dates with times.
fn is_column_of_phrases(lines: &[String]) -> bool {
    let has_number = |line: &str| {
        line.split(' ')
            .map(|word| word.trim_matches('"'))
            .any(|word| is_number(word) || cell::is_gap(word))
    };
    lines.first().is_some_and(|name| !name.contains(' ')) && !is_common(lines, has_number)
}

/// Whether more lines pass a test than titles and stray values would explain.
fn is_common(lines: &[String], test: impl Fn(&str) -> bool) -> bool {
    3 * lines.iter().filter(|line| test(line)).count() > lines.len()
}
