//! Exploring a table and diagnosing draws.

use std::assert_matches;

use super::{assert_close, case, fitted, has_note, quick_spec, simulated, with_extra};
use crate::{Column, DrawsError, Error, Spec, Table, diagnose, explore};

#[test]
fn explore_counts_gaps_with_or_without_a_target() {
    // tests/cases/expected.json
    let table = case("missing_values");
    let plain = explore(&table, &Spec::default()).unwrap();
    assert_eq!(
        plain.columns.iter().map(|column| column.missing).collect::<Vec<_>>(),
        [7, 4, 3, 160, 6]
    );
    assert_eq!((plain.columns[2].kind, plain.columns[2].distinct, plain.target), ("text", 3, None));
    let aimed = explore(&table, &Spec::new("y")).unwrap();
    assert!(aimed.target.unwrap().rows_used == 142 && has_note(&aimed.notes, "rows_dropped"));
}

#[test]
fn explore_ranks_features_by_their_count_among_the_positives() {
    let column = |name, bits: &str| {
        Column::numbers(name, bits.bytes().map(|bit| f64::from(bit - b'0')).collect())
    };
    let columns = vec![
        column("a", "100110"),
        column("b", "010101"),
        column("c", "011000"),
        column("y", "010111"),
    ];
    let features =
        explore(&Table::new(columns).unwrap(), &Spec::new("y")).unwrap().features.unwrap();
    let top: Vec<_> =
        features.top.iter().map(|feature| (feature.term.as_str(), feature.positives)).collect();
    assert_eq!((top, features.positives), (vec![("b", 3.0), ("a", 2.0), ("c", 1.0)], 4.0));
    assert_eq!(features.presence.order, [1, 3, 4, 5, 0, 2]);
}

#[test]
fn diagnose_matches_posterior_in_any_row_order() {
    // tests/cases/expected.json, from R's posterior 1.4.0.
    let table = case("stuck_chains");
    let diagnosis = diagnose(&table, 0.95).unwrap();
    let healthy = diagnosis.variables[0].mixing;
    assert_close(
        &[healthy.rhat.unwrap(), healthy.ess_bulk.unwrap()],
        &[1.00450314477, 294.276296911],
        1e-6,
    );
    let json = serde_json::to_value(&diagnosis).unwrap();
    assert!(
        json["converged"] == false
            && json["variables"][1]["name"] == "constant"
            && json["variables"][1]["rhat"].is_null()
    );
    assert!(diagnosis.notes.iter().any(|note| note.message.to_lowercase().contains("chain 3")));
    let shuffled = table.take(&(0..296).map(|row| row * 101 % 296).collect::<Vec<_>>());
    assert_eq!(diagnose(&shuffled, 0.95).unwrap().variables, diagnosis.variables);
}

#[test]
fn saved_draws_get_the_diagnostics_of_their_fit() {
    let summary = fitted(&simulated(60, 0, 1), &quick_spec("glm:bayes")).summary;
    let diagnosis = diagnose(&summary.draws.unwrap().to_table().unwrap(), 0.95).unwrap();
    let found: Vec<_> = diagnosis
        .variables
        .iter()
        .map(|variable| (&variable.name, Some(variable.mixing)))
        .collect();
    assert_eq!(
        found,
        summary.coefficients.iter().map(|row| (&row.term, row.mixing)).collect::<Vec<_>>()
    );
}

#[test]
fn stans_divergences_are_counted() {
    let flags = Column::numbers("divergent__", (0..296).map(|row| f64::from(row < 3)).collect());
    let diagnosis = diagnose(&with_extra(&case("stuck_chains"), flags), 0.95).unwrap();
    assert_eq!((diagnosis.variables.len(), diagnosis.diagnostics.divergences), (5, Some(3)));
}

#[test]
fn a_malformed_table_of_draws_is_refused() {
    let table = case("stuck_chains");
    let fault = |table: Table| match diagnose(&table, 0.95) {
        Err(Error::Draws(fault)) => fault,
        other => panic!("{other:?}"),
    };
    assert_matches!(fault(simulated(10, 0, 1)), DrawsError::NoChains);
    assert_matches!(fault(table.take(&[])), DrawsError::Empty);
    assert_matches!(fault(table.take(&[0, 1, 1])), DrawsError::Repeated { .. });
    assert_matches!(
        fault(table.take(&(0..295).collect::<Vec<_>>())),
        DrawsError::Unequal { draws: 73, expected: 74, .. }
    );
    assert_matches!(
        fault(with_extra(&table, Column::text("note", ["a"; 296]))),
        DrawsError::NotNumbers { .. }
    );
}
