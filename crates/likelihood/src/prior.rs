//! Priors, as a linear map from the parameters to scores that are standard normal, or hierarchical.

use design::{Operator, SparseRow};
use faer::Mat;
use faer::linalg::solvers::Solve;
use lanes::{Pack, Real, Simd, Vector, dispatch};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{CurvatureBlock, Family, dot};

/// One score of a prior: a combination of parameters, less its centre.
#[derive(Clone, Debug)]
pub struct Belief {
    /// The combination, divided by its prior standard deviation.
    pub row: SparseRow,
    /// The prior mean of `row` times the parameters.
    pub centre: f64,
}

impl Belief {
    /// The belief that a combination of parameters is Normal(`mean`, `sd`²).
    pub fn normal(row: SparseRow, mean: f64, sd: f64) -> Self {
        Self { row: row.into_iter().map(|(at, x)| (at, x / sd)).collect(), centre: mean / sd }
    }

    /// This belief about terms, held of each of `outputs` outputs, whose parameters start at
    /// `first` and are laid out as term, then output.
    pub fn of_each_output(&self, first: usize, outputs: usize) -> Vec<Self> {
        self.mixed(first, outputs, 0.0)
    }

    /// This zero-mean belief about terms, held of a family's outputs. With many classes it is held
    /// of each class, so their contrasts have precision I − 11ᵀ/K, whose symmetric root favours none.
    pub fn of_outputs(&self, first: usize, family: Family) -> Vec<Self> {
        let shared = match family {
            Family::Multinomial { classes } => {
                (1.0 - (classes as f64).sqrt().recip()) / (classes - 1) as f64
            }
            _ => 0.0,
        };
        self.mixed(first, family.outputs(), shared)
    }

    fn mixed(&self, first: usize, outputs: usize, shared: f64) -> Vec<Self> {
        let belief = |output: usize| {
            let shares = (0..outputs)
                .map(|other| (other, f64::from(other == output) - shared))
                .filter(|&(_, share)| share != 0.0);
            let entries = self.row.iter().flat_map(|&(term, x)| {
                shares
                    .clone()
                    .map(move |(other, share)| (first + term * outputs + other, x * share))
            });
            Self { row: entries.collect(), centre: self.centre }
        };
        (0..outputs).map(belief).collect()
    }
}

/// The prior of a gaussian's σ, on the scaled outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScalePrior {
    /// Half-Cauchy with scale 1.
    HalfCauchy,
    /// ln σ is normal.
    LogNormal {
        /// The mean of ln σ.
        mean: f64,
        /// Its standard deviation.
        sd: f64,
    },
}

impl ScalePrior {
    /// The log density of ln σ up to a constant, and its derivative.
    pub fn at(self, ln_sigma: f64) -> (f64, f64) {
        match self {
            Self::HalfCauchy => {
                (-ln_sigma.abs() - (-2.0 * ln_sigma.abs()).exp().ln_1p(), -ln_sigma.tanh())
            }
            Self::LogNormal { mean, sd } => {
                (-0.5 * ((ln_sigma - mean) / sd).powi(2), (mean - ln_sigma) / (sd * sd))
            }
        }
    }

    /// A typical curvature of that log density.
    pub fn curvature(self) -> f64 {
        match self {
            Self::HalfCauchy => 0.5,
            Self::LogNormal { sd, .. } => sd.powi(-2),
        }
    }

    /// A draw of σ.
    pub fn draw(self, rng: &mut impl Rng) -> f64 {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        match self {
            Self::HalfCauchy => (normal() / normal()).abs(),
            Self::LogNormal { mean, sd } => (mean + sd * normal()).exp(),
        }
    }
}

/// A prior with one [`Belief`] for each parameter.
#[derive(Debug)]
pub struct Prior {
    /// The prior of σ, where there is one.
    pub scale: ScalePrior,
    beliefs: Vec<Belief>,
    /// The transpose of the beliefs' rows.
    columns: Vec<SparseRow>,
    forward: Operator,
    backward: Operator,
    /// The scores are a mixture of spherical normals, each as log weight and precision.
    mixture: Vec<(f64, f64)>,
}

impl Prior {
    /// Independent standard normal scores.
    pub fn normal(beliefs: Vec<Belief>) -> Self {
        let mut columns = vec![SparseRow::new(); beliefs.len()];
        for (score, belief) in beliefs.iter().enumerate() {
            belief.row.iter().for_each(|&(parameter, x)| columns[parameter].push((score, x)));
        }
        Self {
            scale: ScalePrior::HalfCauchy,
            forward: Operator::new(beliefs.iter().map(|belief| belief.row.clone()).enumerate()),
            backward: Operator::new(columns.iter().cloned().enumerate()),
            beliefs,
            columns,
            mixture: vec![(0.0, 1.0)],
        }
    }

