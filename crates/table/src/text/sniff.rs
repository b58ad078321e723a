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
/// Long lines show their separator sooner, so a sample stops at this size once it has [`FEWEST_LINES`].
const BYTES: usize = 1 << 13;
const FEWEST_LINES: usize = 12;

pub(super) fn dialect(text: &str, given: Option<u8>) -> Dialect {
    let sample = sample(text);
    let lines = sample.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let lines: Vec<String> = lines.map(without_padding).collect();
    let shown: String =
        below_titles(&lines).iter().map(|line| without_wrapping(line) + "\n").collect();
    let mut shown = shown.replace(NEVER_SEPARATORS, "_");
    // Decimal commas split rows as evenly as a separator does.
    if b";\t|".iter().any(|&separator| leaves_no_marks(sample, separator)) {
        shown = shown.replace(',', ".");
    }
    let found = Sniffer::new().sniff_bytes(shown.as_bytes()).ok().map(|found| found.dialect);
    let is_single = found.as_ref().is_some_and(|found| found.quote == Quote::Some(b'\''));
    let separator = match found.map_or(b',', |found| found.delimiter) {
        _ if is_column_of_values(&lines) => b';',
        _ if is_spaced(&lines, sample) => b' ',
        b' ' if is_column_of_phrases(&lines) => b',',
        separator => separator,
    };
    let [double, single] = b"\"'".map(|quote| Dialect::lenient(given.unwrap_or(separator), quote));
    // csv-nose also pairs the apostrophes of `'90s` and `5'` within a row, at the cost of its width.
    if is_single && even_rows(sample, single) >= even_rows(sample, double) {
        single
    } else {
        double
    }
}

/// How many rows have the commonest number of fields.
fn even_rows(sample: &str, dialect: Dialect) -> usize {
    let mut widths: Vec<usize> = rows(sample, dialect).iter().map(Vec::len).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(<[usize]>::len).max().unwrap_or(0)
}

fn rows(sample: &str, dialect: Dialect) -> Vec<Vec<String>> {
    Records::new(&dialect.standardise(sample), dialect).filter(|row| !row.is_empty()).collect()
}

/// The first whole lines.
fn sample(text: &str) -> &str {
    let (mut end, mut lines, mut long) = (0, 0, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        end += line.len();
        lines += usize::from(!line.trim().is_empty());
        long += usize::from(line.len() > BYTES / LINES);
        // Titles above a wide table are short, and must stay a small part of the sample.
        let is_enough = end >= BYTES && long >= FEWEST_LINES && 5 * long >= 4 * lines;
        if lines == LINES || is_enough {
            break;
        }
    }
    &text[..end]
}

/// A few titles can make csv-nose prefer one column to a wide table. A title has far fewer marks than a row,
/// and unlike a header it has no mark just as often.
fn below_titles(lines: &[String]) -> &[String] {
    let counts = |line: &String| MARKS.map(|mark| line.matches(mark).count());
    let usual = lines.get(lines.len() * 3 / 4).map_or_default(counts);
    let is_title = |own: &[usize; 4]| {
        3 * own.iter().sum::<usize>() < usual.iter().sum()
            && own.iter().zip(usual).all(|(&own, usual)| own == 0 || own != usual)
    };
    &lines[lines.iter().map(counts).take_while(is_title).count()..]
}

/// csv-nose takes a row such as `'90s;12;6'` for one quoted field, and so the table for one column.
fn without_wrapping(line: &str) -> String {
    let is_parting = |c: char| MARKS.contains(&c) || c == ' ';
    let is_one_field = |inside: &&str| {
        let opens = |(at, _): (usize, &str)| inside[..at].ends_with(is_parting);
        inside.contains(is_parting) && !inside.match_indices('\'').any(opens)
    };
    let inside = line.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    inside.filter(is_one_field).unwrap_or(line).to_owned()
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
    let rows = rows(sample, Dialect::lenient(separator, b'"'));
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
