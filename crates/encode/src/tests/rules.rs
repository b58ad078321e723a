//! The decisions made in learning.

use std::sync::Arc;

use likelihood::Family;

use super::*;
use crate::{Missing, Values};

#[test]
fn the_positive_label_is_true_like_or_else_last() {
    for (labels, positive) in [
        (&["rejected", "approved"][..], "rejected"),
        (&["Yes", "no"], "Yes"),
        (&["ja", "nein"], "ja"),
        (&["2", "1"], "2"),
        (&["10", "9"], "10"),
        (&["T", "W"], "W"),
        (&["yes", "yes", "TRUE", "1.0", "no", "no", "0", "False"], "yes"),
    ] {
        let (encoding, encoded) = learn(&table([cycle("y", labels)]), |_| ());
        assert_eq!(
            (encoding.family(), encoding.classes()[1].as_str()),
            (Family::Binomial, positive)
        );
        assert_mentions(&notes(&encoded, "positive_label"), &[positive, "--positive"]);
        assert_eq!(encoded.data.y[0], f64::from(labels[0] == positive));
    }
    let table = table([cycle("y", &["approved", "rejected"])]);
    assert_eq!(
        learn(&table, |o| o.data.positive = Some("approved".into())).1.data.y[..2],
        [1.0, 0.0]
    );
    assert_mentions(
        &refusal(&table, |o| o.data.positive = Some("denied".into())),
        &["'approved', 'rejected'"],
    );
}

#[test]
fn families_follow_the_target_or_the_flag() {
    let codes = table([numbers("y", |row| [2.0, 10.0, 1.0][row % 3])]);
    let (encoding, encoded) = learn(&codes, |_| ());
    assert_eq!(encoding.family(), Family::Gaussian);
    assert_mentions(&notes(&encoded, "class_codes"), &["--family multinomial"]);
    assert_eq!(
        learn(&codes, |o| o.data.family = Some("multinomial".into())).0.classes(),
        ["1", "2", "10"]
    );
    assert_mentions(
        &refusal(&codes, |o| o.data.family = Some("binomial".into())),
        &["two values", "has 3"],
    );
    assert_mentions(&refusal(&codes, |o| o.data.screen = Some(1)), &["--screen", "gaussian"]);
    assert_mentions(
        &refusal(&table([measured("y")]), |o| o.data.family = Some("poisson".into())),
        &["'0.5'", "row 1"],
    );
    assert_mentions(
        &refusal(&table([cycle("y", &["a", "b"])]), |o| o.data.family = Some("gaussian".into())),
        &["'a'"],
    );
    assert_mentions(&refusal(&table([cycle("y", &["same"])]), |_| ()), &["'same' in every row"]);
    assert_mentions(&refusal(&codes, |o| o.data.target = Some("Y".into())), &["did you mean 'y'"]);
}

#[test]
fn a_rare_class_is_named_and_outlives_a_fold_that_lacks_it() {
    let table = table([Column::text(
        "y",
        (0..ROWS).map(|row| if row < 2 { "cedar" } else { ["ash", "birch"][row % 2] }),
    )]);
    let (encoding, encoded) = learn(&table, |_| ());
    assert_mentions(&notes(&encoded, "rare_class"), &["'cedar' has 2 rows"]);
    let (fold, _) =
        encoding.relearn(&table.take(&Vec::from_iter(2..ROWS)), &options(|_| ())).unwrap();
    assert_eq!(fold.classes(), ["ash", "birch", "cedar"]);
}

