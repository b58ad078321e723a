//! Gradients, coordinate updates and curvature for every shape, and training on a known function.

use design::{Columns, Dataset};
use likelihood::testing::{FAMILIES, check_coordinates, check_gradient, simulate, slope};
use likelihood::{Family, Likelihood, Model, Posterior, Prior, Problem, map_outputs};

use crate::*;

fn shapes() -> [Shape; 3] {
    [
        (vec![13], Activation::Sigmoid, false),
        (vec![7, 2], Activation::Tanh, true),
        (vec![3, 4, 2], Activation::Relu, true),
    ]
    .map(|(hidden, activation, output_bias)| Shape { hidden, activation, output_bias })
}

#[test]
fn gradients_match_finite_differences_on_every_path() {
    for (family, shape) in
        FAMILIES.into_iter().flat_map(|family| shapes().map(|shape| (family, shape)))
    {
        let data = Dataset {
            offset: Some((0..41).map(|row| f64::from(row) / 99.0).collect()),
            ..simulate(family, 41, 1)
        };
        for (_, level) in lanes::paths() {
            let problem = Problem::new(&data, family, true).on_path(level);
            let network = Network::new(&shape, problem.matrix.terms(), family);
            let prior = Prior::normal(network.beliefs(1.0));
            let posterior = Posterior {
                likelihood: Likelihood { problem: &problem, model: &network },
                prior: &prior,
            };
            check_gradient(&posterior);
            check_coordinates(&posterior);
        }
    }
}

#[test]
fn the_papers_network_has_456_weights() {
    let shape = Shape { hidden: vec![12], activation: Activation::Sigmoid, output_bias: false };
    assert_eq!(Network::new(&shape, 37, Family::Binomial).parameters(), 456);
}

#[test]
fn gaussian_curvature_is_the_square_of_the_jacobian() {
    let problem = Problem::new(&simulate(Family::Gaussian, 90, 1), Family::Gaussian, true);
    let network = Network::new(&shapes()[1], problem.matrix.terms(), Family::Gaussian);
    let theta: Vec<f64> = (0..network.parameters()).map(|at| (at as f64).sin()).collect();
    let outputs =
        |theta: &[f64]| map_outputs(&network, &problem.matrix, 1, &[theta], |_, eta| eta[0]);
    let jacobian = faer::Mat::from_fn(90, theta.len(), |row, at| {
        slope(|theta| outputs(theta)[row], &theta, at)
    });
    let expected = jacobian.transpose() * &jacobian;
    for block in network.curvature(&problem, &[theta]) {
        let within = faer::Mat::from_fn(block.indices.len(), block.indices.len(), |a, b| {
            expected[(block.indices[a], block.indices[b])]
        });
        assert!((block.matrix - within).norm_max() < 1e-6);
    }
}

#[test]
fn both_methods_learn_a_curve_in_the_millions_from_inputs_on_unlike_scales() {
    let rows = 600;
    let (a, b): (Vec<f64>, Vec<f64>) =
        (0..rows).map(|row| (f64::from(row * row).sin() * 2.0, f64::from(row * 3).cos())).unzip();
    let y = a.iter().zip(&b).map(|(a, b)| 5e6 + 2e6 * (a.sin() + b * b)).collect();
    let x = Columns::dense(
        rows as usize,
        [a.iter().map(|a| a * 1e-6).collect(), b.iter().map(|b| 1e9 + b * 1e5).collect()],
    );
    let data = Dataset::new(x, y);
    let problem = Problem::new(&data, Family::Gaussian, true);
    let network = Network::new(
        &Shape { hidden: vec![12], activation: Activation::Sigmoid, output_bias: true },
        3,
        Family::Gaussian,
    );
    let prior = Prior::normal(network.beliefs(1.0));
    for fit in
        [train_map(&network, &data, &problem, &prior, 1), train_mle(&network, &data, &problem, 1)]
    {
        let unexplained = -2.0
            * Likelihood { problem: &problem, model: &network }.value(&fit.theta)
            / f64::from(rows);
        assert!(
            unexplained < 0.02 && fit.stop != Stop::Unfinished,
            "{unexplained} after {:?}",
            fit.stop
        );
    }
}

#[test]
fn a_table_of_counts_is_trained_to_its_cells_shares() {
    let x = Columns::dense(
        8,
        [
            vec![0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0],
            vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0],
        ],
    );
    let weights = Some(vec![900.0, 100.0, 200.0, 800.0, 300.0, 700.0, 900.0, 100.0]);
    let data = Dataset { weights, ..Dataset::new(x, [0.0, 1.0].repeat(4)) };
    let problem = Problem::new(&data, Family::Binomial, true);
    let network = Network::new(&shapes()[0], 3, Family::Binomial);
    let entropy = |p: f64| -1000.0 * (p * p.ln() + (1.0 - p) * (1.0 - p).ln());
    let saturated = -[0.1, 0.8, 0.7, 0.1].map(entropy).iter().sum::<f64>();
    for seed in 1..4 {
        let found = train_mle(&network, &data, &problem, seed).log_likelihood;
        assert!(found > 1.03 * saturated, "{found} against {saturated}");
    }
}
