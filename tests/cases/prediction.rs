//! Cases whose new rows differ from the training rows.

use serde_json::json;

use super::{Case, probabilities};
use crate::expect::{assert_matches, assert_mentions, each, list, notes};

#[test]
fn unseen_category() {
    let case = Case::new("unseen_category");
    case.checked_fit("");
    let predicted = case.predict();
    assert_matches(&probabilities(&predicted), &case.numbers["predictions"]);
    assert_eq!(
        each(&predicted["predictions"], "/prediction"),
        json!(["0", "1", null, "1", null, "1"])
    );
    let causes = ["'colour'", "'purple'", "'amber'", "2 rows"];
    assert_mentions(&notes(&predicted, "unseen_level"), &causes);

    let csv = case.folder.run("predict model unseen_category.new.csv").exits(0);
    let blank: Vec<bool> = csv.stdout.lines().skip(1).map(|row| row.starts_with(",,,")).collect();
    assert_eq!(blank, [false, false, true, false, true, false]);
    assert_mentions(&csv.stderr, &causes);
}

#[test]
fn predict_layout() {
    let case = Case::new("predict_layout");
    case.checked_fit("");
    let batch = &case.predict()["predictions"];
    assert_matches(&each(batch, "/prediction"), &case.numbers["predictions"]);
    for (at, in_batch) in list(batch).iter().enumerate() {
        case.folder
            .change_rows("predict_layout.new.csv", "one.csv", |rows| *rows = vec![rows.remove(at)]);
        assert_eq!(case.folder.json("predict model one.csv")["predictions"], json!([in_batch]));
    }
    case.folder.write("short.csv", "zone,note,height\n07,a,181\n");
    case.folder.refuses("predict model short.csv", 1, &["'weight'"]);
}
