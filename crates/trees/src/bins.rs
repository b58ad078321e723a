//! Predictors reduced to at most 256 ordered bins each.

use std::ops::Range;

use design::{Column, Dataset};
use rayon::prelude::*;

/// The most bins in a column, so that a bin's number fits a byte.
pub(crate) const MOST_BINS: usize = 256;
/// A column is stored by its entries when fewer than one row in this many holds a value.
const SPARSE_BELOW: usize = 16;
/// The share of the bins spread by value instead of by weight, so that a long tail gets several.
const SHARE_BY_VALUE: f64 = 0.25;

/// Every column that varies, binned. Bins are also numbered across columns, as *cells*.
pub(crate) struct Binned {
    /// The sparse features, then the dense ones.
    pub features: Vec<Feature>,
    /// The number of sparse features.
    pub sparse: usize,
    /// The feature that each cell of a sparse feature belongs to.
    pub owners: Vec<u32>,
    /// Where each row starts in `entries`.
    starts: Vec<usize>,
    /// Row by row, the cells of sparse features other than those that hold zero.
    entries: Vec<u32>,
    /// For each row, the union of its entries' `Feature::mark`s, which rules out most look-ups.
    marks: Vec<u64>,
}

/// One binned column.
pub(crate) struct Feature {
    /// Its position among the predictors.
    pub column: u32,
    /// The cell of its first bin.
    pub first: usize,
    /// The bin that holds zero.
    pub zero: usize,
    /// The bin of every row; empty for a sparse feature.
    pub codes: Vec<u8>,
    /// The least and greatest training value in each bin.
    spans: Vec<[f64; 2]>,
}

impl Binned {
    pub(crate) fn new(data: &Dataset) -> Self {
        let columns = data.x.columns.par_iter().enumerate();
        let mut features: Vec<_> =
            columns.filter_map(|(index, column)| Feature::new(index, column, data)).collect();
        features.sort_by_key(|feature| !feature.codes.is_empty());
        let mut cells = 0;
        for feature in &mut features {
            feature.first = cells;
            cells += feature.bins();
        }
        let sparse = features.partition_point(|feature| feature.codes.is_empty());
        let owners: Vec<_> = (0..sparse)
            .flat_map(|index| std::iter::repeat_n(index as u32, features[index].bins()))
            .collect();
        let (starts, entries) = entries_by_row(&features[..sparse], data);
        let mark = |&cell: &u32| features[owners[cell as usize] as usize].mark();
        let marks = (starts.array_windows())
            .map(|&[start, end]| entries[start..end].iter().map(mark).fold(0, |a, b| a | b))
            .collect();
        Self { features, sparse, owners, starts, entries, marks }
    }

    pub(crate) fn cells(&self) -> usize {
        self.features.last().map_or(0, |feature| feature.cells().end)
    }

