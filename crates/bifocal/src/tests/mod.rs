//! Tests of the library as its users call it.

mod comparing;
mod extras;
mod fitting;
mod looking;
mod properties;
mod quadrature;
mod sampling;
mod saving;
mod settings;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::results::{FitSummary, Predicted};
use crate::spec::Candidate;
use crate::{Column, Fit, Model, Note, Silent, Spec, Table};

/// Every model and method.
const ALL: [&str; 11] = [
    "glm:mle",
    "glm:lasso",
    "glm:map",
    "glm:bayes",
    "mlp:mle",
    "mlp:map",
    "mlp:bayes",
    "ovr",
    "forest",
    "boost",
    "constant",
];

/// A table from `tests/cases`, whose target is `y`.
fn case(name: &str) -> Table {
    crate::read(format!("{}/../../tests/cases/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The defaults for target `y` and a candidate such as `glm:bayes`.
fn spec(candidate: &str) -> Spec {
    let Candidate { model, method } = candidate.parse().unwrap();
    Spec::new("y").using(model, method)
}

/// As `spec`, with a network small and brief enough for tests that do not need it to converge.
fn quick_spec(candidate: &str) -> Spec {
    let mut spec = spec(candidate);
    if candidate.starts_with("mlp") {
        spec.network.hidden = vec![vec![2]];
    }
    if candidate.ends_with("bayes") {
        (spec.sampler.warmup, spec.sampler.draws) = (Some(30), Some(20));
    }
    spec
}

fn fitted(table: &Table, spec: &Spec) -> Fit {
    crate::fit(table, None, spec, &Silent).unwrap()
}

/// A table whose `y` follows `x1`, `x2` and the label `kind`, with that many classes, or for 0 a number.
fn simulated(rows: usize, classes: usize, seed: u64) -> Table {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut normals = || (0..rows).map(|_| rng.sample(StandardNormal)).collect::<Vec<f64>>();
    let (x1, x2, noise) = (normals(), normals(), normals());
    let y =
        (0..rows).map(|row| x1[row] - 0.5 * x2[row] + 0.3 * (row % 3) as f64 + 1.5 * noise[row]);
    let class = |y: f64| {
        format!("c{}", (y / 1.5 + classes as f64 / 2.0).clamp(0.0, classes as f64 - 1.0) as usize)
    };
    let y = if classes == 0 {
        Column::numbers("y", y.collect())
    } else {
        Column::text("y", y.map(class))
    };
    let kind = Column::text("kind", (0..rows).map(|row| ["a", "b", "c"][row % 3]));
    Table::new(vec![Column::numbers("x1", x1), Column::numbers("x2", x2), kind, y]).unwrap()
}

fn with_extra(table: &Table, column: Column) -> Table {
    Table::new([table.columns(), &[column]].concat()).unwrap()
}

/// Each row's probabilities, or its predicted number.
fn responses(model: &Model, table: &Table) -> Vec<f64> {
    let rows = model.predict(table).unwrap().rows.into_iter();
    rows.flat_map(|row| {
        if let Some(Predicted::Number(mean)) = row.value { vec![mean] } else { row.probabilities }
    })
    .collect()
}

fn estimate(summary: &FitSummary, term: &str) -> Option<f64> {
    summary.coefficients.iter().find(|row| row.term == term).unwrap().estimate
}

fn has_note(notes: &[Note], kind: &str) -> bool {
    notes.iter().any(|note| note.kind == kind)
}

/// Equal to a relative `tolerance`, or near zero to a thousandth of it.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs().max(1e-3),
            "found {found}, expected {expected}"
        );
    }
}
