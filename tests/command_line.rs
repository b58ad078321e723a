//! What the command line itself promises: examples, formats and safe text.

use crate::support::Folder;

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
