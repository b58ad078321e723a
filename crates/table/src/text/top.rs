//! The top of a file: where the table starts, and whether its first row is a header.

use std::collections::HashSet;

use encode::{Layout, cell};

use super::dialect::Dialect;
use super::record::{Record, is_dash, is_number, is_value};
use super::records::Records;
use crate::{Error, Options};

/// The records that are looked at.
pub(super) const SAMPLE: usize = 120;
/// Export details with as many fields as the table are recognised within this many records.
const DETAILS: usize = 15;

/// The first records that are not blank, and what the later of them say about the columns.
pub(super) struct Top {
    pub records: Vec<Record>,
    pub width: usize,
    /// For each column, whether it holds numbers or dates; `None` if it is empty.
    holds_values: Vec<Option<bool>>,
}

/// Whether a record holds column names.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Names,
    Data,
    Unclear,
}

/// The commonest of the later widths, which titles do not reach. In a tie it is the first record's.
fn usual_width(widths: &[usize]) -> Option<usize> {
    let later = &widths[if widths.len() > 4 { widths.len() / 2 } else { 0 }..];
    let count = |width: usize| later.iter().filter(|&&other| other == width).count();
    later
        .iter()
        .copied()
        .max_by_key(|&width| (count(width), width == widths[0] && width > 1, width))
}

impl Top {
    /// Samples standard CSV from the byte `start`.
    pub(super) fn sample(text: &str, start: usize, dialect: Dialect) -> Result<Self, Error> {
        let mut reader = Records::new(&text[start..], dialect);
        let (mut records, mut follows_blank) = (Vec::new(), false);
        while records.len() < SAMPLE
            && let (at, Some(fields)) = (reader.at, reader.next())
        {
            let (start, end) = (start + at, start + reader.at);
            encode::Table::check_size(0, fields.len())?;
            let is_blank = fields.iter().all(|field| field.is_empty());
            let is_quoted = text.as_bytes()[start] == dialect.quote;
            records.extend((!is_blank).then_some(Record {
                fields,
                start,
                end,
                is_quoted,
                follows_blank,
            }));
            follows_blank = is_blank;
        }
        let later = &records[records.len() / 2..];
        let width =
            usual_width(&records.iter().map(|record| record.fields.len()).collect::<Vec<_>>())
                .ok_or(Error::Empty)?;
        let holds_values = |column: usize| {
            let cells = later.iter().rev().filter_map(|record| record.fields.get(column));
            let cells = cells.filter(|field| !cell::is_gap_among_numbers(field)).take(15);
            let (values, all) = cells.fold((0, 0), |(values, all), field| {
                (values + usize::from(is_value(field)), all + 1)
            });
            (all > 0).then_some(2 * values > all)
        };
        Ok(Self { holds_values: (0..width).map(holds_values).collect(), records, width })
    }

    /// The first record of the table, and whether it is a header; `None` for that if nothing settles it.
    pub(super) fn locate(&self, options: &Options) -> (usize, Option<bool>) {
        let like = options.like.as_ref();
        let start = if options.skip.is_some() { 0 } else { self.below_titles(like) };
        let verdict = options.header.map_or_else(
            || self.verdict(start, like),
            |is| if is { Verdict::Names } else { Verdict::Data },
        );
        // With no header to mark the start, a sparse or short line that holds values is a row, not a title.
        let is_row = |record: &Record| {
            let has_number = record.fields.iter().any(|field| is_number(field));
            !record.fields[0].starts_with('#')
                && (2 * record.fields.len() > self.width && (has_number || record.filled() > 1))
        };
        match (verdict, self.records[..start].iter().position(is_row)) {
            (Verdict::Data, Some(row)) if !self.records[start].follows_blank => {
                (row, options.header.or(Some(self.verdict(row, like) == Verdict::Names)))
            }
            (Verdict::Unclear, _) => (start, None),
            _ => (start, Some(verdict == Verdict::Names)),
        }
    }

    fn below_titles(&self, like: Option<&Layout>) -> usize {
        let used = self.holds_values.iter().flatten().count();
        let fits = |record: &Record| {
            let (fields, filled) = (record.fields.len(), record.filled());
            // A header may leave out, or leave empty, the name of a first column of row names.
            let lacks_first = filled + 1 == used
                && (record.fields[0].is_empty() || (fields + 1 == self.width && filled > 1));
            let is_comment_mark = fields == self.width + 1 && record.fields[0] == "#";
            (fields + 1 >= self.width && filled <= self.width || is_comment_mark)
                && (2 * filled > used || lacks_first)
        };
        let is_header = |index: usize| {
            self.records.get(index).is_some_and(|record| {
                fits(record) && self.names_over_values(record, like) == Some(true)
            })
        };
        let mut start = self.records.iter().position(fits).unwrap_or(0);
        // A comment, a title or a row of group names may have enough fields by chance.
        let is_lesser = |index: usize| {
            let (record, next) = (&self.records[index], &self.records[index + 1]);
            record.fields[0].starts_with('#') || record.filled() < next.filled()
        };
        while is_header(start + 1) && is_lesser(start) {
            start += 1;
        }
        let restarts = |&index: &usize| {
            is_header(index)
                && self.records[index].follows_blank
                && self.records[index].fields != self.records[start].fields
        };
        let is_table = |end: usize| {
            is_header(start)
                && self.records[start].filled() >= used
                && self.width > 2
                && end > start + 1
                && self.records[start..end].iter().all(fits)
        };
        (start + 1..start + DETAILS).find(restarts).filter(|&end| !is_table(end)).unwrap_or(start)
    }

