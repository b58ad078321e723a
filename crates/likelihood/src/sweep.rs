//! The one pass over the rows: outputs, scores and gradient, a block at a time.

use std::ops::Range;

use design::Wiring;
use lanes::Pack;

use crate::{Model, Precision, Problem, Slots, Want};

/// Roughly the vector operations that a family spends on one output of one row.
const LINK_WORK: usize = 16;

/// A model's log-likelihood on a problem, at σ = 1 and without constants.
#[derive(Clone, Copy)]
pub struct Likelihood<'a> {
    /// The rows.
    pub problem: &'a Problem,
    /// The map from parameters to outputs.
    pub model: &'a dyn Model,
}

impl Likelihood<'_> {
    /// Roughly the vector operations in one gradient.
    pub fn work(&self) -> usize {
        let Problem { matrix, family, .. } = self.problem;
        self.model.work(matrix) + matrix.rows() * family.outputs() * LINK_WORK
    }

    /// The value of each lane's parameters, and its gradient if wanted.
    pub fn evaluate<T: Precision>(
        &self,
        theta: &[Pack<T>],
        want: Want,
        gradient: &mut [Pack<T>],
    ) -> Pack<T> {
        let gradient = if want == Want::Value { &mut [] } else { gradient };
        gradient.fill(Pack::zero());
        Sweep { likelihood: *self, wiring: Wiring::chains(self.model.width()), theta, want }
            .add_all(gradient)
    }

    /// The value at a single parameter vector, and the gradient unless that is empty.
    pub fn at(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.at_in::<f64>(theta, gradient)
    }

    /// As [`at`](Self::at), with the rows computed in the given precision.
    pub fn at_in<T: Precision>(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let (matrix, width) = (&self.problem.matrix, self.model.width());
        let wiring = Wiring::single::<T>(matrix, width);
        let (first, upper) = theta.split_at(matrix.terms() * width);
        let mut packs = wiring.lay_out::<T>(first);
        packs.extend(upper.iter().map(|&x| Pack::splat(x)));

        let want = if gradient.is_empty() { Want::Value } else { Want::Both };
        let mut sums = Pack::zeros(if gradient.is_empty() { 0 } else { packs.len() });
        let value = Sweep { likelihood: *self, wiring, theta: &packs, want }.add_all(&mut sums);
        if let Some((first, upper)) = gradient.split_at_mut_checked(first.len()) {
            wiring.total(&sums, first);
            let totals = sums.iter().skip(matrix.terms() * wiring.packs_per_term()).map(Pack::sum);
            upper.iter_mut().zip(totals).for_each(|(slope, total)| *slope = total);
        }
        value.sum()
    }

    /// The value alone at a single parameter vector.
    pub fn value(&self, theta: &[f64]) -> f64 {
        self.at(theta, &mut [])
    }
}

/// One evaluation in progress.
struct Sweep<'a, T: Precision> {
    likelihood: Likelihood<'a>,
    wiring: Wiring,
    theta: &'a [Pack<T>],
    want: Want,
}

impl<T: Precision> Sweep<'_, T> {
    fn add_all(&self, gradient: &mut [Pack<T>]) -> Pack<T> {
        let matrix = &self.likelihood.problem.matrix;
        let parts = matrix.parts(self.likelihood.work() / 2, gradient.len());
        self.add_parts(&parts, gradient)
    }

    /// Sums by halves, so that the order is fixed and the threads share the additions too.
    fn add_parts(&self, parts: &[Range<usize>], gradient: &mut [Pack<T>]) -> Pack<T> {
        if let [blocks] = parts {
            return self.add_blocks(blocks.clone(), gradient);
        }
        let ((front, back), len) = (parts.split_at(parts.len() / 2), gradient.len());
        let (front_value, (back_value, slopes)) = design::join(
            || self.add_parts(front, gradient),
            || {
                let mut slopes = Pack::zeros(len);
                (self.add_parts(back, &mut slopes), slopes)
            },
        );
        lanes::add_scaled(gradient, Pack::splat(1.0), &slopes);
        front_value + back_value
    }

    fn add_blocks(&self, blocks: Range<usize>, gradient: &mut [Pack<T>]) -> Pack<T> {
        let Self { likelihood: Likelihood { problem, model }, wiring, theta, want } = *self;
        let (layers, first_upper) =
            (T::layers(model), problem.matrix.terms() * wiring.packs_per_term());
        let (upper, products) = (&theta[first_upper..], model.products());
        let (mut scratch, mut spare) = (Pack::zeros(model.scratch()), Pack::zeros(wiring.spare()));
        let mut total = Pack::zero();
        for block in blocks.map(|number| problem.matrix.block(number, wiring.spread)) {
            let slots = Slots::of::<T>(&block);
            wiring.times(&block, theta, &mut scratch[products.clone()], &mut spare);
            layers.forward(slots, upper, &mut scratch);
            let outputs = &mut scratch[..slots.count * problem.family.outputs()];
            total += problem.score(&block, outputs, want);
            if want != Want::Value {
                layers.backward(slots, upper, &mut scratch, &mut gradient[first_upper..]);
                wiring.add_transpose_times(
                    &block,
                    &scratch[products.clone()],
                    gradient,
                    &mut spare,
                );
            }
        }
        total
    }
}
