//! Cases that are hard on a solver or a metric.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Case, assert_fit, assert_terms, by_term, probabilities};
use crate::expect::{
    SAMPLERS, assert_matches, assert_mentions, each, list, notes, number, row, term,
};

/// Checks that a fit is Firth's, in every format, and that `separating` is the only term blamed.
fn assert_separated(case: &Case, separating: &str) {
    let fit = case.fit("--report page.html");
    assert_fit(&fit, "firth", &case.numbers["firth"]);
    assert_eq!(fit["rows_used"], case.numbers["rows_used"]);
    let note = notes(&fit, "separation");
    assert_mentions(&note, &["separated", "no maximum-likelihood estimate exists"]);
    let terms = by_term(&fit, None, "estimate");
    assert_eq!(terms.keys().filter(|name| note.contains(*name)).collect::<Vec<_>>(), [separating]);
    assert_mentions(&notes(&fit, "profile"), &["p-values are from the penalised likelihood"]);

    assert_mentions(case.text("").lines().next().unwrap(), &["Firth"]);
    assert_mentions(&case.folder.read("page.html"), &["Firth", "separated"]);
    let csv = case.text("--format csv");
    assert_eq!(csv.lines().filter(|line| line.contains(",firth,")).count(), terms.len(), "{csv}");
}

#[test]
fn complete_separation() {
    let case = Case::new("complete_separation");
    assert_separated(&case, case.numbers["separating_columns"][0].as_str().unwrap());
    assert!(number(&term(&case.fit("--method bayes"), "x1")["conf_low"]) > 0.0);
}

#[test]
fn quasi_separation() {
    let case = Case::new("quasi_separation");
    assert_separated(&case, "clinic=south");
    // In the limit the south's rows are fitted exactly, and the other terms come from the rest.
    case.folder.change_rows("quasi_separation.csv", "rest.csv", |rows| {
        rows.retain(|row| !row.contains("south"));
    });
    let limit = &case.numbers["maximum_likelihood_limit_of_other_terms"];
    assert_fit(&case.folder.json("fit rest.csv --target y"), "mle", limit);
}

#[test]
fn collinear_constant() {
    let case = Case::new("collinear_constant");
    let fit = case.checked_fit("");
    assert_mentions(&notes(&fit, "aliased"), &["x3 is aliased with x1 and x2"]);
    assert_mentions(&notes(&fit, "column_set_aside"), &["'x4' as constant"]);
    for aliased in list(&case.numbers["aliased"]) {
        assert_eq!(term(&fit, aliased.as_str().unwrap())["estimate"], Value::Null);
    }
    let aic = 2.0 * (4.0 - number(&case.numbers["log_likelihood"]));
    assert_matches(&fit, &json!({"parameters": 4, "aic": aic}));

    case.checked_fit("--keep x4");
    for other in ["--method lasso", "--method map", "--method bayes", "--model mlp"] {
        for keep in ["", "--keep x4"] {
            let loss = number(&case.fit(&format!("{other} {keep}"))["train"]["log_loss"]);
            assert!(loss < 2f64.ln(), "{other} {keep}: {loss}");
        }
    }
}

#[test]
fn more_columns_than_rows() {
    let case = Case::new("more_columns_than_rows");
    case.folder.refuses(&case.line(""), 1, &["60 predictors", "25 rows", "lasso", "bayes"]);

    let lasso = |lambda: f64| case.fit(&format!("--method lasso --lambda {lambda}"));
    let nonzero = |fit: &Value| {
        let mut estimates = by_term(fit, None, "estimate");
        assert_eq!(estimates.len(), 61);
        estimates.retain(|_, estimate| number(estimate) != 0.0);
        estimates
    };
    let fit = lasso(number(&case.numbers["lambda"]));
    assert_eq!(fit["rows_used"], case.numbers["rows_used"]);
    assert_terms(nonzero(&fit), &case.numbers["lasso_nonzero_coefficients"]);
    assert!(by_term(&fit, None, "p_value").is_empty());

    let largest = number(&case.numbers["smallest_lambda_with_all_slopes_zero"]);
    assert_eq!([1.0 + 1e-6, 1.0 - 1e-6].map(|step| nonzero(&lasso(largest * step)).len()), [1, 2]);
}

#[test]
fn wild_scales() {
    let case = Case::new("wild_scales");
    assert_eq!(case.checked_fit("")["notes"], json!([]));
    assert_mentions(&case.text(""), &["5.836e-8", "8.089e-6"]);
    for sampler in SAMPLERS {
        let fit = case.fit(&format!("--method bayes --sampler {sampler}"));
        // The prior is weak, so the posterior sits on the least-squares fit.
        for (name, estimate) in case.numbers["coefficients"].as_object().unwrap() {
            let gap = number(&term(&fit, name)["estimate"]) - number(estimate);
            assert!(gap.abs() < 0.25 * number(&case.numbers["standard_errors"][name]), "{fit}");
        }
    }
}

#[test]
fn irls_overshoot() {
    assert_eq!(notes(&Case::new("irls_overshoot").checked_fit(""), "separation"), "");
}

