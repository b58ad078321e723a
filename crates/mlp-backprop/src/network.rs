//! A network's layers, and where each keeps its weights and values.

use std::ops::Range;

use design::{BLOCK_ROWS, Matrix};
use lanes::Pack;
use likelihood::{Belief, Coordinates, CurvatureBlock, Family, Model, Problem};
use serde::{Deserialize, Serialize};

use crate::coordinates::NetworkCoordinates;
use crate::{Activation, curvature};

/// Roughly the vector operations in an activation and its derivative.
const ACTIVATION_WORK: usize = 16;

/// The choices that make a network.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// The width of each hidden layer: at least one, none of them zero.
    pub hidden: Vec<usize>,
    /// The hidden units' activation.
    pub activation: Activation,
    /// Whether the outputs have a bias.
    pub output_bias: bool,
}

/// A fully connected layer. Its weights are laid out as input, then unit, and its biases follow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    pub(crate) inputs: usize,
    pub(crate) units: usize,
    /// The first layer has none of its own: the matrix's intercept serves.
    pub(crate) bias: bool,
    pub(crate) first_parameter: usize,
    /// Where its values start in the scratch space, which holds the layers last to first.
    pub(crate) first_value: usize,
}

impl Layer {
    pub(crate) fn parameters(&self) -> Range<usize> {
        self.first_parameter
            ..self.first_parameter + (self.inputs + usize::from(self.bias)) * self.units
    }

    /// Its values for one block, as slot, then unit.
    pub(crate) fn values(&self) -> Range<usize> {
        self.first_value..self.first_value + BLOCK_ROWS * self.units
    }
}

/// A feed-forward network on a matrix with an intercept.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) activation: Activation,
    /// The hidden layers, then the output layer.
    pub(crate) layers: Vec<Layer>,
    family: Family,
}

impl Network {
    /// A network from `terms` inputs, the intercept included, to the outputs of `family`.
    pub fn new(shape: &Shape, terms: usize, family: Family) -> Self {
        assert!(
            !shape.hidden.is_empty() && !shape.hidden.contains(&0),
            "a network needs hidden units"
        );
        let widths: Vec<usize> = shape.hidden.iter().copied().chain([family.outputs()]).collect();
        let mut layers: Vec<Layer> = Vec::new();
        for (depth, &units) in widths.iter().enumerate() {
            layers.push(Layer {
                inputs: layers.last().map_or(terms, |below| below.units),
                units,
                bias: depth > 0 && (depth < shape.hidden.len() || shape.output_bias),
                first_parameter: layers.last().map_or(0, |below| below.parameters().end),
                first_value: BLOCK_ROWS * widths[depth + 1..].iter().sum::<usize>(),
            });
        }
        Self { activation: shape.activation, layers, family }
    }

    pub(crate) fn output_layer(&self) -> &Layer {
        &self.layers[self.layers.len() - 1]
    }

    /// Normal(0, `sd`²) on every weight and bias, for every class alike.
    pub fn beliefs(&self, sd: f64) -> Vec<Belief> {
        let on = |parameter| Belief::normal(vec![(parameter, 1.0)], 0.0, sd);
        let last = self.output_layer();
        let outputs = (0..last.parameters().len() / last.units)
            .flat_map(|input| on(input).of_outputs(last.first_parameter, self.family));
        (0..last.first_parameter).map(on).chain(outputs).collect()
    }
}

impl Model for Network {
    fn parameters(&self) -> usize {
        self.output_layer().parameters().end
    }

    fn width(&self) -> usize {
        self.layers[0].units
    }

    fn scratch(&self) -> usize {
        self.layers[0].values().end
    }

    fn work(&self, matrix: &Matrix) -> usize {
        let upper: usize = self.layers[1..]
            .iter()
            .map(|layer| layer.inputs * (3 * layer.units + ACTIVATION_WORK))
            .sum();
        2 * matrix.entries() * self.layers[0].units + matrix.rows() * upper
    }

    fn curvature(&self, problem: &Problem, thetas: &[Vec<f64>]) -> Vec<CurvatureBlock> {
        curvature::gauss_newton(self, problem, thetas)
    }

    fn coordinates<'a>(
        &'a self,
        problem: &'a Problem,
        theta: &[Pack],
    ) -> Box<dyn Coordinates + 'a> {
        Box::new(NetworkCoordinates::new(self, problem, theta))
    }
}
