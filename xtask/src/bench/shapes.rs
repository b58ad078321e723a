//! Seeded, simulated classification tables of awkward shapes.

use anyhow::{Result, bail};
use bifocal::{Column, Table};
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};
use rand_pcg::Pcg64;

use crate::datasets::TARGET;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) classes: usize,
    /// Between any two columns.
    correlation: f64,
    /// If set, the columns are indicators with this share of ones.
    density: Option<f64>,
    /// Roughly the standard deviation of a linear output.
    signal: f64,
    intercept: f64,
}

impl Shape {
    pub(super) fn plain(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            classes: 2,
            correlation: 0.0,
            density: None,
            signal: 1.5,
            intercept: 0.0,
        }
    }

    pub(super) fn named(name: &str) -> Result<Self> {
        let plain = Self::plain;
        Ok(match name {
            "wide-small" => plain(100, 200),
            "wide-large" => plain(400, 800),
            "tall-small" => plain(5_000, 5),
            "tall-large" => plain(200_000, 10),
            "sparse-small" => Self { density: Some(0.03), ..plain(1_000, 100) },
            "sparse-large" => Self { density: Some(0.01), ..plain(20_000, 400) },
            "classes-small" => Self { classes: 8, ..plain(500, 8) },
            "classes-large" => Self { classes: 12, ..plain(5_000, 15) },
            "rare-small" => Self { intercept: -5.5, ..plain(2_000, 10) },
            "rare-large" => Self { intercept: -7.0, ..plain(50_000, 30) },
            "separable-small" => Self { signal: 10.0, ..plain(300, 8) },
            "separable-large" => Self { signal: 50.0, ..plain(20_000, 30) },
            "correlated-small" => Self { correlation: 0.995, ..plain(500, 15) },
            "correlated-large" => Self { correlation: 0.995, ..plain(20_000, 40) },
            _ => bail!("there is no shape named {name}"),
        })
    }

    pub(super) fn family(&self) -> &'static str {
        if self.classes > 2 { "multinomial" } else { "binomial" }
    }

    pub(super) fn simulate(&self) -> Result<Table> {
        let mut rng = Pcg64::seed_from_u64(0);
        let x = self.predictors(&mut rng);
        let y = Column::numbers(TARGET, self.outcome(&x, &mut rng));
        let named = |(index, values)| Column::numbers(format!("x{index}"), values);
        Ok(Table::new(x.into_iter().enumerate().map(named).chain([y]).collect())?)
    }

    fn predictors(&self, rng: &mut Pcg64) -> Vec<Vec<f64>> {
        let shared: Vec<f64> = rng.sample_iter(StandardNormal).take(self.rows).collect();
        let mut value = |shared: &f64| match self.density {
            Some(density) => f64::from(rng.random_bool(density)),
            None => {
                let own = (1.0 - self.correlation).sqrt() * rng.sample::<f64, _>(StandardNormal);
                ((self.correlation.sqrt() * shared + own) * 1e5).round() / 1e5
            }
        };
        (0..self.columns).map(|_| shared.iter().map(&mut value).collect()).collect()
    }

    /// Draws from the softmax, as the class whose output is largest after Gumbel noise.
    fn outcome(&self, x: &[Vec<f64>], rng: &mut Pcg64) -> Vec<f64> {
        let spread = self.signal / (self.columns as f64 * self.density.unwrap_or(1.0)).sqrt();
        let mut outputs = vec![vec![0.0; self.rows]];
        for _ in 1..self.classes {
            let mut eta = vec![self.intercept; self.rows];
            for column in x {
                let slope = spread * rng.sample::<f64, _>(StandardNormal);
                eta.iter_mut().zip(column).for_each(|(eta, x)| *eta += slope * x);
            }
            outputs.push(eta);
        }
        let class = |row: usize| {
            let noisy = outputs.iter().map(|eta| eta[row] - rng.sample::<f64, _>(Exp1).ln());
            noisy
                .enumerate()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(0.0, |(class, _)| class as f64)
        };
        (0..self.rows).map(class).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_signal_the_intercept_sets_the_share_of_positives() -> Result<()> {
        let shape =
            Shape { signal: 0.0, intercept: (1.0_f64 / 9.0).ln(), ..Shape::plain(20_000, 1) };
        let table = shape.simulate()?;
        let positives: f64 = table.column(TARGET)?.as_numbers().unwrap_or_default().iter().sum();
        // A tenth of the rows, within four binomial standard deviations of 42.
        assert!((positives - 2_000.0).abs() < 170.0, "{positives}");
        Ok(())
    }
}
