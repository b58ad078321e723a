//! The random forest: the average of fully grown trees, each on its own resample.

use std::sync::atomic::{AtomicUsize, Ordering};

use design::Dataset;
use likelihood::Family;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::Poisson;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::bins::Binned;
use crate::ensemble::{Ensemble, Scale};
use crate::learner::{MOST_DEPTH, Rules, grow};
use crate::sample::Sample;
use crate::{Error, MOST_TREES, Progress, check_setting};

/// The settings of a random forest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forest {
    /// The number of trees; 100 by default.
    pub trees: usize,
    /// The share of the columns tried at each split. By default the square root of their number
    /// for classes, and half of them otherwise.
    pub column_share: Option<f64>,
    /// Fixes the resamples and the columns drawn.
    pub seed: u64,
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 100, column_share: None, seed: 0 }
    }
}

impl Forest {
    /// Fits the forest. A row of weight `w` is resampled as `w` separate rows would be.
    ///
    /// Unless the family has a scale, the overall mean has one vote beside the trees' votes. So no
    /// probability or expected count is zero, and the log loss is always finite.
    pub fn fit(
        &self,
        data: &Dataset,
        family: Family,
        progress: Progress,
    ) -> Result<Ensemble, Error> {
        self.check(data)?;
        let binned = Binned::new(data);
        let rules = self.rules(family, binned.features.len());
        let means = overall_means(data, family);
        // A mean far from zero would swamp the differences that splits are chosen by.
        let (centre, votes) =
            if family.has_scale() { (means[0], self.trees) } else { (0.0, self.trees + 1) };
        let vote = 1.0 / votes as f64;
        let done = AtomicUsize::new(0);
        let grow_tree = |spare: &mut Vec<Sample>, seed: u64| {
            let mut rng = Pcg64Mcg::seed_from_u64(seed);
            let mut samples = resample(data, family, centre, &mut rng);
            let mut tree = grow(&binned, &rules, &mut samples, spare, rng.next_u64()).tree;
            tree.leaves_mut().for_each(|(_, value)| *value *= vote);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, self.trees);
            tree
        };
        let seeds: Vec<u64> =
            Pcg64Mcg::seed_from_u64(self.seed).random_iter().take(self.trees).collect();
        let trees = seeds.into_par_iter().map_init(Vec::new, grow_tree).collect();
        let base = means.iter().map(|mean| centre + (mean - centre) * vote).collect();
        Ok(Ensemble { family, scale: Scale::Mean, base, trees })
    }

    fn check(&self, data: &Dataset) -> Result<(), Error> {
        check_setting("trees", self.trees as f64, MOST_TREES)?;
        check_setting("column_share", self.column_share.unwrap_or(1.0), 1.0)?;
        match data.offset {
            _ if data.x.rows == 0 => Err(Error::NoRows),
            Some(_) => Err(Error::ForestOffset),
            None => Ok(()),
        }
    }

    fn rules(&self, family: Family, columns: usize) -> Rules {
        let usual = family.classes().map_or(0.5, |_| (columns.max(1) as f64).sqrt().recip());
        Rules {
            slots: family.slots(),
            depth: MOST_DEPTH,
            column_share: self.column_share.unwrap_or(usual),
            ridge: 0.0,
            least_weight: 1.0,
            parallel: false,
        }
    }
}

/// The mean in each slot. Half an observation is added to each class, or to the total count.
fn overall_means(data: &Dataset, family: Family) -> Vec<f64> {
    let mut means = family.responses(&family.null_outputs(&data.y, data.weights.as_deref()));
    if !family.has_scale() {
        let total = data.total_weight();
        let added = 0.5 * family.classes().unwrap_or(0) as f64;
        means.iter_mut().for_each(|mean| *mean = (*mean * total + 0.5) / (total + added));
    }
    means.split_off(means.len() - family.slots())
}

/// The Poisson bootstrap, whose cost does not grow with the weights.
fn resample(data: &Dataset, family: Family, centre: f64, rng: &mut impl Rng) -> Vec<Sample> {
    let by_class = family.slots() > 1;
    let sample = |row: usize, weight: f64| {
        let y = data.y[row];
        let (slot, target) = if by_class { (y as u32, 1.0) } else { (0, family.observed(y, 0)) };
        Sample { row: row as u32, slot, weight, score: weight * (target - centre) }
    };
    let once = Poisson::new(1.0);
    let mut samples = Vec::with_capacity(data.x.rows);
    for row in 0..data.x.rows {
        let weight = data.weight(row);
        let counts = if weight == 1.0 { once } else { Poisson::new(weight) };
        // Poisson refuses only weights so large that the count would equal them.
        let count = counts.map_or(weight, |counts| rng.sample(counts));
        if count > 0.0 {
            samples.push(sample(row, count));
        }
    }
    if samples.is_empty() {
        samples.extend((0..data.x.rows).map(|row| sample(row, data.weight(row))));
    }
    samples
}
