//! Bad input, bad usage and failed checks each get a clear message and their own exit code.

use std::fs;

use crate::support::{Folder, in_repository};

#[test]
fn bad_input_gets_one_sentence_and_exits_with_one() {
    let folder = Folder::with_tables();
    folder.change_rows("iris.csv", "one_class.csv", |rows| rows.truncate(50));
    folder.change_rows("iris.csv", "no_rows.csv", Vec::clear);
    folder.change_rows("iris.csv", "ragged.csv", |rows| rows[70] += ",7");
    folder.change_rows("iris.csv", "infinite.csv", |rows| rows[70].replace_range(..3, "inf"));
    folder.write("twins.csv", folder.read("iris.csv").replace("sepal_width", "petal_width"));
    folder.write("empty.csv", "");
    let tables: [(&str, &[&str]); 8] = [
        ("absent.csv --target y", &["absent.csv"]),
        ("warpbreaks.csv --target brakes", &["'brakes'", "'breaks'"]),
        ("one_class.csv --target species", &["'species'", "'setosa'", "two values"]),
        ("no_rows.csv --target species", &["rows"]),
        ("empty.csv --target species", &["no rows"]),
        ("ragged.csv --target species", &["72"]),
        ("infinite.csv --target species", &["'sepal_length'", "71"]),
        ("twins.csv --target species", &["'petal_width'"]),
    ];
    for (table, causes) in tables {
        folder.refuses(&format!("fit {table}"), 1, causes);
        folder.refuses(&format!("compare {table}"), 1, causes);
    }
    folder.refuses("fit iris.csv --target sepal_width --family poisson", 1, &["whole number"]);
    folder.refuses("fit iris.csv --target species --test warpbreaks.csv", 1, &["'sepal_length'"]);
    folder.refuses("fit iris.csv --target species --save nowhere/model", 1, &["nowhere"]);
    folder.refuses("fit iris.csv --target species --test empty.csv", 1, &["--test", "no rows"]);
    folder.refuses("diagnose iris.csv", 1, &["chain"]);
}

#[test]
fn a_file_that_is_no_sound_model_is_refused() {
    let folder = Folder::with_tables();
    let model = fs::read(in_repository("tests/models/v1/glm_mle.model")).unwrap();
    let with_byte_changed = |at: usize| {
        let mut bytes = model.clone();
        bytes[at] ^= 0x40;
        bytes
    };
    let files = [
        (folder.read("iris.csv").into_bytes(), "not a bifocal model"),
        (model[..model.len() / 2].to_vec(), "cut short"),
        (with_byte_changed(model.len() / 2), "damaged"),
        (with_byte_changed(8), "upgrade bifocal"),
    ];
    for (bytes, cause) in files {
        folder.write("bad.model", bytes);
        folder.refuses("predict bad.model diabetes.csv", 1, &["bad.model", cause]);
    }
}

#[test]
fn bad_usage_exits_with_two() {
    let folder = Folder::with_tables();
    let lines = [
        ("fit warpbreaks.csv", "--target"),
        ("fit --example iris --chains 4", "--chains"),
        ("fit --example iris --model mlp --method lasso", "lasso"),
        ("fit --example iris --level 95", "--level"),
        ("fit --example iris --save-draws draws.csv", "--method bayes"),
        ("fit --example iris --save out --report ./out", "--save and --report"),
        ("fit - --target breaks --test -", "standard input"),
        ("compare --example iris --effects --format csv", "--effects"),
        ("compare --example iris --folds 5000", "1,000"),
    ];
    for (line, cause) in lines {
        folder.refuses(line, 2, &[cause]);
    }
    folder.refuses("compare warpbreaks.csv", 2, &["--target", "'wool', 'tension' and 'breaks'"]);
    folder.run("fit iris.csv --no-such-flag").exits(2);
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

/// Each of these jobs would outlast the tests or exhaust memory, if it were begun.
#[test]
fn a_job_past_a_limit_is_refused_before_it_starts() {
    let folder = Folder::new();
    let table = |levels: usize| {
        let row = |row: usize| format!("{},g{}\n", row % 7, row % levels);
        format!("x,group\n{}", (0..3 * levels).map(row).collect::<String>())
    };
    folder.write("classes.csv", table(201));
    folder.write("levels.csv", table(10_001));
    let (network, posterior) =
        ("fit --example iris --model mlp", "fit --example iris --method bayes");
    let product = "fit --example diabetes --formula ~poly(bmi,30)*poly(bp,30)*poly(tc,30)";
    let jobs = [
        ("fit classes.csv --target group".into(), "200"),
        ("fit levels.csv --target x".into(), "'group'"),
        (format!("{network} --hidden 100000,100000"), "parameters"),
        (format!("{network} --hidden {0},{0}", usize::MAX), "parameters"),
        (format!("{posterior} --draws 1000000000000"), "--draws"),
        (format!("{posterior} --chains {}", usize::MAX), "--chains"),
        (format!("{product} --method bayes"), "parameters"),
        (format!("{product}*poly(ldl,30)"), "columns"),
    ];
    for (line, cause) in jobs {
        folder.refuses(&line, 1, &["limit", cause]);
    }
}

#[test]
fn a_percentage_without_its_sign_is_not_guessed() {
    let folder = Folder::new();
    let rows: String = (0..40).map(|row| format!("{}%,{}\n", row * 7 % 40, row % 9)).collect();
    folder.write("train.csv", format!("rate,y\n{rows}"));
    folder.write("new.csv", "rate,y\n12,3\n30,4\n");
    folder.refuses("fit train.csv -t y --test new.csv", 1, &["rate", "% sign"]);
}

#[test]
fn an_update_that_would_lose_most_rows_is_refused() {
    let folder = Folder::with_tables();
    folder.json("fit warpbreaks.csv -t breaks --method map --save first.model");
    folder.write(
        "new.csv",
        folder.read("warpbreaks.csv").replace(",L,", ",X,").replace(",M,", ",X,"),
    );
    folder.refuses(
        "fit new.csv -t breaks --method map --prior-from first.model",
        1,
        &["36 of the 54"],
    );
}
