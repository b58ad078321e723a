//! A change to a few columns of a matrix, stored as the entries that move.

use crate::{Column, Columns, Matrix, Scaling};

/// How far each stored row's terms and offset move.
#[derive(Clone, Debug)]
pub struct Change {
    starts: Vec<usize>,
    steps: Vec<(usize, f64)>,
    /// Empty if no offset moves.
    offsets: Vec<f64>,
}

impl Change {
    /// The change when numbered columns of `x` are replaced, and each source row's offset moves by
    /// `offsets`, if that is not empty. `matrix` must be `x` under `scaling`.
    pub fn new(
        (matrix, x, scaling): (&Matrix, &Columns, &Scaling),
        replacements: impl IntoIterator<Item = (usize, Column)>,
        offsets: &[f64],
    ) -> Self {
        let mut stored_row = vec![0; x.rows];
        (0..x.rows).for_each(|row| stored_row[matrix.source_row(row)] = row);
        let (mut entries, mut differences) = (Vec::new(), vec![0.0; x.rows]);
        for (number, after) in replacements {
            let (before, scale) = (&x.columns[number], scaling.columns[number].scale);
            after.for_each(|row, value| differences[row] = value);
            before.for_each(|row, value| differences[row] -= value);
            for column in [&after, before] {
                column.for_each(|row, _| {
                    let step = std::mem::take(&mut differences[row]) / scale;
                    if step != 0.0 {
                        entries.push((stored_row[row], scaling.first_slope() + number, step));
                    }
                });
            }
        }
        // A counting sort by row, in which each row's count becomes its start.
        let mut starts = vec![0; x.rows + 1];
        entries.iter().for_each(|&(row, ..)| starts[row] += 1);
        (0..x.rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut steps = vec![(0, 0.0); entries.len()];
        for (row, term, step) in entries {
            starts[row] -= 1;
            steps[starts[row]] = (term, step);
        }
        let offsets = (0..offsets.len()).map(|row| offsets[matrix.source_row(row)]).collect();
        Self { starts, steps, offsets }
    }

    /// The terms of a stored row that move, each with its step.
    #[inline(always)]
    pub fn steps(&self, row: usize) -> &[(usize, f64)] {
        &self.steps[self.starts[row]..self.starts[row + 1]]
    }

    /// The move in a stored row's offset.
    #[inline(always)]
    pub fn offset(&self, row: usize) -> f64 {
        self.offsets.get(row).copied().unwrap_or(0.0)
    }

    /// Whether anything in a stored row moves.
    #[inline]
    pub fn moves(&self, row: usize) -> bool {
        !self.steps(row).is_empty() || self.offset(row) != 0.0
    }
}
