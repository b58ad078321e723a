//! Results as terminal tables, SVG plots and one HTML page.
