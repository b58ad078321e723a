//! What `fit` adds around each model, and what `predict` gives back.

use serde_json::{Value, json};

use super::{
    assert_close, case, estimate, fitted, has_note, quick_spec, responses, simulated, spec,
};
use crate::{Column, Silent};

#[test]
fn criteria_and_odds_ratios_match_statsmodels() {
    // statsmodels 0.15.0: logit("y ~ debt_ratio + years"), its aic and bic, and exp of params and conf_int.
    let summary = fitted(&case("positive_label"), &spec("glm")).summary;
    assert_close(
        &[summary.aic.unwrap(), summary.bic.unwrap()],
        &[154.7507652231, 163.5756924909],
        1e-8,
    );
    let ratios = summary.ratios.unwrap();
    let debt = &ratios.rows[0];
    assert_eq!(
        (ratios.name, debt.term.as_str(), summary.positive.as_deref()),
        ("odds ratio", "debt_ratio", Some("rejected"))
    );
    let found = [debt.estimate, debt.conf_low, debt.conf_high].map(Option::unwrap);
    assert_close(&found, &[37.6255478972, 7.9582346357, 177.88893132], 1e-6);
}

#[test]
fn json_has_every_documented_key_with_null_for_the_undefined() {
    let table = case("tied_scores");
    let fit = crate::fit(&table, Some(&table), &spec("glm"), &Silent).unwrap();
    let json = serde_json::to_value(&fit).unwrap();
    let defined = "family model method rows_read rows_used log_likelihood notes/0/kind notes/0/message seconds/read \
        seconds/fit seconds/diagnose coefficients/0/term coefficients/0/estimate coefficients/0/std_error \
        coefficients/0/conf_low coefficients/0/conf_high coefficients/0/p_value diagnostics/converged train/auc \
        test/rows test/log_loss test/accuracy test/recall test/f1 test/auc";
    let undefined = "coefficients/0/class diagnostics/max_rhat diagnostics/min_ess_bulk diagnostics/min_ess_tail \
        diagnostics/divergences test/precision test/mse";
    for (keys, is_null) in [(defined, false), (undefined, true)] {
        for key in keys.split_whitespace() {
            assert_eq!(
                json.pointer(&format!("/{key}")).map(Value::is_null),
                Some(is_null),
                "{key}"
            );
        }
    }
    assert!(
        has_note(&fit.summary.notes, "undefined_metric")
            && has_note(&fit.summary.notes, "majority_rate")
    );
}

#[test]
fn constant_and_aliased_columns_are_listed_without_estimates() {
    let summary = fitted(&case("collinear_constant"), &spec("glm")).summary;
    assert_eq!(
        (estimate(&summary, "x3"), estimate(&summary, "x4"), summary.parameters),
        (None, None, Some(4))
    );
}

#[test]
fn the_lasso_matches_glmnet_and_cross_validation_finds_the_signal() {
    // tests/cases/expected.json, from glmnet 4.1-6.
    let (table, mut spec) = (case("more_columns_than_rows"), spec("glm:lasso"));
    let tuned = fitted(&table, &spec).summary;
    let tuning = tuned.tuning.as_ref().unwrap();
    assert_close(&[tuning.trials[0].lambda.unwrap()], &[3.08179811399], 1e-6);
    assert!(tuning.trials.iter().all(|trial| trial.loss >= tuning.trials[tuning.chosen].loss));
    assert_eq!(tuned.lambda, tuning.trials[tuning.chosen].lambda);
    assert!(estimate(&tuned, "x17") < Some(-1.0) && estimate(&tuned, "x41") > Some(1.0));

    spec.lambda = Some(0.5);
    let rows = fitted(&table, &spec).summary.coefficients;
    let kept: Vec<f64> =
        rows.iter().filter_map(|row| row.estimate).filter(|&estimate| estimate != 0.0).collect();
    assert_close(&kept, &[5.25409316664, 0.226953460216, -2.12280995867, 1.62442873576], 1e-6);
    assert!(rows.iter().all(|row| row.p_value.is_none()));
}

#[test]
fn the_constant_predicts_the_class_shares() {
    let table = case("rare_class");
    let found = responses(&fitted(&table, &spec("constant")).model, &table.take(&[0]));
    assert_close(&found, &[50.0 / 92.0, 40.0 / 92.0, 2.0 / 92.0], 1e-12);
}

#[test]
fn one_vs_rest_normalises_a_binomial_fit_for_each_class() {
    let table = simulated(90, 3, 1);
    let first_row = table.take(&[0]);
    let claim = |class: &str| {
        let y = (0..90).map(|row| f64::from(table.get("y").unwrap().cell(row) == class)).collect();
        responses(
            &fitted(&table.with_column(Column::numbers("y", y)).unwrap(), &spec("glm:map")).model,
            &first_row,
        )[1]
    };
    let claims = ["c0", "c1", "c2"].map(claim);
    let expected = claims.map(|claim| claim / claims.iter().sum::<f64>());
    assert_close(&responses(&fitted(&table, &spec("ovr")).model, &first_row), &expected, 1e-9);
}

