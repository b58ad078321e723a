//! The Gibbs steps of the hierarchical prior: u ~ N(μ, Σ), μ ~ N(0, I), Σ ~ Inverse-Wishart(I, p).

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Accum, Col, Mat, Par, Side};
use mcmc_draws::Stream;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

/// One chain's μ and Σ⁻¹.
#[derive(Debug)]
pub(crate) struct Hierarchy {
    pub(crate) mean: Col<f64>,
    pub(crate) precision: Mat<f64>,
    /// The distributions on the diagonal of Bartlett's factor.
    diagonals: Vec<ChiSquared<f64>>,
    rng: Stream,
}

impl Hierarchy {
    /// Starts with μ at the chain's first scores.
    pub(crate) fn new(scores: Col<f64>, rng: Stream) -> Self {
        Self::with_freedom(scores.nrows() + 1, scores, rng)
    }

    fn with_freedom(freedom: usize, mean: Col<f64>, rng: Stream) -> Self {
        let size = mean.nrows();
        let diagonals = (0..size)
            .map(|at| {
                ChiSquared::new((freedom - at) as f64).expect("the degrees of freedom are positive")
            })
            .collect();
        Self { mean, precision: Mat::identity(size, size), diagonals, rng }
    }

    pub(crate) fn update(&mut self, scores: &Col<f64>) {
        self.draw_precision(&(scores - &self.mean));
        self.draw_mean(scores);
    }

    /// Σ ~ Inverse-Wishart(I + ddᵀ, p + 1), drawn as its Wishart inverse by Bartlett's decomposition.
    fn draw_precision(&mut self, deviation: &Col<f64>) {
        let size = deviation.nrows();
        let mut root = Mat::zeros(size, size);
        for (at, diagonal) in self.diagonals.iter().enumerate() {
            let column = &mut root.col_as_slice_mut(at)[at..];
            column[0] = self.rng.sample(diagonal).sqrt();
            column[1..].fill_with(|| self.rng.sample(StandardNormal));
        }
        // I − c ddᵀ is the symmetric root of (I + ddᵀ)⁻¹.
        let stretch = (1.0 + deviation.squared_norm_l2()).sqrt();
        let along = deviation.transpose() * &root;
        matmul(
            &mut root,
            Accum::Add,
            deviation,
            along,
            -(stretch * (stretch + 1.0)).recip(),
            Par::Seq,
        );
        matmul(&mut self.precision, Accum::Replace, &root, root.transpose(), 1.0, Par::Seq);
    }

    /// μ ~ N((Σ⁻¹ + I)⁻¹ Σ⁻¹u, (Σ⁻¹ + I)⁻¹).
    fn draw_mean(&mut self, scores: &Col<f64>) {
        let mut joint = self.precision.clone();
        joint.diagonal_mut().column_vector_mut().iter_mut().for_each(|x| *x += 1.0);
        // Scores that have overflowed leave μ where it is, and the run fails its checks.
        let Ok(factor) = joint.llt(Side::Lower) else { return };
        self.mean = &self.precision * scores;
        solve_lower_triangular_in_place(factor.L(), self.mean.as_mat_mut(), Par::Seq);
        self.mean.iter_mut().for_each(|x| *x += self.rng.sample::<f64, _>(StandardNormal));
        solve_upper_triangular_in_place(factor.L().transpose(), self.mean.as_mat_mut(), Par::Seq);
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::DenseSolveCore;
    use faer::{col, mat};

    use super::*;

    const DRAWS: usize = 100_000;

    #[test]
    fn inverse_wishart_draws_have_the_textbook_mean_and_variance() {
        let (deviation, freedom, p) = (col![1.0, -2.0, 0.5], 20.0, 3.0);
        let scale = Mat::<f64>::identity(3, 3) + &deviation * deviation.transpose();
        let mut hierarchy =
            Hierarchy::with_freedom(freedom as usize, Col::zeros(3), mcmc_draws::stream(1, 0));
        let draws: Vec<Mat<f64>> = (0..DRAWS)
            .map(|_| {
                hierarchy.draw_precision(&deviation);
                hierarchy.precision.partial_piv_lu().inverse()
            })
            .collect();
        for (a, b) in [(0, 0), (1, 1), (1, 0), (2, 1)] {
            let spare: f64 = freedom - p;
            let mean = scale[(a, b)] / (spare - 1.0);
            let variance = ((spare + 1.0) * scale[(a, b)].powi(2)
                + (spare - 1.0) * scale[(a, a)] * scale[(b, b)])
                / (spare * (spare - 1.0).powi(2) * (spare - 3.0));
            let moment = |power| {
                draws.iter().map(|draw| (draw[(a, b)] - mean).powi(power)).sum::<f64>()
                    / DRAWS as f64
            };
            assert!(moment(1).abs() < 4.0 * (variance / DRAWS as f64).sqrt(), "mean of {a}, {b}");
            assert!(
                (moment(2) - variance).abs() < 4.0 * (moment(4) / DRAWS as f64).sqrt(),
                "variance of {a}, {b}"
            );
        }
    }

    #[test]
    fn the_mean_has_the_inverse_of_the_summed_precisions_as_its_covariance() {
        let mut hierarchy = Hierarchy::new(Col::zeros(2), mcmc_draws::stream(1, 0));
        hierarchy.precision = mat![[2.0, 1.0], [1.0, 2.0]];
        let (mut sum, mut squares) = (Col::<f64>::zeros(2), Mat::<f64>::zeros(2, 2));
        for _ in 0..DRAWS {
            hierarchy.draw_mean(&col![8.0, 0.0]);
            let deviation = &hierarchy.mean - col![5.0, 1.0];
            squares += &deviation * deviation.transpose();
            sum += deviation;
        }
        assert!(sum.norm_max() / (DRAWS as f64) < 0.008);
        assert!(
            (squares / DRAWS as f64 - mat![[0.375, -0.125], [-0.125, 0.375]]).norm_max() < 0.007
        );
    }
}
