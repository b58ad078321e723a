//! A node's weight and score in every bin of every feature, for trees with one output.

use std::array;

use crate::bins::{Binned, Feature};
use crate::sample::Sample;

/// The fewest additions worth sharing between two threads.
const SHARED_FROM: usize = 100_000;

/// The weight and score of each cell. A sparse feature's zero bin is left to its reader.
pub(crate) struct Histogram(Vec<[f64; 2]>);

impl Histogram {
    pub(crate) fn new(binned: &Binned, samples: &[Sample], parallel: bool) -> Self {
        let additions = samples.len() * binned.cells_per_row();
        if parallel && samples.len() > 1 && additions > SHARED_FROM.max(64 * binned.cells()) {
            let (front, back) = samples.split_at(samples.len() / 2);
            let half = |samples| Self::new(binned, samples, true);
            let (front, back) = design::join(|| half(front), || half(back));
            return front.plus(1.0, &back);
        }
        let mut cells = vec![[0.0; 2]; binned.cells()];
        let rest = fill_groups::<8>(&mut cells, &binned.features[binned.sparse..], samples);
        let rest = fill_groups::<3>(&mut cells, rest, samples);
        fill_groups::<1>(&mut cells, rest, samples);
        if binned.sparse > 0 {
            for sample in samples {
                for &cell in binned.entries(sample.row) {
                    sample.add_to(&mut cells[cell as usize]);
                }
            }
        }
        Self(cells)
    }

    /// Adds `sign` times another histogram.
    pub(crate) fn plus(mut self, sign: f64, other: &Self) -> Self {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
        pairs.for_each(|(sum, other)| *sum += sign * other);
        self
    }

    /// The weight and score of each of a feature's bins.
    pub(crate) fn of(&self, feature: &Feature) -> &[f64] {
        self.0[feature.cells()].as_flattened()
    }
}

/// Fills `N` dense features in each pass over the rows, so that their additions overlap. Returns
/// the features left over.
fn fill_groups<'f, const N: usize>(
    cells: &mut [[f64; 2]],
    features: &'f [Feature],
    samples: &[Sample],
) -> &'f [Feature] {
    let (groups, rest) = features.as_chunks::<N>();
    groups.iter().for_each(|group| fill(cells, group, samples));
    rest
}

fn fill<const N: usize>(cells: &mut [[f64; 2]], features: &[Feature; N], samples: &[Sample]) {
    let rows = features[0].codes.len();
    let codes: [&[u8]; N] = array::from_fn(|index| &features[index].codes[..rows]);
    let ranges: [_; N] = array::from_fn(|index| features[index].cells());
    let mut cells = cells.get_disjoint_mut(ranges).expect("features have their own cells");
    for &sample in samples {
        for (cells, codes) in cells.iter_mut().zip(codes) {
            sample.add_to(&mut cells[usize::from(codes[sample.row as usize])]);
        }
    }
}