#[test]
fn a_layout_is_chosen_without_the_test_rows() {
    let table = simulated(120, 0, 1);
    let x = |name| table.get(name).unwrap().as_numbers().unwrap();
    let product = x("x1").iter().zip(x("x2")).map(|(a, b)| a * b).collect();
    let table = table.with_column(Column::numbers("y", product)).unwrap();
    let mut spec = spec("mlp");
    spec.network.hidden = vec![vec![1], vec![6]];
    spec.validation.folds = Some(2);
    let losses = |test| {
        let summary = crate::fit(&table, test, &spec, &Silent).unwrap().summary;
        assert_eq!(summary.hidden, Some(vec![6]), "one unit cannot form a product");
        summary.tuning.unwrap().trials.iter().map(|trial| trial.loss).collect::<Vec<_>>()
    };
    assert_eq!(losses(None), losses(Some(&simulated(30, 0, 2))));
}

#[test]
fn a_report_gets_curves_and_the_other_side() {
    let mut spec = quick_spec("glm:bayes");
    spec.extras.plots = true;
    let table = case("positive_label");
    let plots = fitted(&table, &spec).summary.plots.unwrap();
    assert_eq!(
        (plots.roc[0].class.as_str(), plots.roc.len(), plots.residuals.len()),
        ("rejected", 1, 0)
    );
    assert_eq!(
        plots.other_side.unwrap().coefficients,
        fitted(&table, &super::spec("glm")).summary.coefficients
    );
}

#[test]
fn every_input_row_gets_a_prediction_or_a_reason() {
    // tests/cases/expected.json, from R's glm.
    let predictions = fitted(&case("unseen_category"), &spec("glm"))
        .model
        .predict(&case("unseen_category.new"))
        .unwrap();
    let positive: Vec<f64> =
        predictions.rows.iter().filter_map(|row| row.probabilities.get(1).copied()).collect();
    assert_close(
        &positive,
        &[0.462744726988, 0.563860923797, 0.868536992343, 0.696905731915],
        1e-6,
    );
    let json = serde_json::to_value(&predictions).unwrap();
    let reason = "'colour' is 'purple', a level not seen in training";
    let blank = json!({"prediction": null, "probabilities": null, "lower": null, "upper": null, "reason": reason});
    assert_eq!(
        (json["predictions"].as_array().unwrap().len(), &json["predictions"][2]),
        (6, &blank)
    );
    let row = &json["predictions"][1];
    let [lower, probability, upper] =
        [&row["lower"], &row["probabilities"]["1"], &row["upper"]].map(|x| x.as_f64().unwrap());
    assert!(row["prediction"] == "1" && lower < probability && probability < upper);
}

#[test]
fn a_table_with_no_usable_row_still_gets_its_reasons() {
    let unseen = case("unseen_category.new").take(&[2, 4]);
    for candidate in ["glm", "boost"] {
        let rows =
            fitted(&case("unseen_category"), &spec(candidate)).model.predict(&unseen).unwrap().rows;
        assert!(
            rows.len() == 2 && rows.iter().all(|row| row.value.is_none() && row.reason.is_some())
        );
    }
}

#[test]
fn few_clusters_widen_only_the_coefficients_share_of_a_prediction_interval() {
    let sites = Column::text("site", (0..100).map(|row| format!("s{}", row % 4)));
    let (table, mut spec) = (super::with_extra(&simulated(100, 0, 1), sites), spec("glm"));
    (spec.data.formula, spec.inference.cluster) = (Some("x1".into()), Some("site".into()));
    let fit = fitted(&table, &spec);
    let origin = crate::Table::new(vec![Column::numbers("x1", vec![0.0])]).unwrap();
    let row = &fit.model.predict(&origin).unwrap().rows[0];
    // From R: qt(0.975, 3) and qt(0.975, 98).
    let error = 3.182446305284 * fit.summary.coefficients[0].std_error.unwrap();
    let half = error.hypot(1.984467454509 * fit.summary.sigma.unwrap());
    let [lower, upper] = row.interval.unwrap();
    assert_close(&[upper - lower], &[2.0 * half], 1e-8);
}

#[test]
fn beside_an_exposure_the_constant_is_the_overall_rate() {
    let (exposure, counts) = (vec![1.0, 10.0, 4.0, 5.0], vec![3.0, 17.0, 9.0, 11.0]);
    let columns = [("t", exposure), ("y", counts), ("x", vec![0.5, 0.1, 0.9, 0.3])];
    let table =
        crate::Table::new(columns.map(|(name, x)| Column::numbers(name, x)).into()).unwrap();
    let mut spec = spec("constant");
    (spec.data.formula, spec.data.family) =
        (Some("x + offset(log(t))".into()), Some("poisson".into()));
    assert_close(&responses(&fitted(&table, &spec).model, &table), &[2.0, 20.0, 8.0, 10.0], 1e-9);
}

#[test]
fn thinning_that_keeps_no_draw_is_an_error() {
    let mut spec = spec("glm:bayes");
    spec.sampler.thin = Some(usize::MAX / 2 + 1);
    let error = crate::fit(&simulated(30, 2, 1), None, &spec, &Silent).err().unwrap();
    assert!(error.to_string().contains("lower --thin"), "{error}");
}
