//! Plots of one quantity's Markov chains, whose draws are stored chain after chain.

use super::Frame;
use super::canvas::{Canvas, layout, name_rows, span};
use super::marks::{Path, Style};

/// The points that one trace plot shares among its chains.
const TRACE_POINTS: usize = 2400;
const RANK_BINS: usize = 10;
const RANKED_CHAINS: usize = 8;

/// Each chain's draws in order, thinned evenly. Healthy chains overlap in one level band.
pub fn trace(frame: &Frame, draws: &[f64], chains: usize) -> String {
    let length = chain_length(draws, chains);
    let stride = draws.len().div_ceil(TRACE_POINTS).max(1);
    let axes =
        layout(&frame.clone().x("draw"), (0.0, length as f64), span(draws.iter().copied(), false));
    let mut canvas = Canvas::new(&axes);
    for (index, chain) in draws.chunks(length).enumerate() {
        let points =
            chain.iter().enumerate().step_by(stride).map(|(draw, &value)| (draw as f64, value));
        canvas.add(canvas.path(points).stroked(Style(index).colour(), 0.5, None));
    }
    canvas.finish()
}

/// Each chain's histogram of ranks among all draws (Vehtari and others, 2021), one above another.
/// Healthy chains are flat. Of more than eight chains, the eight least flat are drawn.
pub fn rank(frame: &Frame, draws: &[f64], chains: usize) -> String {
    let shown = least_flat(rank_counts(draws, chains));
    let tallest = shown.iter().flat_map(|(_, bins)| *bins).fold(1.0, f64::max);
    let rows = (0.5, shown.len().max(1) as f64 + 0.5);
    let mut axes = layout(&frame.clone().x("percentile of rank").y("chain"), (0.0, 100.0), rows);
    let numbers: Vec<String> = shown.iter().map(|(chain, _)| (chain + 1).to_string()).collect();
    name_rows(
        &mut axes,
        numbers.iter().zip(1..).map(|(number, row)| (number.as_str(), f64::from(row))),
    );
    let mut canvas = Canvas::new(&axes);
    let width = 100.0 / RANK_BINS as f64;
    for (row, &(index, bins)) in shown.iter().enumerate() {
        let floor = row as f64 + 0.55;
        let mut bars = Path::default();
        for (bin, count) in bins.iter().enumerate() {
            let left = bin as f64 * width;
            bars.rectangle(
                canvas.at((left, floor)),
                canvas.at((left + 0.92 * width, floor + 0.85 * count / tallest)),
            );
        }
        canvas.add(bars.filled(Style(index).colour(), 1.0));
    }
    canvas.finish()
}

/// Correlations by lag, from lag 0. Healthy chains fall to zero quickly.
pub fn autocorrelation(frame: &Frame, correlations: &[f64]) -> String {
    let lowest = correlations.iter().copied().fold(-0.1, f64::min);
    let lags = (-1.0, correlations.len().max(1) as f64);
    let mut canvas = Canvas::new(&layout(&frame.clone().x("lag"), lags, (lowest - 0.05, 1.05)));
    let mut bars = Path::default();
    for (lag, &correlation) in
        correlations.iter().enumerate().filter(|(_, value)| value.is_finite())
    {
        bars.rectangle(
            canvas.at((lag as f64 - 0.35, 0.0)),
            canvas.at((lag as f64 + 0.35, correlation)),
        );
    }
    canvas.add(bars.filled(Style(0).colour(), 1.0));
    canvas.level(0.0);
    canvas.finish()
}

/// The chains whose ranks are most uneven, in their own order.
fn least_flat(counts: Vec<[f64; RANK_BINS]>) -> Vec<(usize, [f64; RANK_BINS])> {
    let unevenness = |bins: &[f64; RANK_BINS]| bins.iter().map(|count| count * count).sum::<f64>();
    let mut chains: Vec<_> = counts.into_iter().enumerate().collect();
    chains.sort_by(|a, b| unevenness(&b.1).total_cmp(&unevenness(&a.1)));
    chains.truncate(RANKED_CHAINS);
    chains.sort_by_key(|&(chain, _)| chain);
    chains
}

fn chain_length(draws: &[f64], chains: usize) -> usize {
    draws.len().div_ceil(chains.max(1)).max(1)
}

/// Draws by chain and bin of rank. Tied draws share their mean rank, so that no chain is favoured.
pub(super) fn rank_counts(draws: &[f64], chains: usize) -> Vec<[f64; RANK_BINS]> {
    let length = chain_length(draws, chains);
    let mut order: Vec<usize> = (0..draws.len()).collect();
    order.sort_unstable_by(|&a, &b| draws[a].total_cmp(&draws[b]));
    let mut counts = vec![[0.0; RANK_BINS]; draws.len().div_ceil(length)];
    let mut below = 0;
    for ties in order.chunk_by(|&a, &b| draws[a] == draws[b]) {
        let bin = (below + ties.len() / 2) * RANK_BINS / draws.len();
        for &draw in ties {
            counts[draw / length][bin] += 1.0;
        }
        below += ties.len();
    }
    counts
}
