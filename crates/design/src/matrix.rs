//! How the scaled matrix is stored.

use std::ops::Range;

use lanes::{Level, Mirrored};
use rayon::prelude::*;

use crate::{BLOCK_ROWS, Block, Column, ColumnScale, Columns, Scaling, Spread};

/// Above this share of ones, a dense product with an indicator is cheaper than a sparse one.
pub const DENSE_SHARE: f64 = 0.4;
/// The multiplications that repay handing rows to another thread.
const PART_WORK: usize = 150_000;
const MAX_PARTS: usize = 16;

/// The scaled design matrix, with the intercept as a term of ones.
///
/// Rows are sorted by their number of sparse entries, so that the loops over those entries have
/// predictable lengths. Per-row values go in through [`arrange`](Self::arrange) and come back
/// through [`restore`](Self::restore).
#[derive(Debug)]
pub struct Matrix {
    pub(crate) level: Level,
    pub(crate) terms: usize,
    /// The source row of each stored row.
    order: Vec<u32>,
    pub(crate) dense_terms: Vec<u32>,
    /// Laid out as block, dense term, row.
    pub(crate) panels: Mirrored,
    /// Where each row's sparse entries start, for every row of every block.
    pub(crate) starts: Vec<usize>,
    pub(crate) sparse_terms: Vec<u32>,
    /// `None` when every sparse entry is 1.
    pub(crate) sparse_values: Option<Mirrored>,
}

/// A source column on its way into the matrix.
struct Term<'a> {
    index: u32,
    column: &'a Column,
    scale: ColumnScale,
}

impl Term<'_> {
    fn for_each_nonzero(&self, mut visit: impl FnMut(usize, f64)) {
        self.column.for_each(|row, x| {
            if x != 0.0 {
                visit(row, x);
            }
        });
    }

    fn is_sparse(&self, rows: usize) -> bool {
        let entries = match self.column {
            _ if self.scale.shift != 0.0 => return false,
            Column::Dense(values) => values.iter().filter(|&&x| x != 0.0).count(),
            Column::Sparse { rows, .. } => rows.len(),
        };
        (entries as f64) < DENSE_SHARE * rows as f64
    }
}

impl Matrix {
    /// Scales `x`, which must have the columns that `scaling` was learnt from.
    pub fn new(x: &Columns, scaling: &Scaling) -> Self {
        assert_eq!(x.columns.len(), scaling.columns.len(), "the scaling is for other columns");
        let (sparse, dense): (Vec<_>, Vec<_>) =
            (x.columns.iter().zip(&scaling.columns).enumerate())
                .map(|(at, (column, &scale))| Term {
                    index: (scaling.first_slope() + at) as u32,
                    column,
                    scale,
                })
                .partition(|term| term.is_sparse(x.rows));

        let mut counts = vec![0_u32; x.rows];
        sparse.iter().for_each(|term| term.for_each_nonzero(|row, _| counts[row] += 1));
        let order = order_by(&counts);

        let mut starts = Vec::with_capacity(x.rows + BLOCK_ROWS);
        let mut next_entry = vec![0; x.rows];
        let mut entries = 0;
        for &row in &order {
            starts.push(entries);
            next_entry[row as usize] = entries;
            entries += counts[row as usize] as usize;
        }
        starts.resize(x.rows.next_multiple_of(BLOCK_ROWS) + 1, entries);

        let all_ones = sparse.iter().all(|term| term.scale.scale == 1.0 && term.column.is_binary());
        let mut sparse_terms = vec![0; entries];
        let mut values = vec![0.0; if all_ones { 0 } else { entries }];
        for term in &sparse {
            term.for_each_nonzero(|row, x| {
                sparse_terms[next_entry[row]] = term.index;
                if !all_ones {
                    values[next_entry[row]] = x / term.scale.scale;
                }
                next_entry[row] += 1;
            });
        }

        let intercept = scaling.intercept.then_some(0);
        Self {
            level: lanes::level(),
            terms: scaling.terms(),
            dense_terms: intercept.into_iter().chain(dense.iter().map(|term| term.index)).collect(),
            panels: panels(&dense, scaling.first_slope(), &order),
            order,
            starts,
            sparse_terms,
            sparse_values: (!all_ones).then(|| Mirrored::new(&values)),
        }
    }