    /// The cells that a row fills among the sparse features, ascending.
    #[inline]
    pub(crate) fn entries(&self, row: u32) -> &[u32] {
        &self.entries[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    /// About how many cells a row fills.
    pub(crate) fn cells_per_row(&self) -> usize {
        self.features.len() - self.sparse + self.entries.len().div_ceil(self.starts.len())
    }

    /// A row's bin in a sparse feature.
    #[inline]
    pub(crate) fn sparse_bin(&self, feature: &Feature, row: u32) -> usize {
        if self.marks[row as usize] & feature.mark() == 0 {
            return feature.zero;
        }
        let cells = self.entries(row).iter().map(|&cell| cell as usize);
        let mut bins = cells.map(|cell| cell.wrapping_sub(feature.first));
        bins.find(|&bin| bin < feature.bins()).unwrap_or(feature.zero)
    }
}

impl Feature {
    /// `None` for a constant column.
    fn new(index: usize, column: &Column, data: &Dataset) -> Option<Self> {
        let mut values = Vec::new();
        column.for_each(|row, x| {
            if x != 0.0 {
                values.push((x, data.weight(row)));
            }
        });
        let (rows, stored) = (data.x.rows, values.len());
        if stored < rows {
            let weight: f64 = values.iter().map(|&(_, weight)| weight).sum();
            values.push((0.0, (data.total_weight() - weight).max(0.0)));
        }
        let spans = spans(values);
        let mut feature = Self { column: index as u32, first: 0, zero: 0, codes: vec![], spans };
        feature.zero = feature.bin(0.0);
        if stored * SPARSE_BELOW >= rows {
            let mut codes = vec![feature.zero as u8; rows];
            column.for_each(|row, x| codes[row] = feature.bin(x) as u8);
            feature.codes = codes;
        }
        (feature.bins() > 1).then_some(feature)
    }

    #[inline]
    fn bin(&self, x: f64) -> usize {
        self.spans.partition_point(|&[_, greatest]| greatest < x)
    }

    /// One bit, shared with as few other features as possible.
    #[inline]
    fn mark(&self) -> u64 {
        1 << (self.column % u64::BITS)
    }

    #[inline]
    pub(crate) fn bins(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub(crate) fn cells(&self) -> Range<usize> {
        self.first..self.first + self.bins()
    }

    /// A value no less than all of bin `below`, and less than all of bin `above`.
    pub(crate) fn threshold(&self, below: usize, above: usize) -> f64 {
        let (low, high) = (self.spans[below][1], self.spans[above][0]);
        let middle = low.midpoint(high);
        // The midpoint of two adjacent floats can round to the greater.
        if middle < high { middle } else { low }
    }
}

/// Groups `(value, weight)` pairs into bins: one for each value, or else mostly by quantile.
fn spans(mut values: Vec<(f64, f64)>) -> Vec<[f64; 2]> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    values.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
    if values.len() <= MOST_BINS {
        return values.iter().map(|&(x, _)| [x, x]).collect();
    }
    // A very common value fills one bin only; capping its weight leaves the rest to the others.
    let capped_total = |cap: f64| values.iter().map(|&(_, weight)| weight.min(cap)).sum::<f64>();
    let cap = (0..4).fold(f64::INFINITY, |cap, _| capped_total(cap) / MOST_BINS as f64);
    let total = capped_total(cap);
    // Halved, so that the range cannot overflow.
    let (least, greatest) = (values[0].0 / 2.0, values[values.len() - 1].0 / 2.0);
    let mut spans: Vec<[f64; 2]> = Vec::new();
    let (mut passed, mut current) = (0.0, 0);
    for &(x, weight) in &values {
        let weight = weight.min(cap);
        let by_weight = (passed + weight / 2.0) / total;
        let by_value = (x / 2.0 - least) / (greatest - least);
        let position = by_weight + SHARE_BY_VALUE * (by_value - by_weight);
        let bin = ((position * MOST_BINS as f64) as usize).min(MOST_BINS - 1);
        match spans.last_mut() {
            Some(span) if bin == current => span[1] = x,
            _ => spans.push([x, x]),
        }
        (passed, current) = (passed + weight, bin);
    }
    spans
}

/// Transposes the sparse features, so that a node reads only its own rows' entries.
fn entries_by_row(features: &[Feature], data: &Dataset) -> (Vec<usize>, Vec<u32>) {
    let for_each_entry = |visit: &mut dyn FnMut(usize, usize)| {
        for feature in features {
            data.x.columns[feature.column as usize].for_each(|row, x| {
                let bin = feature.bin(x);
                if bin != feature.zero {
                    visit(row, feature.first + bin);
                }
            });
        }
    };
    let mut starts = vec![0; data.x.rows + 1];
    for_each_entry(&mut |row, _| starts[row + 1] += 1);
    for row in 0..data.x.rows {
        starts[row + 1] += starts[row];
    }
    let mut entries = vec![0; starts[data.x.rows]];
    let mut next = starts.clone();
    for_each_entry(&mut |row, cell| {
        entries[next[row]] = cell as u32;
        next[row] += 1;
    });
    (starts, entries)
}

#[cfg(test)]
mod tests {
    use design::Columns;

    use super::*;

    fn binned(rows: usize, columns: Vec<Column>) -> Binned {
        Binned::new(&Dataset::new(Columns { rows, columns }, vec![0.0; rows]))
    }

    #[test]
    fn a_very_common_value_does_not_use_up_the_bins() {
        let mut values: Vec<_> = (0..2000).map(|x| (f64::from(x), 1.0)).collect();
        values[1000].1 = 1e5;
        let spans = spans(values);
        assert!((240..=MOST_BINS).contains(&spans.len()), "{}", spans.len());
        assert!(spans.windows(2).all(|pair| pair[0][1] + 1.0 == pair[1][0]));
    }

    #[test]
    fn a_thousand_levels_cost_one_entry_a_row() {
        let levels = (0..1000).map(|level| Column::indicator(vec![level, level + 1000]));
        let binned = binned(2000, levels.collect());
        assert_eq!((binned.sparse, binned.entries.len()), (1000, 2000));
        assert_eq!(binned.sparse_bin(&binned.features[7], 1007), 1);
        assert_eq!(binned.sparse_bin(&binned.features[7], 1008), 0);
    }

    #[test]
    fn thresholds_separate_adjacent_and_enormous_values() {
        let low = 1.0f64.next_up();
        for pair in [[low, low.next_up()], [f64::MAX / 2.0, f64::MAX], [-f64::MAX, f64::MAX]] {
            let threshold =
                binned(2, vec![Column::dense(pair.to_vec())]).features[0].threshold(0, 1);
            assert!(pair[0] <= threshold && threshold < pair[1]);
        }
    }
}
