//! The Gauss-Newton curvature of a network, estimated from rows paired with parameter vectors.

use std::ops::Range;

use design::{BLOCK_ROWS, Spread};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Col, Mat, Par, Side};
use lanes::{Pack, Real};
use likelihood::{CurvatureBlock, Family, Layers, Model, Problem, Slots};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::Network;

/// Each row is paired with as many parameter vectors as it takes to have this many pairs.
const PAIRS: usize = 2500;
/// The products that one estimate may take, in gradients' worth of work.
const GRADIENTS_PER_ESTIMATE: usize = 150;

/// The coarsest grouping of parameters whose preconditioner costs no more than the gradient:
/// all together, or each unit's incoming weights, or each alone.
fn groups(network: &Network, problem: &Problem, pairs: usize) -> Vec<Vec<usize>> {
    let work = network.work(&problem.matrix);
    let by_unit = network.layers.iter().flat_map(|layer| {
        (0..layer.units).map(|unit| layer.parameters().skip(unit).step_by(layer.units).collect())
    });
    let affordable = |groups: &Vec<Vec<usize>>| {
        let products: usize = groups.iter().map(|group| group.len().pow(2)).sum();
        products <= work / 2 && products * pairs / 16 <= GRADIENTS_PER_ESTIMATE * work
    };
    let alone = || (0..network.parameters()).map(|parameter| vec![parameter]).collect();
    [vec![(0..network.parameters()).collect()], by_unit.collect()]
        .into_iter()
        .find(affordable)
        .unwrap_or_else(alone)
}

pub(crate) fn gauss_newton(
    network: &Network,
    problem: &Problem,
    thetas: &[Vec<f64>],
) -> Vec<CurvatureBlock> {
    let per_row = PAIRS.div_ceil(problem.matrix.rows()).min(f64::LANES);
    let groups = groups(network, problem, per_row * problem.matrix.rows());
    let mut places = vec![0; network.parameters()];
    groups.iter().flatten().enumerate().for_each(|(place, &parameter)| places[parameter] = place);
    let estimate = Estimate {
        network,
        problem,
        per_row,
        groups: &groups,
        places,
        batches: thetas.chunks(f64::LANES).map(lanes::gather).collect(),
    };
    let blocks = problem.matrix.all_blocks().end;
    let halves: Vec<_> = [0..blocks / 2, blocks / 2..blocks]
        .into_par_iter()
        .map(|blocks| estimate.lower_triangles(blocks))
        .collect();
    let block = |(at, indices): (usize, &Vec<usize>)| {
        let entry = |a: usize, b: usize| {
            halves.iter().map(|sums| sums[at][(a.max(b), a.min(b))]).sum::<f64>() / per_row as f64
        };
        CurvatureBlock {
            indices: indices.clone(),
            matrix: Mat::from_fn(indices.len(), indices.len(), entry),
        }
    };
    groups.iter().enumerate().map(block).collect()
}

struct Estimate<'a> {
    network: &'a Network,
    problem: &'a Problem,
    per_row: usize,
    groups: &'a [Vec<usize>],
    /// Where each parameter stands once the groups are laid end to end.
    places: Vec<usize>,
    batches: Vec<Vec<Pack>>,
}

impl Estimate<'_> {
    fn lower_triangles(&self, blocks: Range<usize>) -> Vec<Mat<f64>> {
        let mut sums: Vec<_> =
            self.groups.iter().map(|group| Mat::zeros(group.len(), group.len())).collect();
        let mut gradients = Mat::zeros(self.places.len(), BLOCK_ROWS * self.per_row);
        for number in blocks {
            gradients.fill(0.0);
            self.fill_gradients(number, &mut gradients);
            let mut first = 0;
            for sum in &mut sums {
                let own = gradients.subrows(first, sum.nrows());
                first += sum.nrows();
                if own.nrows() == 1 {
                    sum[(0, 0)] += own.row(0).iter().map(|x| x * x).sum::<f64>();
                } else {
                    let full = BlockStructure::Rectangular;
                    matmul(
                        sum,
                        BlockStructure::TriangularLower,
                        Accum::Add,
                        own,
                        full,
                        own.transpose(),
                        full,
                        1.0,
                        Par::Seq,
                    );
                }
            }
        }
        sums
    }

    /// Each pair's gradient for a random score that has the family's covariance.
    fn fill_gradients(&self, number: usize, gradients: &mut Mat<f64>) {
        let Self { network, problem, .. } = *self;
        let (block, theta) = (
            problem.matrix.block(number, Spread::Chains),
            &self.batches[number % self.batches.len()],
        );
        let pairs: Vec<_> = block
            .rows()
            .enumerate()
            .flat_map(|(slot, row)| {
                (0..self.per_row).map(move |k| (slot, row, (row * self.per_row + k) % f64::LANES))
            })
            .collect();
        let outputs = network.output_layer().units;

        let mut values = Pack::zeros(network.scratch());
        network.predict(&block, theta, &mut values);
        let mut deltas = values.clone();
        let means = &mut values[..block.slots::<f64>() * outputs];
        problem.add_offset(&block, means);
        problem.family.to_means(block.level(), means);
        let mut rng = Pcg64::seed_from_u64(number as u64);
        for &(slot, row, lane) in &pairs {
            let score = random_score(
                problem.family,
                &lanes::lane(&means[slot * outputs..][..outputs], lane),
                &mut rng,
            );
            deltas[slot * outputs..]
                .iter_mut()
                .zip(score.iter())
                .for_each(|(delta, score)| delta[lane] = score * problem.weights()[row].sqrt());
        }
        let upper = &theta[network.layers[1].first_parameter..];
        network.backward(
            Slots::of::<f64>(&block),
            upper,
            &mut deltas,
            &mut Pack::zeros(upper.len()),
        );

        for (pair, &(slot, row, lane)) in pairs.iter().enumerate() {
            let gradient = gradients.col_as_slice_mut(pair);
            for (depth, layer) in network.layers.iter().enumerate() {
                let deltas = &deltas[layer.first_value + slot * layer.units..][..layer.units];
                let mut fill = |input: usize, x: f64| {
                    let places = &self.places[layer.first_parameter + input * layer.units..];
                    places
                        .iter()
                        .zip(deltas)
                        .for_each(|(&place, delta)| gradient[place] = x * delta[lane]);
                };
                let Some(below) = depth.checked_sub(1).map(|below| &network.layers[below]) else {
                    problem.matrix.for_each_in_row(row, fill);
                    continue;
                };
                let inputs = values[below.first_value + slot * below.units..][..below.units]
                    .iter()
                    .map(|value| value[lane]);
                inputs
                    .chain(layer.bias.then_some(1.0))
                    .enumerate()
                    .for_each(|(input, x)| fill(input, x));
            }
        }
    }
}

/// Random signs times a square root of the covariance, which for one output leaves no noise.
fn random_score(family: Family, mean: &[f64], rng: &mut Pcg64) -> Col<f64> {
    if mean.len() == 1 {
        return Col::full(1, family.covariance(mean, 0, 0).sqrt());
    }
    let covariance = Mat::from_fn(mean.len(), mean.len(), |a, b| {
        family.covariance(mean, a, b) + 1e-12 * f64::from(a == b)
    });
    let signs = Col::from_fn(mean.len(), |_| if rng.random() { 1.0 } else { -1.0 });
    covariance.llt(Side::Lower).map_or_else(|_| Col::zeros(mean.len()), |root| root.L() * signs)
}
