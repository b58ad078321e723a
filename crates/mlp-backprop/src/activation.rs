//! What a hidden unit does to its input.

use lanes::{Real, Simd, Vector};
use serde::{Deserialize, Serialize};

/// A hidden unit's activation function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    /// The logistic function.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// The positive part.
    Relu,
}

impl Activation {
    #[inline(always)]
    pub(crate) fn of<T: Real, S: Simd>(self, input: Vector<T, S>) -> Vector<T, S> {
        match self {
            Self::Sigmoid => input.sigmoid(),
            Self::Tanh => (input * 2.0).sigmoid() * 2.0 - 1.0,
            Self::Relu => input.max(input.constant(0.0)),
        }
    }

    /// The derivative, given the function's value.
    #[inline(always)]
    pub(crate) fn slope<T: Real, S: Simd>(self, value: Vector<T, S>) -> Vector<T, S> {
        match self {
            Self::Sigmoid => (-value).mul_add(value, value),
            Self::Tanh => (-value).mul_add(value, value.constant(1.0)),
            Self::Relu => value.if_positive(value.constant(1.0), value.constant(0.0)),
        }
    }
}
