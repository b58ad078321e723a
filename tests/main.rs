//! End-to-end runs of the `bifocal` binary, one module to a topic.

mod audit;
mod cases;
mod command_line;
mod docs;
mod errors;
mod expect;
mod grid;
mod house_rules;
mod nothing_lost;
mod outputs;
mod reference;
mod report;
mod saved_models;
mod support;
mod updating;
