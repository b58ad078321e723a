//! End-to-end runs of the `bifocal` binary.

mod command_line;
mod report;
mod support;
