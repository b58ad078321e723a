//! The page's figures: which part of a result each plot shows, and its caption.

mod chains;
mod data;
mod estimates;
mod scores;

use bifocal::results::Density;

pub(crate) use chains::{chains, predictive};
pub(crate) use data::{features, target};
pub(crate) use estimates::{Estimates, forests};
pub(crate) use scores::{curves, gaps, penalty_path};

use crate::plot::{Frame, Series};

/// The width of the page's text, in pixels.
const PAGE_WIDTH: f64 = 920.0;

/// A frame that has a row to itself.
pub(crate) fn wide(title: &str) -> Frame {
    Frame::new(title).size(0.85 * PAGE_WIDTH, 380.0)
}

/// A frame that fits two to a row.
fn half(title: &str) -> Frame {
    Frame::new(title).size(PAGE_WIDTH / 2.0, 360.0)
}

/// A frame that fits four to a row.
fn quarter(title: &str) -> Frame {
    Frame::new(title).size(PAGE_WIDTH / 4.0, 170.0)
}

fn curve(density: &Density) -> [Series; 1] {
    [Series::new("", density.x.iter().copied().zip(density.y.iter().copied()))]
}
