//! Whether one model's held-out loss is really above another's.

use serde::Serialize;

use crate::error::{check_length, check_weights};
use crate::intervals::student_bound;
use crate::{Error, code_count, ratio, weight, weighted_mean};

/// How the scored rows were held out. Each slice has an entry for each loss.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeldOut<'a> {
    /// The fold that tested each row, counted from 0; `None` for a test file or a single split.
    pub folds: Option<&'a [u32]>,
    /// The folds' [`test_to_train`](crate::test_to_train); unused without folds.
    pub test_to_train: f64,
    /// Each row's cluster, counted from 0; `None` when observations are independent.
    pub clusters: Option<&'a [u32]>,
    /// How many observations each row stands for.
    pub weights: Option<&'a [f64]>,
}

/// How far a model's mean loss is above the leader's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// The model's mean loss less the leader's.
    pub difference: f64,
    /// Its paired standard error; `None` with a single observation or cluster.
    pub std_error: Option<f64>,
    /// The largest gap that chance explains, given the number of models.
    pub bound: Option<f64>,
    /// Whether the gap is within the bound, or there is no bound to judge it by.
    pub tie: bool,
}

/// The variance of a mean, with the degrees of freedom behind it.
#[derive(Clone, Copy)]
struct Variance {
    value: f64,
    freedom: f64,
}

/// A row that both models scored.
struct Pair {
    row: usize,
    difference: f64,
    weight: f64,
}

impl HeldOut<'_> {
    /// Compares two of `models` models on the rows where both losses are finite; `None` if there
    /// are no such rows.
    ///
    /// The variance is the larger of that between observations (or clusters) and that between
    /// folds, times 1 + folds × `test_to_train` (Nadeau and Bengio, 2003). The bound is a t quantile
    /// with Bonferroni's correction for every pair of models, because the leader was chosen on the
    /// same losses. Equally good models then all tie with a probability of at least `level`.
    pub fn gap(
        &self,
        losses: &[f64],
        leader: &[f64],
        models: usize,
        level: f64,
    ) -> Result<Option<Gap>, Error> {
        self.check(losses, leader)?;
        let pair = |row: usize| Pair {
            row,
            difference: losses[row] - leader[row],
            weight: weight(self.weights, row),
        };
        let mut pairs: Vec<Pair> = (0..losses.len()).map(pair).collect();
        pairs.retain(|pair| pair.difference.is_finite() && pair.weight > 0.0);
        let mean = weighted_mean(pairs.iter().map(|pair| (pair.difference, pair.weight)));
        Ok(mean.map(|difference| {
            pairs.iter_mut().for_each(|pair| pair.difference -= difference);
            let variance = self.variance(&pairs);
            let comparisons = (models * models.saturating_sub(1) / 2).max(1) as f64;
            let bound = variance.and_then(|Variance { value, freedom }| {
                Some(student_bound(1.0 - (1.0 - level) / comparisons, freedom)? * value.sqrt())
            });
            let std_error = variance.map(|variance| variance.value.sqrt());
            let tie = bound.is_none_or(|bound| difference.abs() <= bound);
            Gap { difference, std_error, bound, tie }
        }))
    }

    fn check(&self, losses: &[f64], leader: &[f64]) -> Result<(), Error> {
        let rows = losses.len();
        check_length("losses", rows, leader.len())?;
        check_length("fold codes", rows, self.folds.map_or(rows, <[u32]>::len))?;
        check_length("cluster codes", rows, self.clusters.map_or(rows, <[u32]>::len))?;
        check_weights(self.weights, rows)
    }

    fn variance(&self, centred: &[Pair]) -> Option<Variance> {
        let units = match self.clusters {
            Some(clusters) => between_groups(centred, clusters)?,
            None => between_observations(centred)?,
        };
        let Some(codes) = self.folds else { return Some(units) };
        let Some(folds) = between_groups(centred, codes) else { return Some(units) };
        // Only the folds show the luck of training, and there are few of them. Satterthwaite's rule
        // lowers the degrees of freedom as far as their excess carries the variance.
        let value = units.value.max(folds.value);
        let excess = ratio(value - units.value, value).unwrap_or(0.0);
        let freedom =
            1.0 / (excess.powi(2) / folds.freedom + (1.0 - excess).powi(2) / units.freedom);
        let overlap = 1.0 + code_count(codes) as f64 * self.test_to_train;
        Some(Variance { value: value * overlap, freedom: freedom.min(units.freedom) })
    }
}

fn between_observations(centred: &[Pair]) -> Option<Variance> {
    let total: f64 = centred.iter().map(|pair| pair.weight).sum();
    let squares = centred.iter().map(|pair| pair.weight * pair.difference.powi(2)).sum();
    Some(Variance { value: ratio(squares, total * (total - 1.0))?, freedom: total - 1.0 })
}

/// The cluster-robust variance with the leverage correction of Bell and McCaffrey (2002).
fn between_groups(centred: &[Pair], codes: &[u32]) -> Option<Variance> {
    let mut groups = vec![(0.0, 0.0); code_count(codes)];
    for pair in centred {
        let (sum, size) = &mut groups[codes[pair.row] as usize];
        *sum += pair.weight * pair.difference;
        *size += pair.weight;
    }
    let total: f64 = groups.iter().map(|group| group.1).sum();
    let squares = groups.iter().map(|(sum, size)| sum * sum / (1.0 - size / total)).sum();
    // A group's sum varies with up to the square of its size, so a few large groups can be all
    // the evidence that there is. Equal groups give their number less one.
    let moment = |power| groups.iter().map(|group| (group.1 / total).powi(power)).sum::<f64>();
    let freedom = (moment(2).powi(2) / moment(4) - 1.0).max(1.0);
    Some(Variance { value: ratio(squares, total * total)?, freedom })
}

#[cfg(test)]
mod tests;
