//! Ways to split rows into training and test parts.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;
use rand_pcg::Pcg64;

use crate::error::{check_classes, check_length, check_values, check_weights};
use crate::{Error, code_count, weight};

/// One split. No observation is in both parts.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// What to fit on.
    pub train: Part,
    /// What to score on.
    pub test: Part,
}

/// Some of a table's observations.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Their rows, ascending.
    pub rows: Vec<usize>,
    /// For a weighted table, how many of each listed row's observations are here. Use these in
    /// place of the table's weights: shuffled folds divide a row as they would its copies.
    pub weights: Option<Vec<f64>>,
}

impl Part {
    fn observations(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows.len() as f64, |weights| weights.iter().sum())
    }
}

/// The size of the test parts over that of the training parts, which measures the folds' overlap.
pub fn test_to_train(folds: &[Fold]) -> f64 {
    let test: f64 = folds.iter().map(|fold| fold.test.observations()).sum();
    test / folds.iter().map(|fold| fold.train.observations()).sum::<f64>()
}

/// The rows to split.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// How many there are.
    pub count: usize,
    /// Each row's class, counted from 0, to spread evenly; `None` for a numeric outcome.
    pub classes: Option<&'a [f64]>,
    /// Each row's frequency.
    pub weights: Option<&'a [f64]>,
}

