//! Changes to a table that must leave the answer alone.

use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{assert_close, estimate, fitted, responses, simulated, spec, with_extra};
use crate::{Column, Spec, Table};

/// Fits the deterministic models of every family to a table and to `change` of it. `change` also gives the
/// original rows in the form that the second fit needs.
fn assert_unmoved_by(change: impl Fn(&Table, &mut Spec, &mut Pcg64) -> (Table, Table)) {
    for (seed, classes) in (0..6).zip([0, 2, 3].into_iter().cycle()) {
        let (table, mut rng) = (simulated(80, classes, seed), Pcg64::seed_from_u64(seed));
        for candidate in ["glm:mle", "glm:map", "glm:lasso", "ovr", "constant"] {
            let mut spec =
                Spec { lambda: (candidate == "glm:lasso").then_some(0.02), ..spec(candidate) };
            if classes > 0 || candidate != "ovr" {
                let expected = responses(&fitted(&table, &spec).model, &table);
                let (training, rows) = change(&table, &mut spec, &mut rng);
                assert_close(&responses(&fitted(&training, &spec).model, &rows), &expected, 1e-6);
            }
        }
    }
}

#[test]
fn reordering_rows() {
    assert_unmoved_by(|table, _, rng| {
        let mut order: Vec<usize> = (0..table.rows()).collect();
        order.shuffle(rng);
        (table.take(&order), table.clone())
    });
}

#[test]
fn reordering_columns() {
    assert_unmoved_by(|table, _, rng| {
        let mut columns = table.columns().to_vec();
        columns.shuffle(rng);
        (Table::new(columns).unwrap(), table.clone())
    });
}

#[test]
fn rescaling_a_column() {
    assert_unmoved_by(|table, _, rng| {
        let scale = 10f64.powf(rng.random_range(-8.0..8.0));
        let values = table
            .get("x1")
            .unwrap()
            .as_numbers()
            .unwrap()
            .iter()
            .map(|x| (x + 100.0) * scale)
            .collect();
        let rescaled = table.with_column(Column::numbers("x1", values)).unwrap();
        (rescaled.clone(), rescaled)
    });
}

#[test]
fn weights_stand_for_repeated_rows() {
    let table = simulated(60, 2, 1);
    let counts = (0..60).map(|row| (row % 4) as f64).collect();
    let expanded =
        table.take(&(0..60).flat_map(|row| std::iter::repeat_n(row, row % 4)).collect::<Vec<_>>());
    let mut spec = spec("glm");
    spec.extras.effects = true;
    let figures = |table: &Table, spec: &Spec| {
        let summary = fitted(table, spec).summary;
        let effect = &summary.marginal_effects.as_ref().unwrap()[0];
        [summary.bic, summary.train.as_ref().unwrap().get("auc"), effect.estimate, effect.std_error]
            .map(Option::unwrap)
    };
    let expected = figures(&expanded, &spec);
    spec.data.weights = Some("count".into());
    assert_close(
        &figures(&with_extra(&table, Column::numbers("count", counts)), &spec),
        &expected,
        1e-6,
    );
}

#[test]
fn updating_with_the_second_half_is_close_to_fitting_the_whole() {
    let (table, mut spec) = (simulated(400, 2, 1), spec("glm:bayes"));
    let half = |rows: std::ops::Range<usize>| table.take(&rows.collect::<Vec<_>>());
    let whole = fitted(&table, &spec).summary;
    spec.prior.from = Some(Arc::new(fitted(&half(0..200), &spec).model));
    let updated = fitted(&half(200..400), &spec).summary;
    for (row, other) in whole.coefficients.iter().zip(&updated.coefficients) {
        let sd = row.std_error.unwrap();
        assert!(
            (estimate(&updated, &row.term).unwrap() - row.estimate.unwrap()).abs() < 0.3 * sd,
            "{row:?} {other:?}"
        );
        assert!((other.std_error.unwrap() / sd - 1.0).abs() < 0.15, "{row:?} {other:?}");
    }
}
