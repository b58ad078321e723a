//! The rows below the header, parsed in parallel into columns.

use std::io::Read;

use csv::StringRecord;
use encode::{Decimal, Table, Values, limits};
use rayon::prelude::*;

use super::blocks::{Block, Blocks};
use super::cells::Cells;
use super::dialect::{Dialect, count_lines, is_line_end};
use super::record;
use super::records::Records;
use crate::Error;

/// Blocks in memory at a time, for each thread.
const BLOCKS_PER_THREAD: usize = 4;

/// How to parse the rows.
pub(super) struct Plan<'a> {
    pub dialect: Dialect,
    pub names: &'a [String],
    /// Whether each column is read as text; the others are tried as numbers.
    pub is_text: Vec<bool>,
    /// While the mark is unknown, only numbers that do not depend on it are numbers.
    pub decimal: Option<Decimal>,
    /// Whether a row of empty fields is a row of gaps, as it is where each row needs an answer.
    pub keeps_empty_rows: bool,
    pub may_have_totals: bool,
    /// The number of lines above the first row.
    pub lines_above: usize,
}

#[derive(Default)]
pub(super) struct Body {
    /// `None` for a column that turned out not to be numbers.
    pub columns: Vec<Option<Values>>,
    pub rows: usize,
    /// The label of a totals row that was left out.
    pub totals: Option<String>,
}

struct Piece {
    columns: Vec<Cells>,
    rows: usize,
    lines: usize,
    totals: Option<String>,
    /// The number of fields in the row at which parsing stopped.
    ragged: Option<usize>,
}

/// Reads the rows of a file of `size` bytes.
pub(super) fn read(reader: impl Read + Send, size: u64, plan: &Plan) -> Result<Body, Error> {
    let mut blocks = Blocks::new(reader, plan.dialect);
    let mut next_batch = || {
        blocks
            .by_ref()
            .take(BLOCKS_PER_THREAD * rayon::current_num_threads())
            .collect::<Result<Vec<_>, _>>()
    };
    let mut columns: Vec<Cells> = plan.empty_columns(0);
    let (mut body, mut lines) = (Body::default(), plan.lines_above);
    let (mut batch, mut bytes_read) = (next_batch()?, 0);
    while !batch.is_empty() {
        let (pieces, next) = rayon::join(
            || batch.par_iter().map(|block| parse(block, plan)).collect::<Vec<_>>(),
            &mut next_batch,
        );
        let pieces: Vec<Piece> = pieces.into_iter().collect::<Result<_, _>>()?;
        for piece in &pieces {
            (body.rows, lines, body.totals) =
                (body.rows + piece.rows, lines + piece.lines, piece.totals.clone());
            if let Some(found) = piece.ragged {
                let (expected, column) =
                    (columns.len(), plan.names[found.min(columns.len() - 1)].clone());
                return Err(Error::Ragged {
                    row: body.rows + 1,
                    line: lines + 1,
                    found,
                    expected,
                    column,
                });
            }
        }
        Table::check_size(body.rows, columns.len())?;
        bytes_read += batch.iter().map(|block| block.bytes.len()).sum::<usize>();
        let room = rows_expected(body.rows, bytes_read, size).min(limits::CELLS / columns.len());
        columns.par_iter_mut().enumerate().for_each(|(index, column)| {
            column.make_room(body.rows, room);
            pieces.iter().for_each(|piece| column.append(&piece.columns[index]))
        });
        drop(pieces);
        batch = next?;
    }
    body.columns = columns.into_par_iter().map(Cells::finish).collect();
    Ok(body)
}

/// A little more than the file's rows, if the rest are as long as the first.
fn rows_expected(rows: usize, bytes_read: usize, size: u64) -> usize {
    (1.03 * rows as f64 * size as f64 / bytes_read.max(1) as f64) as usize
}

impl Plan<'_> {
    fn empty_columns(&self, rows: usize) -> Vec<Cells> {
        self.is_text.iter().map(|&is_text| Cells::with_capacity(is_text, rows)).collect()
    }
}

fn parse(block: &Block, plan: &Plan) -> Result<Piece, Error> {
    let text = str::from_utf8(&block.bytes).map_err(|_| Error::MixedEncodings)?;
    let (text, totals) = if block.is_last { without_ending(text, plan) } else { (text, None) };
    let lines = count_lines(text.as_bytes());
    let columns = plan.empty_columns(lines.min(text.len() / plan.names.len()) + 1);
    let mut piece = Piece { columns, rows: 0, lines, totals, ragged: None };
    let text = plan.dialect.standardise(text);
    let (mut records, mut record) = (Records::new(&text, plan.dialect), StringRecord::new());
    let width = plan.names.len();
    while let (start, true) = (records.at, records.read(&mut record)) {
        let is_empty_from = |first| record.iter().skip(first).all(|field| field.trim().is_empty());
        if is_empty_from(0) {
            if !plan.keeps_empty_rows || (record.len() <= 1 && width > 1) {
                continue;
            }
            piece.columns.iter_mut().for_each(|column| column.push("", plan.decimal));
        } else if record.len() == width || (record.len() > width && is_empty_from(width)) {
            for (column, field) in piece.columns.iter_mut().zip(&record) {
                column.push(field, plan.decimal);
            }
        } else {
            (piece.lines, piece.ragged) =
                (count_lines(&text.as_bytes()[..start]), Some(record.len()));
            break;
        }
        piece.rows += 1;
    }
    Ok(piece)
}

/// The end of the file without blank lines, a DOS end mark or a totals row, and that row's label.
fn without_ending<'a>(text: &'a str, plan: &Plan) -> (&'a str, Option<String>) {
    let cut_after = |text: &'a str, is_filler: &dyn Fn(char) -> bool| {
        let filled = text.trim_end_matches(is_filler).len();
        &text[..text[filled..]
            .find(['\n', '\r', '\x1a'])
            .map_or(text.len(), |offset| filled + offset)]
    };
    let text = cut_after(text, &|c| matches!(c, ' ' | '\n' | '\r' | '\x1a'));
    let filled = cut_after(text, &|c| c.is_whitespace() || c == plan.dialect.separator as char);
    let start = filled.bytes().rposition(is_line_end).map_or(0, |end| end + 1);
    let last = Records::new(&plan.dialect.standardise(&filled[start..]), plan.dialect)
        .next()
        .unwrap_or_default();
    match record::totals_label(&last).filter(|_| plan.may_have_totals) {
        Some(label) => (&filled[..start], Some(label.to_owned())),
        None => (text, None),
    }
}
