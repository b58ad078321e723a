//! One sort of the draws, from which come their quantiles, ranks and folded ranks.

use std::f64::consts::SQRT_2;
use std::hint::select_unpredictable;

use statrs::function::erf::erfc_inv;

/// The bits of the sort key that each of the two counting passes orders.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

/// The normal score of each rank and half rank among a fixed number of draws. Every rejected
/// proposal makes a tie, so half ranks are common.
pub(super) struct NormalScores(Vec<f64>);

impl NormalScores {
    pub(super) fn new(draws: usize) -> Self {
        let mut scores = vec![0.0; 2 * draws];
        for twice in 0..draws.saturating_sub(1) {
            scores[twice] = blom(twice as f64 / 2.0, draws);
            scores[2 * draws - 2 - twice] = -scores[twice];
        }
        Self(scores)
    }

    /// Writes each ascending draw's score at its index. Ties share the score of their mean rank.
    /// They come unpredictably, so both passes are free of branches.
    pub(super) fn assign(&self, ascending: &mut [Draw], scores: &mut [f64]) {
        let (mut value, mut first) = (f64::NAN, 0);
        for (rank, draw) in (0..).zip(&mut *ascending) {
            first = select_unpredictable(draw.value == value, first, rank);
            (value, draw.first_tie) = (draw.value, first);
        }
        let (mut first, mut last) = (u32::MAX, 0);
        for (rank, draw) in ascending.iter().enumerate().rev() {
            last = select_unpredictable(draw.first_tie == first, last, rank);
            first = draw.first_tie;
            scores[draw.index()] = self.0[first as usize + last];
        }
    }
}

/// Blom's normal score of a rank counted from 0.
fn blom(rank: f64, draws: usize) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * (rank + 0.625) / (draws as f64 + 0.25))
}

/// A value and where it came from.
#[derive(Clone, Copy, Default)]
pub(super) struct Draw {
    value: f64,
    index: u32,
    /// The rank of the first draw with the same value, once scores have been assigned.
    first_tie: u32,
}

impl Draw {
    pub(super) fn index(self) -> usize {
        self.index as usize
    }
}

/// Draws in ascending order. Its buffers are reused between sorts.
#[derive(Default)]
pub(super) struct Sorted {
    pub(super) draws: Vec<Draw>,
    folded: Vec<Draw>,
    /// Pairs of sort key and index.
    keys: [Vec<(u32, u32)>; 2],
}

impl Sorted {
    /// Sorts finite values that lie between `min` and `max`.
    ///
    /// A radix sort orders them by their place in that range, and comparisons settle the few that
    /// share a place. Heavy tails only shift work to the comparisons.
    pub(super) fn sort(&mut self, values: &[f64], min: f64, max: f64) {
        let [keys, spare] = &mut self.keys;
        keys.resize(values.len(), (0, 0));
        spare.resize(values.len(), (0, 0));
        let scale = (DIGITS * DIGITS - 1) as f64 / (max - min);
        lanes::dispatch!(lanes::level(), _simd => {
            for (index, (key, value)) in keys.iter_mut().zip(values).enumerate() {
                // Adding 2^52 leaves the rounded place in the low bits, without a slow conversion.
                let place = ((value - min) * scale).min((DIGITS * DIGITS - 1) as f64);
                *key = ((place + (1u64 << 52) as f64).to_bits() as u32, index as u32);
            }
        });
        counting_pass(keys, spare, |key| key as usize % DIGITS);
        counting_pass(spare, keys, |key| (key >> DIGIT_BITS) as usize % DIGITS);
        self.draws.clear();
        let draw =
            |&(_, index): &(u32, u32)| Draw { value: values[index as usize], index, first_tie: 0 };
        self.draws.extend(keys.iter().map(draw));
        let mut end = 0;
        while let Some(skipped) =
            self.draws[end..].array_windows().position(|[a, b]| a.value > b.value)
        {
            let (at, place) = (end + skipped, keys[end + skipped].0);
            let start = at - keys[..at].iter().rev().take_while(|key| key.0 == place).count();
            end = at + keys[at..].iter().take_while(|key| key.0 == place).count();
            self.draws[start..end].sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        }
    }

    /// The quantile by R's default rule (type 7), with its arithmetic, so that ties fall alike.
    pub(super) fn quantile(&self, probability: f64) -> f64 {
        let position = 1.0 + (self.draws.len() - 1) as f64 * probability.clamp(0.0, 1.0);
        let at = |position: f64| self.draws[(position as usize).max(1) - 1].value;
        let (below, above, share) = (at(position), at(position.ceil()), position.fract());
        if below == above { below } else { (1.0 - share) * below + share * above }
    }

    /// The draws' distances from a centre, ascending: a merge of the draws on its two sides.
    pub(super) fn fold(&mut self, centre: f64) -> &mut [Draw] {
        let draws = self.draws.as_slice();
        let folded = |at: usize| Draw { value: (draws[at].value - centre).abs(), ..draws[at] };
        let offset = |at: usize| draws.get(at).map_or(f64::NAN, |draw| draw.value - centre);
        self.folded.resize(draws.len(), Draw::default());
        // Each step waits on the last, so one merge works outwards while another works inwards.
        let (near, far) = self.folded.split_at_mut(draws.len() / 2);
        let mut above = draws.partition_point(|draw| draw.value < centre);
        let mut below = above.wrapping_sub(1);
        let (mut low, mut high) = (0, draws.len().wrapping_sub(1));
        for (step, farthest) in far.iter_mut().rev().enumerate() {
            let is_low = -offset(low) > offset(high);
            *farthest = folded(select_unpredictable(is_low, low, high));
            low += usize::from(is_low);
            high = high.wrapping_sub(usize::from(!is_low));
            if let Some(nearest) = near.get_mut(step) {
                let is_below = (above == draws.len()) | (-offset(below) <= offset(above));
                *nearest = folded(select_unpredictable(is_below, below, above));
                below = below.wrapping_sub(usize::from(is_below));
                above += usize::from(!is_below);
            }
        }
        &mut self.folded
    }
}

/// A stable sort by one digit of the keys.
fn counting_pass(from: &[(u32, u32)], to: &mut [(u32, u32)], digit: impl Fn(u32) -> usize) {
    let mut next = [0u32; DIGITS];
    from.iter().for_each(|&(key, _)| next[digit(key)] += 1);
    let mut total = 0;
    for slot in &mut next {
        (*slot, total) = (total, total + *slot);
    }
    for &item in from {
        let slot = &mut next[digit(item.0)];
        to[*slot as usize] = item;
        *slot += 1;
    }
}
