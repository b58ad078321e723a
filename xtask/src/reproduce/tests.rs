//! Choosing what to run, merging and checking, on simulated tables and without the network.

use std::fs;
use std::path::Path;

use bifocal::{Column, Table};
use clap::Parser;
use tempfile::tempdir;

use super::drift::Drift;
use super::publish::{Mode, deliver};
use super::run::Run;
use super::{Options, baselines};
use crate::datasets::{TARGET, Workload};

fn options(cache: &Path, arguments: &[&str]) -> Options {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: Options,
    }
    let cache = cache.to_str().unwrap();
    let offline = ["reproduce", "--offline", "--data", cache, "--cache", cache];
    Command::parse_from(offline.iter().chain(arguments)).options
}

/// A noisy line, under the name of a real set.
fn line(name: &'static str, slope: f64) -> baselines::Results {
    let table = |rows: std::ops::Range<u32>| {
        let x: Vec<f64> = rows.map(|row| f64::from(row).sin()).collect();
        let y = x.iter().map(|x| slope * x + (1e4 * x).sin()).collect();
        Table::new(vec![Column::numbers("x", x), Column::numbers(TARGET, y)]).unwrap()
    };
    let data = bifocal::Spec::new(TARGET).data;
    let workload = Workload { train: table(0..60), test: table(60..90), data, simulated: false };
    baselines::run(&[(name, workload)]).unwrap()
}

#[test]
fn sets_merge_into_the_documents_and_a_check_finds_what_is_stale() {
    let folder = tempdir().unwrap();
    let check = |results| deliver(results, &[], folder.path(), Mode::Check).unwrap().join("\n");
    assert!(check(line("boston", 1.0)).contains("holds no baselines.json"));
    for name in ["ccpp", "boston"] {
        assert!(deliver(line(name, 1.0), &[], folder.path(), Mode::Write).unwrap().is_empty());
    }
    let file = folder.path().join("baselines.md");
    let page = fs::read_to_string(&file).unwrap();
    assert!(page.find("| boston |").unwrap() < page.find("| ccpp |").unwrap());

    assert_eq!(check(line("ccpp", 1.0)), "");
    assert!(check(line("ccpp", 3.0)).contains("stale: ccpp, constant: mse"));
    fs::write(&file, page.replace("| boston |", "| Boston |")).unwrap();
    let findings = check(line("diabetes", 1.0));
    assert!(
        findings.contains("diabetes: the presence") && findings.contains("baselines.md is not")
    );
}

#[test]
fn a_missed_reference_fails_and_is_shown_on_the_page() {
    let folder = tempdir().unwrap();
    let failures = deliver(line("boston", 1e3), &[], folder.path(), Mode::Write).unwrap();
    assert!(failures.iter().any(|failure| failure.contains("boston, random forest: near 8.283")));
    assert!(fs::read_to_string(folder.path().join("baselines.md")).unwrap().contains("**no**"));
}

#[test]
fn only_a_seeded_run_is_allowed_monte_carlo_error_and_times_never_count() {
    let run = |accuracy, uses_seed, seconds| Run {
        scores: [("accuracy".into(), accuracy)].into(),
        test_rows: 2_000,
        converged: true,
        uses_seed,
        seconds,
        ..Run::default()
    };
    let findings = |accuracy, uses_seed| {
        let mut drift = Drift::default();
        drift.run("model", &run(accuracy, uses_seed, 1.0), &run(0.9, uses_seed, 60.0));
        drift.into_findings().len()
    };
    assert_eq!([0.9, 0.9005].map(|accuracy| findings(accuracy, false)), [0, 1]);
    assert_eq!([0.904, 0.89].map(|accuracy| findings(accuracy, true)), [0, 1]);
}

#[test]
fn the_stand_in_replaces_absent_resumes_but_never_in_a_check_or_in_the_documents() {
    let cache = tempdir().unwrap();
    let plain = options(cache.path(), &["resumes"]);
    assert!(plain.resumes().unwrap().unwrap().simulated);
    assert!(!plain.folder(true).starts_with(crate::root().join("docs")));
    assert!(options(cache.path(), &["resumes", "--check"]).resumes().is_err());
    assert!(options(cache.path(), &["iris"]).resumes().unwrap().is_none());
}

#[test]
fn an_absent_set_of_the_second_study_is_named() {
    let cache = tempdir().unwrap();
    for (part, file) in [("small", "glass/glass.data"), ("scania", "aps_failure_training_set.csv")]
    {
        let error = options(cache.path(), &[part]).sets().err().unwrap();
        assert!(error.to_string().contains(file), "{error}");
    }
}
