//! Marginal effects, leave-one-out, predictive checks and the audit.

use super::{
    assert_close, case, estimate, fitted, has_note, responses, simulated, spec, with_extra,
};
use crate::results::{Coefficient, Estimate};
use crate::{Column, Silent, Table};

fn effects(table: &Table, candidate: &str, formula: &str) -> Vec<Coefficient> {
    let mut spec = spec(candidate);
    (spec.extras.effects, spec.data.formula) = (true, Some(formula.into()));
    fitted(table, &spec).summary.marginal_effects.unwrap()
}

#[track_caller]
fn assert_effects(rows: &[Coefficient], estimates: &[f64], std_errors: &[f64]) {
    let column =
        |of: fn(&Coefficient) -> Option<f64>| rows.iter().filter_map(of).collect::<Vec<_>>();
    assert_close(&column(|row| row.estimate), estimates, 1e-6);
    assert_close(&column(|row| row.std_error), std_errors, 1e-6);
}

#[test]
fn effects_match_statsmodels() {
    // statsmodels 0.15.0: get_margeff() of Logit and MNLogit, with dummy=True for the 0/1 column.
    let binomial = effects(&case("positive_label"), "glm", ".");
    assert_effects(&binomial, &[0.6461138596, -0.0178055678], &[0.0985702154, 0.006080412]);
    assert_effects(
        &effects(&case("tied_scores"), "glm", ".")[2..],
        &[0.1527877082],
        &[0.0486204932],
    );
    let multinomial = effects(&case("rare_class"), "glm", ".");
    assert_effects(
        &multinomial,
        &[-0.200518414, 0.0883021978, 0.1998813674, -0.0931636405, 0.0006370466, 0.0048614427],
        &[0.0281845011, 0.0488436986, 0.0278520473, 0.0484579574, 0.0113038445, 0.0164145646],
    );
    assert_eq!(
        (multinomial[5].term.as_str(), multinomial[5].class.as_deref()),
        ("x2", Some("cedar"))
    );
}

#[test]
fn effects_pass_through_interactions() {
    // The delta method in NumPy, on statsmodels 0.15.0's logit("y ~ x * colour") with patsy's counterfactual rows.
    let rows = effects(&case("unseen_category"), "glm", "x * colour");
    assert_eq!(
        rows.iter().map(|row| row.term.as_str()).collect::<Vec<_>>(),
        ["x", "colour=green", "colour=red"]
    );
    assert_effects(
        &rows,
        &[0.1864354298, 0.0780940993, 0.3906412602],
        &[0.0318564716, 0.0947763355, 0.100376928],
    );
}

#[test]
fn the_effect_of_a_logarithm_is_its_coefficient_times_the_mean_reciprocal() {
    let table = simulated(100, 0, 1);
    let skewed: Vec<f64> =
        table.get("x1").unwrap().as_numbers().unwrap().iter().map(|x| (2.0 * x).exp()).collect();
    let mean_reciprocal = skewed.iter().map(|x| x.recip()).sum::<f64>() / 100.0;
    let (table, mut spec) =
        (table.with_column(Column::numbers("x1", skewed)).unwrap(), spec("glm"));
    (spec.extras.effects, spec.data.formula) = (true, Some("log(x1) + offset(x2)".into()));
    let summary = fitted(&table, &spec).summary;
    let found: Vec<f64> =
        summary.marginal_effects.iter().flatten().filter_map(|row| row.estimate).collect();
    assert_close(&found, &[estimate(&summary, "log(x1)").unwrap() * mean_reciprocal], 1e-6);
}

