//! Each family against its textbook density and its own derivatives.

use rand::SeedableRng;
use rand::rngs::SmallRng;
use statrs::distribution::{Continuous, Discrete, Normal, Poisson};

use super::Family;
use crate::testing::FAMILIES;

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs().max(1e-3),
        "{found} against {expected}"
    );
}

#[test]
fn log_densities_match_the_textbook() {
    let density = |family: Family, eta: &[f64], y, sigma| family.log_densities(eta, &[y], sigma)[0];
    assert_near(
        density(Family::Gaussian, &[0.3], 2.0, 1.7),
        Normal::new(0.3, 1.7).unwrap().ln_pdf(2.0),
        1e-14,
    );
    assert_near(
        density(Family::Poisson, &[1.2], 5.0, 1.0),
        Poisson::new(1.2_f64.exp()).unwrap().ln_pmf(5),
        1e-14,
    );
    assert_near(density(Family::Binomial, &[0.8], 0.0, 1.0), -0.8_f64.exp().ln_1p(), 1e-14);
    assert_near(density(Family::Binomial, &[-900.0], 1.0, 1.0), -900.0, 1e-14);
    let three = Family::Multinomial { classes: 3 };
    assert_near(density(three, &[2.0_f64.ln(), 5.0_f64.ln()], 1.0, 1.0), 0.25_f64.ln(), 1e-14);
    assert_near(
        density(three, &[900.0, 899.0], 0.0, 1.0),
        -900.0 - (-1.0_f64).exp().ln_1p(),
        1e-14,
    );
}

#[test]
fn a_tiny_probability_of_the_first_class_keeps_its_digits() {
    let responses = Family::Binomial.responses(&[50.0]);
    assert_near(responses[0] / (-50.0_f64).exp(), 1.0, 1e-14);
    assert_eq!(responses[1], 1.0);
}

#[test]
fn means_covariances_and_leverage_slopes_are_successive_derivatives() {
    let leverage = |a: usize, b: usize| 1.0 / (1 + a + b) as f64;
    for family in FAMILIES {
        let outputs = 0..family.outputs();
        let eta: Vec<f64> = outputs.clone().map(|k| 0.4 - 0.7 * k as f64).collect();
        let mean = family.means(&eta);
        let trace = |eta: &[f64]| {
            let mean = family.means(eta);
            outputs
                .clone()
                .flat_map(|a| outputs.clone().map(move |b| (a, b)))
                .map(|(a, b)| leverage(a, b) * family.covariance(&mean, a, b))
                .sum()
        };
        for k in outputs.clone() {
            let slope = |f: &dyn Fn(&[f64]) -> f64| crate::testing::slope(f, &eta, k);
            assert_near(
                slope(&|eta| family.log_densities(eta, &[1.0], 1.0)[0]),
                family.observed(1.0, k) - mean[k],
                1e-7,
            );
            assert_near(slope(&|eta| family.means(eta)[0]), family.covariance(&mean, 0, k), 1e-7);
            let chained = outputs.clone().map(|a| {
                family.leverage_slope(&mean, leverage, a) * family.covariance(&mean, a, k)
            });
            assert_near(slope(&trace), chained.sum(), 1e-6);
        }
    }
}

#[test]
fn simulated_outcomes_give_back_their_outputs() {
    let mut rng = SmallRng::seed_from_u64(1);
    for family in FAMILIES {
        let eta: Vec<f64> = (0..family.outputs()).map(|k| 0.5 - 0.4 * k as f64).collect();
        let mean = family.means(&eta);
        let y: Vec<f64> = (0..100_000).map(|_| family.simulate(&mean, 1.0, &mut rng)).collect();
        for (found, expected) in family.null_outputs(&y, None).iter().zip(&eta) {
            assert!((found - expected).abs() < 0.04, "{family:?}: {found} against {expected}");
        }
        assert_eq!(Family::named(family.name(), 4), Some(family));
        assert!(Family::NAMES.contains(&family.name()));
    }
}
