//! Seeded, simulated tables: dense benchmarks, and stand-ins for the trucks and the résumés.

use anyhow::Result;
use bifocal::{Column, Table};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::TARGET;
use super::workloads::Split;

/// Correlated Gaussian predictors and a logistic outcome.
pub(crate) fn dense(rows: usize, columns: usize) -> Result<Table> {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut x = correlated(rows, columns, &mut rng);
    let eta = linear_output(&x, &mut rng);
    let y = eta.iter().map(|eta| f64::from(logistic(&mut rng) < eta - 1.0)).collect();
    x.iter_mut().flatten().for_each(|x| *x = (*x * 1e5).round() / 1e5);
    assembled("x", x, y)
}

/// A table shaped like IDA 2016's: 170 skewed counters, 8% gaps and 1.7% of rows positive.
pub(super) fn trucks(training_rows: usize, test_rows: usize) -> Result<Split> {
    let (rows, mut rng) = (training_rows + test_rows, Pcg64::seed_from_u64(0));
    let mut x = correlated(rows, 170, &mut rng);
    let eta = linear_output(&x, &mut rng);
    let wear: Vec<f64> = eta.iter().map(|eta| 3.0 * eta + logistic(&mut rng)).collect();
    let limit = *wear.clone().select_nth_unstable_by(rows - rows * 17 / 1000, f64::total_cmp).1;
    for x in x.iter_mut().flatten() {
        *x = if rng.random_bool(0.08) { f64::NAN } else { (6.0 + 0.5 * *x).exp().round() };
    }
    let y = wear.iter().map(|&wear| f64::from(wear >= limit)).collect();
    Ok(split_at(&assembled("sensor", x, y)?, training_rows))
}

/// A table shaped like the résumés: 218 skills, of which 36 are common among those interviewed.
pub(super) fn resumes() -> Result<Split> {
    let (training_rows, rows, mut rng) = (619, 619 + 1_986, Pcg64::seed_from_u64(0));
    let interviewed: Vec<bool> = (0..rows).map(|_| rng.random_bool(0.35)).collect();
    let mut skill = |index: usize| -> Vec<f64> {
        let is_important = index.is_multiple_of(6) && index < 6 * 36;
        let (with, without) = if is_important { (0.2, 0.04) } else { (0.03, 0.08) };
        let holds = |&yes: &bool| f64::from(rng.random_bool(if yes { with } else { without }));
        interviewed.iter().map(holds).collect()
    };
    let x = (0..218).map(&mut skill).collect();
    let y = interviewed.iter().map(|&yes| f64::from(yes)).collect();
    Ok(split_at(&assembled("simulated skill ", x, y)?, training_rows))
}

/// Columns that share one factor, which gives each pair a correlation of a half.
fn correlated(rows: usize, columns: usize, rng: &mut Pcg64) -> Vec<Vec<f64>> {
    let shared: Vec<f64> = (0..rows).map(|_| normal(rng)).collect();
    (0..columns).map(|_| shared.iter().map(|shared| shared + normal(rng)).collect()).collect()
}

fn linear_output(x: &[Vec<f64>], rng: &mut Pcg64) -> Vec<f64> {
    let mut eta = vec![0.0; x[0].len()];
    for column in x {
        let coefficient = normal(rng) / (x.len() as f64).sqrt();
        eta.iter_mut().zip(column).for_each(|(eta, x)| *eta += coefficient * x);
    }
    eta
}

fn normal(rng: &mut Pcg64) -> f64 {
    rng.sample(StandardNormal)
}

fn logistic(rng: &mut Pcg64) -> f64 {
    let uniform: f64 = rng.random();
    (uniform / (1.0 - uniform)).ln()
}

fn assembled(prefix: &str, x: Vec<Vec<f64>>, y: Vec<f64>) -> Result<Table> {
    let named = |(index, values)| Column::numbers(format!("{prefix}{index}"), values);
    let columns = x.into_iter().enumerate().map(named).chain([Column::numbers(TARGET, y)]);
    Ok(Table::new(columns.collect())?)
}

fn split_at(table: &Table, training_rows: usize) -> Split {
    let rows: Vec<usize> = (0..table.rows()).collect();
    (table.take(&rows[..training_rows]), table.take(&rows[training_rows..]))
}