    /// Scores u ~ N(μ, Σ), with μ ~ N(0, I) and Σ ~ Inverse-Wishart(I, p).
    ///
    /// Given μ they are multivariate t with one degree of freedom, so u ~ N(0, (1 + λ)I) with
    /// λ ~ Inverse-Gamma(½, ½). The trapezoid rule in ln λ integrates that to rounding error.
    pub fn hierarchical(beliefs: Vec<Belief>) -> Self {
        let p = beliefs.len() as f64;
        let step = p.sqrt().recip().min(0.25);
        let ln_lambdas = (0..).map(|k| f64::from(k) * step - 5.0).take_while(|&t| t < 50.0);
        let node =
            |t: f64| (-0.5 * (t + (-t).exp() + p * t.exp().ln_1p()), (1.0 + t.exp()).recip());
        Self { mixture: ln_lambdas.map(node).collect(), ..Self::normal(beliefs) }
    }

    /// Whether the scores share a random mean and covariance.
    pub fn is_hierarchical(&self) -> bool {
        self.mixture.len() > 1
    }

    /// The beliefs.
    pub fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    /// How each score moves with one parameter.
    pub fn column(&self, parameter: usize) -> &SparseRow {
        &self.columns[parameter]
    }

    /// Roughly the vector operations in one gradient.
    pub(crate) fn work(&self) -> usize {
        self.forward.work() + self.backward.work() + 20 * self.mixture.len()
    }

    /// The scores of each lane's parameters.
    pub fn scores<T: Real>(&self, theta: &[Pack<T>]) -> Vec<Pack<T>> {
        let mut scores = Pack::zeros(self.beliefs.len());
        self.forward.apply(theta, &mut scores);
        for (score, belief) in
            scores.iter_mut().zip(&self.beliefs).filter(|(_, belief)| belief.centre != 0.0)
        {
            *score = *score - belief.centre;
        }
        scores
    }

    /// The log density up to a constant. Adds its derivatives to `gradient`, unless that is empty.
    pub fn log_density<T: Real>(&self, theta: &[Pack<T>], gradient: &mut [Pack<T>]) -> Pack<T> {
        let scores = self.scores(theta);
        let mut pulls = Pack::zeros(gradient.len());
        if !gradient.is_empty() {
            self.backward.apply(&scores, &mut pulls);
        }
        dispatch!(lanes::level(), simd => {
            let (value, precision) = self.mix(simd, &scores);
            for (slope, pull) in gradient.iter_mut().zip(&pulls) {
                *slope = (slope.load(simd) - precision * pull.load(simd)).pack();
            }
            value.pack()
        })
    }

    /// As [`log_density`](Self::log_density), for a single parameter vector.
    pub(crate) fn at(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let times = |row: &SparseRow, values: &[f64]| {
            row.iter().map(|&(at, x)| x * values[at]).sum::<f64>()
        };
        let scores: Vec<f64> =
            self.beliefs.iter().map(|belief| times(&belief.row, theta) - belief.centre).collect();
        // The density depends on the scores only through their length.
        let length = Pack::<f64>::splat(dot(&scores, &scores).sqrt());
        let (value, precision) = dispatch!(lanes::level(), simd => {
            let (value, precision) = self.mix(simd, &[length]);
            (value.pack()[0], precision.pack()[0])
        });
        for (slope, column) in gradient.iter_mut().zip(&self.columns) {
            *slope -= precision * times(column, &scores);
        }
        value
    }

    /// The log density of the scores, and the mean precision of the mixture given them.
    #[inline(always)]
    fn mix<T: Real, S: Simd>(&self, simd: S, scores: &[Pack<T>]) -> (Vector<T, S>, Vector<T, S>) {
        let zero = Vector::zero(simd);
        let mut half_square = zero;
        for score in scores {
            half_square = (score.load(simd) * 0.5).mul_add(score.load(simd), half_square);
        }
        let mut largest = zero.constant(f64::NEG_INFINITY);
        for &(ln_weight, precision) in &self.mixture {
            largest = largest.max(half_square * -precision + ln_weight);
        }
        let (mut total, mut weighted) = (zero, zero);
        for &(ln_weight, precision) in &self.mixture {
            let share = (half_square * -precision + ln_weight - largest).exp();
            (total, weighted) = (total + share, weighted + share * precision);
        }
        (largest + total.ln(), weighted / total)
    }

