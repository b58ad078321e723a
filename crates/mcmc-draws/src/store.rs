//! One group's draws, thinned as they arrive.

use lanes::Pack;

use crate::{Group, Job};

/// Every `stride`th iteration's packs, as draw, then part.
#[derive(Debug)]
struct Thinned {
    stride: usize,
    draws: Vec<Vec<Vec<Pack>>>,
}

impl Thinned {
    /// Doubles the stride until `iterations` give at most `most` draws.
    fn make_room(&mut self, iterations: usize, most: usize) {
        while iterations / self.stride > most.max(1) {
            self.stride *= 2;
            self.draws = self.draws.drain(..).skip(1).step_by(2).collect();
        }
    }
}

/// The monitored quantities and the parameters of one group of chains.
#[derive(Debug)]
pub(crate) struct Store {
    chains: usize,
    iterations: usize,
    quantities: Thinned,
    parameters: Thinned,
}

impl Store {
    pub(crate) fn new(chains: usize, thin: usize) -> Self {
        let thinned = || Thinned { stride: thin, draws: Vec::new() };
        Self { chains, iterations: 0, quantities: thinned(), parameters: thinned() }
    }

    /// Thins so that, at `iterations`, each chain holds at most so many of each.
    pub(crate) fn make_room(&mut self, iterations: usize, quantities: usize, parameters: usize) {
        self.quantities.make_room(iterations, quantities);
        self.parameters.make_room(iterations, parameters.min(quantities));
    }

    /// Takes note of an iteration.
    pub(crate) fn record(&mut self, group: &dyn Group, job: &Job) {
        self.iterations += 1;
        if !self.iterations.is_multiple_of(self.quantities.stride) {
            return;
        }
        let part = |part| {
            let (positions, log_density) = group.state(part);
            let parameters = job.target.parameters(positions);
            (job.monitor.quantities(&parameters, log_density), parameters)
        };
        let (quantities, parameters) = (0..self.chains.div_ceil(8)).map(part).unzip();
        self.quantities.draws.push(quantities);
        if self.iterations.is_multiple_of(self.parameters.stride) {
            self.parameters.draws.push(parameters);
        }
    }

    /// Appends one quantity's draws, chain after chain.
    pub(crate) fn append(&self, quantity: usize, to: &mut Vec<f64>) {
        let (draws, first) = (&self.quantities.draws, to.len());
        to.resize(first + self.chains * draws.len(), 0.0);
        for (part, chains) in to[first..].chunks_mut(8 * draws.len().max(1)).enumerate() {
            for (at, draw) in draws.iter().enumerate() {
                chains[at..]
                    .iter_mut()
                    .step_by(draws.len())
                    .zip(draw[part][quantity].iter())
                    .for_each(|(to, &x)| *to = x);
            }
        }
    }

    /// The parameter vectors kept, chain after chain.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.chains).flat_map(|chain| {
            self.parameters.draws.iter().map(move |draw| lanes::lane(&draw[chain / 8], chain % 8))
        })
    }
}
