//! Delimited text: its encoding, dialect, header and rows.

mod blocks;
mod body;
mod cells;
mod dialect;
mod encoding;
mod heading;
mod record;
mod records;
mod sniff;
mod top;

use std::io::{self, Read};

use encode::{Column, Decimal, Note, Table};

use crate::{Error, Options, Source, decimal, typing};
use body::{Body, Plan};
use dialect::{Dialect, count_lines};
use heading::Heading;
use top::Top;

pub(crate) fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    if options.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        return Err(Error::BadSeparator);
    }
    let encoding = encoding::detect(source)?;
    if encoding == encoding_rs::UTF_8 {
        return read_utf8(source, options, None);
    }
    let decoded = match encoding.decode(&source.to_vec()?) {
        (text, _, false) => Source::bytes(text.into_owned()),
        _ => return Err(Error::MixedEncodings),
    };
    let mut table = read_utf8(&decoded, options, None)?;
    let message = format!(
        "The file is not UTF-8 and was read as {}; if its labels look wrong, save it as UTF-8.",
        encoding.name()
    );
    table.notes.insert(0, Note::new("encoding", message));
    Ok(table)
}

/// Reads what the csv crate wrote, whose encoding and dialect need no guessing.
pub(crate) fn read_standard(source: &Source, options: &Options) -> Result<Table, Error> {
    read_utf8(source, options, Some(Dialect::STANDARD))
}

fn read_utf8(source: &Source, options: &Options, known: Option<Dialect>) -> Result<Table, Error> {
    let head = head(source, options.skip.unwrap_or(0).saturating_add(2 * top::SAMPLE))?;
    let (start, named) = start_of_table(&head, options);
    let dialect =
        known.unwrap_or_else(|| sniff::dialect(&head[start..], options.separator.or(named)));
    let standard = [&head[..start], &dialect.standardise(&head[start..])].concat();
    let top = Top::sample(&standard, start, dialect)?;
    let Heading { names, may_be_margins, is_written, rows, start: first_row, mut notes } =
        Heading::find(&standard, &top, options)?;
    // The two texts have the same lines, but not the same bytes.
    let lines = standard[start..first_row].split_inclusive(['\n', '\r']).count();
    let start = start
        + head[start..].split_inclusive(['\n', '\r']).take(lines).map(str::len).sum::<usize>();

    let cells = |column: usize| {
        rows.iter().filter_map(move |record| record.fields.get(column)).map(String::as_str)
    };
    let unlabelled =
        (0..names.len()).filter(|&column| !typing::is_label_column(&names[column], options));
    let decimal =
        options.decimal.or_else(|| decimal::shown(unlabelled.map(cells), dialect.separator));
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
            .any(|record| record::totals_label(&record.fields).is_some()),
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
    let columns =
        columns.zip(may_be_margins).filter(|(column, may_be)| !may_be || column.gaps() < body.rows);
    let mut table = typing::finish(
        columns.map(|(column, _)| column).collect(),
        decimal,
        dialect.separator,
        options,
        notes,
    )?;
    table.headerless = !is_written;
    Ok(table)
}

/// Whole lines from the start of the file: at least `lines`, if it has them.
fn head(source: &Source, lines: usize) -> Result<String, Error> {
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
    if bytes.contains(&0) {
        return Err(Error::NotText);
    }
    String::from_utf8(bytes).map_err(|_| Error::MixedEncodings)
}

/// The byte at which the table may start, and the separator if the file names it.
fn start_of_table(head: &str, options: &Options) -> (usize, Option<u8>) {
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
    (start, named)
}

/// Reads the rows, and once more if a column that began as numbers turns out to hold text.
fn read_body(source: &Source, start: usize, plan: &mut Plan) -> Result<Body, Error> {
    loop {
        let mut reader = source.reader()?;
        io::copy(&mut reader.by_ref().take(start as u64), &mut io::sink())?;
        let body = body::read(reader, source.size(), plan)?;
        if body.columns.iter().all(Option::is_some) {
            return Ok(body);
        }
        plan.is_text
            .iter_mut()
            .zip(&body.columns)
            .for_each(|(is_text, column)| *is_text |= column.is_none());
    }
}
