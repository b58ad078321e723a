//! Writing to streams and files that may close, fill up or be interrupted.

use std::io::{self, BufWriter, ErrorKind, Write};

use report::{Checksum, Provenance, Report};

use crate::args::Format;
use crate::error::Error;

/// The shell's code for a process that was interrupted.
const INTERRUPTED: i32 = 130;

/// Prints a result. A reader that has gone away, as `head` does, is no error.
pub(crate) fn print(report: Report, format: Format) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = match format {
        Format::Table => out.write_all(report.text().as_bytes()),
        Format::Json => serde_json::to_writer_pretty(&mut out, &report)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out)),
        Format::Csv => {
            to_stderr(&report.remarks());
            report.write_csv(&mut out)
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Stdout(error)),
        _ => Ok(()),
    }
}

/// Unlike `eprint!`, this does not panic when standard error is closed or full.
pub(crate) fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// From here on, an interrupt removes any half-written file before it ends the process.
/// Until then signals keep their inherited meaning, so that `nohup` protects a long fit.
pub(crate) fn guard_writes() {
    let installed = ctrlc::set_handler(|| {
        bifocal::table::remove_pending_files();
        std::process::exit(INTERRUPTED);
    });
    // Handled, a limit on file size fails the write as a full disk does, instead of killing the process.
    #[cfg(unix)]
    let installed = installed.and_then(|()| {
        let handler = signal_hook::flag::register(
            signal_hook::consts::SIGXFSZ,
            std::sync::Arc::<std::sync::atomic::AtomicBool>::default(),
        );
        handler.map(drop).map_err(ctrlc::Error::System)
    });
    if let Err(error) = installed {
        tracing::warn!("an interrupt may leave a temporary file: {error}");
    }
}

/// How this process was run.
pub(crate) fn provenance(seed: Option<u64>, inputs: Vec<Checksum>) -> Provenance {
    let arguments = std::env::args_os()
        .skip(1)
        .map(|argument| format!(" {}", quoted(&argument.to_string_lossy())));
    let command = format!("bifocal{}", arguments.collect::<String>());
    Provenance {
        command,
        seed,
        version: concat!("bifocal ", env!("CARGO_PKG_VERSION")).into(),
        inputs,
    }
}

/// `word` as a POSIX shell would read it back.
fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./,:=+@%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_only_where_a_shell_needs_it() {
        assert_eq!(
            ["a/b.csv", "y ~ x", "it's", ""].map(quoted),
            ["a/b.csv", "'y ~ x'", r"'it'\''s'", "''"]
        );
    }
}
