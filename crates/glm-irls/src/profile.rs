//! Intervals and tests from the likelihood itself, or from Firth's penalised likelihood.

use design::SparseRow;
use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, Scale, Side};
use likelihood::{Optimum, Stopping, maximise};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use crate::irls::{combination, information_work};
use crate::{Linear, Mle, firth};

const STOPPING: Stopping = Stopping { gain: 1e-10, iterations: 300 };
const MAX_ROOT_STEPS: usize = 40;
/// About how many gradients one coefficient's interval and test take.
const GRADIENTS_PER_COEFFICIENT: usize = 70;
/// With more parameters than this, looking for other peaks would cost too much.
const MAX_SEARCHED: usize = 12;
/// How far from the estimate the search for other peaks starts, in standard errors.
const SEARCH_RADIUS: f64 = 6.0;

/// Refits a model with some coefficients held fixed.
pub struct Profile<'a> {
    mle: &'a Mle,
    /// The inverse information at σ = 1.
    covariance: Mat<f64>,
    top: f64,
}

impl<'a> Profile<'a> {
    /// Profiles a fit that still has its model-based covariance.
    pub fn new(mle: &'a Mle) -> Self {
        let mut profile =
            Self { mle, covariance: &mle.fit.covariance * Scale(mle.fit.sigma.powi(-2)), top: 0.0 };
        profile.top = profile.objective(&mle.fit.theta, &mut vec![0.0; mle.fit.theta.len()]);
        profile
    }

    /// Roughly the vector operations in profiling every coefficient of a fit.
    pub fn work(mle: &Mle) -> usize {
        let searched = mle.separation.is_some() && !Self::follows_one_peak(mle);
        let starts = if searched { 1 + mle.fit.theta.len() } else { 1 };
        let penalty = if mle.separation.is_some() { 4 * information_work(&mle.problem) } else { 0 };
        (Linear::of(&mle.problem).on(&mle.problem).work() / 2 + penalty)
            * GRADIENTS_PER_COEFFICIENT
            * mle.fit.theta.len()
            * starts
    }

    /// Whether a Firth fit has too many parameters for the search for other peaks, so that its
    /// limits follow the estimate's own peak and may be too close.
    pub fn follows_one_peak(mle: &Mle) -> bool {
        mle.separation.is_some() && mle.fit.theta.len() > MAX_SEARCHED
    }

    fn objective(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let problem = &self.mle.problem;
        if self.mle.separation.is_some() {
            firth::penalised(problem, theta, gradient)
        } else {
            Linear::of(problem).on(problem).at(theta, gradient)
        }
    }

    /// The constraints' rows, and how the other parameters would follow a change in each if the
    /// likelihood were quadratic.
    fn paths(&self, constraints: &[SparseRow]) -> (Mat<f64>, Mat<f64>) {
        let mut rows = Mat::zeros(constraints.len(), self.covariance.nrows());
        for (number, constraint) in constraints.iter().enumerate() {
            constraint.iter().for_each(|&(parameter, x)| rows[(number, parameter)] = x);
        }
        let spread = &rows * &self.covariance;
        let paths =
            (&spread * rows.transpose()).partial_piv_lu().solve(spread).transpose().to_owned();
        (rows, paths)
    }

    /// The maximum where `rows` times the parameters equals `values`.
    fn constrained(
        &self,
        (rows, paths): &(Mat<f64>, Mat<f64>),
        values: Col<f64>,
        from: &[f64],
    ) -> Option<Optimum> {
        let objective = |theta: &[f64], gradient: &mut [f64]| self.objective(theta, gradient);
        let precondition = |gradient: &[f64]| {
            let step = &self.covariance * ColRef::from_slice(gradient);
            (&step - paths * (rows * &step)).iter().copied().collect()
        };
        let from = ColRef::from_slice(from);
        // Far from the estimate the quadratic path can leave the region where the objective is finite.
        let starts = [1.0, 0.5, 0.0].into_iter().map(|kept| {
            let shrunk = from * Scale(kept);
            Optimum::at(
                objective,
                (&shrunk + paths * (&values - rows * &shrunk)).iter().copied().collect(),
            )
        });
        let start = starts.into_iter().find(|start| start.value.is_finite())?;
        Some(maximise(objective, start, precondition, STOPPING, |_| true))
            .filter(|best| best.converged)
    }