    /// The same matrix, multiplied on the given vector path.
    pub fn on_path(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The vector path of its products.
    pub fn level(&self) -> Level {
        self.level
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.order.len()
    }

    /// The number of rows once the last block is filled with zeros.
    pub fn padded_rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of terms, the intercept included.
    pub fn terms(&self) -> usize {
        self.terms
    }

    /// The number of stored entries: the multiplications in one product.
    pub fn entries(&self) -> usize {
        self.rows() * self.dense_terms.len() + self.sparse_terms.len()
    }

    /// The source row that a stored row came from.
    pub fn source_row(&self, row: usize) -> usize {
        self.order[row] as usize
    }

    /// One value for each stored row, padded with zeros, from a function of the source row.
    pub fn arrange(&self, value: impl Fn(usize) -> f64) -> Mirrored {
        Mirrored::build(self.padded_rows(), |values| {
            values.iter_mut().zip(&self.order).for_each(|(x, &row)| *x = value(row as usize));
        })
    }

    /// Puts `width` values for each stored row back in source order.
    pub fn restore(&self, values: &[f64], width: usize) -> Vec<f64> {
        let mut restored = vec![0.0; self.rows() * width];
        for (values, &row) in values.chunks(width).zip(&self.order) {
            restored[row as usize * width..][..width].copy_from_slice(values);
        }
        restored
    }

    /// Calls `visit(term, value)` for each stored entry of a stored row.
    #[inline]
    pub fn for_each_in_row(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let panel = &self.panels.wide()[row / BLOCK_ROWS * BLOCK_ROWS * self.dense_terms.len()..];
        for (&term, column) in self.dense_terms.iter().zip(panel.chunks(BLOCK_ROWS)) {
            visit(term as usize, column[row % BLOCK_ROWS]);
        }
        self.for_each_sparse_in_row(row, visit);
    }

    #[inline]
    pub(crate) fn for_each_sparse_in_row(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        for entry in self.starts[row]..self.starts[row + 1] {
            visit(
                self.sparse_terms[entry] as usize,
                self.sparse_values.as_ref().map_or(1.0, |values| values.wide()[entry]),
            );
        }
    }

    /// The numbers of all blocks.
    pub fn all_blocks(&self) -> Range<usize> {
        0..self.padded_rows() / BLOCK_ROWS
    }

    /// One block of rows.
    #[inline]
    pub fn block(&self, number: usize, spread: Spread) -> Block<'_> {
        Block { matrix: self, first_row: number * BLOCK_ROWS, spread }
    }

    /// Splits the blocks for a job of `work` multiplications whose partial result holds `output`
    /// numbers. The split ignores the number of threads, so that sums over it are reproducible.
    pub fn parts(&self, work: usize, output: usize) -> Vec<Range<usize>> {
        let blocks = self.all_blocks().len();
        let count = 1 << (work / (PART_WORK + 50 * output)).min(blocks).clamp(1, MAX_PARTS).ilog2();
        (0..count).map(|part| part * blocks / count..(part + 1) * blocks / count).collect()
    }
}

/// Row numbers in ascending order of `counts`, by a counting sort.
fn order_by(counts: &[u32]) -> Vec<u32> {
    let mut next = vec![0; counts.iter().max().map_or(0, |&most| most as usize) + 2];
    counts.iter().for_each(|&count| next[count as usize + 1] += 1);
    (1..next.len()).for_each(|count| next[count] += next[count - 1]);
    let mut order = vec![0; counts.len()];
    for (row, &count) in counts.iter().enumerate() {
        order[next[count as usize]] = row as u32;
        next[count as usize] += 1;
    }
    order
}

fn panels(dense: &[Term], ones: usize, order: &[u32]) -> Mirrored {
    let panel_len = (ones + dense.len()) * BLOCK_ROWS;
    let sources: Vec<_> = (dense.iter())
        .map(|term| match term.column {
            Column::Dense(values) => values.clone(),
            sparse => sparse.to_vec(order.len()).into(),
        })
        .collect();
    Mirrored::build(panel_len * order.len().div_ceil(BLOCK_ROWS), |panels| {
        let blocks = panels.par_chunks_mut(panel_len.max(1)).zip(order.par_chunks(BLOCK_ROWS));
        blocks.with_min_len(PART_WORK / panel_len.max(1)).for_each(|(panel, rows)| {
            let (intercept, slopes) = panel.split_at_mut(ones * BLOCK_ROWS);
            intercept[..ones * rows.len()].fill(1.0);
            for ((stored, source), term) in slopes.chunks_mut(BLOCK_ROWS).zip(&sources).zip(dense) {
                let (shift, factor) = (term.scale.shift, term.scale.scale.recip());
                stored
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(x, &row)| *x = (source[row as usize] - shift) * factor);
            }
        });
    })
}
