//! The one pass over the rows: outputs, scores and gradient, a block at a time.

use std::ops::Range;

use design::Spread;
use lanes::Pack;
use rayon::prelude::*;

use crate::{Model, Precision, Problem, Want};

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

    /// The value of each lane, and its gradient if wanted.
    pub fn evaluate<T: Precision>(
        &self,
        spread: Spread,
        theta: &[Pack<T>],
        want: Want,
        gradient: &mut [Pack<T>],
    ) -> Pack<T> {
        let gradient = if want == Want::Value { &mut [] } else { gradient };
        gradient.fill(Pack::zero());

        let parts = self.problem.matrix.parts(self.work() / 2, gradient.len());
        let value = if let [all] = &parts[..] {
            self.add_blocks(all.clone(), spread, theta, want, gradient)
        } else {
            self.add_parts(parts, spread, theta, want, gradient)
        };
        if spread == Spread::Chains {
            return value;
        }
        gradient.iter_mut().for_each(|slope| *slope = Pack::splat(slope.sum()));
        Pack::splat(value.sum())
    }

    /// The value and gradient at a single parameter vector.
    pub fn at(&self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        let mut packs = Pack::<f64>::zeros(gradient.len());
        let want = if gradient.is_empty() { Want::Value } else { Want::Both };
        let value = self.evaluate(Spread::Rows, &lanes::splat(theta), want, &mut packs);
        gradient.iter_mut().zip(&packs).for_each(|(slope, pack)| *slope = pack[0]);
        value[0]
    }

    /// The value alone at a single parameter vector.
    pub fn value(&self, theta: &[f64]) -> f64 {
        self.at(theta, &mut [])
    }

    fn add_parts<T: Precision>(
        &self,
        parts: Vec<Range<usize>>,
        spread: Spread,
        theta: &[Pack<T>],
        want: Want,
        gradient: &mut [Pack<T>],
    ) -> Pack<T> {
        let partial = |blocks| {
            let mut slopes = Pack::zeros(gradient.len());
            (self.add_blocks(blocks, spread, theta, want, &mut slopes), slopes)
        };
        let partials: Vec<_> = parts.into_par_iter().map(partial).collect();
        let mut total = Pack::zero();
        for (value, slopes) in partials {
            total += value;
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        total
    }

    fn add_blocks<T: Precision>(
        &self,
        blocks: Range<usize>,
        spread: Spread,
        theta: &[Pack<T>],
        want: Want,
        gradient: &mut [Pack<T>],
    ) -> Pack<T> {
        let (layers, outputs) = (T::layers(self.model), self.problem.family.outputs());
        let mut scratch = Pack::zeros(self.model.scratch());
        let mut total = Pack::zero();
        for number in blocks {
            let block = self.problem.matrix.block(number, spread);
            layers.forward(&block, theta, &mut scratch);
            total += self.problem.score(&block, &mut scratch[..block.slots::<T>() * outputs], want);
            if want != Want::Value {
                layers.backward(&block, theta, &mut scratch, gradient);
            }
        }
        total
    }
}
