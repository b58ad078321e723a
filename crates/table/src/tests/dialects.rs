//! Delimited text as people really save it.

use super::*;
use crate::Decimal;

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    let outcome = |text: &str| {
        Source::bytes(text)
            .read(&Options::default())
            .map_or_else(|error| error.to_string(), |table| show(&table))
    };
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(text, expected)| (text, outcome(text), expected))
        .filter(|(_, got, expected)| got != expected)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn separators_quotes_and_line_ends() {
    let plain = "a=1.5|2|3 b:u|v|u";
    assert_reads(&[
        ("a,b\r1.5,u\r2,v\r3,u", plain),
        ("\u{feff}a , b\r\n 1.5 , \"u\"\r\n\r\n2,v\r\n,\r\n3,u\r\n\x1a", plain),
        ("  a    b\n 1.5   u \n  2 \t v\n  3 u\n", plain),
        ("sep=|\na|b\n1.5|u\n2|v\n3|u\n", plain),
        ("a,b,\n1.5,u,\n2,v,\n3,u,\n", plain),
        ("a,b\n1.5,u,\n2,v,\n3,u,\n", plain),
        ("'a','b'\n1.5,'u, v'\n2,'v'\n3,'u'\n", "a=1.5|2|3 b:u, v|v|u"),
        (
            "a,b\n1,\"x \"\"y\"\",\nz\"\n2,5\" disk\n3,\"say \\\"hi\\\"\"\n",
            "a=1|2|3 b:x \"y\",\nz|5\" disk|say \"hi\"",
        ),
        ("a,b\n1,\"open\n2,\"shut\"\n", "a=1|2 b:\"open|shut"),
        ("city\nNew York\nLos Angeles\nSan Diego\n", "city:New York|Los Angeles|San Diego"),
        ("when\n2024-01-02 10:00\n2024-01-03 11:00\n", "when:2024-01-02 10:00|2024-01-03 11:00"),
        ("day\n01/02/2024\n03/04/2024\n", "day:01/02/2024|03/04/2024"),
        ("Rooms\n\nthe name,n\nClass 1,5\nClass 2,7\n", "the name:Class 1|Class 2 n=5|7"),
        ("a,b\n1,\"open\n2,u\n3,v\n", "a=1|2|3 b:\"open|u|v"),
        ("a, b\n1, \"C:\\\"\n2, \"u, v\"\n", "a=1|2 b:C:\\|u, v"),
        ("tags;n\na,b;1\nc,d;2\n", "tags:a,b|c,d n=1|2"),
    ]);
}

#[test]
fn apostrophes_at_both_ends_of_a_row_do_not_quote_it() {
    assert_reads(&[
        ("a\tb\n'90s\tboys' club'\n'80s\tgirls' club'\n", "a:'90s|'80s b:boys' club'|girls' club'"),
        ("n;a;b\n1;'90s;5'\n2;'80s;6'\n3;'90s;5'\n", "n=1|2|3 a:'90s|'80s|'90s b:5'|6'|5'"),
    ]);
    for separator in [",", ";", "\t", "|", " "] {
        let [loose, quoted] =
            ["a,b,c\n'90s,1,5'\n'80s,2,6'\n'90s,3,5'\n", "'a','b'\n'u w','1'\n'v','2'\n"]
                .map(|text| text.replace(',', separator));
        assert_reads(&[
            (&loose, "a:'90s|'80s|'90s b=1|2|3 c:5'|6'|5'"),
            (&quoted, "a:u w|v b=1|2"),
        ]);
    }
}

#[test]
fn a_wide_table_is_found_below_its_titles() {
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..500).map(cell)).join(";") + "\n";
    let (header, row) =
        (line(&|column| format!("x{column}")), line(&|column| format!("{column},5")));
    for titles in [0, 1, 3, 20, 40] {
        let table = read("Made by a tool, today\n".repeat(titles) + &header + &row.repeat(40));
        assert_eq!((table.rows(), table.columns().len()), (40, 500), "{titles} titles");
        assert_eq!(table.columns()[7].cell(39), "7.5");
    }
}

