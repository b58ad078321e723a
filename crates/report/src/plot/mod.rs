//! Plots of plain numbers, as compact SVG that scales with its page.
//!
//! Every function takes a [`Frame`] and returns one SVG document, which can be saved or put inline
//! in HTML. Series differ in shape or dash as well as in colour, so they survive colour blindness
//! and a grey printer. Values that are not finite are left out.
//!
//! ```
//! use report::plot::{Frame, Series, lines};
//!
//! let loss = Series::new("one layer", [(4.0, 0.21), (8.0, 0.17), (12.0, 0.16)]);
//! let svg = lines(&Frame::new("Loss by width").x("hidden units").y("log loss"), &[loss]);
//! assert!(svg.contains("Loss by width"));
//! ```

mod canvas;
mod categories;
mod chains;
mod curves;
mod marks;
mod presence;
#[cfg(test)]
mod tests;

pub use categories::{Bars, Interval, Intervals, bars, forest};
pub use chains::{autocorrelation, rank, trace};
pub(crate) use curves::roc_corner;
pub use curves::{calibration, density, lines, residuals, roc};
pub use presence::{Band, presence};

/// A plot's title, axis labels and size.
#[derive(Clone, Debug)]
pub struct Frame {
    title: String,
    x_label: String,
    y_label: String,
    width: f64,
    height: f64,
    log: bool,
}

impl Frame {
    /// A frame of 560 by 360 pixels. An empty title takes no room.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self {
            title,
            x_label: String::new(),
            y_label: String::new(),
            width: 560.0,
            height: 360.0,
            log: false,
        }
    }

    /// Labels the horizontal axis.
    pub fn x(self, label: impl Into<String>) -> Self {
        Self { x_label: label.into(), ..self }
    }

    /// Labels the vertical axis.
    pub fn y(self, label: impl Into<String>) -> Self {
        Self { y_label: label.into(), ..self }
    }

    /// Sets the size in pixels, legend apart. [`forest`] and [`bars`] take their height from their rows.
    pub fn size(self, width: f64, height: f64) -> Self {
        Self { width, height, ..self }
    }

    /// Makes the axis of values logarithmic, which leaves out values that are not positive.
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (!self.log || value > 0.0)
    }
}

/// A named run of (x, y) points.
#[derive(Clone, Debug)]
pub struct Series {
    /// The legend's entry; an empty name has none.
    pub name: String,
    /// The points, in drawing order.
    pub points: Vec<(f64, f64)>,
}

impl Series {
    /// Collects `points` under `name`.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect() }
    }
}
