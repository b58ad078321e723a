//! Plots over two numeric axes: lines, densities, ROC, calibration and residuals.

use std::collections::BTreeSet;

use super::canvas::{CHARACTER_WIDTH, Canvas, Key, Range, layout, span};
use super::marks::{Path, Style};
use super::{Frame, Series};

/// Lines with at most this many points mark each of them.
const MARKED_POINTS: usize = 30;
const CORNER_STEPS: u32 = 100;
const UNIT: Range = (0.0, 1.0);

/// Each series as a line. [`Frame::log`] applies to the vertical axis.
pub fn lines(frame: &Frame, series: &[Series]) -> String {
    let (x, y) =
        (span(points(series).map(|p| p.0), false), span(points(series).map(|p| p.1), frame.log));
    let mut axes = layout(frame, x, y);
    axes.log_y = frame.log;
    let mut canvas = Canvas::new(&axes);
    draw(&mut canvas, frame, series, MARKED_POINTS);
    canvas.finish()
}

/// Density curves, shaded down to zero, with a dashed vertical line at each of `marks`.
/// The vertical axis is numbered only if it is labelled.
pub fn density(frame: &Frame, curves: &[Series], marks: &[f64]) -> String {
    let x = span(points(curves).map(|p| p.0).chain(marks.iter().copied()), false);
    let top = span(points(curves).map(|p| p.1).chain([0.0]), false).1;
    let mut axes = layout(frame, x, (0.0, top));
    axes.suppress_y_ticks = frame.y_label.is_empty();
    axes.force_margin_left = axes.suppress_y_ticks.then_some(3.0 * CHARACTER_WIDTH);
    let mut canvas = Canvas::new(&axes);
    for (index, curve) in curves.iter().enumerate() {
        let foot = |point: Option<&(f64, f64)>| point.map(|&(x, _)| (x, 0.0));
        let outline = foot(curve.points.first()).into_iter().chain(curve.points.iter().copied());
        canvas.add(
            canvas
                .path(outline.chain(foot(curve.points.last())))
                .filled(Style(index).colour(), 0.15),
        );
    }
    draw(&mut canvas, frame, curves, 0);
    for &mark in marks.iter().filter(|mark| mark.is_finite()) {
        canvas.guide((mark, 0.0), (mark, top));
    }
    canvas.finish()
}

/// ROC curves of (false positive rate, true positive rate), over the line of pure chance.
pub fn roc(frame: &Frame, curves: &[Series]) -> String {
    let mut canvas = unit_square(&roc_frame(frame));
    draw(&mut canvas, frame, curves, 0);
    canvas.finish()
}

/// The top left corner of a [`roc`] plot, `side` wide and high, where good curves can be told apart.
pub(crate) fn roc_corner(frame: &Frame, curves: &[Series], side: f64) -> String {
    let mut canvas = Canvas::new(&layout(&roc_frame(frame), (0.0, side), (1.0 - side, 1.0)));
    // In short steps, a segment stops at the edge without changing its slope.
    let steps = |&[(x0, y0), (x1, y1)]: &[(f64, f64); 2]| {
        let shares = (0..=CORNER_STEPS).map(|step| f64::from(step) / f64::from(CORNER_STEPS));
        shares.map(move |share| (x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
    };
    let cut = |curve: &Series| {
        let inside = curve
            .points
            .array_windows()
            .flat_map(steps)
            .filter(|&(x, y)| x <= side && y >= 1.0 - side);
        Series::new(&curve.name, inside)
    };
    draw(&mut canvas, frame, &curves.iter().map(cut).collect::<Vec<_>>(), 0);
    canvas.finish()
}

/// Bins of (mean predicted probability, observed share), over the line of perfect calibration.
/// `whiskers` are intervals of the observed share, each at its predicted probability.
pub fn calibration(frame: &Frame, bins: &[Series], whiskers: &[(f64, [f64; 2])]) -> String {
    let mut canvas = unit_square(&frame.clone().x("predicted probability").y("observed share"));
    for &(x, bounds) in whiskers {
        canvas.add(canvas.path(bounds.map(|y| (x, y))).stroked("#999999", 1.25, None));
    }
    draw(&mut canvas, frame, bins, usize::MAX);
    canvas.finish()
}

/// A cloud of (prediction, residual) points around zero. Its size is bounded by the frame's.
pub fn residuals(frame: &Frame, cloud: &[(f64, f64)]) -> String {
    let x = span(cloud.iter().map(|p| p.0), false);
    let y = span(cloud.iter().map(|p| p.1).chain([0.0]), false);
    let mut canvas =
        Canvas::new(&layout(&frame.clone().x("prediction").y("observed minus predicted"), x, y));
    // One dot for each occupied cell keeps every outlier, which a sample would not.
    let shown =
        cloud.iter().filter(|(x, y)| x.is_finite() && y.is_finite()).map(|&point| canvas.at(point));
    let cells: BTreeSet<_> =
        shown.map(|(x, y)| ((x / 2.0).round() as i32, (y / 2.0).round() as i32)).collect();
    let mut dots = Path::default();
    for (column, row) in cells {
        dots.dot((2.0 * f64::from(column), 2.0 * f64::from(row)));
    }
    canvas.add(dots.filled(Style(0).colour(), 0.75));
    canvas.level(0.0);
    canvas.finish()
}

fn roc_frame(frame: &Frame) -> Frame {
    frame.clone().x("false positive rate").y("true positive rate")
}

fn unit_square(frame: &Frame) -> Canvas {
    let mut canvas = Canvas::new(&layout(frame, UNIT, UNIT));
    canvas.guide((0.0, 0.0), (1.0, 1.0));
    canvas
}

fn points(series: &[Series]) -> impl Iterator<Item = (f64, f64)> {
    series.iter().flat_map(|one| one.points.iter().copied())
}

fn draw(canvas: &mut Canvas, frame: &Frame, series: &[Series], marked_points: usize) {
    for (index, one) in series.iter().enumerate() {
        let style = Style(index);
        let shown = one.points.iter().copied().filter(|&(x, y)| x.is_finite() && frame.can_show(y));
        canvas.add(canvas.path(shown.clone()).stroked(style.colour(), 1.75, style.dash()));
        if one.points.len() <= marked_points {
            let mut markers = Path::default();
            for point in shown {
                markers.marker(canvas.at(point), style);
            }
            canvas.add(markers.filled(style.colour(), 1.0));
        }
    }
    canvas.legend(series.iter().map(|one| one.name.as_str()), Key::Line);
}