    /// A peak above `best` under the same constraints. Firth's penalised likelihood is not concave,
    /// and has a peak for each set of rows that can lie nearest the boundary.
    fn higher_peak(
        &self,
        paths: &(Mat<f64>, Mat<f64>),
        values: &Col<f64>,
        best: &Optimum,
    ) -> Option<Optimum> {
        self.mle.separation.as_ref().filter(|_| !Self::follows_one_peak(self.mle))?;
        let root = self.covariance.llt(Side::Lower).ok()?;
        let steps = root.L().col_iter().flat_map(|axis| [-1.0, 1.0].map(|side| axis * Scale(side)));
        let peaks = steps.filter_map(|step| {
            let start = ColRef::from_slice(&self.mle.fit.theta) + step * Scale(SEARCH_RADIUS);
            self.constrained(paths, values.clone(), &start.iter().copied().collect::<Vec<_>>())
        });
        peaks
            .filter(|peak| peak.value > best.value + 1e-6)
            .max_by(|a, b| a.value.total_cmp(&b.value))
    }

    /// Twice the fall from the top. With a scale, σ is profiled out too.
    fn deviance(&self, value: f64) -> f64 {
        let problem = &self.mle.problem;
        let fall = if problem.family.has_scale() {
            problem.count * (value / self.top).ln()
        } else {
            2.0 * (self.top - value)
        };
        fall.max(0.0)
    }

    /// With a scale the statistic is a function of F, whose exact tail replaces the χ² one.
    fn p_value(&self, statistic: f64, dropped: f64) -> Option<f64> {
        let problem = &self.mle.problem;
        if !problem.family.has_scale() {
            return Some(ChiSquared::new(dropped).ok()?.sf(statistic));
        }
        let residual = problem.count - self.mle.fit.theta.len() as f64;
        Some(
            FisherSnedecor::new(dropped, residual)
                .ok()?
                .sf((statistic / problem.count).exp_m1() * residual / dropped),
        )
    }

    /// The likelihood-ratio statistic and p-value for some coefficients, each given as term and
    /// output, all being zero in the user's units. `None` if the refit fails.
    pub fn test(&self, coefficients: &[(usize, usize)]) -> Option<(f64, f64)> {
        let (units, outputs) = (&self.mle.problem.units, self.mle.problem.family.outputs());
        let (rows, constants): (Vec<_>, Vec<_>) = coefficients
            .iter()
            .map(|&(term, output)| combination(units, outputs, term, output))
            .unzip();
        let values: Col<f64> = constants.iter().map(|constant| -constant).collect();
        let paths = self.paths(&rows);
        let best = self.constrained(&paths, values.clone(), &self.mle.fit.theta)?;
        let statistic =
            self.deviance(self.higher_peak(&paths, &values, &best).unwrap_or(best).value);
        Some((statistic, self.p_value(statistic, rows.len() as f64)?))
    }

    /// Where the root of the deviance reaches `z` on the side of its sign, in the user's units,
    /// for a family without a scale. `None` if a refit fails.
    pub fn limit(&self, term: usize, output: usize, z: f64) -> Option<f64> {
        let Mle { problem, fit, .. } = self.mle;
        let (row, constant) = combination(&problem.units, problem.family.outputs(), term, output);
        let paths = self.paths(&[row]);
        let (estimate, error) = fit.coefficient(&problem.units, term, output);
        // In standard errors from the estimate, towards the limit.
        let (mut inside, mut outside, mut distance) = (0.0, f64::INFINITY, z.abs());
        let (mut from, mut limit) = (fit.theta.clone(), None);
        for _ in 0..MAX_ROOT_STEPS {
            let value = estimate + (distance * error).copysign(z);
            let values = Col::full(1, value - constant);
            let Some(best) = self.constrained(&paths, values.clone(), &from) else { break };
            let root = self.deviance(best.value).sqrt();
            let fall =
                -error.copysign(z) * (paths.1.transpose() * ColRef::from_slice(&best.gradient))[0];
            let newton = distance + (z.abs() - root) * root / fall;
            if (root - z.abs()).abs() < 1e-4 {
                limit = Some(estimate + (newton * error).copysign(z));
                let Some(higher) = self.higher_peak(&paths, &values, &best) else { break };
                (outside, from) = (f64::INFINITY, higher.theta);
                continue;
            }
            if root < z.abs() {
                inside = distance
            } else {
                outside = distance
            }
            let usable = newton > inside && newton < outside.min(3.0 * distance);
            distance =
                if usable { newton } else { f64::midpoint(inside, outside).min(2.0 * distance) };
            from = best.theta;
        }
        limit
    }
}
