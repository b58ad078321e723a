//! The neural network: forward pass, backpropagation and training.
//!
//! A [`Network`] is a [`likelihood::Model`], so any sampler can draw from its posterior.
//! [`train_map`] and [`train_mle`] find single sets of weights.

mod activation;
mod coordinates;
mod curvature;
mod network;
mod passes;
#[cfg(test)]
mod tests;
mod train;

pub use activation::Activation;
pub use network::{Network, Shape};
pub use train::{Stop, Trained, train_map, train_mle};
