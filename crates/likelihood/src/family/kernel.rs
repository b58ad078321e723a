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
            total = weight
                .mul_add(if d.classes().is_some() { linear - factor.ln() } else { linear }, total);
        }
    }
    (if VALUE && d.classes().is_some() { total - product.ln() } else { total }).pack()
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

/// Runs the row function on plain rows, eight at a time. Outcomes beyond `y` are zero.
#[inline(always)]
fn map_rows<D: Distribution, S: Simd>(
    d: D,
    simd: S,
    eta: &[f64],
    y: &[f64],
    keep: Keep,
) -> Vec<f64> {
    let outputs = d.outputs();
    let width = if keep == Keep::Means { outputs } else { 1 };
    let mut kept = vec![0.0; eta.len() / outputs * width];
    let mut packs = Pack::<f64>::zeros(outputs);
    let batches = eta.chunks(f64::LANES * outputs).zip(kept.chunks_mut(f64::LANES * width));
    for (first, (eta, kept)) in (0..).step_by(f64::LANES).zip(batches) {
        for (output, pack) in packs.iter_mut().enumerate() {
            *pack = eight(eta, output, outputs);
        }
        let parts = d.row::<f64, S, true>(simd, &mut packs, eight(y, first, 1).load(simd));
        match keep {
            Keep::Means => {}
            Keep::LogKernel => packs[0] = (parts.linear - parts.factor.ln()).pack(),
            Keep::Kernel => packs[0] = (parts.linear.exp() / parts.factor).pack(),
        }
        match (width, kept.as_mut_array::<8>()) {
            (1, Some(kept)) => kept.copy_from_slice(&packs[0]),
            _ => (0..).zip(kept.chunks_mut(width)).for_each(|(lane, row)| {
                row.iter_mut().zip(&packs).for_each(|(x, pack)| *x = pack[lane])
            }),
        }
    }
    kept
}

/// Every `stride`th value from `first` on, and zeros past the end.
#[inline(always)]
fn eight(values: &[f64], first: usize, stride: usize) -> Pack {
    match values.get(first..=first + 7 * stride) {
        Some(values) => Pack::from_fn(|lane| values[lane * stride]),
        None => Pack::from_fn(|lane| values.get(first + lane * stride).copied().unwrap_or(0.0)),
    }
}
