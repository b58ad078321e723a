//! The figures that the article prints.

use std::collections::BTreeMap;

use super::Contender::{self, Boost, Forest, Lasso, Map, MapStart, OneVsRest, RandomStart};

/// The sets on which its NUTS failed from a random start.
pub(super) const NUTS_FAILED: [&str; 3] = ["kc-house", "financial-distress", "ccpp"];

/// Table 3, as shares, or Table 4.
pub(super) fn scores(set: &str) -> BTreeMap<Contender, f64> {
    let accuracy = |row: [f64; 6]| {
        [Boost, Forest, OneVsRest, RandomStart, MapStart, Map].into_iter().zip(row).collect()
    };
    let error =
        |row: [f64; 5]| [Lasso, Forest, RandomStart, MapStart, Map].into_iter().zip(row).collect();
    match set {
        "optdigits" => accuracy([0.9577, 0.9393, 0.9471, 0.9015, 0.9410, 0.9416]),
        "adult" => accuracy([0.8547, 0.8342, 0.8229, 0.7653, 0.7602, 0.7602]),
        "glass" => accuracy([0.8519, 0.7778, 0.5741, 0.0, 0.3889, 0.3889]),
        "iris" => accuracy([0.9211, 0.9211, 0.9211, 0.9737, 0.9211, 0.9211]),
        "titanic" => accuracy([0.7896, 0.7835, 0.7927, 0.8049, 0.7866, 0.8049]),
        "bank" => accuracy([0.9187, 0.9129, 0.9128, 0.8895, 0.8895, 0.8895]),
        "scania" => accuracy([0.9890, 0.9858, 0.9841, 0.9766, 0.9766, 0.9766]),
        "kc-house" => error([4.28e10, 1.75e10, 6.09e10, 5.72e10, 1.84e11]),
        "financial-distress" => error([2.82, 6.21, 2.34, 2.68, 1.61]),
        "boston" => error([99.3, 9.92, 20.8, 20.8, 21.3]),
        "wine-quality" => error([0.655, 0.336, 0.433, 0.437, 0.435]),
        "diabetes" => error([3090.0, 2870.0, 2870.0, 2870.0, 2830.0]),
        "ccpp" => error([302.0, 11.9, 33.4, 20.7, 25.5]),
        _ => BTreeMap::new(),
    }
}

/// Table 1 or 2: the rows, the test rows and the predictors.
pub(super) fn shape(set: &str) -> Option<(usize, &'static str, usize)> {
    Some(match set {
        "optdigits" => (5_620, "1,797", 64),
        "adult" => (40_016, "7,455", 14),
        "glass" => (215, "20%", 9),
        "iris" => (151, "20%", 4),
        "titanic" => (1_309, "20%", 4),
        "bank" => (41_188, "20%", 20),
        "scania" => (76_000, "16,000", 171),
        "kc-house" => (21_614, "20%", 20),
        "financial-distress" => (3_672, "20%", 85),
        "boston" => (506, "20%", 13),
        "wine-quality" => (1_599, "20%", 11),
        "diabetes" => (442, "20%", 10),
        "ccpp" => (9_568, "20%", 4),
        _ => return None,
    })
}