#[test]
fn keys_dates_and_empty_columns_are_set_aside_but_measurements_stay() {
    let table = table([
        numbers("nth", |row| (row * 7 % ROWS + 1) as f64),
        numbers("orderID", |row| (row * 7919 % 10_007) as f64),
        Column::text("customer", (0..ROWS).map(|row| format!("C{row}"))),
        Column::text("joined", (0..ROWS).map(|row| format!("{}/03/2024", row % 28 + 1))),
        numbers("left", |row| (20_240_101 + row % 28) as f64),
        numbers("same", |_| 3.7),
        numbers("sparse", |row| if row % 3 == 0 { row as f64 } else { f64::NAN }),
        numbers("income", |row| (row * 7919 % 10_007) as f64),
        numbers("day", |row| row as f64 + 1.0),
        numbers("price_index", |row| (row * 3) as f64),
        cycle("site_id", &["S1", "S2"]),
    ]);
    let (encoding, encoded) = learn(&table, |_| ());
    assert_eq!(encoding.terms(), ["x", "income", "day", "price_index", "site_id=S2"]);
    assert_eq!((encoded.rows.len(), encoding.constants()), (ROWS, &names(&["same"])[..]));
    let aside =
        ["'nth'", "'orderID'", "'customer'", "'joined'", "'left'", "'same'", "'sparse'", "--keep"];
    assert_mentions(&notes(&encoded, "column_set_aside"), &aside);

    let fold = table.take(&Vec::from_iter((0..ROWS).filter(|row| row % 5 != 0)));
    assert_eq!(encoding.relearn(&fold, &options(|_| ())).unwrap().0.terms(), encoding.terms());
    let (kept, encoded) = learn(&table, |o| o.data.keep = names(&["joined"]));
    // R: as.numeric(as.Date("2024-03-01")).
    assert_eq!((kept.terms()[1].as_str(), matrix(&encoded)[1][0]), ("joined", 19_783.0));
}

#[test]
fn flags_take_columns_out_of_the_model() {
    let table = table([
        cycle("sex", &["f", "m"]),
        cycle("firm", &["a", "b", "c", ""]),
        measured("when"),
        measured("junk"),
    ]);
    let (encoding, encoded) = learn(&table, |o| {
        (o.audit, o.data.drop) = (names(&["sex"]), names(&["junk"]));
        (o.cluster, o.time) = (Some("firm".into()), Some("when".into()));
    });
    assert_eq!((encoding.terms(), encoded.rows.len()), (names(&["x"]), 45));
    assert_eq!(table.groups("firm").unwrap().names, ["a", "b", "c", "(missing)"]);
    let audited_and_named =
        |o: &mut Options| (o.audit, o.data.formula) = (names(&["sex"]), Some("y ~ sex".into()));
    assert_mentions(&refusal(&table, audited_and_named), &["'sex'", "--audit"]);
    assert_mentions(&refusal(&table, |o| o.data.drop = names(&["y"])), &["the target"]);
    assert_mentions(&refusal(&table, |o| o.data.drop = names(&["jnuk"])), &["did you mean 'junk'"]);
}

#[test]
fn levels_are_in_byte_order_and_spellings_merge() {
    let columns = [
        cycle("g", &["apple", "None", "Zebra"]),
        cycle("sex", &["male", "female", "male", "female", "Male"]),
        cycle("gene", &["AA", "Aa", "aa", "AA"]),
        cycle("zip", &["02134", "10001"]),
    ];
    let table = table(columns);
    let (encoding, encoded) = learn(&table, |_| ());
    assert_eq!(
        encoding.terms(),
        ["x", "g=Zebra", "g=apple", "sex=male", "gene=Aa", "gene=aa", "zip"]
    );
    assert_mentions(&notes(&encoded, "labels_merged"), &["'Male' as 'male'"]);
    assert_mentions(&notes(&encoded, "numeric_codes"), &["'zip'", "--categorical"]);
    let (exact, _) = learn(&table, |o| {
        (o.data.categorical, o.data.no_intercept) = (names(&["sex", "zip"]), true)
    });
    assert_eq!(exact.terms()[1..6], ["g=None", "g=Zebra", "g=apple", "sex=female", "sex=male"]);
    assert_eq!(exact.variables()[4].levels().unwrap(), ["02134", "10001"]);
}

#[test]
fn gaps_are_dropped_or_imputed() {
    let z = numbers("z", |row| if row < 5 { f64::NAN } else { (row * row) as f64 });
    let table = table([z, cycle("g", &["a", "b", "a", "b", "a", ""])]);
    let (_, dropped) = learn(&table, |_| ());
    assert_eq!((dropped.rows.len(), dropped.skipped.len()), (45, 15));
    assert_mentions(&notes(&dropped, "rows_dropped"), &["'z' 5", "'g' 10", "--missing impute"]);
    let (encoding, imputed) = learn(&table, |o| o.data.missing = Missing::Impute);
    assert_eq!(encoding.terms(), ["x", "z", "g=b", "g=(missing)"]);
    // The middle of rows 5 to 59 is row 32.
    assert_eq!(
        (imputed.rows.len(), matrix(&imputed)[1][0], matrix(&imputed)[3][5]),
        (ROWS, 1024.0, 1.0)
    );
}

