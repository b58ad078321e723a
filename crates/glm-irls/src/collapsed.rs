//! The gaussian linear posterior under a normal prior, in coordinates that make it a product.
//!
//! Given σ the coefficients are normal. So the coordinates are their standard scores, which are
//! independent of everything, and ln σ with the coefficients integrated out. That removes the
//! funnel that samplers otherwise meet when there are about as many terms as rows.

use design::Operator;
use faer::{Col, Mat};
use lanes::{Pack, Real, Simd, Vector, dispatch};
use likelihood::{CurvatureBlock, Density, Prior, ScalePrior, Target, Want};

use crate::reduction::Reduction;

/// One direction in which both the prior and the data's information are diagonal.
#[derive(Clone, Copy, Debug)]
struct Axis {
    singular_value: f64,
    outcome: f64,
}

/// A [`Target`] whose cost does not depend on the number of rows.
#[derive(Debug)]
pub(crate) struct Collapsed {
    axes: Vec<Axis>,
    /// From distances along the axes to coefficients.
    basis: Operator,
    prior_mean: Col<f64>,
    scale_prior: ScalePrior,
    squares: f64,
    count: f64,
}

impl Collapsed {
    /// The posterior when the prior's scores are standard normal.
    pub(crate) fn new(reduction: &Reduction, prior: &Prior) -> Self {
        let terms = reduction.root.ncols();
        let corners = prior.parameters_with(Mat::identity(terms, terms + 1));
        let prior_mean = corners.col(terms).to_owned();
        let prior_root =
            Mat::from_fn(terms, terms, |term, score| corners[(term, score)] - prior_mean[term]);
        let svd =
            (&reduction.root * &prior_root).svd().expect("the SVD of a finite matrix converges");
        let outcomes = svd.U().transpose() * (&reduction.outcome - &reduction.root * &prior_mean);
        Self {
            axes: (0..terms)
                .map(|k| Axis { singular_value: svd.S()[k], outcome: outcomes[k] })
                .collect(),
            basis: Operator::dense((prior_root * svd.V()).as_ref()),
            prior_mean,
            scale_prior: prior.scale,
            squares: reduction.squares,
            count: reduction.count,
        }
    }

    /// The marginal log likelihood of each lane's ln σ, and its derivative.
    #[inline(always)]
    fn marginal<T: Real, S: Simd>(&self, ln_sigma: Vector<T, S>) -> (Vector<T, S>, Vector<T, S>) {
        let variance = (ln_sigma * 2.0).exp();
        let misfit = variance.constant(self.squares) / variance;
        let spare = self.count - self.axes.len() as f64;
        let (mut value, mut slope) = (ln_sigma * -spare - misfit * 0.5, misfit - spare);
        for axis in &self.axes {
            let total = variance + axis.singular_value.powi(2);
            let inverse = total.constant(1.0) / total;
            let surprise = inverse * axis.outcome.powi(2);
            value = value - (total.ln() + surprise) * 0.5;
            slope = slope + variance * inverse * (surprise - 1.0);
        }
        (value, slope)
    }

    /// The log density of each lane's ln σ, and its derivative.
    fn scale_density<T: Real>(&self, ln_sigma: Pack<T>) -> (Pack<T>, Pack<T>) {
        let (mut value, mut slope) = dispatch!(lanes::level(), simd => {
            let (value, slope) = self.marginal(ln_sigma.load(simd));
            (value.pack(), slope.pack())
        });
        for lane in 0..T::LANES {
            let (prior, prior_slope) = self.scale_prior.at(ln_sigma.at(lane));
            value[lane] += T::of(prior);
            slope[lane] += T::of(prior_slope);
        }
        (value, slope)
    }

    /// The position of each mode, highest first: zero scores, and a ln σ at which the marginal
    /// likelihood times its prior peaks. Where the prior and the rows disagree there can be two.
    pub(crate) fn modes(&self) -> Vec<Vec<f64>> {
        const GRID_STEP: f64 = 0.25;
        const MOST_MODES: usize = 3;
        let batches = (-16..8).map(|batch| {
            Pack::<f64>::from_fn(|lane| (f64::from(batch * 8) + lane as f64) * GRID_STEP)
        });
        let scored = batches.flat_map(|points| {
            let values = self.scale_density(points).0;
            (0..f64::LANES).map(move |lane| (points[lane], values[lane]))
        });
        let edge = [(0.0, f64::NEG_INFINITY)];
        let grid: Vec<(f64, f64)> = edge.into_iter().chain(scored).chain(edge).collect();
        let is_peak = |[below, point, above]: &&[(f64, f64); 3]| {
            point.1.total_cmp(&below.1).is_ge() && point.1.total_cmp(&above.1).is_ge()
        };
        let mut peaks: Vec<_> =
            grid.array_windows().filter(is_peak).map(|[_, peak, _]| *peak).collect();
        peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
        let refine = |(mut ln_sigma, _): (f64, f64)| {
            for halving in 1..40 {
                ln_sigma += (GRID_STEP / 2.0_f64.powi(halving))
                    .copysign(self.scale_density(Pack::<f64>::splat(ln_sigma)).1[0]);
            }
            vec![0.0; self.axes.len()].into_iter().chain([ln_sigma]).collect()
        };
        peaks.into_iter().take(MOST_MODES).map(refine).collect()
    }
}

impl<T: Real> Density<T> for Collapsed {
    fn log_density(&self, position: &[Pack<T>], want: Want, gradient: &mut [Pack<T>]) -> Pack<T> {
        let scores = &position[..self.axes.len()];
        let (value, slope) = self.scale_density(position[scores.len()]);
        if want != Want::Value {
            gradient.iter_mut().zip(scores).for_each(|(slope, &score)| *slope = score * -1.0);
            gradient[scores.len()] = slope;
        }
        scores.iter().fold(value, |value, &score| value - score * score * 0.5)
    }
}

impl Target for Collapsed {
    fn dimension(&self) -> usize {
        self.axes.len() + 1
    }

    fn work(&self) -> usize {
        40 * self.dimension() + self.basis.work()
    }

    fn curvature(&self, positions: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        const STEP: f64 = 0.05;
        let last = self.axes.len();
        let bend = |position: &Vec<f64>| {
            let slopes = self
                .scale_density(Pack::<f64>::from_fn(|lane| {
                    position[last] + STEP * (lane as f64 - 0.5)
                }))
                .1;
            (slopes[0] - slopes[1]) / STEP
        };
        let mean = positions.iter().map(bend).sum::<f64>() / positions.len() as f64;
        let scale = CurvatureBlock::single(last, mean.max(self.scale_prior.curvature()));
        (0..last).map(|axis| CurvatureBlock::single(axis, 1.0)).chain([scale]).collect()
    }

    fn parameters(&self, position: &[Pack]) -> Vec<Pack> {
        let mut distances = position.to_vec();
        dispatch!(lanes::level(), simd => {
            let sigma = position[self.axes.len()].load(simd).exp();
            for (score, axis) in distances.iter_mut().zip(&self.axes) {
                let total = sigma * sigma + axis.singular_value.powi(2);
                *score = ((sigma * total.sqrt() * score.load(simd) + axis.singular_value * axis.outcome) / total).pack();
            }
        });
        let mut parameters = position.to_vec();
        self.basis.apply(&distances, &mut parameters);
        parameters
            .iter_mut()
            .zip(self.prior_mean.iter())
            .for_each(|(theta, &mean)| *theta = *theta + mean);
        parameters
    }
}
