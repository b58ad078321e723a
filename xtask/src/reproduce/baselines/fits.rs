//! Running every method on a data set.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use bifocal::results::{FitSummary, NumberSummary, Predicted, Prediction};
use bifocal::{Fit, Table};

use super::{Contender, Gap, Results, Set, Shape, published};
use crate::datasets::{REGRESSION, TARGET, Workload};
use crate::reproduce::run::{fit, machine};

pub(in crate::reproduce) fn run(sets: &[(&str, Workload)]) -> Result<Results> {
    let sets = sets.iter().map(|(name, workload)| run_set(name, workload));
    Ok(Results { sets: sets.collect::<Result<_>>()? })
}

fn run_set(name: &str, workload: &Workload) -> Result<Set> {
    let classes = !REGRESSION.contains(&name);
    let (mut runs, mut kept) = (BTreeMap::new(), BTreeMap::new());
    // A simulated table is only timed, so it needs no second start for the default sampler.
    let is_run = |one: &Contender| !workload.simulated || *one != Contender::DefaultRandomStart;
    for contender in Contender::all(classes).filter(is_run) {
        let label = format!("{name}: {}", contender.label());
        let (run, fitted) = fit(&label, workload, &contender.spec(workload.spec(), classes))?;
        runs.insert(contender, run);
        if matches!(contender, Contender::Map | Contender::Default) {
            kept.insert(contender, fitted);
        }
    }
    let (map, sampled) = (&kept[&Contender::Map], &kept[&Contender::Default]);
    let FitSummary { coefficients, test, .. } = &map.summary;
    let supports = test.iter().flat_map(|scores| &scores.classes).map(|class| class.support);
    Ok(Set {
        name: name.into(),
        simulated: workload.simulated,
        machine: machine(),
        shape: Shape {
            training_rows: workload.train.rows(),
            test_rows: workload.test.rows(),
            predictors: workload.train.columns().len() - 1,
            classes: classes.then_some(map.summary.classes.len()),
        },
        coefficients: coefficients.iter().filter(|one| one.estimate.is_some()).count(),
        raw_sum_of_squares: sum_of_squares(&workload.train, classes),
        rarest_share: supports.reduce(f64::min).map(|rows| rows / workload.test.rows() as f64),
        runs,
        sampling_gap: gap(&losses(sampled, &workload.test)?, &losses(map, &workload.test)?)?,
        published: published::scores(name),
    })
}

fn sum_of_squares(table: &Table, classes: bool) -> f64 {
    let counted = table.columns().iter().filter(|column| !classes || column.name != TARGET);
    let values = counted.filter_map(|column| column.as_numbers()).flatten();
    values.filter(|x| !x.is_nan()).map(|x| x * x).sum()
}

/// Each test row's log loss or squared error.
fn losses(fit: &Fit, test: &Table) -> Result<Vec<f64>> {
    let (predictions, target) = (fit.model.predict(test)?, test.column(TARGET)?);
    let loss = |(row, prediction): (usize, &Prediction)| match prediction.value? {
        Predicted::Number(mean) => Some((target.as_numbers()?[row] - mean).powi(2)),
        Predicted::Class(_) => {
            let observed = target.cell(row);
            let class = predictions.classes.iter().position(|class| *class == observed)?;
            Some(-prediction.probabilities[class].max(f64::MIN_POSITIVE).ln())
        }
    };
    let losses: Option<_> = predictions.rows.iter().enumerate().map(loss).collect();
    losses.context("a test row has no prediction")
}

fn gap(first: &[f64], second: &[f64]) -> Result<Gap> {
    let differences: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    let summary = NumberSummary::of(&differences, None).context("there are no test rows")?;
    let sd = summary.sd.context("one test row is too few")?;
    Ok(Gap { mean: summary.mean, standard_error: sd / (differences.len() as f64).sqrt() })
}
