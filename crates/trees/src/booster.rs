//! Second-order gradient boosting: each round's trees take a damped Newton step on the likelihood.

use design::Dataset;
use likelihood::Family;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::bins::Binned;
use crate::ensemble::{Ensemble, Scale, linear_outputs};
use crate::learner::{MOST_DEPTH, Rules, grow};
use crate::sample::Sample;
use crate::tree::Tree;
use crate::{Error, MOST_TREES, Progress, check_setting};

/// The longest Newton step on a log or log-odds scale. Where a mean is far too small its
/// curvature is too, and the full step would overshoot without limit.
const LONGEST_STEP: f64 = 4.0;
/// Rows whose means are computed together.
const BLOCK: usize = 2048;

/// The settings of a booster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Booster {
    /// The number of rounds, each of one tree, or of one a class beyond two; 120 by default.
    pub rounds: usize,
    /// The share of each Newton step that is taken; 0.2 by default.
    pub learning_rate: f64,
    /// The most splits from a root to a leaf; 6 by default.
    pub depth: usize,
    /// The share of the columns tried at each split; half by default.
    pub column_share: f64,
    /// Fixes the columns drawn.
    pub seed: u64,
}

impl Default for Booster {
    fn default() -> Self {
        Self { rounds: 120, learning_rate: 0.2, depth: 6, column_share: 0.5, seed: 0 }
    }
}

impl Booster {
    /// Fits the booster, on top of the offset if there is one.
    pub fn fit(
        &self,
        data: &Dataset,
        family: Family,
        progress: Progress,
    ) -> Result<Ensemble, Error> {
        self.check(data)?;
        // From inside the pool, a round's many short parallel steps need not each wake a thread.
        Ok(rayon::scope(|_| self.boost(data, family, progress)))
    }

    fn boost(&self, data: &Dataset, family: Family, progress: Progress) -> Ensemble {
        let binned = Binned::new(data);
        let rules = Rules {
            slots: 1,
            depth: self.depth,
            column_share: self.column_share,
            ridge: 1.0,
            least_weight: 1.0,
            parallel: true,
        };
        let base = intercepts(data, family);
        let mut state = State::new(data, family, &base);
        let mut rng = Pcg64Mcg::seed_from_u64(self.seed);
        let mut trees = Vec::new();
        for round in 1..=self.rounds {
            let means = state.means();
            let seed = rng.next_u64();
            trees.par_extend(state.slots.par_iter_mut().map(|slot| {
                slot.aim(data, family, &means);
                self.step(slot, &binned, &rules, family, seed)
            }));
            progress(round, self.rounds);
        }
        Ensemble { family, scale: Scale::Linear, base, trees }
    }

    fn check(&self, data: &Dataset) -> Result<(), Error> {
        check_setting("rounds", self.rounds as f64, MOST_TREES)?;
        check_setting("learning_rate", self.learning_rate, 1.0)?;
        check_setting("depth", self.depth as f64, MOST_DEPTH as f64)?;
        check_setting("column_share", self.column_share, 1.0)?;
        if data.x.rows == 0 { Err(Error::NoRows) } else { Ok(()) }
    }

    /// Grows a slot's next tree and adds it to the slot's sums.
    fn step(
        &self,
        slot: &mut Slot,
        binned: &Binned,
        rules: &Rules,
        family: Family,
        seed: u64,
    ) -> Tree {
        let seed = seed ^ slot.index as u64;
        let mut grown = grow(binned, rules, &mut slot.samples, &mut slot.spare, seed);
        for ((index, value), members) in grown.tree.leaves_mut().zip(grown.members) {
            (*index, *value) = (slot.index as u32, self.learning_rate * limited(family, *value));
            members.iter().for_each(|member| slot.sums[member.row as usize] += *value);
        }
        grown.tree
    }
}

fn limited(family: Family, step: f64) -> f64 {
    if family.has_scale() { step } else { step.clamp(-LONGEST_STEP, LONGEST_STEP) }
}

