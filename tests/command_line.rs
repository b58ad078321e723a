//! What the command line itself promises: examples, formats and safe text.

use serde_json::json;

use crate::expect::{assert_mentions, notes};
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

#[test]
fn predictions_carry_the_key_as_it_was_written() {
    let folder = Folder::with_tables();
    let rows = LOOMS.lines().zip(1000..).skip(1).map(|(row, id)| format!("{},{row}\n", 7 * id));
    folder.write("keyed.csv", format!("loom_id,wool,tension,breaks\n{}", String::from_iter(rows)));
    folder.write("new.csv", "wool,loom_id,tension\nA,0070,L\nB,=1+1,X\nB,,M\n");
    folder.json("fit keyed.csv --target breaks --save model");
    let csv = folder.run("predict model new.csv").exits(0).stdout;
    let keys = csv.lines().map(|line| line.split(',').next().unwrap());
    assert!(keys.eq(["loom_id", "0070", "'=1+1", ""]), "{csv}");
    let key = json!({"column": "loom_id", "values": ["0070", "=1+1", null]});
    assert_eq!(folder.json("predict model new.csv")["key"], key);
    assert_mentions(
        &folder.run("predict model new.csv --format table").stdout,
        &["loom_id", "0070"],
    );
    assert!(folder.run("predict model warpbreaks.csv").stdout.starts_with("prediction,"));
}

#[test]
fn written_files_are_named_unless_the_run_is_quiet() {
    let fit = "fit --example titanic --method bayes --save model --save-draws draws.csv --report fit.html";
    let folder = Folder::new();
    assert_mentions(&folder.run(fit).exits(0).stderr, &["'model'", "'draws.csv'", "'fit.html'"]);
    assert_eq!(folder.run(&format!("{fit} --quiet")).exits(0).stderr, "");
}

#[test]
fn a_reference_level_is_listed_only_if_it_has_no_term() {
    let levels = |flags: &str| {
        Folder::new().json(&format!("fit --example warpbreaks {flags}"))["reference_levels"].take()
    };
    let tension = json!({"column": "tension", "level": "H"});
    assert_eq!(levels(""), json!([{"column": "wool", "level": "A"}, tension]));
    assert_eq!(levels("--no-intercept"), json!([tension]));
}

#[test]
fn the_test_of_a_term_inside_an_interaction_is_explained() {
    let fit = "fit --example titanic --formula survived~class*sex+age --term-tests";
    let note = notes(&Folder::new().json(fit), "term_in_interaction");
    assert!(note.contains("'class' or 'sex' is") && !note.contains("'age'"), "{note}");
}

#[test]
fn a_posterior_shows_sigma_once_and_does_not_fail_its_prior() {
    let fit = "fit --example diabetes --method bayes --prior-scale 0.001 --predictive-checks";
    let text = Folder::new().run(fit).exits(0).stdout;
    assert_eq!(text.lines().filter(|line| line.starts_with("  sigma ")).count(), 1, "{text}");
    let (prior, posterior) = text.split_once("Posterior predictive").unwrap();
    assert!(prior.contains("neither pass nor fail") && !prior.contains("outside"), "{text}");
    assert!(posterior.contains("outside the interval"), "{text}");
}
