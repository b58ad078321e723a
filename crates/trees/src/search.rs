//! The best split of one node, among a random share of the features.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::bins::{Binned, Feature, MOST_BINS};
use crate::histogram::Histogram;
use crate::learner::Rules;
use crate::sample::Sample;

/// A split must raise a node's merit by this share, which rounding alone cannot do.
const LEAST_GAIN: f64 = 1e-12;

/// Rows in bins up to `below` go left; `above` is the next bin that holds any of the node's rows.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub feature: usize,
    pub below: usize,
    pub above: usize,
    /// Over both sides and all slots, the squared score over the weight.
    merit: f64,
}

/// Buffers that one thread reuses from node to node. Sums are a weight, then a score per slot.
pub(crate) struct Search<'a> {
    binned: &'a Binned,
    rules: &'a Rules,
    /// The sums of the current node.
    totals: Vec<f64>,
    left: Vec<f64>,
    /// The sums in each bin of the feature being tried; zero between features.
    bins: Vec<f64>,
    /// The sums in each cell of the sparse features; zero between nodes.
    sparse_cells: Vec<f64>,
    /// Whether the node has entries in each sparse feature; false between nodes.
    present: Vec<bool>,
    /// The features that may vary within the node.
    candidates: Vec<usize>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(binned: &'a Binned, rules: &'a Rules) -> Self {
        let sums = |count| vec![0.0; count * (1 + rules.slots)];
        Self {
            binned,
            rules,
            totals: sums(1),
            left: sums(1),
            bins: sums(MOST_BINS),
            sparse_cells: sums(binned.owners.len()),
            present: vec![false; binned.sparse],
            candidates: Vec::new(),
        }
    }

    /// Turns to a node, and returns its weight.
    pub(crate) fn enter(&mut self, samples: &[Sample]) -> f64 {
        if self.rules.slots == 1 {
            let mut totals = [0.0; 2];
            samples.iter().for_each(|sample| sample.add_to(&mut totals));
            self.totals.copy_from_slice(&totals);
        } else {
            self.totals.fill(0.0);
            samples.iter().for_each(|sample| sample.add_to(&mut self.totals));
        }
        self.totals[0]
    }

    /// The score of the current node in each slot.
    pub(crate) fn scores(&self) -> &[f64] {
        &self.totals[1..]
    }

    /// The best split of the current node, if any helps. Without a histogram, only the features
    /// drawn are summed, at a cost that follows the node's rows rather than the bins.
    #[inline(never)]
    pub(crate) fn best(
        &mut self,
        samples: &[Sample],
        histogram: Option<&Histogram>,
        rng: &mut Pcg64Mcg,
    ) -> Option<Split> {
        // A constant width lets the common case keep its sums in registers.
        if self.rules.slots == 1 {
            self.best_of_width(samples, histogram, rng, &mut [0.0; 2])
        } else {
            let mut left = std::mem::take(&mut self.left);
            let best = self.best_of_width(samples, histogram, rng, &mut left);
            self.left = left;
            best
        }
    }

    #[inline(always)]
    fn best_of_width(
        &mut self,
        samples: &[Sample],
        histogram: Option<&Histogram>,
        rng: &mut Pcg64Mcg,
        left: &mut [f64],
    ) -> Option<Split> {
        let width = left.len();
        self.list_candidates(samples, histogram.is_some(), width);
        let count = self.candidates.len();
        let wanted = (self.rules.column_share * count as f64 + rng.random::<f64>()) as usize;
        let squares: f64 = self.scores().iter().map(|score| score * score).sum();
        let unsplit = squares / (self.totals[0] + self.rules.ridge) * (1.0 + LEAST_GAIN);
        let mut best: Option<Split> = None;
        for drawn in 0..count {
            if drawn >= wanted && best.is_some() {
                break;
            }
            self.candidates.swap(drawn, rng.random_range(drawn..count));
            let feature = self.candidates[drawn];
            let occupied = self.load(feature, samples, histogram, width);
            let to_beat = best.map_or(unsplit, |split| split.merit);
            best = self.scan(feature, occupied, to_beat, left).or(best);
        }
        if histogram.is_none() {
            self.clear_sparse_cells(width);
        }
        best
    }

    /// Lists the features to draw from. Finding which sparse ones occur also sums them.
    #[inline(always)]
    fn list_candidates(&mut self, samples: &[Sample], summed: bool, width: usize) {
        let binned = self.binned;
        self.candidates.clear();
        self.candidates.extend(if summed { 0 } else { binned.sparse }..binned.features.len());
        if summed || binned.sparse == 0 {
            return;
        }
        for sample in samples {
            for &cell in binned.entries(sample.row) {
                sample.add_to(&mut self.sparse_cells[cell as usize * width..][..width]);
                let feature = binned.owners[cell as usize] as usize;
                if !std::mem::replace(&mut self.present[feature], true) {
                    self.candidates.push(feature);
                }
            }
        }
    }

    #[inline(always)]
    fn clear_sparse_cells(&mut self, width: usize) {
        for &feature in self.candidates.iter().filter(|&&feature| feature < self.binned.sparse) {
            let cells = self.binned.features[feature].cells();
            self.sparse_cells[cells.start * width..cells.end * width].fill(0.0);
            self.present[feature] = false;
        }
    }

    /// Puts a feature's sums in `bins`, and returns the bins that may hold any.
    #[inline(always)]
    fn load(
        &mut self,
        index: usize,
        samples: &[Sample],
        histogram: Option<&Histogram>,
        width: usize,
    ) -> BinSet {
        let feature = &self.binned.features[index];
        let bins = &mut self.bins[..feature.bins() * width];
        let is_sparse = index < self.binned.sparse;
        match histogram {
            Some(histogram) => bins.copy_from_slice(histogram.of(feature)),
            None if is_sparse => {
                bins.copy_from_slice(&self.sparse_cells[feature.first * width..][..bins.len()]);
            }
            None => return sum_dense(bins, feature, samples, width),
        }
        if is_sparse {
            for (slot, total) in self.totals[..width].iter().enumerate() {
                let stored: f64 = bins.chunks_exact(width).map(|sums| sums[slot]).sum();
                bins[feature.zero * width + slot] = total - stored;
            }
        }
        BinSet::first(feature.bins())
    }

    /// Tries every cut between occupied bins, and zeroes `bins` on the way.
    #[inline(always)]
    fn scan(
        &mut self,
        feature: usize,
        occupied: BinSet,
        mut merit: f64,
        left: &mut [f64],
    ) -> Option<Split> {
        let width = left.len();
        let totals = &self.totals[..width];
        let Rules { ridge, least_weight, .. } = *self.rules;
        let (mut best, mut below) = (None, 0);
        left.fill(0.0);
        for (word, mut bits) in occupied.0.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let sums = &mut self.bins[bin * width..][..width];
                let is_filled = sums[0] > 0.0;
                let (left_weight, right_weight) = (left[0], totals[0] - left[0]);
                let (mut left_squares, mut right_squares) = (0.0, 0.0);
                for (left, total) in left[1..].iter().zip(&totals[1..]) {
                    left_squares += left * left;
                    right_squares += (total - left) * (total - left);
                }
                // Compared as a fraction, to divide only when a cut is the best so far.
                let (on_left, on_right) = (left_weight + ridge, right_weight + ridge);
                let numerator = left_squares * on_right + right_squares * on_left;
                if numerator > merit * (on_left * on_right)
                    && is_filled
                    && left_weight.min(right_weight) >= least_weight
                {
                    merit = numerator / (on_left * on_right);
                    best = Some(Split { feature, below, above: bin, merit });
                }
                below = std::hint::select_unpredictable(is_filled, bin, below);
                left.iter_mut().zip(sums).for_each(|(left, sum)| *left += std::mem::take(sum));
            }
        }
        best
    }
}

#[inline(always)]
fn sum_dense(bins: &mut [f64], feature: &Feature, samples: &[Sample], width: usize) -> BinSet {
    let is_crowded = samples.len() > 2 * feature.bins();
    let mut occupied = BinSet::first(if is_crowded { feature.bins() } else { 0 });
    for sample in samples {
        let bin = feature.codes[sample.row as usize];
        sample.add_to(&mut bins[usize::from(bin) * width..][..width]);
        if !is_crowded {
            occupied.insert(bin);
        }
    }
    occupied
}

/// Some of a feature's bins, as bits.
#[derive(Clone, Copy)]
struct BinSet([u64; MOST_BINS / 64]);

impl BinSet {
    #[inline]
    fn first(count: usize) -> Self {
        let bits_in = |word: usize| count.saturating_sub(64 * word) as u32;
        Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(bits_in(word))))
    }

    #[inline]
    fn insert(&mut self, bin: u8) {
        self.0[usize::from(bin / 64)] |= 1 << (bin % 64);
    }
}
