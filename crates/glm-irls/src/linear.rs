//! The linear model's outputs, information and coordinate updates.

use design::{BLOCK_ROWS, Block, Matrix};
use faer::{Mat, MatRef};
use lanes::{Pack, Real, dispatch};
use likelihood::{
    Coordinates, CurvatureBlock, Layers, Likelihood, Model, OutputCache, Problem, TouchedRows,
};
use rayon::prelude::*;

/// Outputs that are the matrix times the parameters, which are laid out as term, then output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    /// The number of terms, the intercept included.
    pub terms: usize,
    /// The number of linear outputs.
    pub outputs: usize,
}

impl Linear {
    /// The linear model of a problem.
    pub fn of(problem: &Problem) -> Self {
        Self { terms: problem.matrix.terms(), outputs: problem.family.outputs() }
    }

    /// Its likelihood on a problem.
    pub fn on<'a>(&'a self, problem: &'a Problem) -> Likelihood<'a> {
        Likelihood { problem, model: self }
    }
}

impl<T: Real> Layers<T> for Linear {
    fn forward(&self, block: &Block, theta: &[Pack<T>], scratch: &mut [Pack<T>]) {
        block.times(theta, self.outputs, scratch);
    }

    fn backward(
        &self,
        block: &Block,
        _: &[Pack<T>],
        scratch: &mut [Pack<T>],
        gradient: &mut [Pack<T>],
    ) {
        block.add_transpose_times(scratch, self.outputs, gradient);
    }
}

impl Model for Linear {
    fn parameters(&self) -> usize {
        self.terms * self.outputs
    }

    fn scratch(&self) -> usize {
        BLOCK_ROWS * self.outputs
    }

    fn work(&self, matrix: &Matrix) -> usize {
        2 * matrix.entries() * self.outputs
    }

    fn curvature(&self, problem: &Problem, thetas: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        let means: Vec<_> = thetas.par_iter().map(|theta| means(problem, theta)).collect();
        vec![CurvatureBlock {
            indices: (0..self.parameters()).collect(),
            matrix: information(problem, &means),
        }]
    }

    fn coordinates<'a>(
        &'a self,
        problem: &'a Problem,
        theta: &[Pack],
    ) -> Box<dyn Coordinates + 'a> {
        let mut outputs = Pack::zeros(problem.matrix.padded_rows() * self.outputs);
        for (block, outputs) in outputs.chunks_mut(self.scratch()).enumerate() {
            problem.matrix.block(block, design::Spread::Chains).times(theta, self.outputs, outputs);
        }
        let cache = OutputCache::new(problem, outputs);
        Box::new(LinearCoordinates {
            problem,
            cache,
            terms: TouchedRows::of_terms(problem),
            last_term: 0,
        })
    }
}

/// Each stored row's linear outputs, offsets included.
pub(crate) fn outputs(problem: &Problem, theta: &[f64]) -> Vec<f64> {
    let width = problem.family.outputs();
    let mut eta = problem.matrix.times(theta, width);
    for (row, eta) in eta.chunks_mut(width).enumerate() {
        eta.iter_mut().for_each(|eta| *eta += problem.offset(row));
    }
    eta
}

/// Each stored row's mean outputs.
pub(crate) fn means(problem: &Problem, theta: &[f64]) -> Vec<f64> {
    problem.family.means(&outputs(problem, theta))
}

/// The Fisher information at σ = 1, averaged over several sets of [`means`].
pub(crate) fn information(problem: &Problem, means: &[Vec<f64>]) -> Mat<f64> {
    let (family, share) = (problem.family, (means.len() as f64).recip());
    weighted_gram(problem, |a, b| {
        let mut weights = vec![0.0; problem.weights().len()];
        for means in means {
            for ((sum, mean), weight) in
                weights.iter_mut().zip(means.chunks_exact(family.outputs())).zip(problem.weights())
            {
                *sum += share * weight * family.covariance(mean, a, b);
            }
        }
        weights
    })
}

/// Σ over rows of xxᵀ ⊗ W, where `weights(a, b)` gives entry a, b of each row's symmetric W.
pub(crate) fn weighted_gram(
    problem: &Problem,
    weights: impl Fn(usize, usize) -> Vec<f64> + Sync,
) -> Mat<f64> {
    let Linear { terms, outputs } = Linear::of(problem);
    if outputs == 1 {
        return problem.matrix.gram(&weights(0, 0));
    }
    let grams: Vec<_> =
        pairs(outputs).into_par_iter().map(|(a, b)| problem.matrix.gram(&weights(a, b))).collect();
    let mut joint = Mat::zeros(terms * outputs, terms * outputs);
    for (column, (right, b)) in
        (0..terms).flat_map(|term| (0..outputs).map(move |b| (term, b))).enumerate()
    {
        for a in 0..outputs {
            let entries = joint.col_as_slice_mut(column)[a..].iter_mut().step_by(outputs);
            entries
                .zip(grams[pair_number(a, b)].col_as_slice(right))
                .for_each(|(entry, &x)| *entry = x);
        }
    }
    joint
}

/// The unordered pairs of outputs, in the order of [`pair_number`].
fn pairs(outputs: usize) -> Vec<(usize, usize)> {
    (0..outputs).flat_map(|a| (0..=a).map(move |b| (a, b))).collect()
}

fn pair_number(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// The covariance of each stored row's outputs, given that of the parameters.
#[derive(Debug)]
pub struct OutputCovariances(Vec<Vec<f64>>);

impl OutputCovariances {
    /// For parameters laid out as term, then output.
    pub fn new(matrix: &Matrix, covariance: MatRef<f64>) -> Self {
        let (terms, outputs) = (matrix.terms(), covariance.nrows() / matrix.terms());
        let forms = |(a, b)| {
            let between = Mat::from_fn(terms, terms, |left, right| {
                covariance[(left * outputs + a, right * outputs + b)]
            });
            matrix.quadratic_forms(between.as_ref())
        };
        Self(pairs(outputs).into_par_iter().map(forms).collect())
    }

    /// The covariance of outputs `a` and `b` in a stored row.
    pub fn at(&self, row: usize, a: usize, b: usize) -> f64 {
        self.0[pair_number(a, b)][row]
    }
}

struct LinearCoordinates<'a> {
    problem: &'a Problem,
    cache: OutputCache<'a>,
    terms: Vec<TouchedRows>,
    last_term: usize,
}

impl Coordinates for LinearCoordinates<'_> {
    fn propose(&mut self, parameter: usize, step: Pack) -> Pack {
        let outputs = self.problem.family.outputs();
        self.last_term = parameter / outputs;
        let touched = &self.terms[self.last_term];
        self.cache.begin(touched);
        let moved = self.cache.proposed[parameter % outputs..].iter_mut().step_by(outputs);
        dispatch!(self.problem.matrix.level(), _ => {
            for (eta, &x) in moved.zip(&touched.values) {
                *eta += step * x;
            }
        });
        self.cache.change(touched)
    }

    fn settle(&mut self, accepted: Pack) {
        self.cache.settle(&self.terms[self.last_term], accepted);
    }
}
