//! Predictive checks: the training outcomes beside outcomes simulated from the prior and the posterior.

use design::Dataset;
use likelihood::Family;
use mcmc_draws::diagnostics::summarise;
use rand::SeedableRng;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::parametric::Parametric;
use crate::results::{PredictiveCheck, PredictiveChecks};
use crate::sample::Sample;
use crate::{Error, Note, Spec};

/// The simulated tables in each check.
const TABLES: usize = 400;
const MAX_OBSERVATIONS: usize = 10_000_000;
/// The means held in memory at once.
const BLOCK_VALUES: usize = 1 << 22;
/// A posterior check is a misfit when fewer than this share of simulations lie on one side of the data.
const MISFIT: f64 = 0.005;

pub(super) fn check_size(data: &Dataset) -> Result<(), Error> {
    Error::check_limit(
        "observations for a predictive check",
        data.total_weight() as usize,
        MAX_OBSERVATIONS,
    )
}

pub(super) fn checks(
    model: &Parametric,
    sample: &Sample,
    spec: &Spec,
    notes: &mut Vec<Note>,
) -> PredictiveChecks {
    let prior =
        model.prior_draws(TABLES, spec.seed).map_or_default(|prior| compare(&prior, sample, spec));
    let posterior = compare(&model.with_draws(TABLES), sample, spec);
    let misfits = posterior.iter().filter(|check| check.p_value.min(1.0 - check.p_value) < MISFIT);
    let misfits: Vec<&str> = misfits.map(|check| check.statistic.as_str()).collect();
    if !misfits.is_empty() {
        let message = format!(
            "Outcomes simulated from the posterior hardly ever match the data's {}, so the model misses something \
             of the outcome's distribution.",
            misfits.join(", ")
        );
        notes.push(Note::new("predictive_misfit", message));
    }
    PredictiveChecks { prior, posterior }
}

fn compare(model: &Parametric, sample: &Sample, spec: &Spec) -> Vec<PredictiveCheck> {
    let (data, family, classes) = (sample.data(), sample.family(), sample.encoding.classes());
    let mut observed = Tally::new(family, data);
    data.y.iter().enumerate().for_each(|(row, &y)| observed.add(y, data.weight(row)));
    let tables = simulate(model, data, family, spec.seed);
    let tables: Vec<_> = tables.iter().map(|table| table.statistics(family, classes)).collect();
    let check = |(index, (statistic, observed)): (usize, (String, f64))| {
        let simulated: Vec<f64> = tables.iter().map(|statistics| statistics[index].1).collect();
        let summary = summarise(&simulated, 1, spec.inference.level);
        let above: f64 = simulated
            .iter()
            .map(|&value| f64::from(value > observed) + 0.5 * f64::from(value == observed))
            .sum();
        let (median, lower, upper) = (summary.median, summary.lower, summary.upper);
        PredictiveCheck {
            statistic,
            observed,
            median,
            lower,
            upper,
            p_value: above / simulated.len() as f64,
            simulated,
        }
    };
    observed.statistics(family, classes).into_iter().enumerate().map(check).collect()
}

/// One new outcome for every observation under each draw. Each draw has its own random stream.
fn simulate(model: &Parametric, data: &Dataset, family: Family, seed: u64) -> Vec<Tally> {
    let (sigmas, outputs) = (model.sigmas(), family.outputs());
    let mut seeds = Pcg64::seed_from_u64(seed);
    let mut tables: Vec<_> =
        sigmas.iter().map(|_| (Tally::new(family, data), Pcg64::from_rng(&mut seeds))).collect();
    let rows: Vec<usize> = (0..data.x.rows).collect();
    for block in rows.chunks(BLOCK_VALUES.div_ceil(sigmas.len() * outputs)) {
        let block = data.take(block);
        let means = model.map_rows(&block.x, block.offset.as_deref(), |_, eta| family.means(eta));
        tables.par_iter_mut().enumerate().for_each(|(draw, (tally, rng))| {
            for (row, means) in means.iter().enumerate() {
                for _ in 0..block.weight(row) as usize {
                    tally.add(
                        family.simulate(&means[draw * outputs..][..outputs], sigmas[draw], rng),
                        1.0,
                    );
                }
            }
        });
    }
    tables.into_iter().map(|(tally, _)| tally).collect()
}

/// Running statistics of one table's outcomes.
struct Tally {
    /// Moments are taken about an observed value, which keeps large outcomes accurate.
    origin: f64,
    count: f64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
    /// How often each class occurs; for a numeric outcome, how often zero does.
    frequencies: Vec<f64>,
}

impl Tally {
    fn new(family: Family, data: &Dataset) -> Self {
        let frequencies = vec![0.0; family.response_width()];
        Self {
            origin: data.y[0],
            count: 0.0,
            sum: 0.0,
            squares: 0.0,
            min: f64::MAX,
            max: f64::MIN,
            frequencies,
        }
    }

    fn add(&mut self, y: f64, weight: f64) {
        self.count += weight;
        self.sum += weight * (y - self.origin);
        self.squares += weight * (y - self.origin).powi(2);
        (self.min, self.max) = (self.min.min(y), self.max.max(y));
        if let Some(frequency) = self.frequencies.get_mut(y as usize) {
            *frequency += weight;
        }
    }

    fn statistics(&self, family: Family, classes: &[String]) -> Vec<(String, f64)> {
        let share = |(label, frequency): (&String, &f64)| {
            (format!("share of {label}"), frequency / self.count)
        };
        if !classes.is_empty() {
            return classes
                .iter()
                .zip(&self.frequencies)
                .skip(usize::from(classes.len() == 2))
                .map(share)
                .collect();
        }
        let variance = (self.squares - self.sum * self.sum / self.count) / (self.count - 1.0);
        // A heavy-tailed prior can overflow both sums, and that is a spread beyond any data's.
        let variance = if variance.is_finite() { variance.max(0.0) } else { f64::MAX };
        let mean = self.origin + self.sum / self.count;
        let all = [("mean", mean), ("sd", variance.sqrt()), ("min", self.min), ("max", self.max)];
        let zeros =
            (!family.has_scale()).then(|| ("share of zeros", self.frequencies[0] / self.count));
        all.into_iter().chain(zeros).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
