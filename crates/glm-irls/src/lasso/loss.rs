//! The family's likelihood in the lasso's parameters: one *slot* of slopes for a single output,
//! and one for every class beyond two classes.

use std::mem::take;
use std::ops::Range;

use design::Dataset;
use likelihood::{Family, dot};
use rayon::prelude::*;

use super::terms::{SHARED_WORK, Term};

/// Rows handed to the family together.
const BLOCK: usize = 1024;
/// The cost of one slot of one row, in dense entries.
const ROW_COST: usize = 40;
/// Keeps a row that is fitted with certainty from leaving a coordinate with no curvature.
const LEAST_VARIANCE: f64 = 1e-13;

/// One slot's means and residuals in a block of rows.
type Rows<'a> = (&'a mut [f64], &'a mut [f64]);

/// The likelihood at the linear outputs last given. Row values are stored slot by slot.
pub(super) struct Loss<'a> {
    data: &'a Dataset,
    family: Family,
    /// Each row's share of the observations.
    shares: Vec<f64>,
    /// Each row's share times its outcome, which is an indicator for a class.
    outcomes: Vec<Vec<f64>>,
    means: Vec<Vec<f64>>,
    /// The error that rounding alone can leave in a score.
    pub rounding: f64,
    /// Each row's share times its outcome less its mean.
    pub residuals: Vec<Vec<f64>>,
}

/// The curvature of each row's loss: between slots `a` and `b` it is `own[a]` if they are the
/// same, less `shared[a] * shared[b]`. With one slot `shared` is empty.
pub(super) struct RowCurvature {
    pub own: Vec<Vec<f64>>,
    pub shared: Vec<Vec<f64>>,
}

impl<'a> Loss<'a> {
    pub(super) fn new(data: &'a Dataset, family: Family) -> Self {
        let slots = family.slots();
        let total = data.total_weight();
        let shares: Vec<_> = (0..data.x.rows).map(|row| data.weight(row) / total).collect();
        let outcome = |y: f64, slot: usize| match slots {
            1 => family.observed(y, 0),
            _ => f64::from(y == slot as f64),
        };
        let outcomes: Vec<Vec<_>> = (0..slots)
            .map(|slot| data.y.iter().zip(&shares).map(|(&y, w)| w * outcome(y, slot)).collect())
            .collect();
        let size: f64 = outcomes.iter().flatten().map(|y| y.abs()).sum();
        // Classes and counts come in units of one, even when every outcome is zero.
        let rounding = 64.0 * f64::EPSILON * if family.has_scale() { size } else { size.max(1.0) };
        let zeros = vec![vec![0.0; data.x.rows]; slots];
        Self { data, family, shares, outcomes, rounding, means: zeros.clone(), residuals: zeros }
    }

    pub(super) fn slots(&self) -> usize {
        self.means.len()
    }

    /// The cost of `move_to`, in dense entries.
    pub(super) fn cost(&self) -> usize {
        ROW_COST * self.slots() * self.data.x.rows
    }

    /// Whether the loss is a sum of squares, so that its curvature never changes.
    pub(super) fn is_quadratic(&self) -> bool {
        self.family.has_scale()
    }

    /// Intercepts close to the best ones without slopes, in the last slots.
    pub(super) fn rough_intercepts(&self) -> Vec<f64> {
        let offset = self.data.offset.iter().flatten().zip(&self.shares);
        let mean_offset: f64 = offset.map(|(offset, share)| offset * share).sum();
        let outputs = self.family.null_outputs(&self.data.y, self.data.weights.as_deref());
        outputs.iter().map(|eta| eta - mean_offset).collect()
    }

    /// Moves to the given sums of terms, and returns the mean negative log-likelihood. A quadratic
    /// loss gives 0 instead: its changes follow exactly from its slopes.
    pub(super) fn move_to(&mut self, sums: &[Vec<f64>]) -> f64 {
        let (mut means, mut residuals) = (take(&mut self.means), take(&mut self.residuals));
        let mut blocks: Vec<Vec<Rows>> = Vec::new();
        blocks.resize_with(self.data.x.rows.div_ceil(BLOCK), Vec::new);
        for (means, residuals) in means.iter_mut().zip(&mut residuals) {
            let pairs = means.chunks_mut(BLOCK).zip(residuals.chunks_mut(BLOCK));
            blocks.iter_mut().zip(pairs).for_each(|(slots, pair)| slots.push(pair));
        }
        let fewest = SHARED_WORK / (ROW_COST * BLOCK * sums.len());
        let losses: Vec<f64> = (blocks.into_par_iter().enumerate().with_min_len(fewest))
            .map(|(number, slots)| self.move_block(sums, number * BLOCK, slots))
            .collect();
        (self.means, self.residuals) = (means, residuals);
        losses.iter().sum()
    }

