//! Spreadsheets. A sheet is turned into delimited text, so that one set of rules finds its header and types.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible};
use encode::{Note, cell};

use crate::panics::without_panic;
use crate::{Error, Options, Source, Table, text};

const FORMAT: &str = "spreadsheet";
/// The serial number of 1 March 1900. A column that stays below it holds times, some perhaps past midnight.
const FIRST_DATE: f64 = 61.0;

pub(crate) fn read(bytes: &[u8], options: &Options) -> Result<Table, Error> {
    without_panic(|| read_book(bytes, options))
        .ok_or_else(|| Error::damaged(FORMAT, "its records are damaged"))?
}

fn read_book(bytes: &[u8], options: &Options) -> Result<Table, Error> {
    if options.separator.is_some() {
        return Err(Error::NeedlessFlag { flag: "--separator", format: FORMAT });
    }
    // calamine tries each format in turn and keeps none of their errors.
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        Error::damaged(FORMAT, "it is damaged, has a password, or is an archive to unzip first")
    })?;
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
    let mut table = text::read_standard(
        &Source::bytes(text),
        &Options { decimal: Some(decimal), ..options.clone() },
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
    let holds_dates = |column: usize| {
        let is_date = |row: &[Data]| matches!(row[column], Data::DateTime(time) if time.as_f64() >= FIRST_DATE);
        range.rows().any(is_date)
    };
    let among_dates: Vec<bool> = (0..range.width()).map(holds_dates).collect();
    let mut writer = csv::Writer::from_writer(&mut text);
    for row in range.rows() {
        let cells = row.iter().zip(&among_dates);
        writer.write_record(cells.map(|(value, &among_dates)| spell(value, among_dates, mark)))?;
    }
    drop(writer);
    Ok(text)
}

fn spell(value: &Data, among_dates: bool, mark: char) -> String {
    let number = |number: f64| cell::format(number).replace('.', mark.encode_utf8(&mut [0; 4]));
    match value {
        Data::Empty | Data::Error(_) => String::new(),
        Data::Float(value) => number(*value),
        Data::DateTime(time) if among_dates && time.is_datetime() && time.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second, milli) {
                (0, 0, 0, 0) => date,
                (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
            }
        }
        // A time of day, like a duration, is a fraction of a day.
        Data::DateTime(time) => number(time.as_f64()),
        Data::DurationIso(duration) => days(duration).map_or_else(|| duration.clone(), number),
        other => other.to_string(),
    }
}

/// An ods time or duration, such as `PT36H30M00S`, in days.
fn days(duration: &str) -> Option<f64> {
    let (sign, unsigned) = duration.strip_prefix('-').map_or((1.0, duration), |rest| (-1.0, rest));
    let (mut rest, mut seconds) = (unsigned.strip_prefix("PT")?, 0.0);
    for (unit, length) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, after)) = rest.split_once(unit) {
            (rest, seconds) = (after, seconds + length * count.parse::<f64>().ok()?);
        }
    }
    rest.is_empty().then_some(sign * seconds / 86_400.0)
}

#[test]
fn an_ods_duration_is_in_days() {
    let read = ["PT06H00M00S", "-PT36H00M00.0S", "PT90M", "P1Y"].map(days);
    assert_eq!(read, [Some(0.25), Some(-1.5), Some(0.0625), None]);
}
