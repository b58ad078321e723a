//! What a model must define: parameters to linear outputs, and gradients back.

use design::{Block, Matrix};
use faer::Mat;
use lanes::{Pack, Real};

use crate::{Coordinates, Problem};

/// A model's two passes over one block of rows, in one precision.
///
/// `scratch` holds [`Model::scratch`] packs and starts with the outputs, as slot, then output.
pub trait Layers<T: Real> {
    /// Computes the outputs.
    fn forward(&self, block: &Block, theta: &[Pack<T>], scratch: &mut [Pack<T>]);

    /// Adds to `gradient`, once the outputs of a forward pass have been replaced by the
    /// derivatives in them.
    fn backward(
        &self,
        block: &Block,
        theta: &[Pack<T>],
        scratch: &mut [Pack<T>],
        gradient: &mut [Pack<T>],
    );
}

/// The curvature of a log density among some of its coordinates, with the sign that is positive
/// at a maximum.
#[derive(Clone, Debug)]
pub struct CurvatureBlock {
    /// The coordinates.
    pub indices: Vec<usize>,
    /// A symmetric matrix over them.
    pub matrix: Mat<f64>,
}

impl CurvatureBlock {
    /// The curvature of a coordinate alone.
    pub fn single(index: usize, curvature: f64) -> Self {
        Self { indices: vec![index], matrix: Mat::full(1, 1, curvature) }
    }
}

/// A map from parameters and predictors to linear outputs.
pub trait Model: Layers<f32> + Layers<f64> + Sync {
    /// The number of parameters.
    fn parameters(&self) -> usize;

    /// The packs of scratch space that a block needs.
    fn scratch(&self) -> usize;

    /// Roughly the vector operations in one gradient.
    fn work(&self, matrix: &Matrix) -> usize;

    /// The Fisher information at σ = 1, averaged over parameter vectors, in blocks that hold
    /// each parameter once. It may be approximate: it only preconditions.
    fn curvature(&self, problem: &Problem, thetas: &[Vec<f64>]) -> Vec<CurvatureBlock>;

    /// What it takes to change one parameter at a time, starting from `theta`.
    fn coordinates<'a>(&'a self, problem: &'a Problem, theta: &[Pack])
    -> Box<dyn Coordinates + 'a>;
}
