//! Metropolis-within-Gibbs and random-walk Metropolis, each with eight chains to a vector.
//!
//! [`sample`] is Algorithms 1 and 3 of Kung, Qiao and Draves (2019), corrected.

mod gibbs;
mod hierarchy;
pub mod metropolis;

pub use gibbs::{DEFAULT_CHAINS, sample};
