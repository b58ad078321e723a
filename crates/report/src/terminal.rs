//! A document as plain text.

use comfy_table::{CellAlignment, LineStyle, Table, TableStyle};

use crate::document::{Block, Document};
use crate::grid::Grid;
use crate::text::printable;

/// The whole document. Notes come last, where a long table leaves the reader.
pub(crate) fn document(document: &Document) -> String {
    paragraphs(&[
        line(&document.title),
        verdict(document),
        facts(document),
        blocks(document),
        notes(document),
    ])
}

/// The verdict, facts and notes.
pub(crate) fn remarks(document: &Document) -> String {
    paragraphs(&[verdict(document), facts(document), notes(document)])
}

fn paragraphs(parts: &[String]) -> String {
    let parts: Vec<&str> =
        parts.iter().map(|part| part.trim_start_matches('\n')).filter(|p| !p.is_empty()).collect();
    parts.join("\n")
}

fn line(text: &str) -> String {
    format!("{}\n", printable(text))
}

fn verdict(document: &Document) -> String {
    let lines = document
        .verdict
        .iter()
        .flat_map(|verdict| [&verdict.headline].into_iter().chain(&verdict.details));
    lines.map(|text| line(text)).collect()
}

fn facts(document: &Document) -> String {
    let width = document.facts.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    document.facts.iter().map(|(name, value)| line(&format!("  {name:width$}  {value}"))).collect()
}

fn blocks(document: &Document) -> String {
    let (mut text, mut follows_table) = (String::new(), false);
    for block in &document.blocks {
        text += &match block {
            Block::Heading(heading) => format!("\n{}", line(heading)),
            Block::Text(sentences) => line(sentences),
            Block::Table(grid) if follows_table => format!("\n{}", table(grid)),
            Block::Table(grid) => table(grid),
            Block::Figure { .. } => continue,
        };
        follows_table = matches!(block, Block::Table(_));
    }
    text
}

fn notes(document: &Document) -> String {
    let notes: String = document.notes.iter().map(|note| line(&format!("  - {note}"))).collect();
    if notes.is_empty() { notes } else { format!("Notes\n{notes}") }
}

fn table(grid: &Grid) -> String {
    let mut table = Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill('-')));
    table.set_header(grid.columns.iter().map(|column| printable(&column.header)));
    for row in 0..grid.rows {
        table.add_row(grid.columns.iter().map(|column| printable(&column.cells[row])));
    }
    for (shown, column) in table.column_iter_mut().zip(&grid.columns) {
        shown.set_cell_alignment(if column.numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.lines().map(|row| format!(" {}\n", row.trim_end())).collect()
}
