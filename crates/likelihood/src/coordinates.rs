//! Changing one parameter at a time, touching only the rows that it affects.

use design::{BLOCK_ROWS, Spread};
use lanes::{Pack, dispatch};

use crate::family::Outcomes;
use crate::{Problem, Want};

/// Cached outputs of eight chains, for samplers that update one parameter at a time.
pub trait Coordinates: Send {
    /// The change in the log-likelihood at σ = 1 if `step` were added to one parameter.
    fn propose(&mut self, parameter: usize, step: Pack) -> Pack;

    /// Makes the last proposal in the lanes where `accepted` is 1, and drops it where it is 0.
    fn settle(&mut self, accepted: Pack);
}

/// The stored rows in which one term is not zero.
#[derive(Clone, Debug, Default)]
pub struct TouchedRows {
    /// Their numbers.
    pub rows: Vec<u32>,
    /// The term's value in each.
    pub values: Vec<f64>,
    y: Vec<f64>,
    weights: Vec<f64>,
}

impl TouchedRows {
    /// The rows of each term.
    pub fn of_terms(problem: &Problem) -> Vec<Self> {
        let mut terms = vec![Self::default(); problem.matrix.terms()];
        for row in 0..problem.matrix.rows() {
            problem.matrix.for_each_in_row(row, |term, x| {
                if x != 0.0 {
                    terms[term].push(problem, row, x);
                }
            });
        }
        terms
    }

    /// Every row, with the value 1.
    pub fn all(problem: &Problem) -> Self {
        let mut all = Self::default();
        (0..problem.matrix.rows()).for_each(|row| all.push(problem, row, 1.0));
        all
    }

    fn push(&mut self, problem: &Problem, row: usize, value: f64) {
        self.rows.push(row as u32);
        self.values.push(value);
        self.y.push(problem.y()[row]);
        self.weights.push(problem.weights()[row]);
    }
}

/// Each row's linear outputs, offsets included, and proposed ones for some rows.
#[derive(Debug)]
pub struct OutputCache<'a> {
    problem: &'a Problem,
    /// Laid out as stored row, then output.
    pub current: Vec<Pack>,
    /// Laid out as touched row, then output.
    pub proposed: Vec<Pack>,
    before: Vec<Pack>,
}

impl<'a> OutputCache<'a> {
    /// Starts from the model's outputs for each stored row.
    pub fn new(problem: &'a Problem, mut outputs: Vec<Pack>) -> Self {
        let width = problem.family.outputs();
        outputs
            .iter_mut()
            .enumerate()
            .for_each(|(at, eta)| *eta = *eta + problem.offset(at / width));
        Self { problem, proposed: outputs.clone(), before: outputs.clone(), current: outputs }
    }

    /// Starts a proposal: the touched rows' proposed outputs are their current ones.
    pub fn begin(&mut self, touched: &TouchedRows) {
        let width = self.problem.family.outputs();
        dispatch!(self.problem.matrix.level(), _ => {
            for output in 0..width {
                for (at, &row) in touched.rows.iter().enumerate() {
                    let eta = self.current[row as usize * width + output];
                    self.before[at * width + output] = eta;
                    self.proposed[at * width + output] = eta;
                }
            }
        });
    }

    /// The change in the log-likelihood at σ = 1 from the current outputs to the proposed.
    pub fn change(&mut self, touched: &TouchedRows) -> Pack {
        let Problem { family, matrix, .. } = self.problem;
        let width = family.outputs();
        let mut change = Pack::zero();
        for (first, y) in (0..).step_by(BLOCK_ROWS).zip(touched.y.chunks(BLOCK_ROWS)) {
            let weights = self.problem.is_weighted().then(|| &touched.weights[first..]);
            let outcomes = Outcomes { spread: Spread::Chains, y, weights };
            let score = |eta: &mut [Pack]| {
                family.score(
                    matrix.level(),
                    &outcomes,
                    &mut eta[first * width..][..y.len() * width],
                    Want::Value,
                )
            };
            change += score(&mut self.proposed) - score(&mut self.before);
        }
        change
    }

    /// Keeps the proposed outputs in the accepted lanes.
    pub fn settle(&mut self, touched: &TouchedRows, accepted: Pack) {
        let width = self.problem.family.outputs();
        dispatch!(self.problem.matrix.level(), simd => {
            for output in 0..width {
                for (at, &row) in touched.rows.iter().enumerate() {
                    let current = &mut self.current[row as usize * width + output];
                    *current = accepted.load(simd).if_positive(self.proposed[at * width + output].load(simd), current.load(simd)).pack();
                }
            }
        });
    }
}
