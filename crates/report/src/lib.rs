//! Results as terminal tables, SVG plots and one HTML page.

pub mod plot;
pub mod text;
