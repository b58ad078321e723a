//! Aligned vector buffers, run-time dispatch, exp and log.
//!
//! A [`Pack`] is one cache line of numbers at rest: eight `f64` or sixteen `f32`. A kernel runs
//! inside [`dispatch!`], loads packs into [`Vector`]s, and is compiled once for each vector path.

mod math;
mod mirrored;
mod pack;
mod path;
mod real;
mod vector;

pub use fearless_simd::Simd;
pub use mirrored::{Mirrored, prefetch};
pub use pack::{Pack, add_scaled, blend, gather, lane, splat};
pub use path::{Level, level, paths};
pub use real::Real;
pub use vector::Vector;
