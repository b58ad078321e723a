//! One term's columns: a product of categories and numeric bases.

use std::collections::HashMap;
use std::sync::Arc;

use design::Column;
use serde::{Deserialize, Serialize};

use crate::basis::Basis;
use crate::expression::Expression;
use crate::variable::{Cells, Frame};
use crate::{Error, Variable, limits};

/// A product of factors. Its columns are numbered with the first factor's varying fastest, as in R.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub factors: Vec<Factor>,
    /// The numbers of the columns in use: all of them, unless some were screened out.
    pub kept: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Factor {
    /// An indicator for each level from `first` on: 1 for contrasts against the reference, 0 for every level.
    Category {
        variable: String,
        first: usize,
        levels: usize,
    },
    Numeric {
        label: String,
        expression: Expression,
        basis: Basis,
    },
}

impl Factor {
    fn size(&self) -> usize {
        match self {
            Self::Category { first, levels, .. } => levels - first,
            Self::Numeric { basis, .. } => basis.size(),
        }
    }

    pub(super) fn label(&self) -> &str {
        let (Self::Category { variable: label, .. } | Self::Numeric { label, .. }) = self;
        label
    }

    pub(super) fn name(&self, index: usize, variables: &HashMap<&str, &Variable>) -> String {
        match self {
            Self::Category { variable, first, .. } => {
                format!(
                    "{variable}={}",
                    variables[variable.as_str()].levels().unwrap_or_default()[first + index]
                )
            }
            Self::Numeric { label, basis, .. } if basis.size() == 1 => label.clone(),
            Self::Numeric { label, .. } => format!("{label}{}", index + 1),
        }
    }
}

impl Term {
    /// The term with all its columns, unless there are more than the limit.
    pub(crate) fn new(factors: Vec<Factor>) -> Result<Self, Error> {
        let mut term = Self { factors, kept: Vec::new() };
        Error::check_limit(
            &format!("columns for the term '{}'", term.label()),
            term.size(),
            limits::TERMS,
        )?;
        term.kept = (0..term.size()).collect();
        Ok(term)
    }

    pub(super) fn size(&self) -> usize {
        self.factors.iter().map(Factor::size).fold(1, usize::saturating_mul)
    }

    pub(super) fn label(&self) -> String {
        self.factors.iter().map(Factor::label).collect::<Vec<_>>().join(":")
    }

    /// The names of the variables that it uses.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.factors.iter().flat_map(|factor| match factor {
            Factor::Category { variable, .. } => vec![variable.as_str()],
            Factor::Numeric { expression, .. } => expression.variables().collect(),
        })
    }

    /// For one of the term's columns, the index into each factor.
    pub(super) fn indices(&self, mut column: usize) -> impl Iterator<Item = (&Factor, usize)> {
        self.factors.iter().map(move |factor| {
            let index = column % factor.size();
            column /= factor.size();
            (factor, index)
        })
    }

    /// The values that the term stores for each row: its categories pick one block of numeric columns.
    pub(super) fn values_per_row(&self) -> usize {
        self.factors
            .iter()
            .filter(|factor| matches!(factor, Factor::Numeric { .. }))
            .map(Factor::size)
            .product()
    }

    pub(super) fn columns(&self, frame: &Frame, rows: usize) -> Vec<Column> {
        let basis_of = |factor: &Factor| match factor {
            Factor::Numeric { expression, basis, .. } => {
                basis.columns(expression.evaluate(frame, rows))
            }
            Factor::Category { .. } => Vec::new(),
        };
        let bases: Vec<Vec<Arc<Vec<f64>>>> = self.factors.iter().map(basis_of).collect();
        let cells = self.rows_by_cell(frame, rows);
        let column = |&column: &usize| {
            let (mut cell, mut numeric) = (0, Vec::new());
            for ((factor, index), basis) in self.indices(column).zip(&bases) {
                match factor {
                    Factor::Category { .. } => cell = cell * factor.size() + index,
                    Factor::Numeric { .. } => numeric.push(&basis[index]),
                }
            }
            let product = |row: usize| numeric.iter().map(|values| values[row]).product();
            match (&cells, numeric.as_slice()) {
                (None, [only]) => numeric_column(only),
                (None, _) => Column::dense((0..rows).map(product).collect()),
                (Some(cells), []) => Column::indicator(cells[cell].clone()),
                (Some(cells), _) => {
                    let values = cells[cell].iter().map(|&row| product(row as usize)).collect();
                    Column::Sparse { rows: cells[cell].clone(), values: Some(values) }
                }
            }
        };
        self.kept.iter().map(column).collect()
    }

    /// The rows in each combination of the term's levels, or `None` if it has no category.
    fn rows_by_cell(&self, frame: &Frame, rows: usize) -> Option<Vec<Vec<u32>>> {
        let mut categories = Vec::new();
        for factor in &self.factors {
            if let Factor::Category { variable, first, .. } = factor
                && let Some(Cells::Levels(codes)) = frame.get(variable.as_str())
            {
                categories.push((codes, *first, factor.size()));
            }
        }
        categories.first()?;
        let mut cells = vec![Vec::new(); self.size() / self.values_per_row()];
        for row in 0..rows {
            let narrow = |cell, &(codes, first, size): &(&Vec<u32>, usize, usize)| {
                Some(cell * size + (codes[row] as usize).checked_sub(first)?)
            };
            if let Some(cell) = categories.iter().try_fold(0, narrow) {
                cells[cell].push(row as u32);
            }
        }
        Some(cells)
    }
}

/// A 0/1 column that is mostly 0 is an indicator like any level's. Any other is shared with the table.
fn numeric_column(values: &Arc<Vec<f64>>) -> Column {
    let column = Column::Dense(Arc::clone(values));
    if !column.is_binary()
        || values.iter().sum::<f64>() >= design::DENSE_SHARE * values.len() as f64
    {
        return column;
    }
    Column::indicator(
        (0..).zip(values.iter()).filter(|&(_, &x)| x == 1.0).map(|(row, _)| row).collect(),
    )
}