    /// Adds the prior's curvature near `thetas` to each block.
    pub(crate) fn add_curvature(&self, thetas: &[Vec<f64>], blocks: &mut [CurvatureBlock]) {
        let precision = if self.is_hierarchical() {
            let batch = |thetas| {
                dispatch!(lanes::level(), simd => self.mix::<f64, _>(simd, &self.scores(&lanes::gather(thetas))).1.pack()).sum()
            };
            thetas.chunks(f64::LANES).map(batch).sum::<f64>()
                / thetas.len().next_multiple_of(f64::LANES) as f64
        } else {
            1.0
        };
        let mut places = vec![(0, 0); self.beliefs.len()];
        for (number, block) in blocks.iter().enumerate() {
            block
                .indices
                .iter()
                .enumerate()
                .for_each(|(at, &parameter)| places[parameter] = (number, at));
        }
        for Belief { row, .. } in &self.beliefs {
            let mut entries: Vec<_> =
                row.iter().map(|&(parameter, x)| (places[parameter], x)).collect();
            entries.sort_unstable_by_key(|&(place, _)| place);
            for within in entries.chunk_by(|a, b| a.0.0 == b.0.0) {
                for &((number, column), y) in within {
                    let (sums, y) = (blocks[number].matrix.col_as_slice_mut(column), precision * y);
                    within.iter().for_each(|&((_, at), x)| sums[at] += x * y);
                }
            }
        }
    }

    /// The parameters that have the scores in each column of `scores`.
    pub fn parameters_with(&self, mut scores: Mat<f64>) -> Mat<f64> {
        let size = self.beliefs.len();
        for (mut row, belief) in scores.row_iter_mut().zip(&self.beliefs) {
            row.as_mut().iter_mut().for_each(|score| *score += belief.centre);
        }
        if self
            .beliefs
            .iter()
            .enumerate()
            .all(|(at, belief)| matches!(belief.row[..], [(parameter, _)] if parameter == at))
        {
            return Mat::from_fn(size, scores.ncols(), |at, column| {
                scores[(at, column)] / self.beliefs[at].row[0].1
            });
        }
        let mut map = Mat::<f64>::zeros(size, size);
        for (score, belief) in self.beliefs.iter().enumerate() {
            belief.row.iter().for_each(|&(parameter, x)| map[(score, parameter)] += x);
        }
        map.partial_piv_lu().solve(scores)
    }

    /// `count` parameter vectors drawn from the prior.
    pub fn draw(&self, count: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let spreads: Vec<f64> = (0..count)
            .map(|_| if self.is_hierarchical() { normal().recip().hypot(1.0) } else { 1.0 })
            .collect();
        let scores = Mat::from_fn(self.beliefs.len(), count, |_, draw| spreads[draw] * normal());
        self.parameters_with(scores)
            .col_iter()
            .map(|theta| theta.iter().copied().collect())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Cauchy, Continuous, Normal};

    use super::*;

    fn standard(size: usize) -> Vec<Belief> {
        (0..size).map(|at| Belief::normal(vec![(at, 1.0)], 0.0, 1.0)).collect()
    }

    #[test]
    fn one_hierarchical_score_is_a_normal_plus_a_cauchy() {
        let (normal, cauchy) = (Normal::standard(), Cauchy::new(0.0, 1.0).unwrap());
        let exact = |u: f64| {
            (-1000..1000)
                .map(|k| f64::from(k) / 100.0)
                .map(|mu| normal.pdf(mu) * cauchy.pdf(u - mu))
                .sum::<f64>()
                .ln()
        };
        let points: Pack = Pack::from_fn(|lane| (lane * lane) as f64 * 0.7);
        let found = Prior::hierarchical(standard(1)).log_density(&[points], &mut []);
        for lane in 1..8 {
            assert!((found[lane] - found[0] - exact(points[lane]) + exact(0.0)).abs() < 1e-10);
        }
    }

    #[test]
    fn contrasts_have_the_covariance_of_differences_between_classes() {
        let prior = Prior::normal(
            Belief::normal(vec![(0, 1.0)], 0.0, 2.0)
                .of_outputs(0, Family::Multinomial { classes: 4 }),
        );
        let root = prior.parameters_with(Mat::identity(3, 3));
        let expected = Mat::from_fn(3, 3, |a, b| if a == b { 8.0 } else { 4.0 });
        assert!((&root * root.transpose() - expected).norm_max() < 1e-12);
    }
}
