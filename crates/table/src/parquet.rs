//! Parquet files, through polars.

use std::io::{self, Cursor, Write};

use encode::{Column, Note, Values, cell};
use polars::prelude::{
    self as pl, DataFrame, DataType, ParquetReader, ParquetWriter, PolarsError, PolarsResult,
    SerReader, TimeUnit,
};

use crate::panics::without_panic;
use crate::{Error, Options, Table, typing};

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
    let frame = without_panic(|| read_frame(bytes))
        .ok_or_else(|| Error::damaged(FORMAT, "its pages are damaged"))??;
    let written: Vec<String> =
        frame.columns().iter().map(|column| column.name().to_string()).collect();
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    for (name, column) in typing::names(&written, 1)?.into_iter().zip(frame.into_columns()) {
        match convert(&name, &column) {
            Ok(column) => columns.push(column),
            Err(_) => notes.push(Note::new(
                "column_set_aside",
                format!(
                    "Set aside '{name}', whose type {} is neither numbers nor text.",
                    column.dtype()
                ),
            )),
        }
    }
    typing::finish(columns, options.decimal, b',', options, notes)
}

fn read_frame(bytes: Vec<u8>) -> Result<DataFrame, Error> {
    let damaged = |cause| Error::damaged(FORMAT, cause);
    let mut reader = ParquetReader::new(Cursor::new(bytes));
    Table::check_size(
        reader.num_rows().map_err(damaged)?,
        reader.schema().map_err(damaged)?.len(),
    )?;
    reader.finish().map_err(damaged)
}

fn convert(name: &str, column: &pl::Column) -> PolarsResult<Column> {
    let kind = column.dtype();
    if kind.is_nested() || kind.is_binary() {
        return Err(PolarsError::InvalidOperation("not a flat type".into()));
    }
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
        if !kind.is_integer() || !numbers.iter().any(|x| x.abs() >= 9e15) {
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
