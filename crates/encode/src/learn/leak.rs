//! Finding a column that all but gives the target away.

use std::collections::HashSet;

use design::pick;
use rayon::prelude::*;

use crate::terms::Term;
use crate::{Encoded, Encoding, Error, Note, Table, Variable};

/// Enough rows to judge by, at a cost that does not grow with the table.
const SAMPLE: usize = 2000;
/// The most of a constant prediction's mistakes that a give-away leaves.
const MISTAKES_LEFT: f64 = 0.05;
/// The most of a numeric target's variance that a give-away leaves.
const VARIANCE_LEFT: f64 = 0.005;

pub(super) fn notes(
    encoding: &Encoding,
    table: &Table,
    encoded: &Encoded,
) -> Result<Vec<Note>, Error> {
    let classes = encoding.classes().len();
    let sample = sample(&encoded.data.y, classes);
    let (y, table) = (pick(&encoded.data.y, &sample), table.take(&pick(&encoded.rows, &sample)));
    let weights: Vec<f64> = sample.iter().map(|&row| encoded.data.weight(row)).collect();
    let predictors: HashSet<&str> = encoding.terms.terms.iter().flat_map(Term::variables).collect();
    let gives_away = |variable: &Variable| {
        // An offset is meant to be a known part of the outcome.
        if !predictors.contains(variable.name.as_str()) {
            return Ok(false);
        }
        let x = variable.values(&table)?;
        let mut points: Vec<Point> =
            (0..y.len()).map(|row| Point { x: x[row], y: y[row], weight: weights[row] }).collect();
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        let is_ordered = variable.levels().is_none();
        Ok(if classes > 0 {
            tells_classes(&points, classes, is_ordered)
        } else {
            tells_number(&points, is_ordered)
        })
    };
    let verdicts: Vec<bool> =
        encoding.variables.par_iter().map(gives_away).collect::<Result<_, Error>>()?;
    let note = |(variable, _): (&Variable, bool)| {
        let message = format!(
            "'{}' alone all but gives '{}' away. If it is not known before the outcome, leave it out with --drop.",
            variable.name,
            encoding.target()
        );
        Note::new("leak", message)
    };
    Ok(encoding.variables.iter().zip(verdicts).filter(|&(_, leaks)| leaks).map(note).collect())
}

struct Point {
    x: f64,
    y: f64,
    weight: f64,
}

/// Evenly spaced rows of each class, so that a rare one is well represented.
fn sample(y: &[f64], classes: usize) -> Vec<usize> {
    let mut by_class = vec![Vec::new(); classes.max(1)];
    y.iter()
        .enumerate()
        .for_each(|(row, &y)| by_class[if classes > 0 { y as usize } else { 0 }].push(row));
    let quota = if y.len() <= SAMPLE { SAMPLE } else { SAMPLE / by_class.len() };
    by_class
        .iter()
        .flat_map(|rows| rows.iter().step_by(rows.len().div_ceil(quota).max(1)))
        .copied()
        .collect()
}

/// Predicts each value's commonest class. Each cut or level beyond the fewest possible counts as a mistake.
fn tells_classes(points: &[Point], classes: usize, is_ordered: bool) -> bool {
    let commonest = |group: &[Point]| {
        if let [only] = group {
            return (only.y as usize, 0.0);
        }
        let mut totals = vec![0.0; classes];
        group.iter().for_each(|point| totals[point.y as usize] += point.weight);
        let class = (0..classes).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        (class, totals.iter().sum::<f64>() - totals[class])
    };
    let groups: Vec<(usize, f64)> = points.chunk_by(|a, b| a.x == b.x).map(commonest).collect();
    let pieces = if is_ordered {
        groups.chunk_by(|a, b| a.0 == b.0).count()
    } else {
        classes + points.chunk_by(|a, b| a.x == b.x).filter(|group| total(group) == 1.0).count()
    };
    let mistakes =
        groups.iter().map(|group| group.1).sum::<f64>() + pieces.saturating_sub(classes) as f64;
    let baseline = commonest(points).1;
    baseline >= 10.0 && mistakes <= MISTAKES_LEFT * baseline
}

/// Predicts by a straight line, or by each level's mean.
fn tells_number(points: &[Point], is_ordered: bool) -> bool {
    let (x, y) = (|point: &Point| point.x, |point: &Point| point.y);
    let (left, parameters) = if is_ordered {
        (scatter(points, y, y) - scatter(points, x, y).powi(2) / scatter(points, x, x), 2)
    } else {
        let groups = points.chunk_by(|a, b| a.x == b.x);
        (groups.clone().map(|group| scatter(group, y, y)).sum(), groups.count())
    };
    let spare = total(points) - parameters as f64;
    spare >= 10.0 && left / spare <= VARIANCE_LEFT * scatter(points, y, y) / total(points)
}

fn total(points: &[Point]) -> f64 {
    points.iter().map(|point| point.weight).sum()
}

/// The sum of products about the means.
fn scatter(points: &[Point], a: fn(&Point) -> f64, b: fn(&Point) -> f64) -> f64 {
    let mean = |of: fn(&Point) -> f64| {
        points.iter().map(|point| point.weight * of(point)).sum::<f64>() / total(points)
    };
    let (mean_a, mean_b) = (mean(a), mean(b));
    points.iter().map(|point| point.weight * (a(point) - mean_a) * (b(point) - mean_b)).sum()
}
