//! The `bifocal` command line: flags are parsed, resolved to one plan, and only then acted on.
//!
//! Results go to standard output; progress, logs and errors go to standard error.

mod args;
mod error;
mod examples;
mod input;
mod output;
mod plan;
mod progress;
mod provenance;
mod run;
mod save;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use report::text::printable;

use args::Cli;
use error::Error;
use plan::Plan;
use run::Outcome;

/// Every command and flag, for generating shell completions and a manual page.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Does what the process's arguments ask.
pub fn main() -> ExitCode {
    let result = Cli::try_parse().map_err(Error::from).and_then(|cli| {
        progress::start_logging(&cli.common);
        run::run(&Plan::resolve(cli)?)
    });
    match &result {
        Ok(Outcome::Done) => {}
        Ok(Outcome::FailedChecks) => tracing::warn!("the result failed its convergence checks"),
        // Clap's errors include a request for help. If they cannot be printed, nothing can.
        Err(Error::Arguments(error)) => _ = error.print(),
        Err(error) => {
            // An error in a formula takes several lines, to point at the fault.
            let lines: Vec<_> =
                error.to_string().lines().map(|line| printable(line).into_owned()).collect();
            output::to_stderr(&format!("error: {}\n", lines.join("\n")));
        }
    }
    ExitCode::from(exit_code(&result))
}

fn exit_code(result: &Result<Outcome, Error>) -> u8 {
    match result {
        Ok(Outcome::Done) => 0,
        Err(Error::Arguments(help)) if !help.use_stderr() => 0,
        Err(error) if error.is_usage() => 2,
        Err(_) => 1,
        Ok(Outcome::FailedChecks) => 3,
    }
}
