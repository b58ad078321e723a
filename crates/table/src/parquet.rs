//! Parquet files, through polars.

use std::io::{self, Cursor, Write};

use encode::{Column, Note, Values, cell};
use polars::prelude::{
    self as pl, ArrowDataType, ArrowTimeUnit, DataFrame, DataType, ParquetReader, ParquetWriter,
    PolarsResult, SerReader, TimeUnit,
};

use crate::panics::without_panic;
use crate::{Error, Options, Table, names, typing};

const FORMAT: &str = "Parquet";

pub(crate) fn read(bytes: Vec<u8>, options: &Options) -> Result<Table, Error> {
    let flags = [
        ("--separator", options.separator.is_some()),
        ("--header", options.header == Some(false)),
        ("--skip", options.skip.is_some()),
    ];
    if let Some(&(flag, _)) = flags.iter().find(|(_, is_given)| *is_given) {
        return Err(Error::NeedlessFlag { flag, format: FORMAT });
    }
    let (fields, frame) = without_panic(|| read_frame(bytes))
        .ok_or_else(|| Error::damaged(FORMAT, "its pages are damaged"))??;
    let (mut columns, mut notes, mut categories) = (Vec::new(), Vec::new(), Vec::new());
    for (name, written) in names::distinct(&fields, 1)?.into_iter().zip(&fields) {
        let stored = frame.column(written);
        if stored
            .as_ref()
            .is_ok_and(|column| column.dtype().is_categorical() || column.dtype().is_enum())
        {
            categories.push(name.clone());
        }
        match stored.and_then(|column| convert(&name, column)) {
            Ok(column) => columns.push(column),
            Err(_) => notes.push(Note::new(
                "column_set_aside",
                format!("Set aside '{name}', whose type cannot be read as numbers or text."),
            )),
        }
    }
    let mut table = typing::finish(columns, options.decimal, b',', options, notes)?;
    for name in categories {
        if table.column(&name)?.as_numbers().is_some() {
            let message = format!(
                "'{name}' is stored as categories, but they are all numbers and were read so; --categorical makes them levels."
            );
            table.notes.push(Note::new("numeric_codes", message));
        }
    }
    Ok(table)
}

/// The name of every column, and the values of those that are flat.
fn read_frame(bytes: Vec<u8>) -> Result<(Vec<String>, DataFrame), Error> {
    let damaged = |cause| Error::damaged(FORMAT, cause);
    let mut reader = ParquetReader::new(Cursor::new(bytes));
    let schema = reader.schema().map_err(damaged)?;
    Table::check_size(reader.num_rows().map_err(damaged)?, schema.len())?;
    let flat = schema.iter_values().enumerate().filter(|(_, field)| is_flat(field.dtype()));
    let reader = reader.with_projection(Some(flat.map(|(position, _)| position).collect()));
    let names = schema.iter_names().map(ToString::to_string).collect();
    Ok((names, reader.finish().map_err(damaged)?))
}

/// Whether polars reads this type as numbers or text. One column of some other types fails the whole file.
fn is_flat(kind: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    match kind {
        Null | Boolean | Utf8 | LargeUtf8 | Utf8View => true,
        Date32 | Date64 | Timestamp(..) | Time64(_) | Duration(_) => true,
        // Parquet stores these in milliseconds, which polars then takes for seconds.
        Time32(unit) => *unit != ArrowTimeUnit::Second,
        Decimal(digits, _)
        | Decimal32(digits, _)
        | Decimal64(digits, _)
        | Decimal256(digits, _) => *digits <= 38,
        Dictionary(_, values, _) => is_flat(values),
        _ => kind.is_numeric(),
    }
}

fn convert(name: &str, column: &pl::Column) -> PolarsResult<Column> {
    let kind = column.dtype();
    if let DataType::Duration(unit) = kind {
        // Days, as in a spreadsheet, so that the file's choice of unit does not matter.
        let per_second = match unit {
            TimeUnit::Milliseconds => 1e3,
            TimeUnit::Microseconds => 1e6,
            TimeUnit::Nanoseconds => 1e9,
        };
        return convert(
            name,
            &(column.to_physical_repr().cast(&DataType::Float64)? / (per_second * 86_400.0)),
        );
    }
    if kind.is_primitive_numeric() || kind.is_decimal() || kind.is_null() {
        let numbers: Vec<f64> =
            column.cast(&DataType::Float64)?.f64()?.iter().map(|x| x.unwrap_or(f64::NAN)).collect();
        // Long keys keep their digits as text.
        let is_whole = kind.is_integer() || matches!(kind, DataType::Decimal(_, 0));
        if !is_whole || !numbers.iter().any(|x| x.abs() >= 9e15) {
            return Ok(Column::numbers(name, numbers));
        }
    }
    let text = match kind {
        // An instant is stored in UTC, whatever its time zone.
        DataType::Datetime(unit, Some(_)) => {
            column.to_physical_repr().cast(&DataType::Datetime(*unit, None))?
        }
        _ => column.clone(),
    };
    let text = text.cast(&DataType::String)?;
    Ok(Column::text(
        name,
        text.str()?.iter().map(|label| {
            label.map(str::trim).filter(|label| !cell::is_gap(label)).unwrap_or_default()
        }),
    ))
}

pub(crate) fn write(table: &Table, out: impl Write) -> io::Result<()> {
    let convert = |column: &Column| {
        let name = column.name.as_str().into();
        match &column.values {
            Values::Text(text) => pl::Column::new(
                name,
                (0..column.rows()).map(|row| text.get(row)).collect::<Vec<_>>(),
            ),
            // R's posterior package wants whole-number types for these.
            Values::Numbers(numbers)
                if matches!(column.name.as_str(), ".chain" | ".iteration" | ".draw")
                    && numbers.iter().all(|&x| f64::from(x as i32) == x) =>
            {
                pl::Column::new(name, numbers.iter().map(|&x| x as i32).collect::<Vec<_>>())
            }
            Values::Numbers(numbers) => pl::Column::new(
                name,
                numbers.iter().map(|&x| (!x.is_nan()).then_some(x)).collect::<Vec<_>>(),
            ),
        }
    };
    let frame = DataFrame::new(table.rows(), table.columns().iter().map(convert).collect());
    frame
        .and_then(|mut frame| ParquetWriter::new(out).finish(&mut frame))
        .map(drop)
        .map_err(io::Error::other)
}
