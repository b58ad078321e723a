//! The numeric matrix and its products.
//!
//! Predictors arrive as [`Columns`]. A [`Scaling`] learnt from them turns them into a [`Matrix`],
//! which keeps measurements in dense panels and indicators in sparse rows. Models multiply it one
//! [`Block`] of rows at a time, so that everything between the two products stays in cache.

mod block;
mod change;
mod columns;
mod gram;
mod join;
mod matrix;
mod merge;
mod operator;
mod products;
mod scaling;
#[cfg(test)]
mod tests;
mod wiring;

pub use block::{BLOCK_ROWS, Block, Element, Spread};
pub use change::Change;
pub use columns::{Column, Columns, Dataset, pick};
pub use join::join;
pub use matrix::{DENSE_SHARE, Matrix};
pub use operator::{Operator, SparseRow};
pub use scaling::{ColumnScale, Scaling, mean_and_sd};
pub use wiring::Wiring;