#[test]
fn dropping_stops_before_it_costs_most_rows_or_a_class() {
    let gappy = |name, gap| {
        numbers(name, move |row| if row % 3 == gap { f64::NAN } else { row as f64 * 0.5 })
    };
    assert_mentions(
        &refusal(&table([gappy("a", 0), gappy("b", 1)]), |_| ()),
        &["20 of 60", "'a' 20", "--missing impute"],
    );
    assert_mentions(
        &refusal(&table([gappy("a", 2), cycle("y", &["p", "q", "r"])]), |_| ()),
        &["class 'r'"],
    );
}

#[test]
fn bad_cells_are_reported_with_row_and_column() {
    let infinite = table([numbers("z", |row| if row == 6 { f64::INFINITY } else { row as f64 })]);
    assert_mentions(&refusal(&infinite, |_| ()), &["'z'", "'inf'", "row 7"]);
    assert_eq!(learn(&infinite, |o| o.data.drop = names(&["z"])).1.rows.len(), ROWS);
    let stray = table([Column::text(
        "z",
        (0..ROWS).map(|row| if row == 8 { "about 3".into() } else { format!("{row}.5") }),
    )]);
    assert_mentions(&refusal(&stray, |_| ()), &["'z'", "'about 3'", "row 9", "--categorical"]);
    for weight in [0.5, -1.0] {
        assert_mentions(
            &refusal(&table([numbers("n", |_| weight)]), |o| o.data.weights = Some("n".into())),
            &["row 1", "whole"],
        );
    }
}

#[test]
fn a_column_that_gives_the_target_away_is_flagged() {
    let outcome = |row: usize| row % 7 < 3;
    let boat = Column::text(
        "boat",
        (0..ROWS).map(|row| if outcome(row) { ["a", "b"][row % 2] } else { "none" }),
    );
    let leaks = notes(
        &learn(
            &table([boat, numbers("score", |row| f64::from(outcome(row)) * 99.0 + row as f64)]),
            |_| (),
        )
        .1,
        "leak",
    );
    assert_mentions(&leaks, &["'boat'", "'score'", "--drop"]);
    assert!(!leaks.contains("'x'"));
    let numeric =
        table([numbers("cents", |row| 150.0 * row as f64), numbers("y", |row| 1.5 * row as f64)]);
    assert!(notes(&learn(&numeric, |_| ()).1, "leak").starts_with("'cents' alone"));
}

#[test]
fn screening_keeps_indicators_that_are_common_among_positives() {
    // Of the first 7 rows 3 are positive, and of the first 14 rows 6.
    let table = table([
        numbers("rare", |row| f64::from(row < 7)),
        numbers("common", |row| f64::from(row < 14)),
    ]);
    let (encoding, encoded) = learn(&table, |o| o.data.screen = Some(3));
    assert_eq!((encoding.terms(), encoding.variables().len()), (names(&["x", "common"]), 2));
    assert_eq!(encoding.dataset(&table).unwrap().data, encoded.data);
    assert_mentions(&notes(&encoded, "screened"), &["post-selection"]);
}

#[test]
fn numbers_are_shared_and_many_levels_stay_sparse() {
    let rows = 30_000;
    let (x, y) = (
        Column::numbers("x", (0..rows).map(|row| (row as f64).sin()).collect()),
        (0..rows).map(|row| (row % 7) as f64),
    );
    let with_levels = |levels| {
        let g = Column::text("g", (0..rows).map(|row| format!("L{}", row % levels)));
        Table::new(vec![x.clone(), g, Column::numbers("y", y.clone().collect())]).unwrap()
    };
    let columns = learn(&with_levels(1000), |_| ()).1.data.x.columns;
    let (design::Column::Dense(used), Values::Numbers(read)) = (&columns[0], &x.values) else {
        panic!("x is not dense")
    };
    assert!(Arc::ptr_eq(used, read));
    assert_eq!(columns.len(), 1000);
    assert!(columns[1..].iter().all(
        |column| matches!(column, design::Column::Sparse { rows, values: None } if rows.len() == 30)
    ));
    assert_mentions(&refusal(&with_levels(10_001), |_| ()), &["levels in 'g'", "10001", "10000"]);
    assert_mentions(
        &refusal(&with_levels(201), |o| o.data.target = Some("g".into())),
        &["classes", "200"],
    );
    assert_mentions(&Table::check_size(50_000_000, 1000).unwrap_err().to_string(), &["cells"]);
}