impl Rows<'_> {
    /// Shuffled folds whose sizes, in each class and in all, differ by at most one observation.
    pub fn stratified(&self, folds: usize, seed: u64) -> Result<Vec<Fold>, Error> {
        let counts = self.deal(folds, seed)?;
        Ok(counts.iter().map(|counts| self.holding_out(|row| counts[row])).collect())
    }

    /// One shuffled, stratified split that tests on a fifth of the observations.
    pub fn holdout(&self, seed: u64) -> Result<Fold, Error> {
        let counts = self.deal(5, seed)?;
        Ok(self.holding_out(|row| counts[0][row]))
    }

    /// Folds that keep each cluster whole, with classes spread as evenly as that allows.
    /// `clusters` holds each row's cluster, counted from 0.
    pub fn grouped(&self, clusters: &[u32], folds: usize, seed: u64) -> Result<Vec<Fold>, Error> {
        check_length("cluster codes", self.count, clusters.len())?;
        let class_sizes = self.checked_class_sizes(folds)?;
        let mut members = vec![Vec::new(); code_count(clusters)];
        self.present().for_each(|row| members[clusters[row] as usize].push(row));
        members.retain(|rows| !rows.is_empty());
        check_enough(folds, "clusters", folds, members.len())?;
        members.shuffle(&mut Pcg64::seed_from_u64(seed));
        members.sort_by_cached_key(|rows| std::cmp::Reverse(self.size(rows) as u64));

        // Largest first, each cluster joins the fold that holds the least of its classes.
        let mut held = vec![vec![0.0; class_sizes.len()]; folds];
        let (mut sizes, mut fold_of) = (vec![0.0; folds], vec![0; self.count]);
        for rows in &members {
            let share = |row: usize| self.weight(row) / class_sizes[self.class(row)];
            let crowding = |fold: usize| {
                let overlap = rows.iter().map(|&row| share(row) * held[fold][self.class(row)]);
                (overlap.sum::<f64>(), sizes[fold])
            };
            let emptier = |best, fold| if crowding(fold) < crowding(best) { fold } else { best };
            let fold = (1..folds).fold(0, emptier);
            for &row in rows {
                held[fold][self.class(row)] += share(row);
                sizes[fold] += self.weight(row);
                fold_of[row] = fold;
            }
        }
        let fold =
            |fold| self.holding_out(|row| f64::from(fold_of[row] == fold) * self.weight(row));
        Ok((0..folds).map(fold).collect())
    }

    /// Cuts time into `folds + 1` spans of about equal size. Each span after the first is tested
    /// with a fit to all earlier ones, and rows with equal times always share a span.
    pub fn forwards(&self, times: &[f64], folds: usize) -> Result<Vec<Fold>, Error> {
        check_length("times", self.count, times.len())?;
        check_values(times, "a time", f64::is_finite)?;
        let total: f64 = self.checked_class_sizes(folds)?.iter().sum();
        let mut order: Vec<usize> = self.present().collect();
        order.sort_unstable_by(|&a, &b| times[a].total_cmp(&times[b]));
        let moments: Vec<&[usize]> = order.chunk_by(|&a, &b| times[a] == times[b]).collect();
        check_enough(folds, "distinct times", folds.saturating_add(1), moments.len())?;

        let mut span_of = vec![0; self.count];
        let (mut span, mut filled, mut left) = (0, 0.0, total);
        for (at, rows) in moments.iter().enumerate() {
            let (size, later_spans) = (self.size(rows), folds - span);
            let is_full = filled + size / 2.0 > left / (later_spans + 1) as f64;
            if filled > 0.0 && later_spans > 0 && (is_full || moments.len() - at == later_spans) {
                (span, left, filled) = (span + 1, left - filled, 0.0);
            }
            filled += size;
            rows.iter().for_each(|&row| span_of[row] = span);
        }
        let fold = |span: usize| Fold {
            train: self.part(|row| f64::from(span_of[row] < span) * self.weight(row)),
            test: self.part(|row| f64::from(span_of[row] == span) * self.weight(row)),
        };
        Ok((1..=folds).map(fold).collect())
    }

    /// For each fold, how many of each row's observations it tests.
    fn deal(&self, folds: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        let class_sizes = self.checked_class_sizes(folds)?;
        check_enough(folds, "rows", folds, class_sizes.iter().sum::<f64>() as usize)?;
        // Places go round the folds, class after class, so that the remainders even out.
        let mut dealt = 0;
        let places = |&size: &f64| {
            let up_to = |end: u64, fold| (end + (folds - 1 - fold) as u64) / folds as u64;
            let start = dealt;
            dealt += size as u64;
            (0..folds).map(|fold| up_to(dealt, fold) - up_to(start, fold)).collect()
        };
        let mut room: Vec<Vec<u64>> = class_sizes.iter().map(places).collect();
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut counts = vec![vec![0.0; self.count]; folds];
        for row in self.present() {
            let room = &mut room[self.class(row)];
            let (mut left, mut later) = (self.weight(row) as u64, room.iter().sum::<u64>());
            for (room, counts) in room.iter_mut().zip(&mut counts) {
                if left == 0 {
                    break;
                }
                later -= *room;
                let taken = draw(left, *room, later, &mut rng);
                counts[row] = taken as f64;
                *room -= taken;
                left -= taken;
            }
        }
        Ok(counts)
    }

    fn checked_class_sizes(&self, folds: usize) -> Result<Vec<f64>, Error> {
        if folds < 2 {
            return Err(Error::TooFewFolds { folds });
        }
        check_weights(self.weights, self.count)?;
        if let Some(classes) = self.classes {
            check_length("classes", self.count, classes.len())?;
            check_classes(classes, usize::from(u16::MAX))?;
        }
        let mut sizes = vec![0.0; self.present().map(|row| self.class(row) + 1).max().unwrap_or(0)];
        self.present().for_each(|row| sizes[self.class(row)] += self.weight(row));
        Ok(sizes)
    }

    fn holding_out(&self, tested: impl Fn(usize) -> f64) -> Fold {
        Fold { train: self.part(|row| self.weight(row) - tested(row)), test: self.part(tested) }
    }

    fn part(&self, observations: impl Fn(usize) -> f64) -> Part {
        let rows: Vec<usize> = (0..self.count).filter(|&row| observations(row) > 0.0).collect();
        let weights = self.weights.map(|_| rows.iter().map(|&row| observations(row)).collect());
        Part { rows, weights }
    }

    fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.count).filter(|&row| self.weight(row) > 0.0)
    }

    fn class(&self, row: usize) -> usize {
        self.classes.map_or(0, |classes| classes[row] as usize)
    }

    fn weight(&self, row: usize) -> f64 {
        weight(self.weights, row)
    }

    fn size(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weight(row)).sum()
    }
}

/// How many of `count` observations land in a fold with `room` places, when the folds after it
/// have `later` places. For a single observation this is exactly a shuffle.
fn draw(count: u64, room: u64, later: u64, rng: &mut Pcg64) -> u64 {
    if count == 1 {
        return u64::from(rng.random_range(0..room + later) < room);
    }
    let binomial = Binomial::new(count, room as f64 / (room + later) as f64);
    rng.sample(binomial.expect("a share is a probability")).clamp(count.saturating_sub(later), room)
}

fn check_enough(
    folds: usize,
    units: &'static str,
    needed: usize,
    found: usize,
) -> Result<(), Error> {
    if found < needed { Err(Error::TooFewUnits { folds, units, needed, found }) } else { Ok(()) }
}

#[cfg(test)]
mod tests;
