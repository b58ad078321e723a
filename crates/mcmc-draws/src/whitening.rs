//! The change of coordinates that makes a posterior roughly standard normal. It changes how
//! chains move, never what they sample.

use design::Operator;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Col, Mat, Par, Side};
use lanes::{Pack, Real};
use likelihood::{CurvatureBlock, Target};

/// `position = centre + L⁻ᵀ scores`, where LLᵀ is the curvature.
#[derive(Debug)]
pub struct Whitening {
    centre: Vec<f64>,
    /// Each block of the curvature, replaced by its L.
    roots: Vec<CurvatureBlock>,
    forward: Operator,
    backward: Operator,
    stiffest: f64,
}

/// The Cholesky factor, or where rounding defeats it, the root of the diagonal.
fn root(matrix: &Mat<f64>) -> Mat<f64> {
    let diagonal = |a: usize, b: usize| {
        if a != b {
            0.0
        } else if matrix[(a, a)].is_normal() {
            matrix[(a, a)].abs().sqrt()
        } else {
            1.0
        }
    };
    matrix.llt(Side::Lower).map_or_else(
        |_| Mat::from_fn(matrix.nrows(), matrix.ncols(), diagonal),
        |factor| factor.L().to_owned(),
    )
}

impl Whitening {
    /// Centred on the mean of `positions`, with the curvature averaged over them.
    pub fn around(target: &dyn Target, positions: &[Vec<f64>]) -> Self {
        let mean = |at: usize| {
            positions.iter().map(|position| position[at]).sum::<f64>() / positions.len() as f64
        };
        let mut roots = target.curvature(positions);
        let stiffest = roots
            .iter()
            .flat_map(|block| block.matrix.diagonal().column_vector().iter())
            .copied()
            .fold(0.0, f64::max);
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        for CurvatureBlock { indices, matrix } in &mut roots {
            *matrix = root(matrix);
            let mut inverse = Mat::zeros(indices.len(), indices.len());
            invert_lower_triangular(inverse.as_mut(), matrix.as_ref(), Par::Seq);
            for (a, &index) in indices.iter().enumerate() {
                forward.push((
                    index,
                    (a..indices.len()).map(|b| (indices[b], inverse[(b, a)])).collect(),
                ));
                backward.push((index, (0..=a).map(|b| (indices[b], inverse[(a, b)])).collect()));
            }
        }
        let (forward, backward) =
            rayon::join(|| Operator::new(forward), || Operator::new(backward));
        Self {
            centre: (0..target.dimension()).map(mean).collect(),
            roots,
            forward,
            backward,
            stiffest,
        }
    }

    /// The largest curvature along one coordinate.
    pub fn stiffest(&self) -> f64 {
        self.stiffest
    }

    /// The logarithm of the volume that a unit cube of scores takes up.
    pub(crate) fn ln_volume(&self) -> f64 {
        let pivots =
            self.roots.iter().flat_map(|root| root.matrix.diagonal().column_vector().iter());
        -pivots.map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// The vector operations in mapping a position and its gradient.
    pub fn work(&self) -> usize {
        self.forward.work() + self.backward.work()
    }

    /// The move in position for a move in scores.
    pub fn displacement<T: Real>(&self, scores: &[Pack<T>], displacement: &mut [Pack<T>]) {
        self.forward.apply(scores, displacement);
    }

    /// The position with the given scores.
    pub fn position<T: Real>(&self, scores: &[Pack<T>], position: &mut [Pack<T>]) {
        self.displacement(scores, position);
        lanes::dispatch!(lanes::level(), simd => {
            for (x, &centre) in position.iter_mut().zip(&self.centre) {
                *x = (x.load(simd) + centre).pack();
            }
        });
    }

    /// The gradient in the scores, from that in the position.
    pub fn pull_back<T: Real>(&self, gradient: &[Pack<T>], force: &mut [Pack<T>]) {
        self.backward.apply(gradient, force);
    }

    /// The scores of a position.
    pub fn scores(&self, position: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; position.len()];
        for CurvatureBlock { indices, matrix } in &self.roots {
            let offsets: Col<f64> =
                indices.iter().map(|&index| position[index] - self.centre[index]).collect();
            for (column, &index) in matrix.col_iter().zip(indices) {
                scores[index] = column.transpose() * &offsets;
            }
        }
        scores
    }
}
