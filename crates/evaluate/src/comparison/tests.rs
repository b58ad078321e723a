//! Standard errors against R, and error rates by simulation.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::*;
use crate::testing::{assert_close, uniforms};
use crate::{Rows, test_to_train};

fn gap(held_out: HeldOut, differences: &[f64], models: usize) -> Gap {
    held_out.gap(differences, &vec![0.0; differences.len()], models, 0.95).unwrap().unwrap()
}

#[test]
fn a_test_set_matches_r() {
    // R 4.2.2: t.test(d), qt(1 - 0.05 / 30, 59), and sandwich's vcovCL(lm(d ~ 1), g, type = "HC2")
    let differences: Vec<f64> = uniforms().take(60).map(|u| u - 0.3).collect();
    let pair = gap(HeldOut::default(), &differences, 2);
    assert_close(pair.difference, 0.2042076636591, 1e-11);
    assert_close(pair.std_error, 0.0376994912484, 1e-11);
    assert_close(pair.bound, 0.07543650774433, 1e-9);
    assert_close(gap(HeldOut::default(), &differences, 6).bound, 0.1153384741089, 1e-9);
    let clusters: Vec<u32> = (0..60).map(u32::isqrt).collect();
    let clustered = HeldOut { clusters: Some(&clusters), ..HeldOut::default() };
    assert_close(gap(clustered, &differences, 2).std_error, 0.03595959094929, 1e-11);
}

#[test]
fn folds_get_the_variance_of_nadeau_and_bengio() {
    // The five fold means, 1 to 5, have variance 2.5.
    let folds = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4];
    let held_out = HeldOut { folds: Some(&folds), test_to_train: 0.25, ..HeldOut::default() };
    let actual = gap(held_out, &folds.map(|fold| f64::from(fold + 1)), 2).std_error;
    assert_close(actual, (2.5f64 * (1.0 / 5.0 + 1.0 / 4.0)).sqrt(), 1e-14);
}

#[test]
fn weights_are_frequencies_and_unscored_rows_are_skipped() {
    let weighted = HeldOut { weights: Some(&[3.0, 1.0, 0.0, 2.0]), ..HeldOut::default() };
    let plain = gap(HeldOut::default(), &[1.0, 1.0, 1.0, 5.0], 3);
    assert_eq!(gap(weighted, &[1.0, 5.0, 9.0, f64::NAN], 3), plain);
}

#[test]
fn no_evidence_is_a_tie() {
    assert!(gap(HeldOut::default(), &[0.0; 9], 2).tie);
    let one_cluster = HeldOut { clusters: Some(&[0; 3]), ..HeldOut::default() };
    let Gap { std_error, tie, .. } = gap(one_cluster, &[4.0, 5.0, 6.0], 2);
    assert_eq!((std_error, tie), (None, true));
    assert_eq!(HeldOut::default().gap(&[f64::NAN], &[1.0], 2, 0.95), Ok(None));
}

/// Models that each regress the outcome on their own predictor, compared by five-fold
/// cross-validation. The predictors are exchangeable, so the models are equally good.
#[derive(Clone, Copy, Debug)]
struct Contest {
    models: usize,
    /// Each row's cluster. Predictors and noise then vary mostly between clusters.
    cluster: Option<fn(u32) -> u32>,
    slope: f64,
    /// Noise in each fitted intercept, as from a random start.
    instability: f64,
    /// Extra slope on the first model's predictor.
    advantage: f64,
}

const ROWS: usize = 200;
const FAIR: Contest =
    Contest { models: 2, cluster: None, slope: 0.5, instability: 0.0, advantage: 0.0 };

impl Contest {
    /// Whether any model is declared worse than the leader.
    fn is_decided(self, seed: u64) -> bool {
        let mut rng = Pcg64::seed_from_u64(seed);
        let clusters: Vec<u32> = (0..ROWS as u32).map(self.cluster.unwrap_or(|row| row)).collect();
        let mut variable = || -> Vec<f64> {
            let shared: Vec<f64> = (0..ROWS).map(|_| rng.sample(StandardNormal)).collect();
            clusters.iter().map(|&at| shared[at as usize] + rng.random_range(-0.5..0.5)).collect()
        };
        let x: Vec<Vec<f64>> = (0..self.models).map(|_| variable()).collect();
        let mut y = variable();
        for (row, y) in y.iter_mut().enumerate() {
            *y += self.slope * x.iter().map(|x| x[row]).sum::<f64>() + self.advantage * x[0][row];
        }
        let rows = Rows { count: ROWS, classes: None, weights: None };
        let folds = rows.grouped(&clusters, 5, rng.random()).unwrap();
        let (mut losses, mut fold_of) = (vec![vec![0.0; ROWS]; self.models], vec![0; ROWS]);
        for (index, fold) in (0..).zip(&folds) {
            for (x, losses) in x.iter().zip(&mut losses) {
                let product = |a: &[f64]| fold.train.rows.iter().map(|&r| a[r] * x[r]).sum::<f64>();
                let slope = product(&y) / product(x);
                let intercept = self.instability * rng.sample::<f64, _>(StandardNormal);
                for &row in &fold.test.rows {
                    losses[row] = (y[row] - intercept - slope * x[row]).powi(2);
                    fold_of[row] = index;
                }
            }
        }
        let held_out = HeldOut {
            folds: Some(&fold_of),
            test_to_train: test_to_train(&folds),
            clusters: self.cluster.map(|_| clusters.as_slice()),
            weights: None,
        };
        losses.sort_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum()));
        let gap = |other: &Vec<f64>| held_out.gap(other, &losses[0], self.models, 0.95).unwrap();
        losses[1..].iter().any(|other| !gap(other).unwrap().tie)
    }

    fn share_decided(self) -> f64 {
        (0..1000).filter(|&seed| self.is_decided(seed)).count() as f64 / 1000.0
    }
}

#[test]
fn equally_good_models_tie() {
    for models in [2, 6] {
        for (name, contest) in [
            ("informative", FAIR),
            ("useless", Contest { slope: 0.0, ..FAIR }),
            ("unstable", Contest { instability: 1.5, ..FAIR }),
            ("equal clusters", Contest { cluster: Some(|row| row / 10), ..FAIR }),
            ("unequal clusters", Contest { cluster: Some(|row| ROWS as u32 / (row + 2)), ..FAIR }),
        ] {
            let share = Contest { models, ..contest }.share_decided();
            println!("{models} {name} models: {share}");
            assert!(share <= 0.05, "{models} models, {name}: {share}");
        }
    }
}

#[test]
fn a_clearly_better_model_wins() {
    let share = Contest { advantage: 1.0, ..FAIR }.share_decided();
    assert!(share > 0.9, "{share}");
}
