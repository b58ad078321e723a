//! Spreadsheets. A sheet is turned into delimited text, so that one set of rules finds its header and types.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible};
use encode::{Note, cell};

use crate::panics::without_panic;
use crate::{Error, Options, Source, Table, text};

const FORMAT: &str = "spreadsheet";

pub(crate) fn read(bytes: &[u8], options: &Options) -> Result<Table, Error> {
    without_panic(|| read_book(bytes, options))
        .ok_or_else(|| Error::damaged(FORMAT, "its records are damaged"))?
}

fn read_book(bytes: &[u8], options: &Options) -> Result<Table, Error> {
    if options.separator.is_some() {
        return Err(Error::NeedlessFlag { flag: "--separator", format: FORMAT });
    }
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|cause| Error::damaged(FORMAT, cause))?;
    let shown = book.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let mut sheets = Vec::new();
    for name in shown.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let range = book.worksheet_range(&name).map_err(|cause| Error::damaged(FORMAT, cause))?;
        sheets.extend((!range.is_empty()).then(|| (name, range.used_cells().count(), range)));
    }
    // A sheet of notes is far smaller than the data.
    let most = sheets.iter().map(|(_, cells, _)| *cells).max().unwrap_or(0);
    let (name, _, range) =
        sheets.iter().find(|(_, cells, _)| 4 * cells >= most).ok_or(Error::Empty)?;
    let decimal = options.decimal.unwrap_or_default();
    let text = as_text(range, decimal.mark()).map_err(|cause| Error::damaged(FORMAT, cause))?;
    let mut table = text::read(
        &Source::bytes(text),
        &Options { separator: Some(b','), decimal: Some(decimal), ..options.clone() },
    )?;
    if sheets.len() > 1 {
        let message = format!(
            "Of {} sheets, '{name}' was read; to use another, save it as a file of its own.",
            sheets.len()
        );
        table.notes.insert(0, Note::new("sheet", message));
    }
    Ok(table)
}

fn as_text(range: &Range<Data>, mark: char) -> csv::Result<Vec<u8>> {
    // Empty lines above keep --skip and line numbers true to the sheet.
    let mut text = vec![b'\n'; range.start().map_or(0, |(row, _)| row as usize)];
    let mut writer = csv::Writer::from_writer(&mut text);
    range
        .rows()
        .try_for_each(|row| writer.write_record(row.iter().map(|value| spell(value, mark))))?;
    drop(writer);
    Ok(text)
}

fn spell(value: &Data, mark: char) -> String {
    let number = |number: f64| cell::format(number).replace('.', mark.encode_utf8(&mut [0; 4]));
    match value {
        Data::Empty | Data::Error(_) => String::new(),
        Data::Float(value) => number(*value),
        // A time of day, like a duration, is a fraction of a day.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => number(time.as_f64()),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        other => other.to_string(),
    }
}
