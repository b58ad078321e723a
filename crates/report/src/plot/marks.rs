//! Colours, dashes and shapes, and the paths that draw them.
//!
//! A whole series is one path on a grid of tenths of a pixel, a fraction of the size of one SVG
//! element per mark.

use kuva::render::color::Color;
use kuva::render::render::{PathData, Primitive};

/// A position in pixels from the top left.
pub(super) type Pixel = (f64, f64);

/// Okabe and Ito's palette, without its yellow, which is faint on white.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"];
const DASHES: [Option<&str>; 4] = [None, Some("7 3"), Some("2 2"), Some("8 2 2 2")];
/// Outlines of a circle, a square, a diamond and a triangle, relative to their centres.
const SHAPES: [&str; 4] = [
    "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0",
    "m-3-3h6v6h-6z",
    "m0-4 4 4-4 4-4-4z",
    "m0-4 4 7h-8z",
];

/// The look of the n-th series. The lists' lengths are coprime, so 28 series all differ.
#[derive(Clone, Copy)]
pub(super) struct Style(pub(super) usize);

impl Style {
    pub(super) fn colour(self) -> &'static str {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub(super) fn dash(self) -> Option<&'static str> {
        DASHES[self.0 % DASHES.len()]
    }
}

/// SVG path data under construction.
#[derive(Default)]
pub(super) struct Path(String);

impl Path {
    fn step(&mut self, command: char, (x, y): Pixel) {
        self.0 += &format!("{command}{} {}", tenths(x), tenths(y));
    }

    /// Joins `points`, skipping those within a pixel of the last one drawn.
    pub(super) fn line(&mut self, points: impl IntoIterator<Item = Pixel>) -> &mut Self {
        let mut points = points.into_iter().peekable();
        let Some(mut last) = points.next() else { return self };
        self.step('M', last);
        while let Some(point) = points.next() {
            if points.peek().is_none() || (point.0 - last.0).hypot(point.1 - last.1) >= 1.0 {
                self.step('L', point);
                last = point;
            }
        }
        self
    }

    pub(super) fn rectangle(&mut self, corner: Pixel, opposite: Pixel) -> &mut Self {
        self.step('M', corner);
        self.0 += &format!("H{}V{}H{}z", tenths(opposite.0), tenths(opposite.1), tenths(corner.0));
        self
    }

    pub(super) fn marker(&mut self, centre: Pixel, style: Style) -> &mut Self {
        self.step('M', centre);
        self.0 += SHAPES[style.0 % SHAPES.len()];
        self
    }

    pub(super) fn dot(&mut self, centre: Pixel) -> &mut Self {
        self.step('M', centre);
        self.0 += "m-1.2-1.2h2.4v2.4h-2.4z";
        self
    }

    pub(super) fn stroked(&self, colour: &str, width: f64, dash: Option<&str>) -> Primitive {
        Primitive::Path(Box::new(PathData {
            d: self.0.clone(),
            fill: None,
            stroke: colour.into(),
            stroke_width: width,
            opacity: None,
            stroke_dasharray: dash.map(String::from),
        }))
    }

    pub(super) fn filled(&self, colour: &str, opacity: f64) -> Primitive {
        Primitive::Path(Box::new(PathData {
            d: self.0.clone(),
            fill: Some(colour.into()),
            stroke: Color::None,
            stroke_width: 0.0,
            opacity: Some(opacity),
            stroke_dasharray: None,
        }))
    }
}

fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
