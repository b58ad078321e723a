//! Plots with one named row per category: intervals and bars.

use super::Frame;
use super::canvas::{CHARACTER_WIDTH, Canvas, Key, Range, layout, name_rows, span};
use super::marks::{Path, Style};
use crate::text::shortest;

/// An estimate and, where it has one, its interval.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// The point estimate.
    pub estimate: f64,
    /// The lower and upper bounds. An infinite bound runs to the edge of the plot.
    pub bounds: Option<[f64; 2]>,
}

/// One method's intervals on a forest plot.
#[derive(Clone, Debug)]
pub struct Intervals {
    /// The legend's entry; an empty name has none.
    pub name: String,
    /// One entry for each label, `None` where the method has no estimate.
    pub rows: Vec<Option<Interval>>,
}

/// One bar in each group.
#[derive(Clone, Debug)]
pub struct Bars {
    /// The legend's entry; an empty name has none.
    pub name: String,
    /// One value for each group; one that is not finite leaves a gap.
    pub values: Vec<f64>,
}

/// A row for each of `labels`, top down, with every series' interval and a line at `reference`.
pub fn forest(
    frame: &Frame,
    labels: &[String],
    series: &[Intervals],
    reference: Option<f64>,
) -> String {
    let intervals = series.iter().flat_map(|one| one.rows.iter().flatten());
    let ends = intervals
        .flat_map(|interval| interval.bounds.into_iter().flatten().chain([interval.estimate]));
    let row_height = 10.0 + 7.0 * series.len() as f64;
    let mut canvas = rows(frame, labels, span(ends.chain(reference), frame.log), row_height, 0.0);
    if let Some(x) = reference {
        canvas.guide((x, f64::NEG_INFINITY), (x, f64::INFINITY));
    }
    for (index, one) in series.iter().enumerate() {
        let (style, mut whiskers, mut markers) = (Style(index), Path::default(), Path::default());
        for (row, interval) in one.rows.iter().enumerate().take(labels.len()) {
            let Some(interval) = interval.filter(|interval| frame.can_show(interval.estimate))
            else {
                continue;
            };
            let y = slot(row, index, series.len());
            if let Some(bounds) =
                interval.bounds.filter(|bounds| !bounds.iter().any(|bound| bound.is_nan()))
            {
                whiskers.line(bounds.map(|x| canvas.at((x, y))));
            }
            markers.marker(canvas.at((interval.estimate, y)), style);
        }
        canvas.add(whiskers.stroked(style.colour(), 1.75, None));
        canvas.add(markers.filled(style.colour(), 1.0));
    }
    canvas.legend(series.iter().map(|one| one.name.as_str()), Key::Marker);
    canvas.finish()
}

/// Horizontal bars in `groups`, in the legend's order, each with its value written beside it.
pub fn bars(frame: &Frame, groups: &[String], series: &[Bars]) -> String {
    let values = || {
        series
            .iter()
            .flat_map(|one| one.values.iter().copied())
            .filter(|&value| frame.can_show(value))
    };
    // A logarithmic axis has no zero, so its bars start at a power of ten below them all.
    let smallest = values().reduce(f64::min).unwrap_or(1.0);
    let base = if frame.log { 10f64.powf((smallest / 1.5).log10().floor()) } else { 0.0 };
    let (low, high) = span(values().chain([base]), frame.log);
    let x = (if smallest < base { low } else { base }, high);
    let mut canvas =
        rows(frame, groups, x, 8.0 + 14.0 * series.len() as f64, 8.0 * CHARACTER_WIDTH);
    let half = 0.45 * ROW_FILL / series.len() as f64;
    for (index, one) in series.iter().enumerate() {
        let mut path = Path::default();
        for (row, &value) in
            one.values.iter().enumerate().take(groups.len()).filter(|(_, v)| frame.can_show(**v))
        {
            let y = slot(row, index, series.len());
            path.rectangle(canvas.at((base, y - half)), canvas.at((value, y + half)));
            let (end, middle) = canvas.at((value.max(base), y));
            canvas.label((end + 4.0, middle), &shortest(value, 4));
        }
        canvas.add(path.filled(Style(index).colour(), 1.0));
    }
    canvas.legend(series.iter().map(|one| one.name.as_str()), Key::Block);
    canvas.finish()
}

/// The share of a row's height that its series divide among themselves.
const ROW_FILL: f64 = 0.8;

/// The height at which a row's `index`-th of `count` series sits. Row r is centred on -r.
fn slot(row: usize, index: usize, count: usize) -> f64 {
    -(row as f64) + ROW_FILL * (0.5 - (index as f64 + 0.5) / count as f64)
}

/// A canvas with a striped row for each label and `room` pixels spare on the right.
fn rows(frame: &Frame, labels: &[String], x: Range, row_height: f64, room: f64) -> Canvas {
    let count = labels.len().max(1) as f64;
    let margins = if frame.title.is_empty() { 58.0 } else { 88.0 };
    let frame = frame.clone().size(frame.width, (margins + count * row_height).ceil());
    let mut axes = layout(&frame, x, (0.5 - count, 0.5));
    axes.log_x = frame.log;
    axes.force_margin_right = Some(room.max(4.0 * CHARACTER_WIDTH));
    name_rows(
        &mut axes,
        labels.iter().enumerate().map(|(row, label)| (label.as_str(), -(row as f64))),
    );
    let mut canvas = Canvas::new(&axes);
    let mut stripes = Path::default();
    for row in (0..labels.len()).step_by(2).map(|row| -(row as f64)) {
        stripes.rectangle(canvas.at((x.0, row - 0.5)), canvas.at((x.1, row + 0.5)));
    }
    canvas.add(stripes.filled("#000000", 0.04));
    canvas
}
