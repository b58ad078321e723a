//! Small tables on which well-known tools have failed. `expected.json` has the right values, their
//! origins and the behaviour that each test checks.

mod estimation;
mod input;
mod prediction;
mod sampling;

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::expect::{assert_matches, each, list, number};
use crate::support::Folder;

static EXPECTED: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("expected.json")).unwrap());

/// One case, in a folder that holds its tables.
struct Case {
    name: &'static str,
    folder: Folder,
    numbers: &'static Value,
}

impl Case {
    fn new(name: &'static str) -> Self {
        let numbers = &EXPECTED["cases"][name]["expected_numbers"];
        assert!(numbers.is_object(), "there is no case {name}");
        Self { name, folder: Folder::with_tables(), numbers }
    }

    fn line(&self, flags: &str) -> String {
        format!("fit {}.csv --target y {flags}", self.name)
    }

    #[track_caller]
    fn fit(&self, flags: &str) -> Value {
        self.folder.json(&self.line(flags))
    }

    /// The maximum-likelihood fit, checked against the case's numbers and saved as `model`.
    #[track_caller]
    fn checked_fit(&self, flags: &str) -> Value {
        let fit = self.fit(&format!("--save model {flags}"));
        assert_fit(&fit, "mle", self.numbers);
        fit
    }

    /// What a person sees: the readable table.
    #[track_caller]
    fn text(&self, flags: &str) -> String {
        self.folder.run(&self.line(flags)).exits(0).stdout
    }

    /// What the saved `model` makes of the new rows.
    #[track_caller]
    fn predict(&self) -> Value {
        self.folder.json(&format!("predict model {}.new.csv", self.name))
    }

    /// Checks the size of each class, as `explore` shows it.
    #[track_caller]
    fn assert_class_counts(&self, counts: &Value) {
        let text =
            self.folder.run(&format!("explore {}.csv --target y", self.name)).exits(0).stdout;
        for (class, count) in counts.as_object().unwrap() {
            let cells = [class.clone(), count.to_string()];
            assert!(text.lines().any(|line| line.split_whitespace().take(2).eq(&cells)), "{text}");
        }
    }
}

/// One figure of each term that has it, for one class or for a fit without classes.
fn by_term(fit: &Value, class: Option<&str>, figure: &str) -> Map<String, Value> {
    let rows = list(&fit["coefficients"]).iter();
    rows.filter(|row| row["class"].as_str() == class && !row[figure].is_null())
        .map(|row| (row["term"].as_str().unwrap().to_owned(), row[figure].clone()))
        .collect()
}

/// Checks that exactly the expected terms are there, with the expected values.
#[track_caller]
fn assert_terms(found: Map<String, Value>, expected: &Value) {
    assert_eq!(found.len(), expected.as_object().unwrap().len(), "{found:?}");
    assert_matches(&found.into(), expected);
}

/// Checks a converged fit against its coefficients, and each summary figure that `numbers` has.
#[track_caller]
fn assert_fit(fit: &Value, method: &str, numbers: &Value) {
    assert_matches(fit, &json!({"method": method, "diagnostics": {"converged": true}}));
    assert_terms(by_term(fit, None, "estimate"), &numbers["coefficients"]);
    assert_terms(by_term(fit, None, "std_error"), &numbers["standard_errors"]);
    // The count of parameters includes sigma.
    let residual_df = json!(number(&fit["rows_used"]) - (number(&fit["parameters"]) - 1.0));
    let figures = [
        ("rows_read", &fit["rows_read"]),
        ("rows_used", &fit["rows_used"]),
        ("total_weight", &fit["total_weight"]),
        ("log_likelihood", &fit["log_likelihood"]),
        ("residual_sd", &fit["sigma"]),
        ("residual_df", &residual_df),
        ("r_squared", &fit["train"]["r_squared"]),
    ];
    for (name, found) in figures.into_iter().filter(|(name, _)| !numbers[name].is_null()) {
        assert_matches(&json!({name: found}), &json!({name: numbers[name]}));
    }
}

/// The probability of the label `1` in each predicted row.
fn probabilities(result: &Value) -> Value {
    each(&result["predictions"], "/probabilities/1")
}

#[test]
fn every_case_has_a_test() {
    let sources = [
        include_str!("estimation.rs"),
        include_str!("input.rs"),
        include_str!("prediction.rs"),
        include_str!("sampling.rs"),
    ];
    for name in EXPECTED["cases"].as_object().unwrap().keys() {
        assert!(sources.concat().contains(&format!("Case::new(\"{name}\")")), "{name}");
    }
}
