//! An encoding on other tables.

use super::*;
use crate::{Missing, Reason};

fn trained(change: impl FnOnce(&mut Options)) -> Encoding {
    learn(&table([cycle("zone", &["01", "02", "A3"]), cycle("y", &["<=50K", ">50K"])]), change).0
}

#[test]
fn each_row_is_encoded_or_has_a_reason() {
    let columns = vec![
        Column::text("zone", ["02", "B9", "", "A3", "2", "01"]),
        Column::text("extra", ["?"; 6]),
        Column::text("x", ["1", "2", "3", "4", "5", "many"]),
    ];
    let encoded = trained(|_| ()).predictors(&Table::new(columns).unwrap()).unwrap();
    assert_eq!(
        (&encoded.rows, matrix(&encoded)),
        (&vec![0, 3], vec![vec![1.0, 4.0], vec![1.0, 0.0], vec![0.0, 1.0]])
    );
    let unseen = |level: &str| Reason::UnseenLevel { column: "zone".into(), level: level.into() };
    let unusable = Reason::Unusable { column: "x".into(), value: "many".into() };
    let reasons =
        Vec::from_iter(encoded.skipped.iter().map(|skipped| (skipped.row, skipped.reason.clone())));
    assert_eq!(
        reasons,
        [
            (1, unseen("B9")),
            (2, Reason::Gap { column: "zone".into() }),
            (4, unseen("2")),
            (5, unusable)
        ]
    );
    assert_mentions(&notes(&encoded, "unseen_level"), &["'zone'", "'2', 'B9'", "2 rows"]);
}

#[test]
fn a_test_table_takes_the_training_labels() {
    let columns = vec![
        Column::numbers("x", vec![1.0; 3]),
        Column::numbers("zone", vec![2.0; 3]),
        Column::text("y", [">50K.", "<=50K.", "other"]),
    ];
    let encoded = trained(|_| ()).dataset(&Table::new(columns).unwrap()).unwrap();
    assert_eq!((&encoded.data.y, &matrix(&encoded)[1]), (&vec![1.0, 0.0], &vec![1.0, 1.0]));
    assert_mentions(&notes(&encoded, "labels_merged"), &["'>50K.' as '>50K'"]);
}

#[test]
fn imputation_fills_numbers_but_never_guesses_a_level() {
    let columns = vec![
        Column::numbers("x", vec![f64::NAN, 1.0, f64::INFINITY]),
        Column::text("zone", ["01", "", "01"]),
    ];
    let encoded = trained(|o| o.data.missing = Missing::Impute)
        .predictors(&Table::new(columns).unwrap())
        .unwrap();
    // x holds 0.5 to 60.5 without 24.5, so its middle values are 30.5 and 31.5.
    assert_eq!((&encoded.rows, matrix(&encoded)[0][0]), (&vec![0], 31.0));
}

#[test]
fn a_missing_column_is_named() {
    let error = trained(|_| ())
        .predictors(&Table::new(vec![measured("x"), measured("Zone")]).unwrap())
        .unwrap_err();
    assert_mentions(&error.to_string(), &["'zone'", "'Zone'"]);
}

#[test]
fn replacing_a_column_changes_every_term_that_uses_it() {
    let table = table([cycle("g", &["a", "b"])]);
    let (encoding, _) = Encoding::learn(&table, &formula("y ~ x * g")).unwrap();
    let columns =
        matrix(&encoding.predictors(&table.with_column(cycle("g", &["b"])).unwrap()).unwrap());
    assert_eq!((&columns[1], &columns[2]), (&vec![1.0; ROWS], &columns[0]));
}