    /// Whether a record has words above most columns of values, or else names of the training file.
    /// `None` if there is no such column.
    fn names_over_values(&self, record: &Record, like: Option<&Layout>) -> Option<bool> {
        let known = like.map_or(0, |like| {
            record
                .fields
                .iter()
                .take(50)
                .filter(|&field| like.names.iter().any(|name| name == field))
                .count()
        });
        let (words, values) = self.tally(record);
        let is_known = 2 * known > record.fields.len().min(50);
        (is_known || words + values > 0).then_some(is_known || words > values)
    }

    /// The words and the values that a record has in the columns of values.
    fn tally(&self, record: &Record) -> (usize, usize) {
        let lacks_row_names =
            record.fields.len() + 1 == self.width && self.holds_values.last() != Some(&None);
        let kinds = self.holds_values.iter().skip(usize::from(lacks_row_names));
        let above_values = record
            .fields
            .iter()
            .zip(kinds)
            .filter(|(field, kind)| **kind == Some(true) && !cell::is_gap_among_numbers(field));
        above_values.fold((0, 0), |(words, values), (field, _)| {
            if is_value(field) { (words, values + 1) } else { (words + 1, values) }
        })
    }

    fn verdict(&self, index: usize, like: Option<&Layout>) -> Verdict {
        let (record, below) = (&self.records[index], &self.records[index + 1..]);
        let (words, values) = self.tally(record);
        if self.names_over_values(record, like) == Some(true) {
            return Verdict::Names;
        } else if like.is_some_and(|like| like.names.first().is_some_and(|name| name == "x1"))
            && words == 0
        {
            return Verdict::Data;
        } else if record.is_numbered() {
            return Verdict::Names;
        }
        let (repeated, foreign) = self.compare_labels(record, below);
        let has_word = record.fields.iter().any(|field| !is_value(field));
        let names_are_numbers = record.counts_up() && !below.iter().any(Record::counts_up);
        match (words, values) {
            (0, 0) if foreign > repeated || (repeated == 0 && has_word) => Verdict::Names,
            (0, 0) if foreign > 0 => Verdict::Unclear,
            _ if repeated > 0 => Verdict::Data,
            _ if (has_word && names_are_numbers) || (words > 0 && foreign > 0) => Verdict::Names,
            _ if words > 0 || foreign > 0 => Verdict::Unclear,
            _ => Verdict::Data,
        }
    }

    /// A column of labels repeats its values, but not its name. Counts the record's labels that recur below it,
    /// and those that do not although their column has few levels.
    fn compare_labels(&self, record: &Record, below: &[Record]) -> (usize, usize) {
        let (mut repeated, mut foreign) = (0, 0);
        for (column, (field, kind)) in record.fields.iter().zip(&self.holds_values).enumerate() {
            if *kind == Some(false) && !cell::is_gap(field) {
                let levels: HashSet<_> =
                    below.iter().filter_map(|record| record.fields.get(column)).collect();
                repeated += usize::from(levels.contains(field));
                foreign += usize::from(
                    !levels.contains(field) && (1..=below.len() / 10).contains(&levels.len()),
                );
            }
        }
        (repeated, foreign)
    }

    /// Whether a record below the header has only units: words above the values, and nothing above the labels.
    /// Dashes alone are units too, or a rule, unless they are how later rows write a gap.
    pub(super) fn holds_units(&self, index: usize) -> bool {
        let Some(record) = self.records.get(index).filter(|_| index + 3 < self.records.len())
        else {
            return false;
        };
        if record.is_dashes() {
            let repeats = |row: &Record| {
                row.fields.iter().zip(&record.fields).any(|(a, b)| a == b && !a.is_empty())
            };
            return !self.records[index + 1..].iter().any(repeats);
        }
        let fits = |(field, kind): (&String, &Option<bool>)| match kind {
            _ if field.is_empty() || is_dash(field) || field.starts_with(['(', '[']) => true,
            Some(true) => {
                field != "None"
                    && !cell::is_gap(field)
                    && !field.contains(|c: char| c.is_ascii_digit() && c != '2' && c != '3')
            }
            _ => false,
        };
        let (words, values) = self.tally(record);
        words > 0
            && values == 0
            && self.width > 1
            && record.fields.iter().zip(&self.holds_values).all(fits)
    }

    /// Whether the last column is empty throughout, as after a trailing separator.
    pub(super) fn ends_empty(&self) -> bool {
        self.holds_values.last() == Some(&None)
    }
}
