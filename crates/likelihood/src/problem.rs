//! Training rows as the kernels want them, and the way back to the user's units.

use design::{BLOCK_ROWS, Block, Column, Dataset, Matrix, Scaling, SparseRow, mean_and_sd};
use lanes::{Level, Mirrored, Pack, Real};
use serde::{Deserialize, Serialize};

use crate::family::Outcomes;
use crate::{Family, Want};

/// How predictors and outcome were scaled for fitting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Units {
    /// The predictors' scaling.
    pub x: Scaling,
    /// What was subtracted from the outcome. Only a family with a scale has its outcome changed.
    pub shift: f64,
    /// What the outcome was then divided by.
    pub scale: f64,
}

impl Units {
    /// Learns from training rows. Without an intercept nothing is centred.
    pub fn learn(data: &Dataset, family: Family, intercept: bool) -> Self {
        let weights = data.weights.as_deref();
        let x = Scaling::learn(&data.x, weights, intercept);
        if !family.has_scale() {
            return Self::of_predictors(x);
        }
        let y = (0..data.x.rows).map(|row| data.y[row] - offset_of(data, row)).collect();
        let (mean, sd) = mean_and_sd(&Column::dense(y), data.x.rows, weights);
        // Uncentred coefficients must reach the outcome's level, not just its spread.
        let (shift, scale) = if intercept { (mean, sd) } else { (0.0, mean.hypot(sd)) };
        Self { x, shift, scale: if scale > 0.0 { scale } else { 1.0 } }
    }

    /// Leaves the outcome as it is.
    pub fn of_predictors(x: Scaling) -> Self {
        Self { x, shift: 0.0, scale: 1.0 }
    }

    /// A linear model's coefficient in the user's units: a combination of its scaled
    /// coefficients, and a constant to add.
    pub fn coefficient(&self, term: usize) -> (SparseRow, f64) {
        match term.checked_sub(self.x.first_slope()) {
            Some(column) => (vec![(term, self.scale / self.x.columns[column].scale)], 0.0),
            None => {
                let slopes = (1..).zip(&self.x.columns).filter(|(_, column)| column.shift != 0.0);
                let slopes =
                    slopes.map(|(term, column)| (term, -self.scale * column.shift / column.scale));
                ([(0, self.scale)].into_iter().chain(slopes).collect(), self.shift)
            }
        }
    }
}

fn offset_of(data: &Dataset, row: usize) -> f64 {
    data.offset.as_ref().map_or(0.0, |offset| offset[row])
}

/// A scaled matrix with its outcomes, in the matrix's row order.
#[derive(Debug)]
pub struct Problem {
    /// The kind of outcome.
    pub family: Family,
    /// The scaled predictors.
    pub matrix: Matrix,
    /// How they and the outcome were scaled.
    pub units: Units,
    /// The number of observations that the rows stand for.
    pub count: f64,
    y: Mirrored,
    weights: Mirrored,
    weighted: bool,
    offset: Option<Mirrored>,
}

impl Problem {
    /// Scales `data` by its own means and spreads.
    pub fn new(data: &Dataset, family: Family, intercept: bool) -> Self {
        Self::in_units(data, family, Units::learn(data, family, intercept))
    }

    /// Scales `data` as `units` says.
    pub fn in_units(data: &Dataset, family: Family, units: Units) -> Self {
        let matrix = Matrix::new(&data.x, &units.x);
        // With an identity link the offset can move into the outcome.
        let moved = |row| if family.has_scale() { offset_of(data, row) } else { 0.0 };
        Self {
            family,
            count: data.total_weight(),
            y: matrix.arrange(|row| (data.y[row] - moved(row) - units.shift) / units.scale),
            weights: matrix.arrange(|row| data.weight(row)),
            weighted: data.weights.is_some(),
            offset: data
                .offset
                .as_ref()
                .filter(|_| !family.has_scale())
                .map(|offset| matrix.arrange(|row| offset[row])),
            matrix,
            units,
        }
    }

    /// The same problem, computed on the given vector path.
    pub fn on_path(self, level: Level) -> Self {
        Self { matrix: self.matrix.on_path(level), ..self }
    }

    /// The scaled outcome of each stored row.
    pub fn y(&self) -> &[f64] {
        self.y.wide()
    }

    /// The weight of each stored row: zero for padding.
    pub fn weights(&self) -> &[f64] {
        self.weights.wide()
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Whether the outputs have an offset.
    pub fn has_offset(&self) -> bool {
        self.offset.is_some()
    }

    /// The offset of a stored row.
    pub fn offset(&self, row: usize) -> f64 {
        self.offset.as_ref().map_or(0.0, |offset| offset.wide()[row])
    }

    /// Turns a log-likelihood at σ = 1 without constants into the full one, in the user's units.
    /// `sigma` is on the scaled outcome.
    pub fn full_log_likelihood(&self, kernel: f64, sigma: f64) -> f64 {
        let constants: f64 = self
            .y()
            .iter()
            .zip(self.weights())
            .map(|(&y, weight)| weight * self.family.constant(y))
            .sum();
        kernel / (sigma * sigma) - self.count * (sigma * self.units.scale).ln() + constants
    }

    /// Adds a block's offsets to its outputs.
    pub fn add_offset<T: Real>(&self, block: &Block, eta: &mut [Pack<T>]) {
        let Some(offset) = &self.offset else { return };
        let offset = &offset.wide()[block.rows().start..];
        for (slot, eta) in eta.chunks_mut(self.family.outputs()).enumerate() {
            let shift = match block.spread {
                design::Spread::Chains => Pack::splat(offset[slot]),
                design::Spread::Rows => Pack::from_fn(|lane| offset[slot * T::LANES + lane]),
            };
            eta.iter_mut().for_each(|eta| *eta += shift);
        }
    }

    /// Scores a block's outputs, which become derivatives if the gradient is wanted.
    pub(crate) fn score<T: Real>(&self, block: &Block, eta: &mut [Pack<T>], want: Want) -> Pack<T> {
        self.add_offset(block, eta);
        let rows = block.rows();
        let weights = (self.weighted || rows.len() < BLOCK_ROWS)
            .then(|| &T::view(&self.weights)[rows.start..]);
        let outcomes =
            Outcomes { spread: block.spread, y: &T::view(&self.y)[rows.start..], weights };
        self.family.score(block.level(), &outcomes, eta, want)
    }
}
