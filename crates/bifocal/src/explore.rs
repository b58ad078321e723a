//! A first look at a table: its columns and, given a target, what a fit would make of them.

use design::Dataset;
use encode::Column;
use rayon::prelude::*;

use crate::results::{
    ColumnSummary, Density, Feature, Features, LevelCount, NumberSummary, Presence, TargetSummary,
};
use crate::sample::Sample;
use crate::{Error, Exploration, Note, Spec, Table, with_threads};

const LEVELS_SHOWN: usize = 10;
const TOP_FEATURES: usize = 10;
const DENSITY_POINTS: usize = 256;

/// Summarises each column. With a target it adds the notes that a fit would give and, for two classes,
/// how often each 0/1 predictor is present among the positive rows. Only `spec.data` and `spec.threads` are read.
pub fn explore(table: &Table, spec: &Spec) -> Result<Exploration, Error> {
    spec.validate_explore()?;
    with_threads(spec.threads, || {
        let data = &spec.data;
        data.drop
            .iter()
            .chain(&data.categorical)
            .try_for_each(|name| table.column(name).map(drop))?;
        let (sample, notes) = match spec.has_target().then(|| Sample::new(table, spec)) {
            None => (None, table.notes.clone()),
            Some(Ok(sample)) => {
                let notes = sample.notes(None);
                (Some(sample), notes)
            }
            // These are faults that exploring is meant to find.
            Some(Err(Error::Encode(
                fault @ (encode::Error::MostRowsIncomplete { .. }
                | encode::Error::ClassIncomplete { .. }
                | encode::Error::NoPredictors { .. }),
            ))) => {
                let note = Note::new("cannot_fit", format!("A fit would stop here: {fault}."));
                (None, [table.notes.clone(), vec![note]].concat())
            }
            Some(Err(error)) => return Err(error),
        };
        let weights = data.weights.as_ref().and_then(|name| table.get(name)?.as_numbers());
        let shown = table.columns().par_iter().filter(|column| !data.drop.contains(&column.name));
        Ok(Exploration {
            rows_read: table.rows(),
            columns: shown
                .map(|column| summarise(column, data.categorical.contains(&column.name), weights))
                .collect(),
            target: sample.as_ref().map(target),
            features: sample.as_ref().and_then(features),
            notes,
        })
    })
}

fn summarise(column: &Column, is_categorical: bool, weights: Option<&[f64]>) -> ColumnSummary {
    let (name, missing) = (column.name.clone(), column.gaps());
    if let Some(values) = column.as_numbers().filter(|_| !is_categorical) {
        let mut distinct: Vec<f64> = values.iter().copied().filter(|x| !x.is_nan()).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let kind = if distinct == [0.0, 1.0] { "0/1" } else { "number" };
        let numbers = NumberSummary::of(values, weights);
        return ColumnSummary {
            name,
            kind,
            missing,
            distinct: distinct.len(),
            numbers,
            levels: Vec::new(),
        };
    }
    let text = column.labels();
    let mut levels = count(text.levels(), text.codes().iter().map(|&code| code as usize), weights);
    levels.sort_by(|a, b| b.count.total_cmp(&a.count));
    levels.truncate(LEVELS_SHOWN);
    let is_dates =
        !text.levels().is_empty() && text.levels().iter().all(|level| encode::is_date(level));
    ColumnSummary {
        name,
        kind: if is_dates { "date" } else { "text" },
        missing,
        distinct: text.levels().len(),
        numbers: None,
        levels,
    }
}

/// The observations at each level. A code with no level is a gap, as is a missing weight.
fn count(
    levels: &[String],
    codes: impl Iterator<Item = usize>,
    weights: Option<&[f64]>,
) -> Vec<LevelCount> {
    let mut counts: Vec<_> =
        levels.iter().map(|level| LevelCount { level: level.clone(), count: 0.0 }).collect();
    for (row, code) in codes.enumerate().filter(|&(_, code)| code < levels.len()) {
        counts[code].count += weights.map_or(1.0, |weights| weights[row].max(0.0));
    }
    counts
}

fn target(sample: &Sample) -> TargetSummary {
    let (Dataset { x, y, weights, .. }, classes) = (sample.data(), sample.encoding.classes());
    TargetSummary {
        name: sample.encoding.target().to_owned(),
        family: sample.family().name(),
        rows_used: x.rows,
        classes: count(classes, y.iter().map(|&class| class as usize), weights.as_deref()),
        positive: sample.positive(),
        density: classes
            .is_empty()
            .then(|| Density::of(y, weights.as_deref(), DENSITY_POINTS))
            .flatten(),
    }
}

fn features(sample: &Sample) -> Option<Features> {
    let data = sample.positive().map(|_| sample.data())?;
    let all = Some(eda::features(data)).filter(|all| !all.is_empty())?;
    let named = |&eda::Feature { column, positives, negatives, share }: &eda::Feature| Feature {
        term: sample.terms[column].clone(),
        positives,
        negatives,
        share,
    };
    let (columns, counts): (Vec<usize>, Vec<f64>) =
        all.iter().map(|feature| (feature.column, feature.positives)).unzip();
    Some(Features {
        count: all.len(),
        positives: data.y.iter().enumerate().map(|(row, y)| y * data.weight(row)).sum(),
        top: eda::top_features(data, TOP_FEATURES).iter().map(named).collect(),
        all: all.iter().map(named).collect(),
        presence: Presence::of(data, &columns),
        density: Density::of(&counts, None, DENSITY_POINTS),
    })
}
