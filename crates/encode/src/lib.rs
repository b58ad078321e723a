//! Typed columns to a design matrix.
