//! How changes to the training rows move a model's average response, and how surely.

use design::{Change, Dataset, Matrix};
use likelihood::Baseline;
use rayon::prelude::*;

use super::{Parametric, Uncertain};

/// A model beside the rows that it is averaged over.
pub(crate) struct Shifts<'a, 'd> {
    model: &'a Parametric,
    data: &'d Dataset,
    matrix: Matrix,
    /// By stored row, like the rest, and on the scale of the model's outputs.
    offsets: Vec<f64>,
    /// Each row's share of the average, times the scale of the outcome.
    shares: Vec<f64>,
    /// A glm point fit's linear outputs, for the delta method.
    eta: Vec<f64>,
}

impl<'a, 'd> Shifts<'a, 'd> {
    pub(crate) fn new(model: &'a Parametric, data: &'d Dataset) -> Self {
        let (matrix, scale) = (model.matrix(&data.x), model.units.scale);
        let (sources, total) =
            ((0..data.x.rows).map(|row| matrix.source_row(row)), data.total_weight());
        let offset = |row: usize| data.offset.as_ref().map_or(0.0, |offset| offset[row] / scale);
        let offsets: Vec<f64> = sources.clone().map(offset).collect();
        let shares = sources.map(|row| scale * data.weight(row) / total).collect();
        let (outputs, mut eta) = (model.family.outputs(), Vec::new());
        if model.spread.is_some() {
            eta = matrix.times(&model.thetas[0], outputs);
            eta.truncate(data.x.rows * outputs);
            (0..).zip(&mut eta).for_each(|(at, eta)| *eta += offsets[at / outputs]);
        }
        Self { model, data, matrix, offsets, shares, eta }
    }

    /// The change when the numbered columns, and the offset, become those of `after`.
    pub(crate) fn change(&self, numbers: &[usize], after: Dataset) -> Change {
        let pairs = after.offset.iter().flatten().zip(self.data.offset.iter().flatten());
        let offsets: Vec<f64> =
            pairs.map(|(after, before)| (after - before) / self.model.units.scale).collect();
        let columns = numbers.iter().copied().zip(after.x.columns);
        Change::new((&self.matrix, &self.data.x, &self.model.units.x), columns, &offsets)
    }

    /// For each change, the move in each response's weighted mean over the rows.
    pub(crate) fn of(&self, changes: &[Change]) -> Vec<Vec<Uncertain<'a>>> {
        if changes.is_empty() {
            return Vec::new();
        }
        let Self { model, matrix, offsets, shares, .. } = self;
        let (family, outputs) = (model.family, model.family.outputs());
        let baseline =
            Baseline { model: &*model.model(), family, matrix, offsets, weights: shares };
        let by_draw = baseline.shifts(changes, &model.theta_slices());
        let of_change = |(change, by_draw): (&Change, Vec<f64>)| {
            let mut gradients = model.spread.as_ref().map(|_| self.gradients(change).into_iter());
            let of_output = |output: usize| {
                let draws: Vec<f64> = by_draw[output..].iter().step_by(outputs).copied().collect();
                Uncertain {
                    value: draws.iter().sum::<f64>() / draws.len() as f64,
                    parts: gradients.as_mut().and_then(Iterator::next).unwrap_or(draws),
                    spread: model.spread.as_ref(),
                }
            };
            let rest: Vec<Uncertain> = (0..outputs).map(of_output).collect();
            // The first class loses what the others gain.
            let first_class = family.classes().map(|_| {
                rest[1..].iter().fold(rest[0].clone() * -1.0, |loss, gain| loss - gain.clone())
            });
            first_class.into_iter().chain(rest).collect()
        };
        changes.par_iter().zip(by_draw).map(of_change).collect()
    }

    /// The gradient of each output's move in a glm's parameters.
    fn gradients(&self, change: &Change) -> Vec<Vec<f64>> {
        let (family, theta) = (self.model.family, &self.model.thetas[0]);
        let (outputs, mut eta) = (family.outputs(), self.eta.clone());
        for (row, eta) in eta.chunks_mut(outputs).enumerate() {
            for (output, eta) in eta.iter_mut().enumerate() {
                let steps = change.steps(row).iter();
                *eta += change.offset(row)
                    + steps.map(|(term, step)| step * theta[term * outputs + output]).sum::<f64>();
            }
        }
        let (before, after) = (family.means(&self.eta), family.means(&eta));
        let of_output = |output: usize| {
            let slope = |means: &[f64], row: usize, other: usize| {
                self.shares[row]
                    * family.covariance(&means[row * outputs..][..outputs], output, other)
            };
            // The whole row feels the move in the slope, and the steps feel the new slope itself.
            let mut moves = vec![0.0; self.matrix.padded_rows() * outputs];
            let mut of_steps = vec![0.0; theta.len()];
            for row in (0..self.shares.len()).filter(|&row| change.moves(row)) {
                for other in 0..outputs {
                    let new = slope(&after, row, other);
                    moves[row * outputs + other] = new - slope(&before, row, other);
                    for (term, step) in change.steps(row) {
                        of_steps[term * outputs + other] += step * new;
                    }
                }
            }
            let of_rows = self.matrix.transpose_times(&moves, outputs);
            of_rows.iter().zip(of_steps).map(|(a, b)| a + b).collect()
        };
        (0..outputs).map(of_output).collect()
    }
}
