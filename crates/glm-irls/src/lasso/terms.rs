//! Standardised columns, stored one by one as coordinate descent reads them.

use design::{Column, Dataset, mean_and_sd};
use rayon::prelude::*;

/// A column is stored by its entries when fewer than one row in this many holds a value. That is
/// also about how many dense entries cost as much as one sparse one.
const SPARSE_BELOW: usize = 4;

/// The dense entries that repay handing work to another thread.
pub(super) const SHARED_WORK: usize = 150_000;

/// A column as `(value - shift) / scale`.
pub(super) struct Term {
    /// Its position among the reported terms, where the intercept is 0.
    pub index: usize,
    pub shift: f64,
    pub scale: f64,
    /// Its root mean square.
    pub size: f64,
    /// The row of each value, if the other rows are zero.
    rows: Option<Vec<u32>>,
    values: Vec<f64>,
}

/// The intercept if there is one, then every column that varies.
pub(super) fn standardise(data: &Dataset, intercept: bool) -> Vec<Term> {
    let ones = || Term::new(0, Column::dense(vec![1.0; data.x.rows]), 0.0, 1.0, 1.0);
    let total = data.total_weight();
    let to_divisor_n = ((total - 1.0).max(1.0) / total).sqrt();
    let columns = (1..).zip(&data.x.columns).filter_map(|(index, column)| {
        let column = in_cheaper_layout(column, data.x.rows);
        let (mean, sd) = mean_and_sd(&column, data.x.rows, data.weights.as_deref());
        // A sparse column is not centred. The free intercept makes the fit the same either way.
        let shift = if intercept && matches!(column, Column::Dense(_)) { mean } else { 0.0 };
        let scale = sd * to_divisor_n;
        (sd > 0.0)
            .then(|| Term::new(index, column, shift, scale, ((mean - shift) / scale).hypot(1.0)))
    });
    intercept.then(ones).into_iter().chain(columns).collect()
}

fn in_cheaper_layout(column: &Column, length: usize) -> Column {
    let mut entries = 0;
    column.for_each(|_, x| entries += usize::from(x != 0.0));
    if entries * SPARSE_BELOW >= length {
        return match column {
            Column::Dense(_) => column.clone(),
            Column::Sparse { .. } => Column::dense(column.to_vec(length)),
        };
    }
    let (mut rows, mut values) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
    column.for_each(|row, x| {
        if x != 0.0 {
            rows.push(row as u32);
            values.push(x);
        }
    });
    Column::Sparse { rows, values: Some(values) }
}

impl Term {
    fn new(index: usize, column: Column, shift: f64, scale: f64, size: f64) -> Self {
        let factor = scale.recip();
        let scaled = |values: &[f64]| values.iter().map(|x| (x - shift) * factor).collect();
        let (rows, values) = match column {
            Column::Dense(values) => (None, scaled(&values)),
            Column::Sparse { rows, values } => (Some(rows), scaled(&values.unwrap_or_default())),
        };
        Self { index, shift, scale, size, rows, values }
    }

    /// The cost of one product, in dense entries.
    pub(super) fn cost(&self) -> usize {
        self.values.len() * if self.rows.is_some() { SPARSE_BELOW } else { 1 }
    }

    /// The sum over rows of the term times every factor.
    pub(super) fn dot<const N: usize>(&self, factors: [&[f64]; N]) -> f64 {
        self.sum(|x| x, factors)
    }

    /// The sum over rows of the term's square times every factor.
    pub(super) fn squares<const N: usize>(&self, factors: [&[f64]; N]) -> f64 {
        self.sum(|x| x * x, factors)
    }

    fn sum<const N: usize>(&self, of: impl Fn(f64) -> f64, factors: [&[f64]; N]) -> f64 {
        let add = |sum: f64, row, x| sum.algebraic_add(product(of(x), factors, row));
        match &self.rows {
            Some(rows) => {
                rows.iter().zip(&self.values).fold(0.0, |sum, (&row, &x)| add(sum, row as usize, x))
            }
            None => lanes::dispatch!(lanes::level(), _ => dense_sum(&self.values, of, factors)),
        }
    }

    /// Adds `multiple` times the term times every factor to `sums`, row by row.
    pub(super) fn add_to<const N: usize>(
        &self,
        sums: &mut [f64],
        multiple: f64,
        factors: [&[f64]; N],
    ) {
        match &self.rows {
            Some(rows) => rows.iter().zip(&self.values).for_each(|(&row, x)| {
                sums[row as usize] += product(multiple * x, factors, row as usize);
            }),
            None => add_multiple(sums, multiple, &self.values, factors),
        }
    }
}

/// `product` of each item, on several threads if all of them together cost enough.
pub(super) fn products<T: Sync>(
    items: &[T],
    cost: usize,
    product: impl Fn(&T) -> f64 + Sync + Send,
) -> Vec<f64> {
    let fewest = (items.len() * SHARED_WORK).div_ceil(cost.max(1));
    items.par_iter().with_min_len(fewest).map(product).collect()
}

/// Adds `multiple` times `values` times every factor to `sums`, entry by entry.
pub(super) fn add_multiple<const N: usize>(
    sums: &mut [f64],
    multiple: f64,
    values: &[f64],
    factors: [&[f64]; N],
) {
    lanes::dispatch!(lanes::level(), _ => dense_add(sums, multiple, values, factors));
}

#[inline(always)]
fn dense_add<const N: usize>(
    sums: &mut [f64],
    multiple: f64,
    values: &[f64],
    factors: [&[f64]; N],
) {
    let (sums, factors) = (&mut sums[..values.len()], cut(factors, values.len()));
    for row in 0..values.len() {
        sums[row] += product(multiple * values[row], factors, row);
    }
}

#[inline(always)]
fn dense_sum<const N: usize>(values: &[f64], of: impl Fn(f64) -> f64, factors: [&[f64]; N]) -> f64 {
    let factors = cut(factors, values.len());
    let mut sum = 0.0_f64;
    #[expect(clippy::needless_range_loop, reason = "one index lets the bounds checks go")]
    for row in 0..values.len() {
        sum = sum.algebraic_add(product(of(values[row]), factors, row));
    }
    sum
}

/// Known lengths let the loops drop their bounds checks, and so be vectorised.
#[inline(always)]
fn cut<const N: usize>(mut factors: [&[f64]; N], length: usize) -> [&[f64]; N] {
    for factor in &mut factors {
        *factor = &factor[..length];
    }
    factors
}

#[inline(always)]
fn product<const N: usize>(mut x: f64, factors: [&[f64]; N], row: usize) -> f64 {
    for factor in factors {
        x = x.algebraic_mul(factor[row]);
    }
    x
}
