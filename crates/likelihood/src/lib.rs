//! Families, priors, and what solvers and samplers ask of a model.
//!
//! A [`Family`] scores linear outputs and a [`Model`] makes them from parameters. On a
//! [`Problem`] the two give a [`Likelihood`], and with a [`Prior`] a [`Posterior`]. Samplers see
//! only the [`Target`] that it implements.

mod coordinates;
mod family;
mod model;
mod optimise;
mod posterior;
mod predict;
mod prior;
mod problem;
mod shifts;
mod sweep;
mod target;
pub mod testing;

pub use coordinates::{Coordinates, OutputCache, TouchedRows};
pub use family::{Family, Margin, Want};
pub use model::{CurvatureBlock, Layers, Model, Slots};
pub use optimise::{Optimum, Stopping, dot, maximise};
pub use posterior::Posterior;
pub use predict::{map_outputs, sum_responses};
pub use prior::{Belief, Prior, ScalePrior};
pub use problem::{Problem, Units};
pub use shifts::Baseline;
pub use sweep::Likelihood;
pub use target::{Density, Precision, Target};
