//! Delimited text: its encoding, dialect, header and rows.

mod blocks;
mod body;
mod scanner;
mod sniff;
mod top;

use std::io::{self, Read};

use encode::{Column, Decimal, Layout, Note, Table};

use crate::{Error, Options, Source, typing};
use body::{Body, Plan};
use scanner::{Dialect, count_lines};
use top::Top;

/// Why a reading as UTF-8 ended early.
enum Stop {
    NotUtf8,
    Error(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

pub(crate) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    match read_utf8(source, options) {
        Ok(table) => Ok(table),
        Err(Stop::Error(error)) => Err(error),
        Err(Stop::NotUtf8) => {
            let bytes = source.to_vec()?;
            let name = csv_nose::detect_encoding(&bytes).name;
            let encoding =
                encoding_rs::Encoding::for_label(name.as_bytes()).ok_or(Error::NotText)?;
            let mut table = read(&Source::bytes(encoding.decode(&bytes).0.into_owned()), options)?;
            let message = format!(
                "The file is not UTF-8 and was read as {name}; if its labels look wrong, save it as UTF-8."
            );
            table.notes.insert(0, Note::new("encoding", message));
            Ok(table)
        }
    }
}

fn read_utf8(source: &Source, options: &Options) -> Result<Table, Stop> {
    let head = head(source, options.skip.unwrap_or(0) + 2 * top::SAMPLE)?;
    let (start, dialect) = dialect(&head, options);
    let top = Top::sample(&head, start, dialect)?;
    let (first, has_header) = top.locate(options);
    let lines_above = count_lines(&head.as_bytes()[..top.records[first].start]);
    let has_header = has_header.ok_or(Error::AmbiguousHeader { line: lines_above + 1 })?;
    let mut notes = Vec::new();
    if first > 0 {
        let message = format!(
            "The table starts at line {}, and the text above it was skipped; --skip sets the number of lines.",
            lines_above + 1
        );
        notes.push(Note::new("lines_skipped", message));
    }
    let written = if has_header {
        header(&top, first)
    } else {
        positional_names(&top, options.like.as_ref(), &mut notes)?
    };
    let names = typing::names(&written, lines_above + 1)?;

    let rows = &top.records[first + usize::from(has_header)..];
    let start = if has_header { top.records[first].end } else { top.records[first].start };
    let cells = |column: usize| {
        rows.iter().filter_map(move |record| record.fields.get(column)).map(|field| field.as_ref())
    };
    let decimal = options
        .decimal
        .or_else(|| typing::shown_decimal((0..names.len()).map(cells), dialect.separator));
    let expects_comma = options.like.as_ref().is_some_and(|like| like.decimal == Decimal::Comma);
    let decimal =
        decimal.or((dialect.separator == b',' && !expects_comma).then_some(Decimal::Point));
    let is_text = |(column, name): (usize, &String)| {
        typing::is_label_column(name, options)
            || cells(column).take(10).any(|field| typing::measurement(field, decimal).is_none())
    };
    let mut plan = Plan {
        dialect,
        names: &names,
        is_text: names.iter().enumerate().map(is_text).collect(),
        decimal,
        keeps_empty_rows: options.like.is_some(),
        // Where other rows are totals too, that is a level.
        may_have_totals: !rows
            .iter()
            .rev()
            .skip(1)
            .any(|record| top::totals_label(&record.fields).is_some()),
        lines_above: count_lines(&head.as_bytes()[..start]),
    };
    let body = read_body(source, start, &mut plan)?;
    notes.extend(body.totals.map(|label| {
        Note::new("totals_row", format!("The last row, '{label}', holds totals and was left out."))
    }));

    let columns = names
        .iter()
        .zip(body.columns.into_iter().flatten())
        .map(|(name, values)| Column::new(name, values));
    // A trailing separator, or a margin in a sheet, makes a column with neither a name nor a value.
    let is_margin = |column: &Column, name: &String| {
        (name.is_empty() || (!has_header && top.ends_empty() && written.last() == Some(name)))
            && column.gaps() == body.rows
    };
    let columns = columns
        .zip(&written)
        .filter(|(column, name)| !is_margin(column, name))
        .map(|(column, _)| column)
        .collect();
    let mut table = typing::finish(columns, decimal, dialect.separator, options, notes)?;
    table.headerless = !has_header;
    Ok(table)
}

/// Whole lines from the start of the file: at least `lines`, if it has them.
fn head(source: &Source, lines: usize) -> Result<String, Stop> {
    let (mut reader, mut bytes) = (source.reader()?, Vec::new());
    loop {
        let wanted = bytes.len().max(1 << 16);
        if reader.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted {
            break;
        } else if count_lines(&bytes) > lines || bytes.contains(&0) {
            bytes.truncate(
                memchr::memrchr2(b'\n', b'\r', &bytes).map_or(bytes.len(), |end| end + 1),
            );
            break;
        }
    }
    if bytes.contains(&0)
        && encoding_rs::Encoding::for_bom(&bytes)
            .is_none_or(|(encoding, _)| encoding == encoding_rs::UTF_8)
    {
        return Err(Error::NotText.into());
    }
    String::from_utf8(bytes).map_err(|_| Stop::NotUtf8)
}

/// The byte at which the table may start, and its dialect.
fn dialect(head: &str, options: &Options) -> (usize, Dialect) {
    let line_end = if head.contains('\n') { '\n' } else { '\r' };
    let below = |text: &'_ str, lines: usize| {
        text.split_inclusive(line_end).take(lines).map(str::len).sum::<usize>()
    };
    let mut start = head.len() - head.trim_start_matches('\u{feff}').len();
    // Excel's way of naming the separator.
    let named = match head[start..].split(['\n', '\r']).next().map(str::as_bytes) {
        Some(&[b's', b'e', b'p', b'=', separator]) => Some(separator),
        _ => None,
    };
    start += below(&head[start..], options.skip.unwrap_or(0).max(usize::from(named.is_some())));
    (start, sniff::dialect(&head[start..], options.separator.or(named)))
}