#[test]
fn decimal_marks_gaps_and_units() {
    assert_reads(&[
        ("a;b\n1.234,5;1,250\n2;-0,5\n", "a=1234.5|2 b=1.25|-0.5"),
        ("1,5;2,5\n3,5;4,5\n", "x1=1.5|3.5 x2=2.5|4.5"),
        ("a b\n1,5 2,5\n3,5 4,5\n", "a=1.5|3.5 b=2.5|4.5"),
        ("a\n1,5\n2,25\n3\n", "a=1.5|2.25|3"),
        ("a,b\n\"1,234\",1.250\n\"2,000\",2.125\n", "a=1234|2000 b=1.25|2.125"),
        ("a,b\n\"1,5\",3\n\"2,25\",4\n", "a=1.5|2.25 b=3|4"),
        ("a,b\nna,None\n.,-\n#DIV/0!,?\n4,NA\n5,u\n", "a=|||4|5 b:None|-|||u"),
        ("a,b,c\n\"$1,200\",12.3%,1.5 kg\n-$5,50%,2 kg\n", "a=1200|-5 b=0.123|0.5 c=1.5|2"),
        ("a,b,c\n3G,1 kg,02\n4G,2.5 lb,10\n", "a:3G|4G b:1 kg|2.5 lb c:02|10"),
        (
            "id,n\n9007199254740993,1\n9007199254740992,inf\n",
            "id:9007199254740993|9007199254740992 n=1|inf",
        ),
    ]);
    for ambiguous in
        ["a;b\n1,234;1\n2,500;2\n", "a;b\n1.234;1\n2.500;2\n", "a\tb\n1,234\t1\n2,500\t2\n"]
    {
        assert_mentions(&refusal(ambiguous), &["row 1", "'a'", "--decimal"]);
    }
    let comma = Options { decimal: Some(Decimal::Comma), ..Options::default() };
    assert_eq!(show(&read_with("a;b\n1,234;1.000\n", &comma)), "a=1.234 b=1000");
}