    /// Fills in each slot's means and residuals for the rows from `first` on, and returns their loss.
    fn move_block(&self, sums: &[Vec<f64>], first: usize, slots: Vec<Rows>) -> f64 {
        let block = first..first + slots[0].0.len();
        let (eta, shares) = (self.linear_outputs(sums, block.clone()), &self.shares[block.clone()]);
        let found =
            if sums.len() == 1 { self.family.means(&eta) } else { self.family.responses(&eta) };
        for (slot, (means, residuals)) in slots.into_iter().enumerate() {
            means
                .iter_mut()
                .zip(found.chunks_exact(sums.len()))
                .for_each(|(mean, found)| *mean = found[slot]);
            let rows = self.outcomes[slot][first..].iter().zip(&*means).zip(shares);
            for (residual, ((outcome, mean), share)) in residuals.iter_mut().zip(rows) {
                *residual = outcome - share * mean;
            }
        }
        if self.is_quadratic() {
            return 0.0;
        }
        -dot(&self.family.log_densities(&eta, &self.data.y[block], 1.0), shares)
    }

    /// The family's row-major outputs: contrasts against class 0, plus the offset.
    fn linear_outputs(&self, sums: &[Vec<f64>], block: Range<usize>) -> Vec<f64> {
        let mut eta = match sums {
            [only] => only[block.clone()].to_vec(),
            _ => {
                let mut eta = Vec::with_capacity(block.len() * self.family.outputs());
                for row in block.clone() {
                    eta.extend(sums[1..].iter().map(|class| class[row] - sums[0][row]));
                }
                eta
            }
        };
        if let Some(offset) = &self.data.offset {
            for (row, offset) in eta.chunks_exact_mut(self.family.outputs()).zip(&offset[block]) {
                row.iter_mut().for_each(|eta| *eta += offset);
            }
        }
        eta
    }

    /// Standardised coefficients, `[term][slot]`, in raw units and the family's outputs.
    pub(super) fn raw_coefficients(&self, terms: &[Term], coefficients: &[f64]) -> Vec<f64> {
        let outputs = self.family.outputs();
        let mut raw = vec![0.0; (1 + self.data.x.columns.len()) * outputs];
        for (term, slots) in terms.iter().zip(coefficients.chunks_exact(self.slots())) {
            let (reference, slots) = slots.split_at(slots.len() - outputs);
            for (output, value) in slots.iter().enumerate() {
                let slope = (value - reference.first().unwrap_or(&0.0)) / term.scale;
                raw[term.index * outputs + output] = slope;
                raw[output] -= slope * term.shift;
            }
        }
        raw
    }

    pub(super) fn curvature(&self) -> RowCurvature {
        let by_row = |value: &dyn Fn(f64, f64) -> f64| -> Vec<Vec<f64>> {
            let slot = |means: &Vec<f64>| {
                means.iter().zip(&self.shares).map(|(&mean, &share)| value(mean, share)).collect()
            };
            self.means.iter().map(slot).collect()
        };
        if self.slots() == 1 {
            let variance = |mean| self.family.covariance(&[mean], 0, 0).max(LEAST_VARIANCE);
            return RowCurvature {
                own: by_row(&|mean, share| share * variance(mean)),
                shared: vec![],
            };
        }
        // Class indicators have covariance diag(p) - p pᵀ. Kept in factors, a product with it
        // costs no more than one with a diagonal.
        RowCurvature {
            own: by_row(&|p, share| share * (p + LEAST_VARIANCE)),
            shared: by_row(&|p, share| share.sqrt() * p),
        }
    }

    /// The root mean square difference between two sets of one slot's residuals.
    pub(super) fn distance(&self, from: &[f64], to: &[f64]) -> f64 {
        let squares = from.iter().zip(to).zip(&self.shares).map(|((a, b), w)| (a - b).powi(2) / w);
        squares.fold(0.0, f64::algebraic_add).sqrt()
    }

    /// The root mean square of the outcome less its mean, over all slots together.
    pub(super) fn residual_size(&self) -> f64 {
        let zeros = vec![0.0; self.data.x.rows];
        self.residuals
            .iter()
            .map(|residuals| self.distance(residuals, &zeros))
            .fold(0.0, f64::hypot)
    }

    /// What `move_to` would give if every row were fitted perfectly.
    pub(super) fn saturated(&self) -> f64 {
        if self.is_quadratic() {
            return -self.residual_size().powi(2) / 2.0;
        }
        if self.family.classes().is_some() {
            return 0.0;
        }
        // A count of zero is certain in the limit, and so adds nothing.
        let rows = self.data.y.iter().zip(&self.shares).filter(|&(&y, _)| y != 0.0);
        let (y, shares): (Vec<f64>, Vec<f64>) = rows.unzip();
        let eta: Vec<_> = y.iter().flat_map(|&y| self.family.null_outputs(&[y], None)).collect();
        let densities = self.family.log_densities(&eta, &y, 1.0);
        -densities.iter().zip(shares).map(|(log, share)| log * share).sum::<f64>()
    }
}
