//! Seeded properties: order, weights and saving leave the answer alone, and no input panics.

use std::collections::BTreeMap;

use rand::prelude::*;
use rand_pcg::Pcg64;

use super::*;
use crate::Missing;

const RICH: &str = "y ~ poly(x, 2) + ns(z, 3) * g + flag + offset(log(x))";

fn random_table(rng: &mut Pcg64) -> Table {
    let mut labels = |name, labels: &[&str]| {
        Column::text(name, Vec::from_iter((0..ROWS).map(|_| *labels.choose(rng).unwrap())))
    };
    let mut columns = vec![
        labels("g", &["a", "b", "c", "a", "b", "c", ""]),
        labels("flag", &["yes", "Yes", "no", "NO"]),
        labels("y", &["stay", "go", "Stay"]),
        labels("n", &["0", "1", "2", "3"]),
        numbers("nth", |row| row as f64),
    ];
    columns.push(Column::numbers("x", (0..ROWS).map(|_| rng.random_range(1.0..9.0)).collect()));
    columns.push(Column::numbers(
        "z",
        (0..ROWS).map(|_| if rng.random_bool(0.1) { f64::NAN } else { rng.random() }).collect(),
    ));
    Table::new(columns).unwrap()
}

/// Each value, by term and by the table's row that `origin` gives.
fn cells(
    (encoding, encoded): &(Encoding, Encoded),
    origin: &[usize],
) -> BTreeMap<(String, usize), f64> {
    let columns = encoding
        .terms()
        .into_iter()
        .zip(matrix(encoded))
        .chain([("y".to_owned(), encoded.data.y.clone())]);
    columns
        .flat_map(|(term, values)| {
            encoded.rows.iter().zip(values).map(move |(&row, x)| ((term.clone(), origin[row]), x))
        })
        .collect()
}

#[test]
fn reordering_rows_and_columns_changes_nothing() {
    for seed in 0..40 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let (table, identity) = (random_table(&mut rng), Vec::from_iter(0..ROWS));
        let (mut rows, mut columns) = (identity.clone(), table.columns().to_vec());
        rows.shuffle(&mut rng);
        columns.shuffle(&mut rng);
        let shuffled = Table::new(columns).unwrap().take(&rows);
        let missing = *[Missing::Drop, Missing::Impute].choose(&mut rng).unwrap();
        let [before, after] =
            [&table, &shuffled].map(|table| learn(table, |o| o.data.missing = missing));
        assert_eq!(cells(&before, &identity), cells(&after, &rows), "seed {seed}");
    }
}

#[test]
fn weights_act_as_repeated_rows() {
    for seed in 0..20 {
        let table = random_table(&mut Pcg64::seed_from_u64(seed));
        let counts = table.column("n").unwrap();
        let repeated =
            Vec::from_iter((0..ROWS).flat_map(|row| vec![row; counts.cell(row).parse().unwrap()]));
        let options = DataSpec { missing: Missing::Impute, ..formula(RICH).data };
        let expanded = Encoding::learn(&table.take(&repeated), &options.clone().into()).unwrap();
        let weighted =
            Encoding::learn(&table, &DataSpec { weights: Some("n".into()), ..options }.into())
                .unwrap();
        assert_eq!(weighted.1.data.total_weight(), repeated.len() as f64);
        let (expanded, weighted) =
            (cells(&expanded, &repeated), cells(&weighted, &Vec::from_iter(0..ROWS)));
        assert!(expanded.keys().eq(weighted.keys()), "seed {seed}");
        assert!(
            expanded.values().zip(weighted.values()).all(|(a, b)| (a - b).abs() < 1e-12),
            "seed {seed}"
        );
    }
}

#[test]
fn a_saved_encoding_is_exact_and_a_damaged_one_never_panics() {
    let mut rng = Pcg64::seed_from_u64(1);
    let table = random_table(&mut rng);
    let (encoding, encoded) = Encoding::learn(&table, &formula(RICH)).unwrap();
    let saved = rmp_serde::to_vec(&encoding).unwrap();
    let loaded: Encoding = rmp_serde::from_slice(&saved).unwrap();
    assert!(loaded.is_consistent());
    assert_eq!(loaded.dataset(&table).unwrap().data, encoded.data);
    let mut refused = 0;
    for position in (0..saved.len()).flat_map(|position| [position; 3]) {
        let mut damaged = saved.clone();
        damaged[position] = if rng.random() { rng.random_range(0..6) } else { rng.random() };
        let Ok(loaded) = rmp_serde::from_slice::<Encoding>(&damaged) else { continue };
        refused += usize::from(!loaded.is_consistent());
        if let Some(Ok(encoded)) = loaded.is_consistent().then(|| loaded.dataset(&table)) {
            assert_eq!(encoded.data.x.columns.len(), loaded.terms().len());
        }
    }
    assert!(refused > 0);
}

#[test]
fn any_formula_gives_a_finite_matrix_or_an_error() {
    let mut rng = Pcg64::seed_from_u64(2);
    let table = random_table(&mut rng);
    let operands = [
        "x",
        "z",
        "g",
        "y",
        ".",
        "1",
        "0",
        "2",
        "(x",
        "g)",
        "-g",
        "log(z)",
        "log(",
        "poly(x,2)",
        "ns(z,2)",
        "offset(x)",
        "`é",
        "factor(n)",
    ];
    let mut fitted = 0;
    for _ in 0..2000 {
        let mut text = format!("y ~ {}", operands.choose(&mut rng).unwrap());
        for _ in 0..rng.random_range(0..4) {
            text.extend(
                [
                    ["+", "+", "-", ":", "*", "/", "^", ",", ""].choose(&mut rng),
                    operands.choose(&mut rng),
                ]
                .map(|part| *part.unwrap()),
            );
        }
        match Encoding::learn(&table, &formula(&text)) {
            Ok((encoding, encoded)) => {
                assert!(
                    encoding.is_consistent()
                        && matrix(&encoded).concat().iter().all(|x| x.is_finite()),
                    "{text}"
                );
                fitted += 1;
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    assert!(fitted > 200);
}
