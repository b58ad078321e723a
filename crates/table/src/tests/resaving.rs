//! Seeded property: a table reads the same however it was saved.

use std::io::Write;

use encode::Column;
use rand::prelude::*;
use rand_pcg::Pcg64;

use super::*;

const LABELS: [&str; 8] =
    ["red", "None", "Zürich", "a, b", "c; d", "say \"hi\"", "two\nlines", "O'Neil"];

pub(super) fn random_table(rng: &mut Pcg64, rows: usize) -> Table {
    let mut numbers = |name: &str, value: fn(&mut Pcg64) -> f64| {
        Column::numbers(
            name,
            (0..rows)
                .map(|row| if row > 0 && rng.random_bool(0.1) { f64::NAN } else { value(rng) })
                .collect(),
        )
    };
    let mut columns = vec![
        numbers("net pay", |rng| f64::from(rng.random_range(-900_000_000..900_000_000)) / 100.0),
        numbers("count", |rng| f64::from(rng.random_range(0..5000))),
        numbers("größe", |rng| rng.random()),
    ];
    columns.push(Column::text(
        "kind",
        Vec::from_iter((0..rows).map(|_| *LABELS.choose(rng).unwrap())),
    ));
    columns.shuffle(rng);
    Table::new(columns).unwrap()
}

fn spell(number: &str, mark: char, thousands: Option<char>) -> String {
    let whole = number.find(['.', 'e']).unwrap_or(number.len());
    let mut spelt = String::new();
    for (position, c) in number.char_indices() {
        let starts_group = position < whole
            && (whole - position).is_multiple_of(3)
            && spelt.ends_with(|c: char| c.is_ascii_digit());
        spelt.extend(thousands.filter(|_| starts_group));
        spelt.push(if c == '.' { mark } else { c });
    }
    spelt
}

fn resave(table: &Table, rng: &mut Pcg64) -> String {
    let separator = *[",", ";", "\t", "|", "   ", ", "].choose(rng).unwrap();
    let line_end = *["\n", "\r\n", "\r"].choose(rng).unwrap();
    let marks =
        [('.', None), ('.', Some(',')), (',', None), (',', Some('.')), (',', Some('\u{a0}'))];
    let (&(mark, thousands), quotes_all) = (marks.choose(rng).unwrap(), rng.random_bool(0.2));
    let gap = *["", "NA", "?", "null", "#N/A"].choose(rng).unwrap();
    let quote = |text: String| {
        let needs_quotes = text.contains(['"', '\n'])
            || text.contains(&separator[..1])
            || (text.is_empty() && separator == "   ");
        if quotes_all || needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
    };
    let line = |cells: Vec<String>| {
        Vec::from_iter(cells.into_iter().map(quote)).join(separator) + line_end
    };
    let mut text =
        if rng.random_bool(0.3) { format!("Report{line_end}{line_end}") } else { String::new() };
    text += &line(table.columns().iter().map(|column| column.name.clone()).collect());
    for row in 0..table.rows() {
        let cell = |column: &Column| match column.as_numbers() {
            _ if column.is_gap(row) => gap.to_owned(),
            Some(_) => spell(&column.cell(row), mark, thousands),
            None => column.cell(row).into_owned(),
        };
        text += &line(table.columns().iter().map(cell).collect());
        text += if rng.random_bool(0.05) { line_end } else { "" };
    }
    text
}

fn encode_bytes(text: &str, rng: &mut Pcg64) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match rng.random_range(0..6) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        3 => encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        4 => {
            let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            packed.write_all(text.as_bytes()).unwrap();
            packed.finish().unwrap()
        }
        _ => text.into(),
    }
}

#[test]
fn every_dialect_gives_the_same_table() {
    for seed in 0..400 {
        let mut rng = Pcg64::seed_from_u64(seed);
        // The long ones span several blocks.
        let rows = if seed % 50 == 0 { 15_000 } else { rng.random_range(5..150) };
        let table = random_table(&mut rng, rows);
        let text = resave(&table, &mut rng);
        let outcome = Source::bytes(encode_bytes(&text, &mut rng))
            .read(&Options::default())
            .map(|table| show(&table));
        let start = |text: &str| text.chars().take(400).collect::<String>();
        let outcome = outcome.unwrap_or_else(|error| error.to_string());
        assert!(
            outcome == show(&table),
            "seed {seed}: {:?} read as {:?}",
            start(&text),
            start(&outcome)
        );
    }
}
