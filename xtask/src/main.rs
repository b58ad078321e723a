//! The project's automation: `cargo xtask --help`.

mod bench;
mod calibrate;
mod datasets;
mod dist;
mod files;
mod host;
mod markdown;
mod release;
mod reproduce;

use clap::Parser;

/// Regenerates bifocal's results and packages it.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the two studies.
    Reproduce(reproduce::Options),
    /// Time bifocal beside its peers.
    Bench(bench::Options),
    /// Check the samplers, intervals and tests by simulation.
    Calibrate(calibrate::Options),
    /// Build the release archive.
    Dist(dist::Options),
}

/// The repository's top folder.
fn root() -> &'static std::path::Path {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is inside the workspace")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(options) => reproduce::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Calibrate(options) => calibrate::run(&options),
        Task::Dist(options) => dist::run(&options),
    }
}