#[test]
fn titles_headers_and_totals() {
    let plain = "a=1|4|7 b=2|5|8 c:u|v|u";
    assert_reads(&[
        ("Sales, 2024\n\na,b,c\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("Sales,,\n,,\na,b,c\n1,2,u\n4,5,v\n7,8,u\nTotal,15,\n,,\n", plain),
        ("By:,Ann,\nRows:,3,\n\na,b,c\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("# made by, some, tool\na,b,c\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("# a b c\n1 2 u\n4 5 v\n7 8 u\n", plain),
        ("Size,,Kind\na,b,c\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("a,b,c\nkg,cm,\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("a,b,c\n-,-,-\n1,2,u\n4,5,v\n7,8,u\n", plain),
        ("a b c\n--- --- ---\n1 2 u\n4 5 v\n7 8 u\n", plain),
        ("|a|b|c|\n|--:|--:|:--|\n|1|2|u|\n|4|5|v|\n|7|8|u|\n", plain),
        ("a,b\n-,-\n1,2\n-,5\n7,8\n", "a=|1||7 b=|2|5|8"),
        (",,,\n,a,b,c\n,1,2,u\n,4,5,v\n,7,8,u\n", plain),
        ("#,b\n1,2\n2,5\n", "#=1|2 b=2|5"),
        (",y\n0,2\n1,5\n", "unnamed_1=0|1 y=2|5"),
        ("\"a\" \"b\"\n\"3\" 1 2\n\"9\" 4 5\n", "unnamed_1=3|9 a=1|4 b=2|5"),
        ("0,1,2\n5.5,3,1\n2.5,4,0\n", "0=5.5|2.5 1=3|4 2=1|0"),
        ("land,2019,2020\nPeru,1.5,2\nChad,3,4\n", "land:Peru|Chad 2019=1.5|3 2020=2|4"),
        ("kind,colour\ncat,red\ndog,red\n", "kind:cat|dog colour:red|red"),
        ("cat,red\ndog,red\ncat,blue\n", "x1:cat|dog|cat x2:red|red|blue"),
        ("Ann,31,1.5\nBob,40,2\n", "x1:Ann|Bob x2=31|40 x3=1.5|2"),
        ("|1x3 Cross validator\n25, a, ?\n38, a, 1\n", "x1=25|38 x2:a|a x3=|1"),
        ("1,,\n4,5,6\n7,8,9\n", "x1=1|4|7 x2=|5|8 x3=|6|9"),
        ("k,n\nTotal,3\nu,1\nTotal,4\n", "k:Total|u|Total n=3|1|4"),
    ]);
    let licence = "This program is free software: you can redistribute it, and/or modify\n\n-----\nit under the terms\n".repeat(5);
    let table = read(
        licence
            + "class,aa_000,ab_000,ac_000\n"
            + &"neg,76698,na,2130706438\npos,3,0,na\n".repeat(20),
    );
    assert_eq!(
        show(&table.take(&[0, 1])),
        "class:neg|pos aa_000=76698|3 ab_000=|0 ac_000=2130706438|"
    );
    assert_mentions(&table.notes[0].message, &["line 21", "--skip"]);
}

#[test]
fn flags_settle_what_the_file_does_not() {
    let unclear = format!("kind,7,3\n{}", "a,1,2\nb,3,4\n".repeat(20));
    assert_mentions(&refusal(unclear.as_str()), &["line 1", "--header"]);
    assert_eq!(
        read_with(unclear, &Options { header: Some(true), ..Options::default() }).columns()[1].name,
        "7"
    );
    let options =
        Options { skip: Some(1), separator: Some(b':'), header: Some(false), ..Options::default() };
    assert_eq!(show(&read_with("a:b\nc:d\n", &options)), "x1:c x2:d");
    let options = Options { separator: Some(0xa7), ..Options::default() };
    assert_mentions(
        &Source::bytes("a§b\n1§2\n").read(&options).unwrap_err().to_string(),
        &["--separator"],
    );
}

#[test]
fn faults_name_their_place() {
    assert_mentions(
        &refusal("a,b,c\n1,2,3\n\n4,5\n6,7,8\n"),
        &["row 2", "line 4", "2 fields", "'c'"],
    );
    assert_mentions(&refusal("a,b\n1,2\n3,4,5\n6,7\n"), &["row 2", "3 fields", "'b'"]);
    assert_mentions(&refusal("a,b\n1.5,2,3\n4.5,5,6\n"), &["row 1", "3 fields"]);
    assert_mentions(&refusal("1,2\n3,4,5\n6,7,8\n9,1,2\n"), &["row 1", "2 fields"]);
    assert_mentions(&refusal("a,b,a\n1,2,3\n"), &["columns 1 and 3", "'a'"]);
    assert_mentions(
        &refusal(format!("a,b\n{}3\n", "1,2\n".repeat(200_000))),
        &["row 200001", "line 200002"],
    );
    for empty in ["", "\n\n", "a,b\n"] {
        assert_mentions(&refusal(empty), &["no rows"]);
    }
    assert_mentions(&refusal(*b"\x7fELF\0\0\x01"), &["not a table"]);
}

#[test]
fn the_whole_file_decides_types_marks_and_encoding() {
    let long = |header: &str, row: &str, last: &[u8]| {
        read([header.as_bytes(), row.repeat(100_000).as_bytes(), last].concat())
    };
    let ends = |table: Table| show(&table.take(&[0, 100_000]));
    assert_eq!(ends(long("a,b\n", "1,2.50\n", b"1.5,u\n")), "a=1|1.5 b:2.50|u");
    assert_eq!(ends(long("a;b\n", "1;2,500\n", b"1,5;3\n")), "a=1|1.5 b=2.5|3");
    assert_eq!(ends(long("a,b\n", "1,cafe\n", b"2,caf\xe9 cr\xe8me\n")), "a=1|2 b:cafe|café crème");
    assert_eq!(ends(long("a,b\n", "1,\"u,\n\"\"v\"\n", b"2,w")), "a=1|2 b:u,\n\"v|w");
}

#[test]
fn a_late_change_of_encoding_is_refused() {
    let text = ["a,b\n", &"1,café\n".repeat(200_000)].concat();
    assert_eq!(show(&read(text.as_str()).take(&[199_999])), "a=1 b:café");
    assert_mentions(&refusal([text.as_bytes(), b"2,caf\xe9\n"].concat()), &["goes on in another"]);
}

#[test]
fn a_new_file_is_read_like_the_training_file() {
    let training = read("zone;kg;y\n02;1,5 kg;1\nA3;2 kg;0\n");
    let options = Options {
        like: Some(crate::Layout { target: Some("y".into()), ..training.layout() }),
        ..Options::default()
    };
    for (text, expected) in [
        ("kg;zone\n1,250;1.10\n;\n3;7\n", "kg=1.25||3 zone:1.10||7"),
        ("7,2 kg,1\n", "zone:7 kg=2 y=1"),
        ("7;2 lb\n8;3 lb\n", "zone:7|8 kg:2 lb|3 lb"),
        ("kg\n1\n\n3\n\n", "kg=1||3"),
    ] {
        assert_eq!(show(&read_with(text, &options)), expected);
    }
    assert_mentions(
        &Source::bytes("1,2,3,9\n").read(&options).unwrap_err().to_string(),
        &["4 columns", "had 3"],
    );
}
