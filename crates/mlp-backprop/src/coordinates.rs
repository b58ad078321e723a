//! Changing one weight at a time: only its own unit, and the rows where its input is not zero.

use design::{BLOCK_ROWS, Spread};
use lanes::{Pack, Simd, Vector, dispatch};
use likelihood::{Coordinates, OutputCache, Problem, TouchedRows};

use crate::Network;
use crate::passes::activate;

/// A hidden layer's inputs and activations, as row, then unit.
#[derive(Clone)]
struct Hidden {
    inputs: Vec<Pack>,
    values: Vec<Pack>,
}

/// Where a parameter sits.
#[derive(Clone, Copy, Default)]
struct Place {
    parameter: usize,
    depth: usize,
    input: usize,
    unit: usize,
}

pub(crate) struct NetworkCoordinates<'a> {
    network: &'a Network,
    problem: &'a Problem,
    theta: Vec<Pack>,
    /// The rows of each term, then all rows.
    touched: Vec<TouchedRows>,
    current: Vec<Hidden>,
    /// By touched row. The changed layer has only its changed unit here.
    proposed: Vec<Hidden>,
    outputs: OutputCache<'a>,
    last: (Place, Pack),
    changes: Vec<Pack>,
}

impl<'a> NetworkCoordinates<'a> {
    pub(crate) fn new(network: &'a Network, problem: &'a Problem, theta: &[Pack]) -> Self {
        let (matrix, first) = (&problem.matrix, network.layers[0]);
        let mut inputs = Pack::zeros(matrix.padded_rows() * first.units);
        for (block, inputs) in inputs.chunks_mut(BLOCK_ROWS * first.units).enumerate() {
            matrix.block(block, Spread::Chains).times(theta, first.units, inputs);
        }
        let mut current = Vec::new();
        for layer in &network.layers[1..] {
            let (mut values, mut next) =
                (inputs.clone(), Pack::zeros(matrix.padded_rows() * layer.units));
            dispatch!(matrix.level(), simd => {
                activate(simd, network.activation, &mut values);
                layer.apply(simd, &theta[layer.parameters()], &values, &mut next);
            });
            current.push(Hidden { inputs: std::mem::replace(&mut inputs, next), values });
        }
        let mut touched = TouchedRows::of_terms(problem);
        touched.push(TouchedRows::all(problem));
        Self {
            network,
            problem,
            theta: theta.to_vec(),
            touched,
            proposed: current.clone(),
            current,
            outputs: OutputCache::new(problem, inputs),
            last: (Place::default(), Pack::zero()),
            changes: Pack::zeros(matrix.rows()),
        }
    }

    fn place(&self, parameter: usize) -> Place {
        let depth =
            self.network.layers.partition_point(|layer| layer.parameters().end <= parameter);
        let layer = &self.network.layers[depth];
        let within = parameter - layer.first_parameter;
        Place { parameter, depth, input: within / layer.units, unit: within % layer.units }
    }

    fn touched_by(&self, place: Place) -> usize {
        if place.depth == 0 { place.input } else { self.touched.len() - 1 }
    }

    /// Fills `changes` with the change in the input of the weight's own unit, for each touched row.
    #[inline(always)]
    fn change_input<S: Simd>(&mut self, simd: S, place: Place, step: Vector<f64, S>) {
        let (touched, layer) =
            (&self.touched[self.touched_by(place)], &self.network.layers[place.depth]);
        if place.depth == 0 || place.input == layer.inputs {
            for (change, &x) in self.changes.iter_mut().zip(&touched.values) {
                *change = (step * x).pack();
            }
        } else {
            for (change, values) in self
                .changes
                .iter_mut()
                .zip(self.current[place.depth - 1].values.chunks_exact(layer.inputs))
            {
                *change = (step * values[place.input].load(simd)).pack();
            }
        }
    }