#[test]
fn a_slopes_step_suits_a_sharp_bend_and_huge_values() {
    let table = simulated(100, 0, 1);
    let normal = table.get("x1").unwrap().as_numbers().unwrap();
    for size in [1e4, 1e6] {
        let incomes: Vec<f64> = normal.iter().map(|x| (size * x.max(0.0)).round()).collect();
        let slope = incomes.iter().map(|x| (1.0 + x).recip()).sum::<f64>() / 100.0;
        let (table, mut spec) =
            (table.with_column(Column::numbers("x1", incomes)).unwrap(), spec("glm"));
        (spec.extras.effects, spec.data.formula) = (true, Some("log1p(x1)".into()));
        let summary = fitted(&table, &spec).summary;
        let expected = slope * estimate(&summary, "log1p(x1)").unwrap();
        assert_close(&[summary.marginal_effects.unwrap()[0].estimate.unwrap()], &[expected], 1e-5);
    }
    let huge = Column::numbers("x1", normal.iter().map(|x| 1e15 + 100.0 * x).collect());
    let (table, mut spec) = (table.with_column(huge).unwrap(), spec("glm"));
    (spec.extras.effects, spec.data.formula) = (true, Some("x1".into()));
    let summary = fitted(&table, &spec).summary;
    let expected = estimate(&summary, "x1").unwrap();
    assert_close(&[summary.marginal_effects.unwrap()[0].estimate.unwrap()], &[expected], 1e-9);
}

#[test]
fn an_effect_that_passes_through_an_empty_cell_is_left_blank() {
    let side = |row: usize| if row % 3 == 2 || row.is_multiple_of(2) { "u" } else { "v" };
    let table = with_extra(&simulated(90, 0, 1), Column::text("side", (0..90).map(side)));
    for formula in ["x1 + kind * side", "x1 + kind * relevel(side, \"v\")"] {
        let known = |row: &Coefficient| row.estimate.is_some();
        let known: Vec<bool> = effects(&table, "glm", formula).iter().map(known).collect();
        assert_eq!(known.iter().filter(|&&known| known).count(), 1, "{formula}: {known:?}");
        assert_eq!(known.len(), 4);
    }
}

#[test]
fn a_prior_that_overflows_still_has_a_spread() {
    let counts = Column::numbers("y", (0..60).map(|row| f64::from(row % 7)).collect());
    let (table, mut spec) =
        (simulated(60, 0, 1).with_column(counts).unwrap(), super::quick_spec("glm:bayes"));
    (spec.data.family, spec.prior.scale) = (Some("poisson".into()), Some(300.0));
    spec.extras.predictive_checks = true;
    let checks = fitted(&table, &spec).summary.predictive_checks.unwrap().prior;
    let sd = checks.iter().find(|check| check.statistic == "sd").unwrap();
    assert!(sd.median > 1e10 && sd.p_value > 0.9, "{} and {}", sd.median, sd.p_value);
}

#[test]
fn a_networks_effect_is_the_slope_of_its_predictions() {
    let (table, mut spec) = (simulated(60, 2, 1), super::quick_spec("mlp:bayes"));
    spec.extras.effects = true;
    let fit = fitted(&table, &spec);
    let mean_at = |shift: f64| {
        let moved =
            table.get("x1").unwrap().as_numbers().unwrap().iter().map(|x| x + shift).collect();
        let probabilities =
            responses(&fit.model, &table.with_column(Column::numbers("x1", moved)).unwrap());
        probabilities.iter().skip(1).step_by(2).sum::<f64>() / 60.0
    };
    let effect = &fit.summary.marginal_effects.unwrap()[0];
    assert_close(&[effect.estimate.unwrap()], &[(mean_at(1e-3) - mean_at(-1e-3)) / 2e-3], 1e-5);
    assert!(effect.conf_low < effect.estimate && effect.estimate < effect.conf_high);
}

#[test]
fn an_aliased_column_has_no_effect() {
    let rows = effects(&case("collinear_constant"), "glm", ".");
    assert_eq!(
        rows.iter().map(|row| row.estimate.is_some()).collect::<Vec<_>>(),
        [true, true, false, true]
    );
}

#[test]
fn loo_is_close_to_leaving_each_row_out_exactly() {
    // Logistic: quadrature on an 801 by 801 grid in NumPy, under the default prior. Linear: the Student t
    // predictions of the flat prior, from statsmodels 0.15.0's deleted residuals. The tolerance covers
    // Monte Carlo error and, for the second, the default prior's slight pull.
    for (name, elpd, se) in
        [("posterior_prediction", -11.8537, 4.7213), ("wild_scales", -164.6437, 7.9088)]
    {
        let mut spec = spec("glm:bayes");
        (spec.extras.loo, spec.sampler.draws) = (true, Some(1000));
        let loo = fitted(&case(name), &spec).summary.loo.unwrap();
        assert!((loo.elpd - elpd).abs() < 0.5 && (loo.se.unwrap() - se).abs() < 0.5, "{loo:?}");
    }
}

