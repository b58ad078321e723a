//! Predictors as they arrive: one column at a time, in the user's units, without an intercept.

use std::sync::Arc;

/// One predictor.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// A value for every row. Shared, so that a table's column need not be copied.
    Dense(Arc<Vec<f64>>),
    /// Zero outside the listed rows.
    Sparse {
        /// The rows that hold a value, ascending.
        rows: Vec<u32>,
        /// The value in each listed row; `None` when all are 1.
        values: Option<Vec<f64>>,
    },
}

impl Column {
    /// A column with a value for every row.
    pub fn dense(values: Vec<f64>) -> Self {
        Self::Dense(Arc::new(values))
    }

    /// A 0/1 column that is 1 in the given ascending rows.
    pub fn indicator(rows: Vec<u32>) -> Self {
        Self::Sparse { rows, values: None }
    }

    /// Calls `visit(row, value)` for each stored entry, in row order. Other rows are zero.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => values.iter().enumerate().for_each(|(row, &x)| visit(row, x)),
            Self::Sparse { rows, values: None } => {
                rows.iter().for_each(|&row| visit(row as usize, 1.0))
            }
            Self::Sparse { rows, values: Some(values) } => {
                rows.iter().zip(values).for_each(|(&row, &x)| visit(row as usize, x));
            }
        }
    }

    /// The value in each of `rows` rows.
    pub fn to_vec(&self, rows: usize) -> Vec<f64> {
        let mut values = vec![0.0; rows];
        self.for_each(|row, x| values[row] = x);
        values
    }

    /// Whether every value is 0 or 1.
    pub fn is_binary(&self) -> bool {
        match self {
            Self::Dense(values) => all_binary(values),
            Self::Sparse { values, .. } => values.as_deref().is_none_or(all_binary),
        }
    }
}

fn all_binary(values: &[f64]) -> bool {
    values.iter().all(|&x| x == 0.0 || x == 1.0)
}

/// Predictors of equal length. Every value is finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The number of rows.
    pub rows: usize,
    /// The predictors.
    pub columns: Vec<Column>,
}

impl Columns {
    /// Dense predictors from one vector of `rows` values each.
    pub fn dense(rows: usize, columns: impl IntoIterator<Item = Vec<f64>>) -> Self {
        Self { rows, columns: columns.into_iter().map(Column::dense).collect() }
    }

    /// The given rows, which must be distinct and ascending.
    pub fn take(&self, rows: &[usize]) -> Self {
        let mut position = vec![None; self.rows];
        for (new, &old) in rows.iter().enumerate() {
            position[old] = Some(new as u32);
        }
        let take = |column: &Column| match column {
            Column::Dense(values) => Column::dense(pick(values, rows)),
            Column::Sparse { values, .. } => {
                let (mut rows, mut kept) = (Vec::new(), Vec::new());
                column.for_each(|row, x| {
                    if let Some(new) = position[row] {
                        rows.push(new);
                        kept.push(x);
                    }
                });
                Column::Sparse { rows, values: values.is_some().then_some(kept) }
            }
        };
        Self { rows: rows.len(), columns: self.columns.iter().map(take).collect() }
    }
}

/// Predictors with their outcome.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The predictors.
    pub x: Columns,
    /// The outcome: a number, or a class counted from 0. Class 1 is a binomial's positive class.
    pub y: Vec<f64>,
    /// How many observations each row stands for, all positive; `None` for one each.
    pub weights: Option<Vec<f64>>,
    /// A known part of each row's linear output.
    pub offset: Option<Vec<f64>>,
}

impl Dataset {
    /// Rows with no weights and no offset.
    pub fn new(x: Columns, y: Vec<f64>) -> Self {
        Self { x, y, weights: None, offset: None }
    }

    /// How many observations a row stands for.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The number of observations.
    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.x.rows as f64, |weights| weights.iter().sum())
    }

    /// The given rows, which must be distinct and ascending.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.take(rows),
            y: pick(&self.y, rows),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
            offset: self.offset.as_deref().map(|offset| pick(offset, rows)),
        }
    }
}

/// The values in the given rows.
pub fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
