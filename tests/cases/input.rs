//! Cases that are hard to read rightly.

use serde_json::{Value, json};

use super::{Case, assert_fit, by_term, probabilities};
use crate::expect::{assert_matches, assert_mentions, each, list, notes, number};

#[test]
fn positive_label() {
    let case = Case::new("positive_label");
    case.assert_class_counts(&case.numbers["class_counts"]);
    let mut recalls = Vec::new();
    for (label, flags) in [("rejected", ""), ("approved", "--positive approved")] {
        let fit = case.fit(&format!("--save model {flags}"));
        assert_fit(&fit, "mle", &case.numbers[format!("positive_is_{label}")]);
        assert_eq!(fit["positive"], label);
        let statement =
            format!("coefficients, probabilities, precision and recall refer to '{label}'");
        assert_mentions(&case.text(flags), &[&statement]);
        recalls
            .push(number(&fit["train"]["recall"]) * number(&case.numbers["class_counts"][label]));

        for row in list(&case.folder.json("predict model positive_label.csv")["predictions"]) {
            let rejected = number(&row["probabilities"]["rejected"]) > 0.5;
            assert_eq!(row["prediction"], if rejected { "rejected" } else { "approved" });
        }
    }
    // Each recall is of its own label, so together they count the rows that were predicted rightly.
    assert_matches(&case.fit("")["train"]["accuracy"], &json!(recalls.iter().sum::<f64>() / 140.0));

    case.folder.change_rows("positive_label.csv", "other.csv", |rows| {
        rows.sort_by_key(|row| row.ends_with("rejected"));
        rows.drain(..70);
    });
    assert_eq!(case.folder.json("fit other.csv --target y")["positive"], "rejected");
    case.folder.refuses(
        &case.line("--positive maybe"),
        1,
        &["'maybe'", "'approved'", "'rejected'"],
    );
}

#[test]
fn label_spellings() {
    let case = Case::new("label_spellings");
    let fit = case.checked_fit("");
    assert_matches(&fit, &json!({"classes": ["no", "yes"], "positive": "yes"}));
    case.assert_class_counts(&json!({"yes": case.numbers["positive_rows"]}));
    let merges = notes(&fit, "labels_merged");
    for spelling in case.numbers["spelling_counts"].as_object().unwrap().keys() {
        assert_mentions(&merges, &[&format!("'{}'", spelling.trim())]);
    }
}

#[test]
fn missing_values() {
    let case = Case::new("missing_values");
    let fit = case.checked_fit("");
    assert_eq!(fit["classes"], json!(["0", "1"]));
    assert_mentions(&notes(&fit, "column_set_aside"), &["'empty'"]);
    let dropped = notes(&fit, "rows_dropped");
    assert_mentions(&dropped, &[&format!("{} rows", case.numbers["rows_dropped"])]);
    for (column, gaps) in case.numbers["missing_by_column"].as_object().unwrap() {
        assert_eq!(dropped.contains(&format!("'{column}' {gaps}")), column != "empty", "{dropped}");
    }

    let predicted = case.predict();
    assert_matches(&probabilities(&predicted), &case.numbers["predictions"]);
    let reasons = json!([null, "'x1' is missing", null, "'symptoms' is missing", null]);
    assert_eq!(each(&predicted["predictions"], "/reason"), reasons);
}

#[test]
fn late_type_change() {
    let fit = Case::new("late_type_change").checked_fit("");
    assert_mentions(&notes(&fit, "rows_dropped"), &["1 row", "row 1350"]);
}

#[test]
fn id_columns() {
    let case = Case::new("id_columns");
    let set_aside = notes(&case.checked_fit(""), "column_set_aside");
    assert_mentions(&set_aside, &["'unnamed_1'", "'customer'", "'order_id'", "--keep"]);
    let kept = by_term(&case.fit("--keep order_id"), None, "estimate");
    assert!(kept.get("order_id").is_some_and(Value::is_number), "{kept:?}");
}
