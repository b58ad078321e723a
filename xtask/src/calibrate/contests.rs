//! Comparisons of two models that are exactly as good as each other.

use anyhow::{Result, bail};
use bifocal::results::{Predicted, Standing};
use bifocal::{Column, ModelKind, Silent, Spec, Table};
use mcmc_draws::Stream;
use rand::RngExt;

use super::rates::{Claim, Outcome, Study};
use super::{normal, normals};

const PREDICTORS: usize = 5;
/// Five folds and one split both train on this share of the rows.
const TRAINING_SHARE: f64 = 0.8;

/// Standard normal predictors and noise, with a signal that just pays for estimating it from
/// `training` rows. For m rows and p predictors, the mean's expected squared error is
/// (1 + |β|²)(1 + 1/m), and that of least squares is (1 + 1/m)(m − 2)/(m − p − 2).
fn balanced(rows: usize, training: f64, rng: &mut Stream) -> Result<Table> {
    let slope = (training - PREDICTORS as f64 - 2.0).sqrt().recip();
    let x: Vec<Vec<f64>> = (0..PREDICTORS).map(|_| normals(rows, rng)).collect();
    let y = (0..rows).map(|row| slope * x.iter().map(|x| x[row]).sum::<f64>() + normal(rng));
    let y = Column::numbers("y", y.collect());
    let x = x.into_iter().enumerate().map(|(at, x)| Column::numbers(format!("x{at}"), x));
    Ok(Table::new(x.chain([y]).collect())?)
}

fn contest(table: &Table, test: Option<&Table>, rng: &mut Stream) -> Result<Vec<Outcome>> {
    let mut spec = Spec { seed: rng.random(), ..Spec::new("y") };
    spec.validation.models = vec!["constant".parse()?, "glm:mle".parse()?];
    let comparison = bifocal::compare(table, test, &spec, &Silent)?;
    let named_a_winner = match comparison.models[1].standing {
        Standing::Behind => true,
        Standing::Tied => false,
        other => bail!("the second model stands as {other:?}"),
    };
    let claim = if test.is_some() { Claim::Approximate } else { Claim::Cautious };
    Ok(vec![claim.of("`compare` names a winner", named_a_winner)])
}

fn held_out(rows: usize, rng: &mut Stream) -> Result<Vec<Outcome>> {
    contest(&balanced(rows, TRAINING_SHARE * rows as f64, rng)?, None, rng)
}

/// A test table judges the models as fitted, so its mean lies midway between their predictions.
fn tested(rows: usize, rng: &mut Stream) -> Result<Vec<Outcome>> {
    let (train, test) = (balanced(rows, rows as f64, rng)?, balanced(rows, rows as f64, rng)?);
    let mut y = normals(rows, rng);
    for model in [ModelKind::Constant, ModelKind::Glm] {
        let fit = bifocal::fit(&train, None, &Spec::new("y").using(model, None), &Silent)?;
        for (y, prediction) in y.iter_mut().zip(fit.model.predict(&test)?.rows) {
            let Some(Predicted::Number(mean)) = prediction.value else {
                bail!("a test row has no prediction")
            };
            *y += mean / 2.0;
        }
    }
    contest(&train, Some(&test.with_column(Column::numbers("y", y))?), rng)
}

pub(super) fn studies() -> [Study; 3] {
    [
        Study::new("equal models, 5 folds of 100 rows", 4000, |rng| held_out(100, rng)),
        Study::new("equal models, one split of 2,000 rows", 2000, |rng| held_out(2000, rng)),
        Study::new("equal models, a test table of 100 rows", 4000, |rng| tested(100, rng)),
    ]
}
