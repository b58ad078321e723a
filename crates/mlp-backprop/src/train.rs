//! Training by L-BFGS on all rows at once.

use design::Dataset;
use likelihood::{Likelihood, Optimum, Posterior, Prior, Problem, Stopping, maximise};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;
use rand_pcg::Pcg64;

use crate::Network;

const MAX_ITERATIONS: usize = 5000;
/// Progress is judged over this many steps.
const WINDOW: usize = 10;
/// A search has levelled off when a window gains less log density than this for each row.
const LEVEL_GAIN: f64 = 1e-4;
/// One row in this many is held out, to choose σ or when to stop.
const HELD_OUT: usize = 5;
/// Training ends when held-out rows have not improved for this many steps, or for as many
/// as it took to reach their best.
const PATIENCE: usize = 30;

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Ten steps gained less than 1e-4 in log density for each row.
    Levelled,
    /// The training loss reached the one at which held-out rows were predicted best.
    HeldOut,
    /// It ran out of steps, or could not take one.
    Unfinished,
}

/// A trained network's weights.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The weights and biases.
    pub theta: Vec<f64>,
    /// The residual standard deviation of the scaled outcome, or 1.
    pub sigma: f64,
    /// The log-likelihood with all constants, in the user's units.
    pub log_likelihood: f64,
    /// The steps taken on all rows.
    pub iterations: usize,
    /// Why it ended.
    pub stop: Stop,
}

/// Uniform weights at the scale of Glorot and Bengio (2010).
fn initial_weights(network: &Network, rng: &mut Pcg64) -> Vec<f64> {
    let reaches = network.layers.iter().flat_map(|layer| {
        layer.parameters().map(|_| (6.0 / (layer.inputs + layer.units) as f64).sqrt())
    });
    reaches.map(|reach| rng.random_range(-reach..reach)).collect()
}

/// Whether `f32` resolves each row's log density far more finely than the stopping rule asks.
/// That of a large count, or of a measurement with little noise, it does not.
fn is_rough(problem: &Problem, sigma: f64) -> bool {
    problem.family.classes().is_some() || (problem.family.has_scale() && sigma > 0.05)
}

/// Climbs until the objective levels off or `proceed` says to stop.
fn climb(
    objective: impl Fn(&[f64], &mut [f64]) -> f64,
    start: Vec<f64>,
    count: f64,
    mut proceed: impl FnMut(&Optimum) -> bool,
) -> (Optimum, Stop) {
    let (mut values, mut stop) = (Vec::new(), Stop::Unfinished);
    let watch = |best: &Optimum| {
        values.push(best.value);
        if !proceed(best) {
            stop = Stop::HeldOut;
        } else if values.len() > 2 * WINDOW
            && best.value - values[values.len() - 1 - WINDOW] < LEVEL_GAIN * count
        {
            stop = Stop::Levelled;
        }
        stop == Stop::Unfinished
    };
    // This sizes only the first step: later ones scale themselves.
    let precondition = |gradient: &[f64]| gradient.iter().map(|slope| slope / count).collect();
    let stopping = Stopping { gain: 1e-12, iterations: MAX_ITERATIONS };
    let best = maximise(&objective, Optimum::at(&objective, start), precondition, stopping, watch);
    let stop = if best.converged { Stop::Levelled } else { stop };
    (best, stop)
}

/// The rows split at random into a part to train on and a part held out, both scaled like the
/// whole. `None` if there are too few.
fn split(data: &Dataset, whole: &Problem, rng: &mut Pcg64) -> Option<[Problem; 2]> {
    let mut held_out = vec![0.0; data.x.rows];
    if let Some(weights) = &data.weights {
        // A row with a count is divided as its copies would be.
        for (held, &weight) in held_out.iter_mut().zip(weights) {
            *held =
                rng.sample(Binomial::new(weight as u64, (HELD_OUT as f64).recip()).ok()?) as f64;
        }
    } else {
        let mut rows: Vec<usize> = (0..data.x.rows).collect();
        rows.shuffle(rng);
        rows[..data.x.rows / HELD_OUT].iter().for_each(|&row| held_out[row] = 1.0);
    }
    let kept = held_out.iter().enumerate().map(|(row, held)| data.weight(row) - held).collect();
    let part = |shares: Vec<f64>| {
        let (rows, weights): (Vec<usize>, Vec<f64>) =
            shares.into_iter().enumerate().filter(|&(_, share)| share > 0.0).unzip();
        let part =
            Dataset { weights: data.weights.is_some().then_some(weights), ..data.take(&rows) };
        (!rows.is_empty()).then(|| Problem::in_units(&part, whole.family, whole.units.clone()))
    };
    Some([part(kept)?, part(held_out)?])
}

