//! Yesterday's posterior serves as today's prior.

use crate::expect::{assert_mentions, list, number};
use crate::support::Folder;

/// The update is a Gaussian approximation, so it must come close rather than within Monte Carlo error.
/// Ignoring the first half would widen every standard deviation by about 41%.
fn check_update(table: &str, model: &str) {
    let folder = Folder::with_tables();
    for (half, parity) in [("first.csv", 0), ("second.csv", 1)] {
        folder.change_rows(table, half, |rows| {
            *rows = rows.drain(..).skip(parity).step_by(2).collect()
        });
    }
    let fit = |table: &str, flags: &str| {
        folder.json(&format!("fit {table} {model} --method bayes {flags}"))
    };
    fit("first.csv", "--save first.model");
    let (updated, whole) = (fit("second.csv", "--prior-from first.model"), fit(table, ""));
    assert_mentions(updated["prior"].as_str().unwrap(), &["Gaussian approximation"]);

    let (updated, whole) = (list(&updated["coefficients"]), list(&whole["coefficients"]));
    assert_eq!(updated.len(), whole.len());
    for (updated, whole) in updated.iter().zip(whole) {
        assert_eq!((&updated["term"], &updated["class"]), (&whole["term"], &whole["class"]));
        let sd = number(&whole["std_error"]);
        let shift = (number(&updated["estimate"]) - number(&whole["estimate"])) / sd;
        let widening = number(&updated["std_error"]) / sd - 1.0;
        assert!(shift.abs() < 0.25 && widening.abs() < 0.1, "{updated}\n{whole}");
    }
}

#[test]
fn two_halves_give_the_whole_binomial_posterior() {
    check_update("titanic.csv", "--target survived");
}

#[test]
fn two_halves_give_the_whole_gaussian_posterior() {
    check_update("diabetes.csv", "--target progression");
}

#[test]
fn two_halves_give_the_whole_multinomial_posterior() {
    check_update("titanic.csv", "--formula class~sex+survived");
}

#[test]
fn two_halves_give_the_whole_poisson_posterior() {
    check_update("warpbreaks.csv", "--target breaks --family poisson");
}
