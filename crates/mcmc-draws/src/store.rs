//! A run's draws, thinned as they arrive and written straight into their final places.

use lanes::Pack;
use rayon::prelude::*;

use crate::{Group, Job};

/// The monitored quantities and the parameters of every chain.
#[derive(Debug)]
pub(crate) struct Store {
    /// For each quantity, its draws, chain after chain.
    pub(crate) values: Vec<Vec<f64>>,
    /// The draws that each chain has room for.
    length: usize,
    /// The iterations between kept quantities, and between kept parameters.
    strides: [usize; 2],
    /// For each chain, its parameter vectors.
    parameters: Vec<Vec<Vec<f64>>>,
}

/// The part of a store that one group of chains writes to.
pub(crate) struct Recorder<'a> {
    values: Vec<&'a mut [f64]>,
    length: usize,
    strides: [usize; 2],
    parameters: &'a mut [Vec<Vec<f64>>],
}

impl Store {
    pub(crate) fn new(chains: usize, quantities: usize, thin: usize) -> Self {
        Self {
            values: vec![Vec::new(); quantities],
            length: 0,
            strides: [thin; 2],
            parameters: vec![Vec::new(); chains],
        }
    }

    /// Makes room for exactly the draws of so many `iterations`, and thins by halves until each
    /// chain holds at most `most` draws of the quantities, and of the parameters.
    pub(crate) fn resize(&mut self, iterations: usize, most: [usize; 2]) {
        let mut factors = [1; 2];
        let limits = [most[0], most[1].min(most[0])];
        for ((stride, factor), limit) in self.strides.iter_mut().zip(&mut factors).zip(limits) {
            while iterations / *stride > limit.max(1) {
                (*stride, *factor) = (2 * *stride, 2 * *factor);
            }
        }
        for draws in &mut self.parameters {
            *draws = draws.drain(..).skip(factors[1] - 1).step_by(factors[1]).collect();
        }
        let (old, new, chains) = (self.length, iterations / self.strides[0], self.parameters.len());
        if (old, factors[0]) == (new, 1) {
            return;
        }
        self.values.par_iter_mut().for_each(|values| {
            let mut resized = vec![0.0; chains * new];
            for (to, from) in resized.chunks_mut(new.max(1)).zip(values.chunks(old.max(1))) {
                let kept = from.iter().skip(factors[0] - 1).step_by(factors[0]);
                to.iter_mut().zip(kept).for_each(|(to, &x)| *to = x);
            }
            *values = resized;
        });
        self.length = new;
    }

    /// A recorder for each group, given its number of chains.
    pub(crate) fn recorders(&mut self, sizes: impl Iterator<Item = usize>) -> Vec<Recorder<'_>> {
        let Self { length, strides, .. } = *self;
        let mut values: Vec<&mut [f64]> = self.values.iter_mut().map(Vec::as_mut_slice).collect();
        let mut parameters = self.parameters.as_mut_slice();
        let recorder = |chains: usize| {
            let values = values.iter_mut().map(|rest| rest.split_off_mut(..chains * length));
            let (values, parameters) =
                (values.collect::<Option<_>>()?, parameters.split_off_mut(..chains)?);
            Some(Recorder { values, length, strides, parameters })
        };
        sizes.map(recorder).collect::<Option<_>>().expect("the groups hold the store's chains")
    }

    /// The quantities, and the parameter vectors chain after chain.
    pub(crate) fn finish(self) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
        (self.values, self.parameters.into_iter().flatten().collect())
    }
}

impl Recorder<'_> {
    /// Takes note of a group's state after an iteration, counted from 1.
    pub(crate) fn record(&mut self, iteration: usize, group: &dyn Group, job: &Job) {
        if !iteration.is_multiple_of(self.strides[0]) {
            return;
        }
        let draw = iteration / self.strides[0] - 1;
        for (part, kept) in self.parameters.chunks_mut(8).enumerate() {
            let (positions, log_density) = group.state(part);
            let parameters = job.target.parameters(positions);
            let quantities: Vec<Pack> = job.monitor.quantities(&parameters, log_density);
            for (values, quantity) in self.values.iter_mut().zip(&quantities) {
                for (lane, &x) in quantity[..kept.len()].iter().enumerate() {
                    values[(8 * part + lane) * self.length + draw] = x;
                }
            }
            if iteration.is_multiple_of(self.strides[1]) {
                (0..).zip(kept).for_each(|(lane, kept)| kept.push(lanes::lane(&parameters, lane)));
            }
        }
    }
}
