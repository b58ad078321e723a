//! A document as one HTML page that needs nothing else.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Block, Document, Tone, Verdict};
use crate::grid::Grid;
use crate::text::{count, counted, printable, shortened};

/// Forbids scripts and fetches outright, whatever the page may hold.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// A longer table starts folded. It always prints in full.
const FOLD_ABOVE: usize = 30;
/// These two keep the page small enough to send.
const MOST_CELLS: usize = 12_000;
const LONGEST_CELL: usize = 120;

/// What a reader needs in order to repeat a result.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The command, as a shell would take it.
    pub command: String,
    /// The seed, if anything was random.
    pub seed: Option<u64>,
    /// The program's name and version.
    pub version: String,
    /// Each file that was read.
    pub inputs: Vec<Checksum>,
}

/// A file and the digest of its bytes.
#[derive(Clone, Debug)]
pub struct Checksum {
    /// The file's name.
    pub name: String,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

pub(crate) fn render(document: &Document, provenance: &Provenance) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (printable(&document.title)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (printable(&document.title)) }
                @if let Some(answer) = &document.verdict { (verdict(answer)) }
                (facts(&document.facts))
                @if !document.notes.is_empty() {
                    h2 { "Notes" }
                    ul { @for note in &document.notes { li { (printable(note)) } } }
                }
                @for part in &document.blocks { (block(part)) }
                (footer(provenance))
            }
        }
    }
    .into_string()
}

fn verdict(verdict: &Verdict) -> Markup {
    let (class, sign) = match verdict.tone {
        Tone::Sound => ("sound", "✓"),
        Tone::Caution => ("caution", "!"),
        Tone::Failed => ("failed", "✕"),
    };
    html! {
        section class={ "verdict " (class) } {
            p.headline { span aria-hidden="true" { (sign) } (printable(&verdict.headline)) }
            @for detail in &verdict.details { p { (printable(detail)) } }
        }
    }
}

fn facts(facts: &[(String, String)]) -> Markup {
    html! { dl { @for (name, value) in facts { dt { (printable(name)) } dd { (printable(value)) } } } }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Heading(text) => h2 { (printable(text)) },
            Block::Text(text) => p { (printable(text)) },
            Block::Table(grid) if grid.rows > FOLD_ABOVE => details {
                summary { "Table of " (counted(grid.rows, "row")) }
                (table(grid))
            },
            Block::Table(grid) => (table(grid)),
            Block::Figure { plots, caption } => figure {
                @if !caption.is_empty() { figcaption { (printable(caption)) } }
                div.plots { @for plot in plots { (PreEscaped(plot)) } }
            },
        }
    }
}

fn table(grid: &Grid) -> Markup {
    let shown = grid.rows.min(MOST_CELLS / grid.columns.len().max(1));
    let cell = |text: &str| shortened(&printable(text), LONGEST_CELL);
    html! {
        div.scroll { table {
            thead { tr { @for column in &grid.columns { th.n[column.numeric] { (cell(&column.header)) } } } }
            tbody { @for row in 0..shown {
                tr { @for column in &grid.columns {
                    td class=[column.numeric.then_some("n")] { (cell(&column.cells[row])) }
                } }
            } }
        } }
        @if shown < grid.rows { p { "These are the first " (count(shown)) " rows. --format json gives them all." } }
    }
}

fn footer(provenance: &Provenance) -> Markup {
    let mut lines = vec![("command".to_string(), provenance.command.clone())];
    lines.extend(provenance.seed.map(|seed| ("seed".into(), seed.to_string())));
    lines.push(("version".into(), provenance.version.clone()));
    lines.extend(
        provenance
            .inputs
            .iter()
            .map(|file| ("SHA-256".into(), format!("{}  {}", file.sha256, file.name))),
    );
    html! { footer { h2 { "To repeat this" } (facts(&lines)) } }
}
