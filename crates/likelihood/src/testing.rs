//! Checks that every [`Model`](crate::Model) should pass, and simulated rows to run them on.

use design::{Column, Columns, Dataset};
use lanes::{Pack, Real};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::{Family, Posterior, Precision, Target, Want};

/// One of each family.
pub const FAMILIES: [Family; Family::NAMES.len()] = Family::all(4);

/// Rows from a linear model with two measurements and two indicators.
pub fn simulate(family: Family, rows: usize, seed: u64) -> Dataset {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut measure = |mean: f64, sd: f64| {
        (0..rows).map(|_| mean + sd * rng.sample::<f64, _>(StandardNormal)).collect::<Vec<_>>()
    };
    let (near, far) = (measure(0.0, 1.0), measure(500.0, 20.0));
    let outcome = |row: usize| {
        let signal = near[row] - (far[row] - 500.0) / 40.0 + f64::from(row.is_multiple_of(3));
        let eta: Vec<f64> = (0..family.outputs())
            .map(|output| 0.2 + signal * (0.6 - 0.5 * output as f64))
            .collect();
        family.simulate(&family.means(&eta), 1.0, &mut rng)
    };
    let y = (0..rows).map(outcome).collect();
    let every = |step| Column::indicator((0..rows as u32).step_by(step).collect());
    Dataset::new(
        Columns {
            rows,
            columns: vec![Column::dense(near), every(3), Column::dense(far), every(4)],
        },
        y,
    )
}

/// The derivative of `f` in one coordinate, by central differences.
pub fn slope(f: impl Fn(&[f64]) -> f64, at: &[f64], coordinate: usize) -> f64 {
    const STEP: f64 = 1e-5;
    let moved = |step: f64| {
        f(&at
            .iter()
            .enumerate()
            .map(|(k, x)| x + step * f64::from(k == coordinate))
            .collect::<Vec<_>>())
    };
    (moved(STEP) - moved(-STEP)) / (2.0 * STEP)
}

fn positions(dimension: usize, count: usize) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    (0..count).map(|_| (0..dimension).map(|_| rng.random_range(-0.7..0.7)).collect()).collect()
}

fn assert_near(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!(
        (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
        "{what}: {found} against {expected}"
    );
}

/// Panics unless the gradient matches finite differences, and batches in both precisions match
/// single evaluations.
pub fn check_gradient(target: &dyn Target) {
    let size = target.dimension();
    let position = &positions(size, 1)[0];
    let mut gradient = vec![0.0; size];
    target.at(position, &mut gradient);
    for (coordinate, &found) in gradient.iter().enumerate() {
        assert_near(
            found,
            slope(|x| target.at(x, &mut []), position, coordinate),
            1e-5,
            "gradient",
        );
    }
    check_batch::<f64>(target, 1e-11);
    check_batch::<f32>(target, 2e-3);
}

fn check_batch<T: Precision>(target: &dyn Target, tolerance: f64) {
    let size = target.dimension();
    let positions = positions(size, T::LANES);
    let (batch, mut slopes) = (lanes::gather::<T>(&positions), Pack::zeros(size));
    let values = T::density(target).log_density(&batch, Want::Value, &mut []);
    T::density(target).log_density(&batch, Want::Gradient, &mut slopes);
    for lane in [0, T::LANES - 1] {
        let mut gradient = vec![0.0; size];
        assert_near(
            values.at(lane),
            target.at(&positions[lane], &mut gradient),
            tolerance,
            "batched value",
        );
        slopes.iter().zip(gradient).for_each(|(found, expected)| {
            assert_near(found.at(lane), expected, tolerance, "batched gradient")
        });
    }
}

/// Panics unless updating one parameter at a time tracks the full log-likelihood.
pub fn check_coordinates(posterior: &Posterior) {
    let likelihood = posterior.likelihood;
    let size = likelihood.model.parameters();
    let mut theta: Vec<Pack> = lanes::gather(&positions(size, f64::LANES));
    let value = |theta: &[Pack]| likelihood.evaluate(theta, Want::Value, &mut []);
    let mut coordinates = likelihood.model.coordinates(likelihood.problem, &theta);
    for parameter in (0..size).chain(0..size) {
        let step = Pack::from_fn(|lane| 0.1 * ((parameter + lane) as f64).cos());
        let mut moved = theta.clone();
        moved[parameter] += step;
        let (found, expected) =
            (coordinates.propose(parameter, step), value(&moved) - value(&theta));
        (0..f64::LANES).for_each(|lane| assert_near(found[lane], expected[lane], 1e-9, "change"));
        let accepted = Pack::from_fn(|lane| f64::from(!(parameter + lane).is_multiple_of(3)));
        coordinates.settle(accepted);
        theta[parameter] += step * accepted;
    }
}
