//! Trains a network with one hidden layer on simulated rows.

use likelihood::{Family, Prior, Problem, testing};
use mlp_backprop::{Activation, Network, Shape, train_map};

fn main() {
    let data = testing::simulate(Family::Binomial, 500, 1);
    let problem = Problem::new(&data, Family::Binomial, true);
    let shape = Shape { hidden: vec![12], activation: Activation::Sigmoid, output_bias: true };
    let network = Network::new(&shape, problem.matrix.terms(), problem.family);
    let fit = train_map(&network, &data, &problem, &Prior::normal(network.beliefs(1.0)), 1);
    println!("log-likelihood {:.1} after {} steps", fit.log_likelihood, fit.iterations);
}