fn residual_sd(likelihood: Likelihood, theta: &[f64]) -> f64 {
    (-2.0 * likelihood.value(theta) / likelihood.problem.count).sqrt().max(1e-6)
}

fn trained(likelihood: Likelihood, (best, stop): (Optimum, Stop), sigma: f64) -> Trained {
    let log_likelihood =
        likelihood.problem.full_log_likelihood(likelihood.value(&best.theta), sigma);
    Trained { theta: best.theta, sigma, log_likelihood, iterations: best.iterations, stop }
}

/// A mode of the posterior. `problem` must be `data`, scaled with an intercept.
///
/// A gaussian's σ is the error on held-out rows, from repeated fits that each use the last one's.
pub fn train_map(
    network: &Network,
    data: &Dataset,
    problem: &Problem,
    prior: &Prior,
    seed: u64,
) -> Trained {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut theta = initial_weights(network, &mut rng);
    let mode = |problem: &Problem, start, sigma| {
        let posterior = Posterior { likelihood: Likelihood { problem, model: network }, prior };
        climb(
            |theta, gradient| {
                if is_rough(problem, sigma) {
                    posterior.given_sigma::<f32>(theta, sigma, gradient)
                } else {
                    posterior.given_sigma::<f64>(theta, sigma, gradient)
                }
            },
            start,
            problem.count,
            |_| true,
        )
    };
    let mut sigma = 1.0;
    if let Some([kept, held_out]) =
        problem.family.has_scale().then(|| split(data, problem, &mut rng)).flatten()
    {
        // Starting below the outcome's own spread keeps the prior from switching every unit off.
        sigma = 0.5;
        for _ in 0..5 {
            theta = mode(&kept, theta, sigma).0.theta;
            let used = std::mem::replace(
                &mut sigma,
                residual_sd(Likelihood { problem: &held_out, model: network }, &theta),
            );
            if sigma > 0.8 * used {
                break;
            }
        }
    }
    trained(Likelihood { problem, model: network }, mode(problem, theta, sigma), sigma)
}

/// Unpenalised training. `problem` must be `data`, scaled with an intercept.
///
/// A network can usually fit its rows perfectly, and then has no maximum-likelihood weights. So a
/// first run finds the training loss at which held-out rows are predicted best, and a second run
/// on all rows stops at that loss.
pub fn train_mle(network: &Network, data: &Dataset, problem: &Problem, seed: u64) -> Trained {
    let mut rng = Pcg64::seed_from_u64(seed);
    let (mut start, mut goal) = (initial_weights(network, &mut rng), f64::INFINITY);
    let unpenalised = |problem: &Problem, start, proceed: &mut dyn FnMut(&Optimum) -> bool| {
        climb(
            |theta, gradient| {
                let likelihood = Likelihood { problem, model: network };
                if is_rough(problem, 1.0) {
                    likelihood.at_in::<f32>(theta, gradient)
                } else {
                    likelihood.at(theta, gradient)
                }
            },
            start,
            problem.count,
            proceed,
        )
    };
    let mut sigma = 1.0;
    if let Some([kept, held_out]) = split(data, problem, &mut rng) {
        let held_out = Likelihood { problem: &held_out, model: network };
        let (mut best_value, mut best_step) = (f64::NEG_INFINITY, 0);
        unpenalised(&kept, start.clone(), &mut |now| {
            let value = held_out.value(&now.theta);
            if value > best_value {
                (best_value, best_step) = (value, now.iterations);
                (start, goal) = (now.theta.clone(), now.value / kept.count);
            }
            now.iterations < best_step + PATIENCE.max(best_step)
        });
        if problem.family.has_scale() {
            sigma = residual_sd(held_out, &start);
        }
    }
    trained(
        Likelihood { problem, model: network },
        unpenalised(problem, start, &mut |now| now.value / problem.count < goal),
        sigma,
    )
}
