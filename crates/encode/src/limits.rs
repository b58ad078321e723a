//! Stated limits, each checked before the memory that it guards is taken.

/// Rows in a table.
pub const ROWS: usize = 100_000_000;
/// Columns in a table.
pub const COLUMNS: usize = 100_000;
/// Cells in a table, and stored values in a design matrix.
pub const CELLS: usize = 2_000_000_000;
/// Levels of one categorical predictor.
pub const LEVELS: usize = 10_000;
/// Classes of a target.
pub const CLASSES: usize = 200;
/// Columns of a design matrix.
pub const TERMS: usize = 100_000;
/// The degree of `poly`, and the degrees of freedom of `ns`.
pub const DEGREE: usize = 30;
/// Depth of brackets and calls in a formula.
pub const NESTING: usize = 50;
