//! Look-up, download and the splits. The only server asked is the one that a test starts.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;
use std::{fs, thread};

use bifocal::{Column, Table};
use tempfile::tempdir;

use super::manifest::{Entry, entries};
use super::workloads::every_fifth;
use super::{Store, TARGET, Unavailable, Workload, simulated};
use crate::files::save;

const CONTENT: &[u8] = b"abc";
/// The SHA-256 of `abc`, from FIPS 180-2.
const SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// Answers one request, and returns the address to ask.
fn serve(status: &'static str, body: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/file", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
        write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        stream.write_all(&body).unwrap();
    });
    address
}

fn entry(address: String) -> Entry {
    Entry { path: "set/file.csv".into(), sha256: SHA256.into(), address, member: None }
}

fn store(folder: &Path, offline: bool) -> Store {
    fs::create_dir_all(folder.join("data")).unwrap();
    Store { data: Some(folder.join("data")), cache: Some(folder.join("cache")), offline }
}

#[test]
fn a_download_is_verified_and_then_found_in_the_cache() {
    let (folder, entry) = (tempdir().unwrap(), entry(serve("200 OK", CONTENT.into())));
    assert!(store(folder.path(), true).fetch(&entry).unwrap_err().is::<Unavailable>());
    assert_eq!(store(folder.path(), false).fetch(&entry).unwrap(), CONTENT);
    assert_eq!(store(folder.path(), true).fetch(&entry).unwrap(), CONTENT);
}

#[test]
fn the_data_folder_comes_first_and_a_changed_file_there_is_refused() {
    let (folder, entry) = (tempdir().unwrap(), entry(String::new()));
    let (store, file) = (store(folder.path(), true), folder.path().join("data/set/file.csv"));
    save(&file, CONTENT).unwrap();
    assert_eq!(store.fetch(&entry).unwrap(), CONTENT);
    save(&folder.path().join("cache/set/file.csv"), CONTENT).unwrap();
    save(&file, b"abd").unwrap();
    let error = store.fetch(&entry).unwrap_err();
    assert!(!error.is::<Unavailable>() && error.to_string().contains(SHA256), "{error}");
}

#[test]
fn a_mistyped_data_folder_is_an_error() {
    let folder = tempdir().unwrap();
    let store = Store { data: Some(folder.path().join("dta")), ..store(folder.path(), true) };
    let error = store.fetch(&entry(String::new())).unwrap_err();
    assert!(!error.is::<Unavailable>() && error.to_string().contains("dta"), "{error}");
}

#[test]
fn a_damaged_cache_is_replaced() {
    let folder = tempdir().unwrap();
    let cached = folder.path().join("cache/set/file.csv");
    save(&cached, b"ab").unwrap();
    store(folder.path(), false).fetch(&entry(serve("200 OK", CONTENT.into()))).unwrap();
    assert_eq!(fs::read(cached).unwrap(), CONTENT);
}

#[test]
fn a_failed_or_wrong_download_is_never_cached() {
    let folder = tempdir().unwrap();
    let fetch = |status| store(folder.path(), false).fetch(&entry(serve(status, b"abd".into())));
    assert!(fetch("404 Not Found").unwrap_err().is::<Unavailable>());
    assert!(fetch("200 OK").unwrap_err().to_string().contains("sha256"));
    assert!(!folder.path().join("cache").exists());
}

#[test]
fn a_member_is_taken_from_its_archive() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("other.csv", &b"other"[..]), ("inner/file.csv", CONTENT)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    let (folder, archive) = (tempdir().unwrap(), archive.finish().unwrap().into_inner());
    let fetch = |member: &str| {
        let entry =
            Entry { member: Some(member.into()), ..entry(serve("200 OK", archive.clone())) };
        store(folder.path(), false).fetch(&entry)
    };
    assert!(format!("{:#}", fetch("absent.csv").unwrap_err()).contains("lacks absent.csv"));
    assert_eq!(fetch("inner/file.csv").unwrap(), CONTENT);
}

#[test]
fn every_real_set_asks_for_a_file_of_the_manifest() {
    let folder = tempdir().unwrap();
    for name in super::CLASSIFICATION.into_iter().chain(super::REGRESSION).chain(["resumes"]) {
        let error = Workload::load(name, &store(folder.path(), true)).err().unwrap();
        assert!(error.is::<Unavailable>(), "{name}: {error}");
    }
    for Entry { sha256, address, .. } in entries().unwrap() {
        assert!(sha256.len() == 64 && address.starts_with("https://"), "{address}");
    }
}

#[test]
fn every_fifth_row_is_held_out() {
    let table = Table::new(vec![Column::numbers("x", (1..=11).map(f64::from).collect())]).unwrap();
    let (train, test) = every_fifth(&table);
    assert_eq!(test.columns()[0].as_numbers().unwrap(), [5.0, 10.0]);
    assert_eq!(train.rows(), 9);
}

#[test]
fn the_scania_files_are_read_below_their_licence() {
    let folder = tempdir().unwrap();
    let rows = "class,aa_000,ab_000\nneg,76698,na\npos,33058,2\nneg,na,0\n";
    let licence = "This file is part of a data set, under a licence.\n\n".repeat(10);
    for (part, preamble) in [("training", licence.as_str()), ("test", "")] {
        let file = folder.path().join(format!("data/scania/aps_failure_{part}_set.csv"));
        save(&file, format!("{preamble}{rows}").as_bytes()).unwrap();
    }
    let workload = Workload::load("scania", &store(folder.path(), true)).unwrap();
    assert_eq!(workload.data.missing, bifocal::spec::Missing::Impute);
    for table in [workload.train, workload.test] {
        assert_eq!(table.column(TARGET).unwrap().cell(1), "pos");
        let counter = table.column("aa_000").unwrap();
        assert_eq!((counter.as_numbers().unwrap()[0], counter.gaps()), (76_698.0, 1));
    }
}

#[test]
fn the_simulated_trucks_have_the_stated_gaps_and_positives() {
    let (train, test) = simulated::trucks(1_500, 500).unwrap();
    let positives =
        |table: &Table| -> f64 { table.column(TARGET).unwrap().as_numbers().unwrap().iter().sum() };
    assert_eq!((train.columns().len(), positives(&train) + positives(&test)), (171, 34.0));
    let gaps = train.columns().iter().map(Column::gaps).sum::<usize>() as f64 / (170.0 * 1_500.0);
    assert!((gaps - 0.08).abs() < 0.003, "{gaps}");
}
