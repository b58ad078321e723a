//! Forest plots of coefficients or effects, with several methods on one axis.

use std::collections::HashMap;

use bifocal::results::Coefficient;

use super::{half, wide};
use crate::document::Document;
use crate::plot::{self, Frame, Interval, Intervals};
use crate::sections::coverage;

/// A method's name and its estimates.
pub(crate) type Estimates<'a> = (String, &'a [Coefficient]);

const MOST_TERMS: usize = 40;
const MOST_TERMS_PER_CLASS: usize = 10;
const MOST_CLASSES: usize = 20;
/// Terms share an axis while the largest reaches at most this many times as far as the smallest.
const SHARED_REACH: f64 = 30.0;

/// One term, with each method's interval.
struct Row<'a> {
    term: &'a str,
    intervals: Vec<Option<Interval>>,
}

pub(crate) fn forests(document: &mut Document, quantity: &str, level: f64, methods: &[Estimates]) {
    let classes = by_class(methods);
    let limit = if classes.len() > 1 { MOST_TERMS_PER_CLASS } else { MOST_TERMS };
    let mut caption = format!(
        "Estimates and {} intervals in each term's own units, on separate axes where their sizes differ greatly.",
        coverage(level)
    );
    if let Some(terms) =
        classes.iter().map(|(_, rows)| rows.len()).max().filter(|&terms| terms > limit)
    {
        caption += &format!(
            " Of {terms} terms, these {limit} stand furthest from zero for their uncertainty."
        );
    }
    if classes.len() > MOST_CLASSES {
        caption += &format!(" Only the first {MOST_CLASSES} classes are drawn.");
    }
    document.figure(caption, || {
        let mut plots = Vec::new();
        for (class, rows) in classes.into_iter().take(MOST_CLASSES) {
            let frame =
                class.map_or_else(|| wide(""), |class| half(&format!("class {class}"))).x(quantity);
            plots.extend(
                panels(clearest(rows, limit)).iter().map(|panel| draw(&frame, panel, methods)),
            );
        }
        plots
    });
}

/// The slopes that any method estimated, by class, in the order of first appearance.
fn by_class<'a>(methods: &[Estimates<'a>]) -> Vec<(Option<&'a str>, Vec<Row<'a>>)> {
    let mut classes: Vec<(Option<&str>, Vec<Row>)> = Vec::new();
    let (mut class_positions, mut row_positions) = (HashMap::new(), HashMap::new());
    for (method, (_, coefficients)) in methods.iter().enumerate() {
        for coefficient in
            coefficients.iter().filter(|row| !matches!(row.term.as_str(), "intercept" | "sigma"))
        {
            let Some(estimate) = coefficient.estimate else { continue };
            let (class, term) = (coefficient.class.as_deref(), coefficient.term.as_str());
            let position = *class_positions.entry(class).or_insert_with(|| {
                classes.push((class, Vec::new()));
                classes.len() - 1
            });
            let rows = &mut classes[position].1;
            let row = *row_positions.entry((class, term)).or_insert_with(|| {
                rows.push(Row { term, intervals: vec![None; methods.len()] });
                rows.len() - 1
            });
            let bounds = coefficient.conf_low.zip(coefficient.conf_high).map(<[f64; 2]>::from);
            rows[row].intervals[method] = Some(Interval { estimate, bounds });
        }
    }
    classes
}

impl Row<'_> {
    /// How far the row's marks reach from zero.
    fn reach(&self) -> f64 {
        let ends = self
            .intervals
            .iter()
            .flatten()
            .flat_map(|one| one.bounds.into_iter().flatten().chain([one.estimate]));
        ends.filter(|end| end.is_finite()).fold(0.0, |reach, end| end.abs().max(reach))
    }

    /// The distance from zero in widths of the interval, by the method that finds it largest.
    fn clarity(&self) -> f64 {
        let ratio =
            |one: &Interval| one.bounds.map(|[lower, upper]| one.estimate.abs() / (upper - lower));
        self.intervals.iter().flatten().filter_map(ratio).fold(0.0, f64::max)
    }
}

/// The `limit` clearest rows, clearest first; all rows in their own order if there are no more.
fn clearest(mut rows: Vec<Row>, limit: usize) -> Vec<Row> {
    if rows.len() > limit {
        rows.sort_by(|a, b| {
            b.clarity().total_cmp(&a.clarity()).then(b.reach().total_cmp(&a.reach()))
        });
        rows.truncate(limit);
    }
    rows
}

/// Splits rows by magnitude, since a slope per dollar would vanish beside a slope per bedroom.
fn panels(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut panels = Vec::new();
    while let Some(largest) = rows.iter().map(Row::reach).reduce(f64::max) {
        let fits = |row: &mut Row| row.reach() == 0.0 || row.reach() * SHARED_REACH >= largest;
        panels.push(rows.extract_if(.., fits).collect());
    }
    panels
}

fn draw(frame: &Frame, rows: &[Row], methods: &[Estimates]) -> String {
    let labels: Vec<String> = rows.iter().map(|row| row.term.into()).collect();
    let has_bounds = |rows: &[Coefficient]| rows.iter().any(|row| row.conf_low.is_some());
    let series = methods.iter().enumerate().map(|(method, (name, all))| Intervals {
        name: if name.is_empty() || has_bounds(all) {
            name.clone()
        } else {
            format!("{name}, no intervals")
        },
        rows: rows.iter().map(|row| row.intervals[method]).collect(),
    });
    plot::forest(frame, &labels, &series.collect::<Vec<_>>(), Some(0.0))
}
