//! Spreadsheets, Parquet and damaged files.

use std::io::{Cursor, Write};

use polars::prelude::{Column, DataFrame, DataType, ParquetWriter, TimeUnit};
use rand::prelude::*;
use rand_pcg::Pcg64;

use super::*;

/// A workbook of sheets whose cells are numbers, text, or `@` and the serial number of a date.
fn workbook(sheets: &[&[&[&str]]]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let cell = |text: &&str| match text.strip_prefix('@') {
        Some(serial) => format!("<c s='1'><v>{serial}</v></c>"),
        None if text.parse::<f64>().is_ok() && !text.starts_with('0') => {
            format!("<c><v>{text}</v></c>")
        }
        None => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut names, mut links) = (String::new(), String::new());
    for (index, rows) in sheets.iter().enumerate() {
        let rows: String = rows
            .iter()
            .map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell))))
            .collect();
        add(
            &format!("xl/worksheets/s{index}.xml"),
            &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
        names += &format!("<sheet name='Sheet{index}' sheetId='{index}' r:id='r{index}'/>");
        links += &format!(
            "<Relationship Id='r{index}' Type='{kind}/worksheet' Target='worksheets/s{index}.xml'/>"
        );
    }
    let root =
        format!("<Relationship Id='r' Type='{kind}/officeDocument' Target='xl/workbook.xml'/>");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add(
        "xl/workbook.xml",
        &format!("<workbook xmlns:r='{kind}'><sheets>{names}</sheets></workbook>"),
    );
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>",
    );
    archive.finish().unwrap().into_inner()
}

fn sales() -> Vec<u8> {
    let data: &[&[&str]] = &[
        &["Sales"],
        &["zone", "price", "day"],
        &["02", "1.234", "@45366"],
        &["A3", "n/a", "@45367.5"],
    ];
    workbook(&[&[&["Read me"]], data])
}

fn typed_parquet() -> Vec<u8> {
    let cast = |column: Column, kind| column.cast(&kind).unwrap();
    let columns = vec![
        cast(Column::new("small".into(), [Some(1), None]), DataType::Int8),
        cast(
            Column::new("wait".into(), [43_200_000_i64, 0]),
            DataType::Duration(TimeUnit::Milliseconds),
        ),
        Column::new("flag".into(), [true, false]),
        cast(Column::new("day".into(), [19_797, 19_798]), DataType::Date),
        Column::new("key".into(), [9_007_199_254_740_993_i64, 1]),
        cast(Column::new("code".into(), ["12345678901234567891", "7"]), DataType::Decimal(38, 0)),
        Column::new("zone".into(), ["02", "NA"]),
        Column::new("blob".into(), [b"\xff".as_slice(), b"\0"]),
    ];
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut DataFrame::new(2, columns).unwrap()).unwrap();
    bytes
}

#[test]
fn a_workbook_gives_its_data_sheet() {
    let table = read(sales());
    // Excel shows the serial number 45366 as 15 March 2024.
    assert_eq!(show(&table), "zone:02|A3 price=1.234| day:2024-03-15|2024-03-16 12:00:00");
    assert_mentions(&table.notes[0].message, &["'Sheet1'"]);
}

#[test]
fn a_sheets_text_and_times_are_read_as_they_stand() {
    let rows: &[&[&str]] = &[
        &["'era'", "path", "took"],
        &["'90s'", r#"C:\",x"#, "@0.5"],
        &["'80s'", r#"a\""#, "@1.25"],
    ];
    assert_eq!(
        show(&read(workbook(&[rows]))),
        r#"'era':'90s'|'80s' path:C:\",x|a\" took=0.5|1.25"#
    );
}

#[test]
fn gzip_members_are_read_in_turn() {
    let pack = |text: &str| {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(text.as_bytes()).unwrap();
        packed.finish().unwrap()
    };
    assert_eq!(show(&read(["a,b\n1,u\n", "2,v\n"].map(pack).concat())), "a=1|2 b:u|v");
}

/// pyarrow wrote the file: `x`, a factor of numbers, and a column of each type that polars fails on or misreads.
#[test]
fn a_foreign_parquet_type_costs_only_its_column() {
    let table = read(include_bytes!("foreign_types.parquet"));
    assert_eq!(show(&table), "x=1.5|2.5 cylinders=4|6");
    let notes: String = table.notes.iter().map(|note| note.message.as_str()).collect();
    assert_mentions(
        &notes,
        &["'uuid'", "'json'", "'wide'", "'clock'", "'cylinders' is stored as categories"],
    );
}

#[test]
fn parquet_types_read_as_their_text_would() {
    let table = read(typed_parquet());
    assert_eq!(
        show(&table),
        "small=1| wait=0.5|0 flag:true|false day:2024-03-15|2024-03-16 key:9007199254740993|1 code:12345678901234567891|7 zone:02|"
    );
    assert_mentions(&table.notes[0].message, &["'blob'"]);
    let error = Source::bytes(typed_parquet())
        .read(&Options { skip: Some(1), ..Options::default() })
        .unwrap_err();
    assert_mentions(&error.to_string(), &["--skip", "Parquet"]);
}

#[test]
fn truncated_files_are_refused() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all("a,b\n1,2\n".repeat(50).as_bytes()).unwrap();
    for (bytes, format) in
        [(sales(), "spreadsheet"), (typed_parquet(), "Parquet"), (packed.finish().unwrap(), "gzip")]
    {
        for length in (5..bytes.len() - 4).step_by(bytes.len() / 20) {
            assert_mentions(&refusal(&bytes[..length]), &[format]);
        }
    }
}

#[test]
fn any_text_gives_a_table_or_an_error() {
    let pieces = [
        ",", ",", ";", " ", "\t", "\n", "\n", "\r", "\"", "\\", "#", "1", "2.5", "a", "é", "-",
        "%", "Total", "\x1a", "\u{a0}",
    ];
    let (mut rng, mut tables) = (Pcg64::seed_from_u64(1), 0);
    for _ in 0..3000 {
        let text: String =
            (0..rng.random_range(0..25)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let like = rng.random_bool(0.3).then(|| read("a,b\n1,u\n").layout());
        let separator =
            [Some(b','), Some(b' '), Some(b'\t'), None].choose(&mut rng).copied().flatten();
        if let Ok(table) =
            Source::bytes(text.as_str()).read(&Options { like, separator, ..Options::default() })
        {
            assert!(table.rows() > 0, "{text:?}");
            tables += 1;
        }
    }
    assert!(tables > 300);
}

#[test]
fn the_checksum_is_sha_256() {
    // The first example of FIPS 180-2.
    assert_eq!(
        Source::bytes("abc").sha256().unwrap(),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
}
