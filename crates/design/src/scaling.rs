//! The shift and scale that bring each predictor to a common size.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Column, Columns};

/// How each column becomes a term of the matrix: `(value - shift) / scale`.
///
/// A 0/1 column is left alone, and a sparse one is never shifted, so that both can stay sparse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// Whether a column of ones comes first. Without it nothing is centred.
    pub intercept: bool,
    /// One entry for each column.
    pub columns: Vec<ColumnScale>,
}

/// One column's part of a [`Scaling`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnScale {
    /// What is subtracted.
    pub shift: f64,
    /// What the difference is divided by.
    pub scale: f64,
    /// The training mean of the result.
    pub mean: f64,
}

impl Scaling {
    /// Learns from training columns and their frequency weights.
    pub fn learn(x: &Columns, weights: Option<&[f64]>, intercept: bool) -> Self {
        let learn = |column: &Column| {
            let (mean, sd) = mean_and_sd(column, x.rows, weights);
            let binary = column.is_binary();
            let centred = intercept && !binary && matches!(column, Column::Dense(_));
            let shift = if centred { mean } else { 0.0 };
            let scale = if binary || sd == 0.0 { 1.0 } else { sd };
            ColumnScale { shift, scale, mean: (mean - shift) / scale }
        };
        let columns =
            x.columns.par_iter().with_min_len(200_000 / x.rows.max(1)).map(learn).collect();
        Self { intercept, columns }
    }

    /// Leaves `columns` columns as they are.
    pub fn identity(columns: usize, intercept: bool) -> Self {
        Self {
            intercept,
            columns: vec![ColumnScale { shift: 0.0, scale: 1.0, mean: 0.0 }; columns],
        }
    }

    /// The scaled columns times `weights` (term, then unit), as row, then unit. For a single
    /// product this is cheaper than building a [`Matrix`](crate::Matrix).
    pub fn times(&self, x: &Columns, weights: &[f64], width: usize) -> Vec<f64> {
        let (intercept, slopes) = weights.split_at(self.first_slope() * width);
        let mut outputs =
            if self.intercept { intercept.repeat(x.rows) } else { vec![0.0; x.rows * width] };
        for ((column, scale), slopes) in
            x.columns.iter().zip(&self.columns).zip(slopes.chunks(width))
        {
            // A shift reaches the rows that a sparse column leaves out.
            let filled = matches!(column, Column::Sparse { .. } if scale.shift != 0.0)
                .then(|| Column::dense(column.to_vec(x.rows)));
            for (unit, slope) in slopes.iter().map(|slope| slope / scale.scale).enumerate() {
                filled.as_ref().unwrap_or(column).for_each(|row, value| {
                    outputs[row * width + unit] += (value - scale.shift) * slope
                });
            }
        }
        outputs
    }

    /// The number of terms, the intercept included.
    pub fn terms(&self) -> usize {
        self.first_slope() + self.columns.len()
    }

    /// The term of the first column.
    pub fn first_slope(&self) -> usize {
        usize::from(self.intercept)
    }
}

/// The mean and the standard deviation (divisor n − 1) of a column of `rows` rows.
pub fn mean_and_sd(column: &Column, rows: usize, weights: Option<&[f64]>) -> (f64, f64) {
    let total = weights.map_or(rows as f64, |weights| weights.iter().sum());
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    // Measuring from a value of the column makes a constant's spread exactly zero.
    let origin = match column {
        Column::Dense(values) => values.first().copied().unwrap_or(0.0),
        Column::Sparse { .. } => 0.0,
    };
    let (mut sum, mut stored, mut squares) = (0.0_f64, 0.0_f64, 0.0_f64);
    column.for_each(|row, x| {
        sum = sum.algebraic_add(weight(row) * (x - origin));
        stored = stored.algebraic_add(weight(row));
    });
    let mean = origin + sum / total;
    column.for_each(|row, x| squares = squares.algebraic_add(weight(row) * (x - mean).powi(2)));
    (mean, ((squares + (total - stored) * mean * mean) / (total - 1.0).max(1.0)).sqrt())
}
