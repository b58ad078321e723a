//! A fitted forest or booster: a sum of trees, and how to read it as responses.

use std::ops::Range;

use design::{Column, Columns};
use likelihood::Family;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::tree::Tree;

/// Rows are predicted in blocks of at most this many, and about this many values.
const BLOCK_ROWS: usize = 4096;
const BLOCK_VALUES: usize = 1 << 17;

/// A fitted forest or booster. After loading one, check it with [`Ensemble::is_consistent`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    pub(crate) family: Family,
    pub(crate) scale: Scale,
    /// What each slot holds before any tree adds to it.
    pub(crate) base: Vec<f64>,
    pub(crate) trees: Vec<Tree>,
}

/// What the trees add up to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Scale {
    /// Means or probabilities, as in a forest.
    Mean,
    /// Linear outputs, as in a booster.
    Linear,
}

/// The family's linear outputs, from each row's slots and offset.
pub(crate) fn linear_outputs(sums: &[f64], slots: usize, offset: Option<&[f64]>) -> Vec<f64> {
    let mut eta = if slots == 1 {
        sums.to_vec()
    } else {
        let rows = sums.chunks_exact(slots);
        rows.flat_map(|row| row[1..].iter().map(move |sum| sum - row[0])).collect()
    };
    for (row, offset) in eta.chunks_exact_mut((slots - 1).max(1)).zip(offset.unwrap_or(&[])) {
        row.iter_mut().for_each(|eta| *eta += offset);
    }
    eta
}

impl Ensemble {
    /// The family that it was fitted for.
    pub fn family(&self) -> Family {
        self.family
    }

    /// Whether it can predict from `columns` predictors: true of any fit to that many, and
    /// false of a damaged one that would otherwise reach outside its own data.
    pub fn is_consistent(&self, columns: usize) -> bool {
        let slots = self.family.slots();
        self.family.classes().is_none_or(|classes| classes >= 2)
            && self.base.len() == slots
            && self.base.iter().all(|base| base.is_finite())
            && self.trees.iter().all(|tree| tree.is_consistent(columns, slots))
    }

    /// For each row, every class's probability or else the mean, as [`Family::responses`] lays
    /// them out. Only a booster takes an offset.
    pub fn responses(&self, x: &Columns, offset: Option<&[f64]>) -> Vec<f64> {
        let slots = self.base.len();
        let sums = self.sums(x);
        match self.scale {
            Scale::Linear => self.family.responses(&linear_outputs(&sums, slots, offset)),
            Scale::Mean if self.family.classes() == Some(2) => {
                sums.iter().flat_map(|&positive| [1.0 - positive, positive]).collect()
            }
            Scale::Mean => sums,
        }
    }

    fn sums(&self, x: &Columns) -> Vec<f64> {
        let (slots, columns) = (self.base.len(), x.columns.len());
        let shared = x.rows.div_ceil(rayon::current_num_threads());
        let block = (BLOCK_VALUES / columns.max(1)).min(shared).clamp(64, BLOCK_ROWS);
        let mut sums = self.base.repeat(x.rows);
        sums.par_chunks_mut(block * slots).enumerate().for_each(|(index, sums)| {
            let values = row_major(x, index * block..index * block + sums.len() / slots);
            self.trees.iter().for_each(|tree| tree.add_leaves(&values, columns, sums, slots));
        });
        sums
    }
}

fn row_major(x: &Columns, block: Range<usize>) -> Vec<f64> {
    let width = x.columns.len();
    let mut matrix = vec![0.0; block.len() * width];
    for (index, column) in x.columns.iter().enumerate() {
        let mut set = |row: usize, x: f64| matrix[(row - block.start) * width + index] = x;
        match column {
            Column::Dense(values) => block.clone().for_each(|row| set(row, values[row])),
            Column::Sparse { rows, values } => {
                let entry_of = |edge: usize| rows.partition_point(|&row| (row as usize) < edge);
                for entry in entry_of(block.start)..entry_of(block.end) {
                    set(rows[entry] as usize, values.as_ref().map_or(1.0, |values| values[entry]));
                }
            }
        }
    }
    matrix
}
