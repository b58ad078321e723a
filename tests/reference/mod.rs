//! Each statistic against R, on real tables. `generate.R` wrote the commands and values in `values.json`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::Value;

use crate::expect::{SAMPLERS, assert_matches, assert_moments, assert_within_error, list, number};
use crate::support::Folder;

static VALUES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("values.json")).unwrap());

/// An entry's command line, and what R makes of the same model.
fn entry(name: &str) -> (&'static str, &'static Value) {
    (VALUES[name]["command"].as_str().unwrap(), &VALUES[name]["expected"])
}

fn check(name: &str) {
    let (folder, (command, expected)) = (Folder::with_tables(), entry(name));
    let mut result = folder.json(&format!("{command} --save model"));
    if let Some(table) = VALUES[name]["predict"].as_str() {
        result = folder.json(&format!("predict model {table}"));
    }
    assert_matches(&result, expected);
}

/// Makes a test of each entry, and one more to see that none is forgotten.
macro_rules! deterministic {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(stringify!($name));
        })*

        #[test]
        fn every_entry_is_tested() {
            let sampled = ["posterior_under_a_term_prior", "loo_linear", "loo_logistic"];
            let tested = [$(stringify!($name),)* "origin"].into_iter().chain(sampled);
            let entries = VALUES.as_object().unwrap().keys().map(String::as_str);
            assert_eq!(tested.collect::<BTreeSet<_>>(), entries.collect());
        }
    };
}

deterministic! {
    lm lm_without_intercept other_level logistic poisson poisson_with_offset multinom
    poly_ns_log_and_interaction reference_level
    term_tests_linear term_tests_logistic term_tests_with_offset term_tests_multinomial
    profile_logistic profile_with_offset
    hc0_linear hc1_linear hc3_linear hc0_logistic hc1_logistic hc3_logistic
    hc0_poisson hc1_poisson hc3_poisson clustered_linear clustered_logistic clustered_logistic_hc1
    firth_binomial firth_multinomial
    lasso_linear lasso_binomial lasso_with_categories lasso_multinomial lasso_poisson
    prediction_intervals probability_intervals predictions_with_offset
    effects_through_curves effects_of_categories effects_on_a_probability effects_on_a_count
    effects_on_many_classes
    mode_under_a_term_prior
}

#[test]
fn a_term_prior_gives_the_closed_form_posterior() {
    let (command, expected) = entry("posterior_under_a_term_prior");
    let folder = Folder::with_tables();
    for sampler in SAMPLERS {
        let fit = folder.json(&format!("{command} --sampler {sampler}"));
        for exact in list(&expected["coefficients"]) {
            let (mean, sd) = (number(&exact["estimate"]), number(&exact["std_error"]));
            assert_moments(&fit, exact["term"].as_str().unwrap(), mean, sd);
        }
    }
}

/// R's figures are from other draws, so they hold within Monte Carlo error. The density of the
/// fitted rows, which is elpd + p_loo, follows exactly from the saved draws.
fn check_loo(name: &str, target: &str, terms: &[&str], density: fn(f64, f64, f64) -> f64) {
    let (folder, (command, expected)) = (Folder::with_tables(), entry(name));
    let loo = &folder.json(&format!("{command} --save-draws draws.csv"))["loo"];
    let error_of_a_difference = 2f64.sqrt() * number(&expected["mcse"]);
    for figure in ["elpd", "se", "p_loo"] {
        let (ours, theirs) = (number(&loo[figure]), number(&expected["loo"][figure]));
        assert_within_error(figure, ours, theirs, error_of_a_difference);
    }

    let columns = |table| terms.iter().map(|term| folder.column(table, term)).collect::<Vec<_>>();
    let (x, slopes) = (columns("diabetes.csv"), columns("draws.csv"));
    let intercepts = folder.column("draws.csv", "intercept");
    let sigmas =
        folder.read("draws.csv").contains("sigma").then(|| folder.column("draws.csv", "sigma"));
    let log_density = |(row, &y): (usize, &f64)| {
        let at_draw = |draw: usize| {
            let effect: f64 = x.iter().zip(&slopes).map(|(x, slope)| x[row] * slope[draw]).sum();
            density(
                y,
                intercepts[draw] + effect,
                sigmas.as_ref().map_or(1.0, |sigmas| sigmas[draw]),
            )
        };
        ((0..intercepts.len()).map(at_draw).sum::<f64>() / intercepts.len() as f64).ln()
    };
    let total: f64 =
        folder.column("diabetes.csv", target).iter().enumerate().map(log_density).sum();
    assert_matches(&(number(&loo["elpd"]) + number(&loo["p_loo"])).into(), &total.into());
}

#[test]
fn loo_linear() {
    check_loo("loo_linear", "progression", &["bmi", "bp", "ltg"], |y, mean, sigma| {
        (-0.5 * ((y - mean) / sigma).powi(2)).exp() / (sigma * std::f64::consts::TAU.sqrt())
    });
}

#[test]
fn loo_logistic() {
    check_loo("loo_logistic", "sex", &["hdl", "bp"], |y, log_odds, _| {
        (1.0 + if y == 2.0 { -log_odds } else { log_odds }.exp()).recip()
    });
}
