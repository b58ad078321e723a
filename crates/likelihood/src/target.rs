//! What samplers ask of a posterior.

use design::Element;
use lanes::{Pack, Real};

use crate::{CurvatureBlock, Layers, Model, Want};

/// A log density and its gradient, in one precision.
pub trait Density<T: Real> {
    /// The log density of each lane, up to a constant. `gradient` may be empty if it is not wanted.
    fn log_density(&self, position: &[Pack<T>], want: Want, gradient: &mut [Pack<T>]) -> Pack<T>;
}

/// A distribution to sample, on unconstrained coordinates.
pub trait Target: Density<f32> + Density<f64> + Sync {
    /// The number of coordinates.
    fn dimension(&self) -> usize;

    /// Roughly the vector operations in one gradient.
    fn work(&self) -> usize;

    /// A positive definite curvature averaged over positions, in blocks that hold each
    /// coordinate once.
    fn curvature(&self, positions: &[Vec<f64>]) -> Vec<CurvatureBlock>;

    /// The model's parameters at a position, then ln σ if the family has one.
    fn parameters(&self, position: &[Pack]) -> Vec<Pack> {
        position.to_vec()
    }

    /// The log density at a single position, and its gradient unless that is empty.
    fn at(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let mut packs = Pack::<f64>::zeros(position.len());
        let value = self.log_density(&lanes::splat(position), Want::Both, &mut packs);
        gradient.iter_mut().zip(&packs).for_each(|(slope, pack)| *slope = pack[0]);
        value[0]
    }
}

/// Picks one precision's side of a trait object.
pub trait Precision: Element {
    /// The target's density in this precision.
    fn density(target: &dyn Target) -> &dyn Density<Self>;
    /// The model's passes in this precision.
    fn layers(model: &dyn Model) -> &dyn Layers<Self>;
}

macro_rules! precision {
    ($($float:ty),*) => {$(
        impl Precision for $float {
            fn density(target: &dyn Target) -> &dyn Density<Self> {
                target
            }

            fn layers(model: &dyn Model) -> &dyn Layers<Self> {
                model
            }
        }
    )*};
}

precision!(f32, f64);