    #[inline(always)]
    fn propagate<S: Simd>(&mut self, simd: S, place: Place, step: Pack) {
        self.change_input(simd, place, step.load(simd));
        let (layers, activation) = (&self.network.layers, self.network.activation);
        let rows = &self.touched[self.touched_by(place)].rows;
        let (changes, units) = (&mut self.changes[..rows.len()], layers[place.depth].units);
        let Some(above) = layers.get(place.depth + 1) else {
            return add_to_unit(
                simd,
                &mut self.outputs.proposed[place.unit..],
                units,
                changes,
                Pack::splat(1.0),
            );
        };
        let (current, [proposed, higher @ ..]) =
            (&self.current[place.depth], &mut self.proposed[place.depth..])
        else {
            return;
        };
        for (at, (&row, change)) in rows.iter().zip(changes.iter_mut()).enumerate() {
            let cell = row as usize * units + place.unit;
            let input = current.inputs[cell].load(simd) + change.load(simd);
            let value = activation.of(input);
            (proposed.inputs[at], proposed.values[at]) = (input.pack(), value.pack());
            *change = (value - current.values[cell].load(simd)).pack();
        }
        let next = match higher.first_mut() {
            Some(next) => {
                let before = rows.iter().map(|&row| {
                    &self.current[place.depth + 1].inputs[row as usize * above.units..]
                        [..above.units]
                });
                next.inputs
                    .chunks_exact_mut(above.units)
                    .zip(before)
                    .for_each(|(inputs, before)| inputs.copy_from_slice(before));
                &mut next.inputs
            }
            None => &mut self.outputs.proposed,
        };
        for (unit, &weight) in self.theta[above.first_parameter + place.unit * above.units..]
            [..above.units]
            .iter()
            .enumerate()
        {
            add_to_unit(simd, &mut next[unit..], above.units, changes, weight);
        }
        for (at, layer) in layers[place.depth + 2..].iter().enumerate() {
            let [Hidden { inputs, values }, rest @ ..] = &mut higher[at..] else { return };
            let values = &mut values[..rows.len() * layer.inputs];
            values.copy_from_slice(&inputs[..values.len()]);
            activate(simd, activation, values);
            layer.apply(
                simd,
                &self.theta[layer.parameters()],
                values,
                rest.first_mut().map_or(&mut self.outputs.proposed, |next| &mut next.inputs),
            );
            if rest.is_empty() {
                let outputs = self.outputs.proposed.chunks_exact_mut(layer.units).zip(rows);
                outputs.for_each(|(eta, &row)| {
                    eta.iter_mut().for_each(|eta| *eta = *eta + self.problem.offset(row as usize))
                });
            }
        }
    }

    #[inline(always)]
    fn keep_hidden<S: Simd>(&mut self, simd: S, accepted: Pack) {
        let place = self.last.0;
        let (rows, accepted) = (&self.touched[self.touched_by(place)].rows, accepted.load(simd));
        let hidden = self.current.iter_mut().zip(&self.proposed).zip(&self.network.layers);
        for (depth, ((current, proposed), layer)) in hidden.enumerate().skip(place.depth) {
            let (first, width) =
                if depth == place.depth { (place.unit, 1) } else { (0, layer.units) };
            for unit in 0..width {
                for (at, &row) in rows.iter().enumerate() {
                    let (to, from) = (row as usize * layer.units + first + unit, at * width + unit);
                    current.inputs[to] = accepted
                        .if_positive(
                            proposed.inputs[from].load(simd),
                            current.inputs[to].load(simd),
                        )
                        .pack();
                    current.values[to] = accepted
                        .if_positive(
                            proposed.values[from].load(simd),
                            current.values[to].load(simd),
                        )
                        .pack();
                }
            }
        }
    }
}

/// Adds `weight` times each change to every `units`th of `inputs`.
#[inline(always)]
fn add_to_unit<S: Simd>(
    simd: S,
    inputs: &mut [Pack],
    units: usize,
    changes: &[Pack],
    weight: Pack,
) {
    for (at, change) in changes.iter().enumerate() {
        inputs[at * units] =
            change.load(simd).mul_add(weight.load(simd), inputs[at * units].load(simd)).pack();
    }
}

impl Coordinates for NetworkCoordinates<'_> {
    fn propose(&mut self, parameter: usize, step: Pack) -> Pack {
        let place = self.place(parameter);
        self.last = (place, step);
        let touched = self.touched_by(place);
        self.outputs.begin(&self.touched[touched]);
        dispatch!(self.problem.matrix.level(), simd => self.propagate(simd, place, step));
        self.outputs.change(&self.touched[touched])
    }

    fn settle(&mut self, accepted: Pack) {
        let (place, step) = self.last;
        self.theta[place.parameter] += step * accepted;
        dispatch!(self.problem.matrix.level(), simd => self.keep_hidden(simd, accepted));
        let touched = self.touched_by(place);
        self.outputs.settle(&self.touched[touched], accepted);
    }
}
