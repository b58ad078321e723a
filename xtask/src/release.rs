//! Running other programs, and building the release binary.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Which binary to time or to package.
#[derive(clap::Args)]
pub(crate) struct Binary {
    /// Use this bifocal binary [default: build the release binary]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Binary {
    /// The binary's path, after building it if none was given.
    pub(crate) fn obtain(&self) -> Result<PathBuf> {
        if let Some(file) = &self.binary {
            return file.canonicalize().with_context(|| format!("cannot find {}", file.display()));
        }
        let build =
            "build --release --locked --bin bifocal --message-format json-render-diagnostics";
        let messages = output(cargo().args(build.split(' ')))?;
        let executable = |line| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        messages.lines().find_map(executable).context("cargo named no executable")
    }
}

/// Cargo, in the repository's top folder.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(crate::root());
    command
}

/// What a command prints, if it succeeds. Its errors go to standard error.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// The target that the compiler builds for by default.
pub(crate) fn host() -> Result<String> {
    output(Command::new("rustc").args(["--print", "host-tuple"]))
}
