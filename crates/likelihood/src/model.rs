//! What a model must define: parameters to linear outputs, and gradients back.

use std::ops::Range;

use design::{BLOCK_ROWS, Block, Matrix};
use faer::Mat;
use lanes::{Level, Pack, Real};

use crate::{Coordinates, Problem};

/// How much of the scratch space is in use, and the vector path to work on it with.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    /// The slots in use.
    pub count: usize,
    /// The vector path.
    pub level: Level,
}

impl Slots {
    /// Those that a block's products fill.
    pub fn of<T: Real>(block: &Block) -> Self {
        Self { count: block.slots::<T>(), level: block.level() }
    }
}

/// What a model does with the matrix's products, in one precision. By default they are its outputs.
///
/// `upper` holds the parameters that do not multiply the matrix. `scratch` starts with the
/// outputs and ends with the products, each as slot, then unit.
pub trait Layers<T: Real> {
    /// Computes the outputs from the products.
    fn forward(&self, _slots: Slots, _upper: &[Pack<T>], _scratch: &mut [Pack<T>]) {}

    /// Once the outputs have been replaced by the derivatives in them, does the same for the
    /// products, and adds to the gradient in `upper`.
    fn backward(
        &self,
        _slots: Slots,
        _upper: &[Pack<T>],
        _scratch: &mut [Pack<T>],
        _gradient: &mut [Pack<T>],
    ) {
    }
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

/// A map from parameters and predictors to linear outputs. Its first parameters multiply the
/// matrix, and are laid out as term, then unit.
pub trait Model: Layers<f32> + Layers<f64> + Sync {
    /// The number of parameters.
    fn parameters(&self) -> usize;

    /// The units that multiply the matrix.
    fn width(&self) -> usize;

    /// The packs of scratch space that a block needs.
    fn scratch(&self) -> usize;

    /// Where the matrix's products stand in the scratch space.
    fn products(&self) -> Range<usize> {
        self.scratch() - BLOCK_ROWS * self.width()..self.scratch()
    }

    /// Puts a block's outputs under each lane's parameters at the start of `scratch`.
    fn predict(&self, block: &Block, theta: &[Pack], scratch: &mut [Pack]) {
        block.times(theta, self.width(), &mut scratch[self.products()]);
        let upper = &theta[block.terms() * self.width()..self.parameters()];
        self.forward(Slots::of::<f64>(block), upper, scratch);
    }

    /// Roughly the vector operations in one gradient.
    fn work(&self, matrix: &Matrix) -> usize;

    /// The Fisher information at σ = 1, averaged over parameter vectors, in blocks that hold
    /// each parameter once. It may be approximate: it only preconditions.
    fn curvature(&self, problem: &Problem, thetas: &[Vec<f64>]) -> Vec<CurvatureBlock>;

    /// What it takes to change one parameter at a time, starting from `theta`.
    fn coordinates<'a>(&'a self, problem: &'a Problem, theta: &[Pack])
    -> Box<dyn Coordinates + 'a>;
}