#[test]
fn an_outlier_makes_loo_unreliable_and_fails_the_predictive_check() {
    let (table, mut spec) = (simulated(60, 0, 1), spec("glm:bayes"));
    (spec.extras.loo, spec.extras.predictive_checks) = (true, true);
    let healthy = fitted(&table, &spec).summary;
    assert!(
        !has_note(&healthy.notes, "loo_unreliable")
            && !has_note(&healthy.notes, "predictive_misfit")
    );

    let mut y = table.get("y").unwrap().as_numbers().unwrap().to_vec();
    let checks = healthy.predictive_checks.unwrap();
    let (prior, posterior) = (&checks.prior[0], &checks.posterior[0]);
    assert_close(&[posterior.observed], &[y.iter().sum::<f64>() / 60.0], 1e-12);
    assert!(
        prior.lower < posterior.lower
            && posterior.lower < posterior.observed
            && posterior.upper < prior.upper
    );

    (y[2], y[40]) = (f64::NAN, 200.0);
    let summary = fitted(&table.with_column(Column::numbers("y", y)).unwrap(), &spec).summary;
    assert_eq!(summary.loo.unwrap().unreliable_rows, [40]);
    assert!(
        has_note(&summary.notes, "loo_unreliable") && has_note(&summary.notes, "predictive_misfit")
    );
}

#[test]
fn the_audit_matches_pandas() {
    // statsmodels 0.15.0's logit("y ~ x"), selected above 0.6 and grouped by colour in pandas: rows, positives,
    // selected, false positive rate, false negative rate and mean prediction.
    let expected = [
        ("blue", [32.0, 12.0, 14.0, 0.3, 1.0 / 3.0, 0.5343468625]),
        ("green", [71.0, 32.0, 27.0, 0.2307692308, 0.4375, 0.5349591427]),
        ("red", [47.0, 35.0, 14.0, 1.0 / 6.0, 0.6571428571, 0.5089106653]),
    ];
    let mut spec = spec("glm");
    (spec.extras.audit, spec.threshold) = (vec!["colour".into()], Some(0.6));
    let summary = fitted(&case("unseen_category"), &spec).summary;
    let audit = &summary.audit[0];
    assert_eq!(
        (summary.coefficients.len(), audit.rows, audit.reference.as_str(), audit.groups.len()),
        (2, "train", "green", 3)
    );
    for (group, (name, expected)) in audit.groups.iter().zip(expected) {
        let (f, value) = (&group.figures, |rate: Option<Estimate>| rate.unwrap().value);
        let errors = [
            value(f.false_positive_rate),
            value(f.false_negative_rate),
            f.mean_prediction.unwrap(),
        ];
        assert_eq!(group.group, name);
        assert_close(
            &[[f.observations, f.positives, f.selected], errors].concat(),
            &expected,
            1e-6,
        );
    }
}

#[test]
fn the_audit_of_test_rows_names_the_stand_in() {
    let with_groups = |table: Table| {
        let x2 = table.get("x2").unwrap().as_numbers().unwrap();
        table
            .with_column(Column::text(
                "kind",
                x2.iter().map(|&x| if x > 0.0 { "high" } else { "low" }),
            ))
            .unwrap()
    };
    let (table, test, mut spec) =
        (with_groups(simulated(100, 2, 1)), with_groups(simulated(70, 2, 2)), spec("glm"));
    spec.extras.audit = vec!["kind".into()];
    let audit = crate::fit(&table, Some(&test), &spec, &Silent).unwrap().summary.audit.remove(0);
    assert_eq!(
        (audit.rows, audit.groups.iter().map(|group| group.figures.observations).sum()),
        ("test", 70.0)
    );
    assert_eq!((audit.proxies[0].term.as_str(), audit.proxies[0].group.as_str()), ("x2", "high"));
}
