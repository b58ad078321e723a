//! The numeric matrix and its products.

mod columns;

pub use columns::{Column, Columns, Dataset};
