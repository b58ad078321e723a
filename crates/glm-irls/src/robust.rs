//! Sandwich covariances, which hold when the variance is misspecified or rows are clustered.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Scale};
use likelihood::Problem;

use crate::PointFit;
use crate::linear::{OutputCovariances, means, weighted_gram};

/// A small-sample correction, named as in MacKinnon and White (1985).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    /// None.
    Hc0,
    /// For the degrees of freedom.
    Hc1,
    /// For each row's leverage.
    Hc3,
}

/// The inverse information at σ = 1.
fn bread(fit: &PointFit) -> Mat<f64> {
    &fit.covariance * Scale(fit.sigma.powi(-2))
}

/// Each stored row's observed less its mean outputs.
fn residuals(problem: &Problem, means: &[f64]) -> Vec<f64> {
    let outputs = problem.family.outputs();
    means
        .iter()
        .enumerate()
        .map(|(at, mean)| problem.family.observed(problem.y()[at / outputs], at % outputs) - mean)
        .collect()
}

/// The covariance when rows are independent. Under HC3 a row that fits itself exactly has no
/// leave-one-out residual, and the result is not finite.
pub fn robust_covariance(problem: &Problem, fit: &PointFit, correction: Correction) -> Mat<f64> {
    let (family, outputs, bread) = (problem.family, problem.family.outputs(), bread(fit));
    let means = means(problem, &fit.theta);
    let mut residuals = residuals(problem, &means);
    if correction == Correction::Hc3 {
        let leverages = OutputCovariances::new(&problem.matrix, bread.as_ref());
        for (row, (residual, mean)) in
            residuals.chunks_mut(outputs).zip(means.chunks(outputs)).enumerate()
        {
            let hat = |a, b| {
                (0..outputs)
                    .map(|k| family.covariance(mean, a, k) * leverages.at(row, k, b))
                    .sum::<f64>()
            };
            if let [residual] = residual {
                *residual =
                    if hat(0, 0) < 1.0 - 1e-9 { *residual / (1.0 - hat(0, 0)) } else { f64::NAN };
            } else {
                let left_out = Mat::from_fn(outputs, outputs, |a, b| f64::from(a == b) - hat(a, b))
                    .partial_piv_lu();
                let solved = left_out.solve(Col::from_iter(residual.iter().copied()));
                residual.iter_mut().zip(solved.iter()).for_each(|(residual, &x)| *residual = x);
            }
        }
    }
    let meat = weighted_gram(problem, |a, b| {
        residuals
            .chunks(outputs)
            .zip(problem.weights())
            .map(|(r, weight)| weight * r[a] * r[b])
            .collect()
    });
    let inflation = if correction == Correction::Hc1 {
        problem.count / (problem.count - fit.theta.len() as f64)
    } else {
        1.0
    };
    &bread * meat * &bread * Scale(inflation)
}

/// The covariance when only clusters are independent, with the factor G / (G − 1) for G clusters
/// and, if `hc1`, (n − 1) / (n − k). `clusters` has a code for each source row.
pub fn clustered_covariance(
    problem: &Problem,
    fit: &PointFit,
    clusters: &[u32],
    hc1: bool,
) -> Mat<f64> {
    const BATCH: usize = 256;
    let (outputs, size) = (problem.family.outputs(), fit.theta.len());
    let residuals = residuals(problem, &means(problem, &fit.theta));
    let cluster = |row: &usize| clusters[problem.matrix.source_row(*row)];
    let mut rows: Vec<usize> = (0..problem.matrix.rows()).collect();
    rows.sort_by_key(cluster);
    let groups: Vec<&[usize]> = rows.chunk_by(|a, b| cluster(a) == cluster(b)).collect();
    let mut meat = Mat::<f64>::zeros(size, size);
    for batch in groups.chunks(BATCH) {
        let mut scores = Mat::<f64>::zeros(size, batch.len());
        for (group, &row) in batch
            .iter()
            .enumerate()
            .flat_map(|(group, rows)| rows.iter().map(move |row| (group, row)))
        {
            problem.matrix.for_each_in_row(row, |term, x| {
                for output in 0..outputs {
                    scores[(term * outputs + output, group)] +=
                        problem.weights()[row] * x * residuals[row * outputs + output];
                }
            });
        }
        meat += &scores * scores.transpose();
    }
    let (count, groups, bread) = (problem.count, groups.len() as f64, bread(fit));
    let inflation = if hc1 { (count - 1.0) / (count - size as f64) } else { 1.0 };
    &bread * meat * &bread * Scale(inflation * groups / (groups - 1.0))
}
