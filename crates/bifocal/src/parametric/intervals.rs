//! Intervals for a row's class probabilities, or for a new observation of a number.

use design::Columns;
use evaluate::Reference;
use glm_irls::OutputCovariances;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Parametric;
use super::predictor::Spread;

/// The draws behind an interval.
const DRAWS: usize = 2048;

/// Evenly spaced normal quantiles in a fixed, shuffled order. Every row uses the same ones, so
/// that its interval does not depend on the rows around it.
fn normal_scores(count: usize) -> Vec<f64> {
    let normal = Reference::new(None);
    let mut scores: Vec<f64> =
        (0..count).map(|at| normal.quantile((at as f64 + 0.5) / count as f64)).collect();
    scores.shuffle(&mut mcmc_draws::stream(0, 0));
    scores
}

/// The order statistics that leave out half of `1 - level` on each side.
pub(super) fn central(values: &mut [f64], level: f64) -> [f64; 2] {
    let outside = ((1.0 - level) / 2.0 * values.len() as f64) as usize;
    [outside, values.len() - 1 - outside]
        .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

impl Parametric {
    /// An interval beside each response, where the fit says how sure it is.
    pub(crate) fn intervals(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        level: f64,
    ) -> Option<Vec<[f64; 2]>> {
        let by_row = match &self.spread {
            Some(spread) => self.normal_intervals(spread, x, offset, level),
            None if self.is_posterior() => {
                self.with_draws(DRAWS).posterior_intervals(x, offset, level)
            }
            None => return None,
        };
        Some(by_row.concat())
    }

    fn posterior_intervals(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        level: f64,
    ) -> Vec<Vec<[f64; 2]>> {
        let (family, sigmas) = (self.family, self.sigmas());
        let errors: Vec<f64> = normal_scores(sigmas.len())
            .iter()
            .zip(&sigmas)
            .map(|(score, sigma)| score * sigma)
            .collect();
        self.map_rows(x, offset, |_, eta| match family.classes() {
            // The probability rises with the one output, so only its limits need the link.
            Some(2) => {
                let limits = family.responses(&central(&mut eta.to_vec(), level));
                vec![[limits[2], limits[0]], [limits[1], limits[3]]]
            }
            Some(classes) => {
                let responses = family.responses(eta);
                (0..classes)
                    .map(|class| {
                        central(
                            &mut responses[class..]
                                .iter()
                                .step_by(classes)
                                .copied()
                                .collect::<Vec<_>>(),
                            level,
                        )
                    })
                    .collect()
            }
            None if family.has_scale() => vec![central(
                &mut eta.iter().zip(&errors).map(|(eta, error)| eta + error).collect::<Vec<_>>(),
                level,
            )],
            None => vec![self.simulated_interval(eta, level)],
        })
    }

    fn simulated_interval(&self, eta: &[f64], level: f64) -> [f64; 2] {
        let mut rng = mcmc_draws::stream(0, 0);
        central(
            &mut self
                .family
                .means(eta)
                .iter()
                .map(|&mean| self.family.simulate(&[mean], 1.0, &mut rng))
                .collect::<Vec<_>>(),
            level,
        )
    }

    fn normal_intervals(
        &self,
        spread: &Spread,
        x: &Columns,
        offset: Option<&[f64]>,
        level: f64,
    ) -> Vec<Vec<[f64; 2]>> {
        let (family, outputs, matrix) = (self.family, self.family.outputs(), self.matrix(x));
        let (eta, covariances) =
            (self.mean_outputs(x, offset), OutputCovariances::new(&matrix, spread.matrix()));
        let (reach, scores) = (Reference::new(spread.freedom).reach(level), normal_scores(DRAWS));
        let noise_reach = Reference::new(spread.residual_freedom.or(spread.freedom)).reach(level);
        let mut stored = vec![0; x.rows];
        (0..x.rows).for_each(|row| stored[matrix.source_row(row)] = row);
        let interval = |(eta, &row): (&[f64], &usize)| {
            let covariance = |a, b| covariances.at(row, a, b);
            let error = covariance(0, 0).max(0.0).sqrt();
            if family.classes().is_some() {
                let probabilities = family.responses(eta);
                (0..probabilities.len())
                    .map(|class| probability_interval(&probabilities, class, covariance, reach))
                    .collect()
            } else if family.has_scale() {
                let half = self.units.scale * (reach * error).hypot(noise_reach * self.sigmas[0]);
                vec![[eta[0] - half, eta[0] + half]]
            } else {
                vec![self.simulated_interval(
                    &scores.iter().map(|score| eta[0] + error * score).collect::<Vec<_>>(),
                    level,
                )]
            }
        };
        eta.par_chunks(outputs).zip(&stored).map(interval).collect()
    }
}

/// The delta method on a class's log odds against all the others, which is exact for two classes.
fn probability_interval(
    probabilities: &[f64],
    class: usize,
    covariance: impl Fn(usize, usize) -> f64,
    reach: f64,
) -> [f64; 2] {
    let others: f64 =
        probabilities.iter().enumerate().filter(|&(other, _)| other != class).map(|(_, p)| p).sum();
    let slope =
        |output: usize| if output + 1 == class { 1.0 } else { -probabilities[output + 1] / others };
    let outputs = 0..probabilities.len() - 1;
    let variance: f64 = outputs
        .clone()
        .map(|a| outputs.clone().map(|b| slope(a) * slope(b) * covariance(a, b)).sum::<f64>())
        .sum();
    let log_odds = (probabilities[class] / others).ln();
    [-reach, reach]
        .map(|reach| (1.0 + (-log_odds - reach * variance.max(0.0).sqrt()).exp()).recip())
}
