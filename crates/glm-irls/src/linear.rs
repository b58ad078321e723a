//! The linear model's outputs, information and coordinate updates.

use std::f64::consts::FRAC_PI_8;

use design::{BLOCK_ROWS, Matrix};
use faer::{Mat, MatRef, Scale};
use lanes::{Pack, Real, dispatch};
use likelihood::{
    Coordinates, CurvatureBlock, Family, Layers, Likelihood, Model, OutputCache, Problem,
    TouchedRows, dot, map_outputs,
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

impl<T: Real> Layers<T> for Linear {}

impl Model for Linear {
    fn parameters(&self) -> usize {
        self.terms * self.outputs
    }

    fn width(&self) -> usize {
        self.outputs
    }

    fn scratch(&self) -> usize {
        BLOCK_ROWS * self.outputs
    }

    fn work(&self, matrix: &Matrix) -> usize {
        2 * matrix.entries() * self.outputs
    }

    fn curvature(&self, problem: &Problem, thetas: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        let matrix = match thetas {
            [theta] => information(problem, &means(problem, theta)),
            _ => smoothed_information(problem, thetas),
        };
        vec![CurvatureBlock { indices: (0..self.parameters()).collect(), matrix }]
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

/// The Fisher information at σ = 1, given each row's [`means`].
pub(crate) fn information(problem: &Problem, means: &[f64]) -> Mat<f64> {
    information_with(problem, means, problem.weights())
}

fn information_with(problem: &Problem, means: &[f64], weights: &[f64]) -> Mat<f64> {
    let (family, outputs) = (problem.family, problem.family.outputs());
    // Under the constant prediction, where searches start, one Gram matrix serves every pair of outputs.
    if means.chunks(outputs).take(problem.matrix.rows()).all(|mean| *mean == means[..outputs]) {
        return constant_information(problem.matrix.gram(weights), family, &means[..outputs]);
    }
    weighted_gram(problem, |a, b| {
        means
            .chunks_exact(family.outputs())
            .zip(weights)
            .map(|(mean, weight)| weight * family.covariance(mean, a, b))
            .collect()
    })
}

/// The information when every row has the same `mean`.
pub(crate) fn constant_information(mut gram: Mat<f64>, family: Family, mean: &[f64]) -> Mat<f64> {
    // A Kronecker product with a single number is far slower than scaling in place.
    if mean.len() == 1 {
        gram *= Scale(family.covariance(mean, 0, 0));
        return gram;
    }
    gram.kron(Mat::from_fn(mean.len(), mean.len(), |a, b| family.covariance(mean, a, b)))
}

/// The information averaged over a posterior, of which `thetas` are a few draws.
///
/// A row whose class is all but certain is a wall that few draws touch, so a plain average would
/// miss it, and every step would then have to be short enough to bounce off it. Instead each
/// row's outputs are taken as normal, and softened as in MacKay's (1992) moderated output.
fn smoothed_information(problem: &Problem, thetas: &[Vec<f64>]) -> Mat<f64> {
    let (model, matrix, count) = (Linear::of(problem), &problem.matrix, thetas.len() as f64);
    let mean: Vec<f64> = (0..model.parameters())
        .map(|at| thetas.iter().map(|theta| theta[at]).sum::<f64>() / count)
        .collect();
    let (mut eta, mut weights) = (outputs(problem, &mean), problem.weights().to_vec());
    if problem.family.classes().is_some() {
        let deviations: Vec<Vec<f64>> = thetas
            .iter()
            .map(|theta| theta.iter().zip(&mean).map(|(x, mean)| x - mean).collect())
            .collect();
        let deviations: Vec<&[f64]> = deviations.iter().map(Vec::as_slice).collect();
        let variances = map_outputs(&model, matrix, model.outputs, &deviations, |_, eta| {
            dot(eta, eta) / eta.len() as f64
        });

        for (row, (eta, weight)) in
            eta.chunks_mut(model.outputs).zip(&mut weights).enumerate().take(matrix.rows())
        {
            let softness = (1.0 + FRAC_PI_8 * variances[matrix.source_row(row)]).sqrt().recip();
            eta.iter_mut().for_each(|eta| *eta *= softness);
            // The average would scale by the softness itself. Its root leans towards the wall's own
            // stiffness, which is what limits the step.
            *weight *= softness.sqrt();
        }
    }
    information_with(problem, &problem.family.means(&eta), &weights)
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
            if outputs == 1 {
                return matrix.quadratic_forms(covariance);
            }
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
        dispatch!(self.problem.matrix.level(), simd => {
            for (eta, &x) in moved.zip(&touched.values) {
                *eta = (step.load(simd) * x + eta.load(simd)).pack();
            }
        });
        self.cache.change(touched)
    }

    fn settle(&mut self, accepted: Pack) {
        self.cache.settle(&self.terms[self.last_term], accepted);
    }
}
