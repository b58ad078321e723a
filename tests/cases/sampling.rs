//! Cases that are hard on a sampler or its diagnostics.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Case, assert_terms, by_term, probabilities};
use crate::expect::{
    SAMPLERS, assert_matches, assert_mentions, assert_moments, assert_within_error, notes, number,
    row,
};

/// A saved posterior of this size averages over about as many of its draws.
const DRAWS_KEPT: f64 = 4096.0;

/// Checks the posterior and its predictions against quadrature, with x multiplied by `scale`.
fn assert_posterior(case: &Case, sampler: &str, scale: f64) {
    let Case { folder, numbers, .. } = case;
    let rescale = |rows: &mut Vec<String>| {
        for row in rows {
            let (x, rest) = row.split_at(row.find(',').unwrap_or(row.len()));
            *row = format!("{}{rest}", scale * x.parse::<f64>().unwrap());
        }
    };
    folder.change_rows("posterior_prediction.csv", "old.csv", rescale);
    folder.change_rows("posterior_prediction.new.csv", "new.csv", rescale);
    let fit = folder.json(&format!(
        "fit old.csv --target y --method bayes --sampler {sampler} --save model --save-draws draws.csv"
    ));
    assert_matches(&fit, &json!({"sampler": sampler, "rows_used": numbers["rows_used"]}));
    for (term, scale) in [("intercept", 1.0), ("x", scale)] {
        let exact = |figure: &str| number(&numbers[figure][term]) / scale;
        assert_moments(&fit, term, exact("posterior_mean"), exact("posterior_sd"));
    }

    let predicted = probabilities(&folder.json("predict model new.csv"));
    for (at, x) in folder.column("new.csv", "x").into_iter().enumerate() {
        let (found, mcse) = (number(&predicted[at]), prediction_error(case, x));
        let exact = number(&numbers["predictions"][at]);
        assert_within_error(&format!("the prediction at {x} by {sampler}"), found, exact, mcse);
        // In the middle the two orders of averaging agree.
        let wrong = number(&numbers["wrong_predictions_from_mean_coefficients"][at]);
        assert!(at == 2 || (found - exact).abs() < (found - wrong).abs(), "{sampler}: {found}");
    }
}

/// The Monte Carlo error of the probability at `x`: that of all the saved draws, and that of thinning them.
fn prediction_error(case: &Case, x: f64) -> f64 {
    case.folder.change_rows("draws.csv", "shares.csv", |rows| {
        for row in rows {
            let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
            let [chain, iteration, draw, intercept, slope] = cells[..] else { panic!("{row}") };
            let probability = (1.0 + (-intercept - slope * x).exp()).recip();
            *row = format!("{chain},{iteration},{draw},{intercept},{probability}");
        }
    });
    let diagnosis = case.folder.run("diagnose shares.csv --format json").json();
    let share = row(&diagnosis["variables"], "name", "x");
    number(&share["mcse"]).hypot(number(&share["sd"]) / DRAWS_KEPT.sqrt())
}

#[test]
fn posterior_prediction_by_every_sampler_on_either_scale() {
    let case = Case::new("posterior_prediction");
    for sampler in SAMPLERS {
        assert_posterior(&case, sampler, 1.0);
        assert_posterior(&case, sampler, 1000.0);
    }
}

#[test]
fn posterior_prediction_mode_and_prior() {
    let case = Case::new("posterior_prediction");
    let mode = by_term(&case.fit("--method map"), None, "estimate");
    assert_terms(mode, &case.numbers["posterior_mode"]);
    for method in ["--method map", "--method bayes"] {
        assert_mentions(&case.text(method), &["Normal(0, 2.5²)"]);
    }
}

#[test]
fn posterior_prediction_draws_depend_on_the_seed_and_not_on_threads() {
    let case = Case::new("posterior_prediction");
    for sampler in SAMPLERS {
        let [other_seed, one, four] = ["--seed 2", "--threads 1", "--threads 4"].map(|flags| {
            case.fit(&format!("--method bayes --sampler {sampler} --save-draws draws.csv {flags}"));
            case.folder.read("draws.csv")
        });
        assert!(one == four && one != other_seed, "{sampler}");
        let chains = *case.folder.column("draws.csv", ".chain").last().unwrap() as usize;
        let slopes = case.folder.column("draws.csv", "x");
        let ends: BTreeSet<u64> = slopes
            .chunks(slopes.len() / chains)
            .map(|chain| chain.last().unwrap().to_bits())
            .collect();
        assert!(chains > 1 && ends.len() == chains, "{sampler}");
    }
}

#[test]
fn stuck_chains() {
    let case = Case::new("stuck_chains");
    let diagnosis = case.folder.run("diagnose stuck_chains.csv --format json").exits(3).json();
    let variable = |name: &str| row(&diagnosis["variables"], "name", name);
    for (name, expected) in case.numbers.as_object().unwrap() {
        assert_matches(variable(name), expected);
    }
    assert_eq!(variable("frozen")["rhat"], Value::Null);
    assert_eq!(diagnosis["converged"], false);
    assert_mentions(
        &notes(&diagnosis, "not_converged"),
        &[
            "In y, chain 3 is stuck",
            "In frozen, chains 1, 2, 3 and 4 are stuck",
            "undefined for constant",
            "The chains disagree on y and wider",
        ],
    );
}

#[test]
fn an_undefined_diagnostic_fails_draws_that_would_otherwise_pass() {
    let case = Case::new("posterior_prediction");
    case.fit("--method bayes --save-draws draws.csv");
    assert_eq!(case.folder.json("diagnose draws.csv")["converged"], true);
    let widened =
        case.folder.read("draws.csv").replace('\n', ",0.3\n").replacen("0.3", "constant", 1);
    case.folder.write("draws.csv", widened);
    assert_mentions(
        &case.folder.run("diagnose draws.csv").exits(3).stdout,
        &["undefined for constant"],
    );
}