/// The best constant in each slot.
fn intercepts(data: &Dataset, family: Family) -> Vec<f64> {
    let mut base = family.null_outputs(&data.y, data.weights.as_deref());
    let Some(offset) = &data.offset else {
        return with_reference_class(base, family);
    };
    let offsets = offset.iter().enumerate().map(|(row, offset)| offset * data.weight(row));
    let mean_offset = offsets.sum::<f64>() / data.total_weight();
    base.iter_mut().for_each(|base| *base -= mean_offset);
    let mut base = with_reference_class(base, family);
    // Beside an offset there is no closed form. Half steps cannot overshoot as whole ones can.
    for _ in 0..40 {
        let mut state = State::new(data, family, &base);
        let means = state.means();
        for (slot, base) in state.slots.iter_mut().zip(&mut base) {
            slot.aim(data, family, &means);
            let mut sums = [f64::MIN_POSITIVE, 0.0];
            slot.samples.iter().for_each(|sample| sample.add_to(&mut sums));
            *base += limited(family, sums[1] / sums[0]) / 2.0;
        }
    }
    base
}

fn with_reference_class(mut contrasts: Vec<f64>, family: Family) -> Vec<f64> {
    if family.slots() > 1 {
        contrasts.insert(0, 0.0);
    }
    contrasts
}

/// The fit so far, on the training rows.
struct State<'a> {
    data: &'a Dataset,
    family: Family,
    slots: Vec<Slot>,
}

/// One output's sum of trees in each row, and the buffers for its next tree.
struct Slot {
    index: usize,
    sums: Vec<f64>,
    samples: Vec<Sample>,
    spare: Vec<Sample>,
}

impl<'a> State<'a> {
    fn new(data: &'a Dataset, family: Family, base: &[f64]) -> Self {
        let slot = |(index, &base)| Slot {
            index,
            sums: vec![base; data.x.rows],
            samples: vec![Sample::default(); data.x.rows],
            spare: Vec::new(),
        };
        Self { data, family, slots: base.iter().enumerate().map(slot).collect() }
    }

    /// For each block of rows, the mean of each row in each slot.
    fn means(&self) -> Vec<Vec<f64>> {
        let (rows, slots) = (self.data.x.rows, self.slots.len());
        let block_means = |block: usize| {
            let block = block * BLOCK..rows.min((block + 1) * BLOCK);
            let mut sums = vec![0.0; block.len() * slots];
            for slot in &self.slots {
                let pairs = sums.chunks_exact_mut(slots).zip(&slot.sums[block.clone()]);
                pairs.for_each(|(row, &sum)| row[slot.index] = sum);
            }
            let offset = self.data.offset.as_ref().map(|offset| &offset[block]);
            let eta = linear_outputs(&sums, slots, offset);
            if slots == 1 { self.family.means(&eta) } else { self.family.responses(&eta) }
        };
        (0..rows.div_ceil(BLOCK)).into_par_iter().with_min_len(2).map(block_means).collect()
    }
}

impl Slot {
    /// Sets each row's slope and curvature of the log-likelihood in this slot.
    fn aim(&mut self, data: &Dataset, family: Family, means: &[Vec<f64>]) {
        let (index, slots) = (self.index, family.slots());
        // Taken alone, a class's slot is a binomial: that class against the rest.
        let margin = if slots == 1 { family } else { Family::Binomial };
        let blocks = self.samples.par_chunks_mut(BLOCK).zip(means).enumerate().with_min_len(2);
        blocks.for_each(|(block, (samples, means))| {
            let rows = samples.iter_mut().zip(means.chunks_exact(slots));
            for (row, (sample, means)) in (block * BLOCK..).zip(rows) {
                let y =
                    if slots == 1 { data.y[row] } else { f64::from(data.y[row] == index as f64) };
                let (mean, count) = (means[index], data.weight(row));
                let weight = count * margin.covariance(&[mean], 0, 0);
                let score = count * (margin.observed(y, 0) - mean);
                *sample = Sample { row: row as u32, slot: 0, weight, score };
            }
        });
    }
}
