//! What the command line itself promises: examples, formats, exit codes and safe output.

use std::io;

use crate::support::{Folder, Run};

const LOOMS: &str = include_str!("../data/warpbreaks.csv");

#[test]
fn each_example_brings_its_target_and_family() {
    let folder = Folder::new();
    let examples = [
        ("titanic", "binomial", 2201),
        ("iris", "multinomial", 150),
        ("diabetes", "gaussian", 442),
    ];
    for (name, family, rows) in examples.into_iter().chain([("warpbreaks", "poisson", 54)]) {
        let fit = folder.json(&format!("fit --example {name}"));
        assert_eq!((&fit["family"], &fit["rows_used"]), (&family.into(), &rows.into()));
    }
    assert_eq!(folder.json("fit --example warpbreaks --target wool")["family"], "binomial");
}

#[test]
fn a_table_gives_the_verdict_the_positive_label_and_what_was_scored() {
    let text = Folder::new().run("fit --example titanic").exits(0).stdout;
    // The estimate for men is from R: glm(survived == "yes" ~ ., binomial).
    for expected in
        ["The fit converged.", "the positive label is 'yes'", "-2.420", "2,201 training rows"]
    {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn csv_keeps_the_method_in_a_column_and_the_rest_on_standard_error() {
    let run = Folder::new().run("fit --example iris --format csv --quiet").exits(0);
    assert!(run.stdout.starts_with("term,class,estimate,"), "{}", run.stdout);
    assert!(
        run.stdout.lines().skip(1).all(|line| line.ends_with(",coefficient,glm,firth,true")),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("separated"), "{}", run.stderr);
}

#[test]
fn users_text_stays_text_in_terminals_and_spreadsheets() {
    let folder = Folder::new();
    folder.write("odd.csv", LOOMS.replacen("tension", "=1+1\x1b[2J", 1).replace("B,", "@B\x07,"));
    let fit = "fit odd.csv --target wool --save odd.model";
    for line in [
        fit,
        "explore odd.csv",
        "predict odd.model odd.csv --format table",
        "fit odd.csv --target none",
    ] {
        let run = folder.run(line);
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains(r"\u{") && !shown.contains(['\x1b', '\x07']), "{shown}");
    }
    assert!(folder.run(&format!("{fit} --format csv")).stdout.contains("\n'=1+1"));
    assert!(folder.run("predict odd.model odd.csv").stdout.contains("\n'@B"));
}

#[test]
fn bad_input_and_bad_usage_get_one_sentence_and_their_own_codes() {
    let folder = Folder::new();
    folder.write("looms.csv", LOOMS);
    let cases = [
        ("fit absent.csv --target y", 1, "absent.csv"),
        ("fit looms.csv --target brakes", 1, "breaks"),
        ("predict looms.csv looms.csv", 1, "looms.csv"),
        ("fit looms.csv --target breaks --report looms.csv", 1, "looms.csv"),
        ("fit looms.csv --target breaks --save nowhere/model", 1, "nowhere"),
        ("fit looms.csv", 2, "--target"),
        ("fit looms.csv --target breaks --chains 4", 2, "--chains"),
        ("fit looms.csv --target breaks --save-draws draws.csv", 2, "--method bayes"),
        ("fit looms.csv --target breaks --save out --report ./out", 2, "--save and --report"),
        ("fit - --target breaks --test -", 2, "standard input"),
        ("compare looms.csv --target breaks --effects --format csv", 2, "--effects"),
    ];
    for (line, code, cause) in cases {
        let run = folder.run(line).exits(code);
        assert!(
            run.stdout.is_empty() && run.stderr.lines().count() == 1 && run.stderr.contains(cause),
            "{run:?}"
        );
    }
    assert_eq!(
        (folder.files(), folder.read("looms.csv")),
        (vec!["looms.csv".into()], LOOMS.into())
    );
    folder.run("fit looms.csv --no-such-flag").exits(2);
    folder.run("fit --help").exits(0);
}

#[test]
fn a_failed_check_is_printed_and_exits_with_three() {
    let folder = Folder::new();
    let fit = "fit --example diabetes --method bayes --sampler metropolis --draws 20 --save-draws draws.csv";
    for line in [fit, "diagnose draws.csv"] {
        assert!(folder.run(line).exits(3).stdout.contains("Do not rely on"));
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_loses_no_file() {
    let folder = Folder::new();
    for format in ["table", "json", "csv"] {
        let (_, closed) = io::pipe().unwrap();
        let mut command =
            folder.command(&format!("fit --example titanic -v --format {format} --save {format}"));
        Run::of(command.stdout(closed.try_clone().unwrap()).stderr(closed)).exits(0);
    }
    assert_eq!(folder.files(), ["csv", "json", "table"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_keeps_the_old_file_and_the_result() {
    let folder = Folder::new();
    folder.write("page.html", "old");
    let script = r#"ulimit -f 1 && exec "$0" fit --example titanic --report page.html"#;
    let mut shell = std::process::Command::new("sh");
    let run = Run::of(shell.current_dir(folder.path(".")).args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_bifocal"),
    ]))
    .exits(1);
    assert!(
        run.stdout.contains("The fit converged.") && run.stderr.contains("page.html"),
        "{run:?}"
    );
    assert_eq!(
        (folder.files(), folder.read("page.html")),
        (vec!["page.html".into()], "old".into())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::of(Folder::new().command("fit --example titanic").stdout(full)).exits(1);
    assert!(run.stderr.starts_with("error: cannot write the results"), "{}", run.stderr);
}
