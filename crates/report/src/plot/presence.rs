//! The presence matrix: which rows have which yes/no features.

use super::Frame;
use super::canvas::{Canvas, layout, name_rows};
use super::marks::{Path, Style};

/// Beyond these, neighbouring rows or columns share a cell, shaded by how full it is.
const MOST_ROWS: usize = 240;
const MOST_COLUMNS: usize = 240;
const SHADES: usize = 4;

/// Rows that share an outcome.
#[derive(Clone, Debug)]
pub struct Band {
    /// The outcome.
    pub name: String,
    /// For each row, the indices of the columns present in it.
    pub rows: Vec<Vec<usize>>,
}

/// A mark for each present cell, with `bands` stacked from the top, each in its own colour.
pub fn presence(frame: &Frame, columns: usize, bands: &[Band]) -> String {
    let total: usize = bands.iter().map(|band| band.rows.len()).sum();
    let tops = bands
        .iter()
        .scan(0.0, |top, band| Some(std::mem::replace(top, *top - band.rows.len() as f64)));
    let tops: Vec<f64> = tops.collect();
    let mut axes = layout(frame, (0.0, columns.max(1) as f64), (-(total.max(1) as f64), 0.0));
    let middles = bands
        .iter()
        .zip(&tops)
        .map(|(band, top)| (band.name.as_str(), top - band.rows.len() as f64 / 2.0));
    name_rows(&mut axes, middles);
    axes.x_tick_step = (columns < 10).then_some(1.0);
    let mut canvas = Canvas::new(&axes);
    let cell = (columns.div_ceil(MOST_COLUMNS).max(1), total.div_ceil(MOST_ROWS).max(1));
    for (index, (band, &top)) in bands.iter().zip(&tops).enumerate() {
        for (shade, path) in shaded(&canvas, band, top, columns, cell).iter().enumerate() {
            canvas.add(path.filled(Style(index).colour(), (shade + 1) as f64 / SHADES as f64));
        }
        if index > 0 {
            canvas.level(top);
        }
    }
    canvas.finish()
}

/// A band's cells of `width` columns by `height` rows, as one path for each shade.
fn shaded(
    canvas: &Canvas,
    band: &Band,
    top: f64,
    columns: usize,
    (width, height): (usize, usize),
) -> [Path; SHADES] {
    let mut paths: [Path; SHADES] = Default::default();
    for (index, rows) in band.rows.chunks(height).enumerate() {
        let mut counts = vec![0; columns.div_ceil(width)];
        for column in rows.iter().flatten().filter(|&&column| column < columns) {
            counts[column / width] += 1;
        }
        let shades: Vec<usize> =
            counts.iter().map(|count| (count * SHADES).div_ceil(width * rows.len())).collect();
        let (y, mut left) = (top - (index * height) as f64, 0);
        for run in shades.chunk_by(usize::eq) {
            let right = left + run.len() * width;
            if let Some(shade) = run[0].min(SHADES).checked_sub(1) {
                paths[shade].rectangle(
                    canvas.at((left as f64, y)),
                    canvas.at((right as f64, y - rows.len() as f64)),
                );
            }
            left = right;
        }
    }
    paths
}
