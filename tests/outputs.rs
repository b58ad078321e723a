//! What is printed stays as it is: snapshots of tables and metrics, and one result for one seed.
//!
//! Snapshots hold only rounded figures of deterministic fits, so no processor changes them.
//! `reference` and `cases` check that such figures are right.

use insta::{assert_json_snapshot, assert_snapshot};
use serde_json::Value;

use crate::expect::{each, remove};
use crate::support::Folder;

#[test]
fn tables() {
    let folder = Folder::with_tables();
    let tables = [
        ("explore", "explore missing_values.csv --target y", 0),
        ("binomial", "fit --example titanic --effects --term-tests", 0),
        ("multinomial", "fit rare_class.csv --target y", 0),
        ("gaussian", "fit --example diabetes --se hc3", 0),
        ("poisson", "fit --example warpbreaks --profile", 0),
        ("firth", "fit quasi_separation.csv --target y", 0),
        ("lasso", "fit --example diabetes --method lasso --lambda 2", 0),
        ("audit", "fit --example titanic --audit sex", 0),
        ("diagnose", "diagnose stuck_chains.csv", 3),
        ("map", "fit unseen_category.csv --target y --method map --save model", 0),
        ("predict", "predict model unseen_category.new.csv --format table", 0),
    ];
    for (name, line, code) in tables {
        let text = folder.run(line).exits(code).stdout;
        // Rounding can decide how many iterations an optimiser takes.
        let kept = text.lines().filter(|line| !line.starts_with("  stopped "));
        assert_snapshot!(name, kept.collect::<Vec<_>>().join("\n"), line);
    }
}

#[test]
fn held_out_metrics() {
    let folder = Folder::with_tables();
    let comparisons = [
        ("binomial_metrics", "diabetes.csv --target sex"),
        ("multinomial_metrics", "iris.csv --formula species~sepal_length"),
        ("gaussian_metrics", "diabetes.csv --target progression"),
    ];
    for (name, table) in comparisons {
        let line = format!("compare {table} --models constant,glm:mle");
        let models = &folder.json(&line)["models"];
        let kept =
            ["name", "standing", "gap", "test"].map(|key| (key, each(models, &format!("/{key}"))));
        assert_json_snapshot!(name, rounded(kept.into_iter().collect()), &line);
    }
}

/// To five significant digits.
fn rounded(value: Value) -> Value {
    match value {
        Value::Number(x) if x.is_f64() => {
            format!("{:.4e}", x.as_f64().unwrap()).parse::<f64>().unwrap().into()
        }
        Value::Array(values) => values.into_iter().map(rounded).collect(),
        Value::Object(object) => {
            object.into_iter().map(|(key, value)| (key, rounded(value))).collect()
        }
        other => other,
    }
}

#[test]
fn one_seed_gives_one_comparison_on_one_and_four_threads() {
    let folder = Folder::new();
    let compare = "compare --example iris --folds 3 --hidden 3 --chains 16 --warmup 100 --draws 50 \
                   --models glm:mle,glm:lasso,glm:bayes,mlp:map,mlp:bayes,ovr,forest,boost";
    let [one, four, other_seed] = ["--threads 1", "--threads 4", "--seed 2"].map(|flags| {
        let mut result = folder.json(&format!("{compare} {flags}"));
        remove(&mut result, &["seconds", "seed"]);
        result
    });
    assert_eq!(one, four);
    assert_ne!(one, other_seed);
}

/// R: `sum(resid(glm(breaks ~ ., poisson, warpbreaks), "pearson")^2) / 50` is 4.26.
#[test]
fn overdispersed_counts_are_pointed_out() {
    let fit = Folder::new().json("fit --example warpbreaks");
    assert!(crate::expect::notes(&fit, "overdispersion").contains("4.3 times"));
}

#[test]
fn skipped_titles_of_the_training_file_cost_a_clean_test_file_no_rows() {
    let folder = Folder::with_tables();
    folder.write("titled.csv", format!("Diabetes\nof 2004\n{}", folder.read("diabetes.csv")));
    for test in ["diabetes.csv", "titled.csv"] {
        let fit = folder.json(&format!("fit titled.csv -t progression --skip 2 --test {test}"));
        assert_eq!(fit["test"]["rows"], 442);
    }
}

#[test]
fn an_audit_merges_spellings_of_one_group() {
    let folder = Folder::with_tables();
    folder.write("mixed.csv", folder.read("titanic.csv").replacen(",male,", ",Male,", 100));
    let audit =
        |file: &str| folder.json(&format!("fit {file} -t survived --audit sex"))["audit"].take();
    assert_eq!(audit("mixed.csv"), audit("titanic.csv"));
}

#[test]
fn a_predictor_named_sigma_is_kept_apart_from_the_residual_spread() {
    let folder = Folder::with_tables();
    folder.write("named.csv", folder.read("diabetes.csv").replacen("bmi", "sigma", 1));
    folder.json("fit named.csv -t progression --method bayes --save-draws draws.csv");
    assert!(folder.read("draws.csv").lines().next().unwrap().contains("`sigma`"));
}