#[test]
fn times_sort_or_say_why_not() {
    let times = |dates: &[&str]| Table::new(vec![Column::text("t", dates)]).unwrap().times("t");
    let days = times(&["01/02/2024", "13/01/2024"]).unwrap();
    assert_eq!(days[0] - days[1], 19.0);
    assert_mentions(
        &times(&["01/02/2024", "03/01/2024"]).unwrap_err().to_string(),
        &["ambiguous", "01/02/2024"],
    );
    assert_mentions(&times(&["2024-01-01", "soon"]).unwrap_err().to_string(), &["'soon'", "row 2"]);
}

#[test]
fn imputing_is_offered_only_for_gaps_that_it_would_fill() {
    let with_gaps =
        |name| numbers(name, |row| if row % 9 == 0 { f64::NAN } else { row as f64 * 0.5 });
    let dropped = notes(&learn(&table([with_gaps("z"), with_gaps("y")]), |_| ()).1, "rows_dropped");
    assert!(dropped.contains("'y' 7") && !dropped.contains("impute"), "{dropped}");
    let firms = table([cycle("firm", &["a", "", "", "b", ""])]);
    let refused = refusal(&firms, |o| o.cluster = Some("firm".into()));
    assert!(refused.contains("'firm' 36") && !refused.contains("impute"), "{refused}");
}

#[test]
fn counts_bring_a_hint_and_other_whole_numbers_do_not() {
    let hint = |y: fn(usize) -> usize, family: Option<&str>| {
        let table = table([numbers("y", |row| y(row) as f64)]);
        notes(&learn(&table, |o| o.data.family = family.map(String::from)).1, "counts")
    };
    assert_mentions(&hint(|row| row % 17, None), &["'y'", "--family poisson"]);
    assert_mentions(&hint(|row| 3 + 90 / (row + 1), None), &["--family poisson"]);
    let [ages, ratings] = [hint(|row| 18 + row, None), hint(|row| 1 + row % 5, None)];
    assert_eq!([ages, ratings, hint(|row| row % 17, Some("gaussian"))], ["", "", ""]);
}

#[test]
fn serial_dates_need_both_their_name_and_their_range() {
    let serial = |name| numbers(name, |row| (45_000 + row * 7 % 50) as f64);
    let others = [serial("salary"), serial("sales_to_date"), measured("date_score")];
    let (encoding, encoded) =
        learn(&table(others.into_iter().chain([serial("OrderDate")])), |_| ());
    assert_eq!(encoding.terms(), ["x", "salary", "sales_to_date", "date_score"]);
    assert_mentions(&notes(&encoded, "column_set_aside"), &["'OrderDate' as dates"]);
}

#[test]
fn the_key_is_an_unused_column_that_names_the_rows() {
    let name = Column::text("name", (0..ROWS).map(|row| format!("N{row}")));
    let (id, site) = (numbers("id", |row| (row * 3) as f64), cycle("site_id", &["S1", "S2"]));
    let key =
        |table: &Table, change: fn(&mut Options)| learn(table, change).0.key().map(String::from);
    let all = table([site.clone(), name, id]);
    assert_eq!(key(&all, |_| ()).unwrap(), "id");
    assert_eq!(key(&all, |o| o.data.formula = Some("y ~ x".into())).unwrap(), "id");
    assert_eq!(key(&all, |o| o.data.keep = names(&["id"])).unwrap(), "name");
    assert_eq!(key(&table([site.clone()]), |_| ()), None);
    assert_eq!(key(&table([site]), |o| o.data.screen = Some(50)), None);
}
