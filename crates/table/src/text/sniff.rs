//! The separator and the quote of a file.
//!
//! csv-nose decides between rivals. It is not asked where only one answer fits, because it takes 15 ms to start
//! and does not know runs of spaces.

use csv_nose::{Quote, Sniffer};
use encode::{Decimal, cell};

use super::record::is_number;
use super::scanner::{Dialect, Scanner};
use super::top::usual_width;

/// From the least to the most likely to occur within a value.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const RECORDS: usize = 60;

pub(super) fn dialect(text: &str, given: Option<u8>) -> Dialect {
    let sample = &text[..text.split_inclusive(['\n', '\r']).take(4 * RECORDS).map(str::len).sum()];
    let starts_field = |(at, _)| at == 0 || b"\t;|, \n".contains(&sample.as_bytes()[at - 1]);
    let may_be_single = !sample.contains('"') && sample.match_indices('\'').any(starts_field);
    let is_single =
        may_be_single && sniff(sample).is_some_and(|found| found.quote == Quote::Some(b'\''));
    let quote = if is_single { b'\'' } else { b'"' };
    Dialect { separator: given.unwrap_or_else(|| separator(sample, quote)), quote }
}

fn sniff(sample: &str) -> Option<csv_nose::Dialect> {
    Sniffer::new().sniff_bytes(sample.as_bytes()).ok().map(|metadata| metadata.dialect)
}

fn separator(sample: &str, quote: u8) -> u8 {
    let fit = |separator: u8| {
        sample.contains(separator as char).then(|| Fit::of(sample, Dialect { separator, quote }))?
    };
    let mut fits: Vec<Fit> = SEPARATORS.into_iter().filter_map(fit).collect();
    let best = fits.iter().map(|fit| fit.even_records).max().unwrap_or(0);
    fits.retain(|fit| fit.even_records == best);
    let beats_marks = |spaces: &Fit| {
        // Decimal commas split rows as evenly as a separator does.
        let explains_commas =
            spaces.has_decimal_commas && fits.iter().all(|fit| fit.separator == b',');
        let is_more_even = spaces.even_records + usize::from(explains_commas) > best;
        fits.is_empty() || (spaces.has_clean_numbers && is_more_even)
    };
    match fits.as_slice() {
        _ if fit(b' ').is_some_and(|spaces| beats_marks(&spaces)) => b' ',
        [] if sample.contains(',') && is_one_column(sample) => b';',
        [] => b',',
        [only] => only.separator,
        [first, ..] => {
            let sniffed = || {
                sniff(sample)
                    .and_then(|found| fits.iter().find(|fit| fit.separator == found.delimiter))
            };
            fits.iter()
                .find(|fit| fit.has_decimal_commas)
                .or_else(sniffed)
                .unwrap_or(first)
                .separator
        }
    }
}

/// How well a separator splits the first records.
struct Fit {
    separator: u8,
    /// The records with the usual number of fields.
    even_records: usize,
    /// Whether the last record has commas, and all of them are in numbers.
    has_decimal_commas: bool,
    /// Whether the last record has numbers or gaps, and no field that ends in another separator.
    has_clean_numbers: bool,
}

impl Fit {
    /// `None` unless the usual record has several fields.
    fn of(sample: &str, dialect: Dialect) -> Option<Self> {
        let (mut scanner, mut widths, mut last) =
            (Scanner::new(sample, dialect), Vec::new(), Vec::new());
        while !scanner.is_done() && widths.len() < RECORDS {
            let record = scanner.record();
            if record.iter().any(|field| !field.is_empty()) {
                widths.push(record.len());
                last = record;
            }
        }
        let width = usual_width(&widths).filter(|&width| width > 1)?;
        let mut with_commas = last.iter().filter(|field| field.contains(',')).peekable();
        let has_decimal_commas = with_commas.peek().is_some()
            && with_commas.all(|field| is_number(field) && !field.ends_with(','));
        let has_clean_numbers = last.iter().any(|field| is_number(field) || cell::is_gap(field))
            && !last.iter().any(|field| field.ends_with([',', ';', '|']));
        // Under one name, these are phrases, dates with times, or numbers with decimal commas.
        let is_single = widths[0] == 1
            && (is_one_column(sample) || (dialect.separator == b' ' && !has_clean_numbers));
        let even_records = widths.iter().filter(|&&other| other == width).count();
        (!is_single).then_some(Self {
            separator: dialect.separator,
            even_records,
            has_decimal_commas,
            has_clean_numbers,
        })
    }
}

/// Whether the first line is one word, and each line below it one number or date.
fn is_one_column(sample: &str) -> bool {
    let mut lines = sample.lines().map(str::trim);
    let is_value = |line: &str| {
        cell::is_gap(line) || cell::number(line, Decimal::Comma).is_some() || encode::is_date(line)
    };
    lines.next().is_some_and(|name| !name.contains(',')) && lines.all(is_value)
}
