//! Typed columns to a design matrix.
//!
//! [`Encoding::learn`] makes every decision on the training rows of a [`Table`] and explains each in a [`Note`].
//! The [`Encoding`] then repeats those decisions on any other table, and can be saved with a model.

mod apply;
mod basis;
pub mod cell;
mod column;
mod date;
mod encoding;
mod error;
mod expression;
mod formula;
mod labels;
mod learn;
pub mod limits;
mod note;
mod options;
mod part;
mod table;
mod target;
mod terms;
#[cfg(test)]
mod tests;
mod variable;

pub use apply::{Encoded, Reason, Skipped};
pub use cell::Decimal;
pub use column::{Column, Text, Values};
pub use date::{DateOrder, is_date};
pub use encoding::Encoding;
pub use error::Error;
pub use note::Note;
pub use options::{DataSpec, Missing, Options};
pub use table::{Groups, Layout, Table};
pub use variable::{Kind, Variable};