#[test]
fn rare_class() {
    let case = Case::new("rare_class");
    let (fit, numbers) = (case.fit(""), case.numbers);
    let classes = json!(["ash", "birch", "cedar"]);
    assert_matches(
        &fit,
        &json!({"method": "mle", "classes": classes, "rows_used": numbers["rows_used"],
                "log_likelihood": numbers["log_likelihood"]}),
    );
    for class in ["birch", "cedar"] {
        let found = |figure| by_term(&fit, Some(class), figure);
        assert_terms(found("estimate"), &numbers["coefficients_against_ash"][class]);
        assert_terms(found("std_error"), &numbers["standard_errors"][class]);
    }
    case.assert_class_counts(&numbers["class_counts"]);
    assert_mentions(&notes(&fit, "baseline_class"), &["'ash'"]);
    assert_mentions(&notes(&fit, "rare_class"), &["'cedar' has 2 rows"]);

    let comparison = case
        .folder
        .json("compare rare_class.csv --target y --folds 5 --models constant,glm:mle,boost");
    for model in list(&comparison["models"]) {
        let scored = json!({"classes": classes, "rows_unscored": 0, "test": {"rows": 92}});
        assert_matches(model, &scored);
    }
    // The constant always says ash. Over the pooled rows its recalls are 1, 0 and 0, and its one defined
    // precision is ash's share. Only stratified folds leave its loss so near the entropy of the classes.
    let constant = &row(&comparison["models"], "name", "constant")["test"];
    assert_matches(constant, &json!({"recall": 1.0 / 3.0, "precision": 50.0 / 92.0}));
    let entropy: f64 = [50.0, 40.0, 2.0].map(|n: f64| -n / 92.0 * (n / 92.0).ln()).iter().sum();
    assert!((number(&constant["log_loss"]) - entropy).abs() < 0.02, "{constant}");
}

#[test]
fn tied_scores() {
    let case = Case::new("tied_scores");
    let (fit, metrics) = (case.checked_fit(""), &case.numbers["training_metrics"]);
    let names =
        ["auc", "log_loss", "brier", "accuracy", "precision", "recall", "f1", "average_precision"];
    let expected: Value = names.into_iter().map(|name| (name, metrics[name].clone())).collect();
    assert_matches(&fit["train"], &expected);
    for last in ['0', '1'] {
        case.folder.change_rows("tied_scores.csv", "sorted.csv", |rows| {
            rows.sort_by_key(|row| row.ends_with(last));
        });
        assert_matches(&case.folder.json("fit sorted.csv --target y")["train"], &expected);
    }
    assert_mentions(&notes(&fit, "undefined_metric"), &["Precision", "no row is predicted '1'"]);
    assert_mentions(&notes(&fit, "majority_rate"), &["training rows", "majority-class rate"]);
    assert_mentions(&case.text(""), &["240 training rows"]);

    let predicted = case.folder.json("predict model tied_scores.csv");
    let scores: Vec<f64> = list(&probabilities(&predicted)).iter().map(number).collect();
    let (labels, y) = (
        each(&predicted["predictions"], "/prediction"),
        case.folder.column("tied_scores.csv", "y"),
    );
    let count = |said, was| {
        list(&labels).iter().zip(&y).filter(|&(label, &y)| label == said && y == was).count()
    };
    let counted = json!({
        "distinct_scores": scores.iter().map(|score| score.to_bits()).collect::<BTreeSet<_>>().len(),
        "largest_probability": scores.iter().copied().fold(0.0, f64::max),
        "true_positives": count("1", 1.0), "false_positives": count("1", 0.0),
        "false_negatives": count("0", 1.0), "true_negatives": count("0", 0.0),
    });
    assert_matches(metrics, &counted);
}

#[test]
fn frequency_weights() {
    let case = Case::new("frequency_weights");
    let fit = case.checked_fit("--weights count");
    assert_eq!(
        number(&fit["rows_read"]) - number(&fit["rows_used"]),
        number(&case.numbers["zero_weight_rows"])
    );
    assert_mentions(&notes(&fit, "weights"), &["343 observations"]);

    let counts = case.folder.column("frequency_weights.csv", "count");
    case.folder.change_rows("frequency_weights.csv", "expanded.csv", |rows| {
        let copies = |(row, count): (&String, f64)| vec![row.clone(); count as usize];
        *rows = rows.iter().zip(counts).flat_map(copies).collect();
    });
    // Every method takes weights. Those that draw or hold out rows at random cannot agree exactly.
    let methods = [
        ("--method mle", 1e-6),
        ("--method map", 1e-6),
        ("--method lasso --lambda 0.02", 1e-6),
        ("--model ovr", 1e-6),
        ("--model constant", 1e-6),
        ("--method bayes", 1e-3),
        ("--model mlp", 0.02),
        ("--model forest", 0.02),
        ("--model boost", 0.02),
    ];
    for (method, tolerance) in methods {
        let loss = |table: &str| {
            let fit = case.folder.json(&format!("fit {table} --target y {method}"));
            number(&fit["train"]["log_loss"])
        };
        let (weighted, expanded) =
            (loss("frequency_weights.csv --weights count"), loss("expanded.csv --drop count"));
        assert!((weighted / expanded - 1.0).abs() < tolerance, "{method}: {weighted}, {expanded}");
    }
}
