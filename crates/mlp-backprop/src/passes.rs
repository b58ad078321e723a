//! The forward and backward passes over one block of rows, above the first layer's products.
//!
//! Going forward, a hidden layer's place in the scratch space holds its activations. Going back,
//! they are replaced by the derivatives in its inputs.

use std::ops::Range;

use lanes::{Pack, Real, Simd, Vector, dispatch};
use likelihood::{Layers, Slots};

use crate::network::Layer;
use crate::{Activation, Network};

impl<T: Real> Layers<T> for Network {
    fn forward(&self, slots: Slots, upper: &[Pack<T>], scratch: &mut [Pack<T>]) {
        for [below, layer] in self.layers.array_windows() {
            let (outputs, inputs) = neighbours(scratch, layer, below, slots.count);
            dispatch!(slots.level, simd => {
                activate(simd, self.activation, inputs);
                layer.apply(simd, &upper[self.among_upper(layer)], inputs, outputs);
            });
        }
    }

    fn backward(
        &self,
        slots: Slots,
        upper: &[Pack<T>],
        scratch: &mut [Pack<T>],
        gradient: &mut [Pack<T>],
    ) {
        for [below, layer] in self.layers.array_windows().rev() {
            let (deltas, inputs) = neighbours(scratch, layer, below, slots.count);
            let own = self.among_upper(layer);
            dispatch!(slots.level, simd => {
                layer.add_gradient(simd, inputs, deltas, &mut gradient[own.clone()]);
                layer.pass_back(simd, self.activation, &upper[own], deltas, inputs);
            });
        }
    }
}

impl Network {
    /// Where a later layer's parameters stand among those after the first layer's.
    fn among_upper(&self, layer: &Layer) -> Range<usize> {
        let (own, first) = (layer.parameters(), self.layers[1].first_parameter);
        own.start - first..own.end - first
    }
}

/// The values of a layer and of the one below it.
fn neighbours<'a, T: Real>(
    scratch: &'a mut [Pack<T>],
    layer: &Layer,
    below: &Layer,
    slots: usize,
) -> (&'a mut [Pack<T>], &'a mut [Pack<T>]) {
    let (upper, lower) = scratch.split_at_mut(below.first_value);
    (&mut upper[layer.first_value..][..slots * layer.units], &mut lower[..slots * below.units])
}

#[inline(always)]
pub(crate) fn activate<T: Real, S: Simd>(simd: S, activation: Activation, values: &mut [Pack<T>]) {
    for value in values {
        *value = activation.of(value.load(simd)).pack();
    }
}

impl Layer {
    /// Sets `outputs` from `inputs`, each laid out as slot, then unit, given its `own` parameters.
    #[inline(always)]
    pub(crate) fn apply<T: Real, S: Simd>(
        &self,
        simd: S,
        own: &[Pack<T>],
        inputs: &[Pack<T>],
        outputs: &mut [Pack<T>],
    ) {
        let (weights, biases) = own.split_at(self.inputs * self.units);
        let slots = (inputs.len() / self.inputs).min(outputs.len() / self.units);
        let done = self.apply_slots::<T, S, 4>(simd, 0..slots, (weights, biases), inputs, outputs);
        self.apply_slots::<T, S, 1>(simd, done..slots, (weights, biases), inputs, outputs);
    }

    /// Takes slots `N` at a time, and returns the first that it left.
    #[inline(always)]
    fn apply_slots<T: Real, S: Simd, const N: usize>(
        &self,
        simd: S,
        slots: Range<usize>,
        (weights, biases): (&[Pack<T>], &[Pack<T>]),
        inputs: &[Pack<T>],
        outputs: &mut [Pack<T>],
    ) -> usize {
        let end = slots.end - slots.len() % N;
        for first in (slots.start..end).step_by(N) {
            let rows: [&[Pack<T>]; N] =
                std::array::from_fn(|k| &inputs[(first + k) * self.inputs..][..self.inputs]);
            for unit in 0..self.units {
                let mut sums = [biases.get(unit).unwrap_or(&Pack::zero()).load(simd); N];
                for input in 0..self.inputs {
                    let weight = weights[input * self.units + unit].load(simd);
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        *sum = row[input].load(simd).mul_add(weight, *sum);
                    }
                }
                for (k, sum) in sums.iter().enumerate() {
                    outputs[(first + k) * self.units + unit] = sum.pack();
                }
            }
        }
        end
    }

    #[inline(always)]
    fn add_gradient<T: Real, S: Simd>(
        &self,
        simd: S,
        inputs: &[Pack<T>],
        deltas: &[Pack<T>],
        gradient: &mut [Pack<T>],
    ) {
        let (weights, biases) = gradient.split_at_mut(self.inputs * self.units);
        for unit in 0..self.units {
            let done =
                self.add_weight_gradients::<T, S, 6>(simd, (0, unit), inputs, deltas, weights);
            self.add_weight_gradients::<T, S, 1>(simd, (done, unit), inputs, deltas, weights);
            if let Some(bias) = biases.get_mut(unit) {
                let mut sum = bias.load(simd);
                for deltas in deltas.chunks_exact(self.units) {
                    sum = sum + deltas[unit].load(simd);
                }
                *bias = sum.pack();
            }
        }
    }

    /// Takes one unit's inputs from `first` on, `N` at a time, and returns the first that it left.
    #[inline(always)]
    fn add_weight_gradients<T: Real, S: Simd, const N: usize>(
        &self,
        simd: S,
        (first, unit): (usize, usize),
        inputs: &[Pack<T>],
        deltas: &[Pack<T>],
        weights: &mut [Pack<T>],
    ) -> usize {
        let tiles = (self.inputs - first) / N;
        for first in (0..tiles).map(|tile| first + tile * N) {
            let mut sums = [Vector::zero(simd); N];
            for (inputs, deltas) in
                inputs.chunks_exact(self.inputs).zip(deltas.chunks_exact(self.units))
            {
                for (sum, input) in sums.iter_mut().zip(&inputs[first..first + N]) {
                    *sum = input.load(simd).mul_add(deltas[unit].load(simd), *sum);
                }
            }
            for (k, sum) in sums.iter().enumerate() {
                let weight = &mut weights[(first + k) * self.units + unit];
                *weight = (weight.load(simd) + *sum).pack();
            }
        }
        first + tiles * N
    }

    /// Replaces the activations below by the derivatives in their inputs.
    #[inline(always)]
    fn pass_back<T: Real, S: Simd>(
        &self,
        simd: S,
        activation: Activation,
        weights: &[Pack<T>],
        deltas: &[Pack<T>],
        inputs: &mut [Pack<T>],
    ) {
        for (inputs, deltas) in
            inputs.chunks_exact_mut(self.inputs).zip(deltas.chunks_exact(self.units))
        {
            if let [delta] = deltas {
                for (input, weight) in inputs.iter_mut().zip(weights) {
                    *input =
                        (weight.load(simd) * delta.load(simd) * activation.slope(input.load(simd)))
                            .pack();
                }
                continue;
            }
            for (input, weights) in inputs.iter_mut().zip(weights.chunks_exact(self.units)) {
                let mut sum = Vector::zero(simd);
                for (weight, delta) in weights.iter().zip(deltas) {
                    sum = weight.load(simd).mul_add(delta.load(simd), sum);
                }
                *input = (sum * activation.slope(input.load(simd))).pack();
            }
        }
    }
}
