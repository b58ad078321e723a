//! The vector loops around a distribution's row function.

use design::Spread;
use lanes::{Level, Pack, Real, Simd, Vector, dispatch};

use super::distribution::{Distribution, Parts};

/// What an evaluation must compute. The rest of its result is unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Only the value.
    Value,
    /// Only the gradient, which needs no logarithm.
    Gradient,
    /// The value and the gradient.
    Both,
}

/// The outcomes of at most one block of rows.
pub(crate) struct Outcomes<'a, T> {
    pub(crate) spread: Spread,
    pub(crate) y: &'a [T],
    /// `None` when every weight is 1.
    pub(crate) weights: Option<&'a [T]>,
}

pub(super) fn score<D: Distribution, T: Real>(
    d: D,
    level: Level,
    outcomes: &Outcomes<T>,
    eta: &mut [Pack<T>],
    want: Want,
) -> Pack<T> {
    match want {
        Want::Value => {
            dispatch!(level, simd => score_on::<D, T, _, true, false>(d, simd, outcomes, eta))
        }
        Want::Gradient => {
            dispatch!(level, simd => score_on::<D, T, _, false, true>(d, simd, outcomes, eta))
        }
        Want::Both => {
            dispatch!(level, simd => score_on::<D, T, _, true, true>(d, simd, outcomes, eta))
        }
    }
}

#[inline(always)]
fn score_on<D: Distribution, T: Real, S: Simd, const VALUE: bool, const GRADIENT: bool>(
    d: D,
    simd: S,
    outcomes: &Outcomes<T>,
    eta: &mut [Pack<T>],
) -> Pack<T> {
    let Outcomes { spread, y, weights } = *outcomes;
    let mut total = Vector::zero(simd);
    let mut product = total + 1.0;
    for (slot, eta) in eta.chunks_exact_mut(d.outputs()).enumerate() {
        let y = spread.read(simd, y, slot);
        let Parts { linear, factor } = d.row::<T, S, GRADIENT>(simd, eta, y);
        let weight = match weights {
            Some(weights) => spread.read(simd, weights, slot),
            None => y.constant(1.0),
        };
        if GRADIENT {
            for (class, mean) in (1..).zip(eta) {
                let observed = if d.outputs() == 1 { y } else { y.indicates(f64::from(class)) };
                *mean = ((observed - mean.load(simd)) * weight).pack();
            }
        }
        if VALUE && weights.is_none() && T::PRECISE {
            (total, product) = (total + linear, product * factor);
        } else if VALUE {
            total =
                weight.mul_add(if D::HAS_FACTOR { linear - factor.ln() } else { linear }, total);
        }
    }
    (if VALUE && D::HAS_FACTOR { total - product.ln() } else { total }).pack()
}

pub(super) fn to_means<D: Distribution>(d: D, level: Level, eta: &mut [Pack]) {
    dispatch!(level, simd => {
        for eta in eta.chunks_exact_mut(d.outputs()) {
            d.row::<f64, _, true>(simd, eta, Vector::zero(simd));
        }
    });
}

/// What to keep of each row.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Means,
    LogKernel,
    Kernel,
}

pub(super) fn means<D: Distribution>(d: D, eta: &[f64]) -> Vec<f64> {
    dispatch!(lanes::level(), simd => map_rows(d, simd, eta, &[], Keep::Means))
}

pub(super) fn log_kernels<D: Distribution>(d: D, eta: &[f64], y: &[f64]) -> Vec<f64> {
    dispatch!(lanes::level(), simd => map_rows(d, simd, eta, y, Keep::LogKernel))
}

pub(super) fn first_class<D: Distribution>(d: D, eta: &[f64]) -> Vec<f64> {
    dispatch!(lanes::level(), simd => map_rows(d, simd, eta, &[], Keep::Kernel))
}

/// Runs the row function on plain rows. Outcomes beyond `y` are zero.
///
/// Rows move into lanes and out again a block at a time: a vector that is loaded straight after
/// its lanes were stored one by one has to wait for them.
#[inline(always)]
fn map_rows<D: Distribution, S: Simd>(
    d: D,
    simd: S,
    eta: &[f64],
    y: &[f64],
    keep: Keep,
) -> Vec<f64> {
    const SLOTS: usize = 32;
    const ROWS: usize = SLOTS * f64::LANES;
    let outputs = d.outputs();
    let width = if keep == Keep::Means { outputs } else { 1 };
    let mut kept = vec![0.0; eta.len() / outputs * width];
    let slots = SLOTS.min((eta.len() / outputs).div_ceil(f64::LANES));
    let (mut packs, mut outcomes) = (Pack::zeros(slots * outputs), Pack::zeros(slots));
    let mut y = y.chunks(ROWS);
    for (eta, kept) in eta.chunks(ROWS * outputs).zip(kept.chunks_mut(ROWS * width)) {
        into_lanes(eta, outputs, &mut packs);
        into_lanes(y.next().unwrap_or_default(), 1, &mut outcomes);
        for (packs, y) in packs.chunks_exact_mut(outputs).zip(&outcomes) {
            let y = y.load(simd);
            if keep == Keep::Means {
                d.row::<f64, S, true>(simd, packs, y);
            } else {
                let Parts { linear, factor } = d.row::<f64, S, false>(simd, packs, y);
                packs[0] = (if keep == Keep::Kernel {
                    linear.exp() / factor
                } else {
                    linear - factor.ln()
                })
                .pack();
            }
        }
        for (rows, packs) in kept.chunks_mut(f64::LANES * width).zip(packs.chunks(outputs)) {
            match (width, rows.as_mut_array::<8>()) {
                (1, Some(rows)) => rows.copy_from_slice(&packs[0]),
                _ => (0..).zip(rows.chunks_mut(width)).for_each(|(lane, row)| {
                    row.iter_mut().zip(packs).for_each(|(x, pack)| *x = pack[lane])
                }),
            }
        }
    }
    kept
}

/// Copies rows of `width` values into packs laid out as slot, then value.
#[inline(always)]
fn into_lanes(values: &[f64], width: usize, packs: &mut [Pack]) {
    for (rows, packs) in values.chunks(f64::LANES * width).zip(packs.chunks_mut(width)) {
        match (width, rows.as_array::<8>()) {
            (1, Some(rows)) => packs[0].copy_from_slice(rows),
            _ => (0..).zip(rows.chunks(width)).for_each(|(lane, row)| {
                packs.iter_mut().zip(row).for_each(|(pack, &x)| pack[lane] = x)
            }),
        }
    }
}