/// The names as written, with an empty one for row names that the header leaves out, as R's does.
fn header(top: &Top, first: usize) -> Vec<String> {
    let mut names: Vec<String> =
        top.records[first].fields.iter().map(|field| field.to_string()).collect();
    if names.len() > top.width && names[0] == "#" {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.contains(' ')) {
        names[0] = name.to_owned();
    }
    while names.len() > top.width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    let rows = &top.records[first + 1..];
    let mut seen = std::collections::HashSet::new();
    let are_row_names = rows.iter().all(|row| {
        row.fields.len() == top.width && !row.fields[0].contains('.') && seen.insert(&row.fields[0])
    });
    if names.len() + 1 == top.width && !top.ends_empty() && are_row_names {
        names.insert(0, String::new());
    }
    names
}

fn positional_names(
    top: &Top,
    like: Option<&Layout>,
    notes: &mut Vec<Note>,
) -> Result<Vec<String>, Error> {
    let Some(like) = like else {
        let message = "The first row is data, so the columns are named x1, x2, ... by position; --header reads it as names.";
        notes.push(Note::new("no_header", message));
        return Ok((1..=top.width).map(|position| format!("x{position}")).collect());
    };
    let found = top.width - usize::from(top.ends_empty() && top.width > like.names.len());
    let has_target = found == like.names.len();
    let names: Vec<String> = like
        .names
        .iter()
        .filter(|&name| has_target || Some(name) != like.target.as_ref())
        .cloned()
        .collect();
    if names.len() != found {
        return Err(Error::UnlikeTraining { found, expected: like.names.len() });
    }
    let message = "The first row is data, so the columns take the training file's names by position; --header reads it as names.";
    notes.push(Note::new("no_header", message));
    Ok(names)
}

/// Reads the rows, and once more if a column that began as numbers turns out to hold text.
fn read_body(source: &Source, start: usize, plan: &mut Plan) -> Result<Body, Stop> {
    loop {
        let mut reader = source.reader()?;
        io::copy(&mut reader.by_ref().take(start as u64), &mut io::sink())?;
        let body = body::read(reader, plan)?;
        if body.columns.iter().all(Option::is_some) {
            return Ok(body);
        }
        plan.is_text
            .iter_mut()
            .zip(&body.columns)
            .for_each(|(is_text, column)| *is_text |= column.is_none());
    }
}
