//! The files that a run writes, each whole or not at all.

use std::path::Path;

use bifocal::{Fit, table};
use report::text::printable;
use report::{Provenance, Report};

use crate::error::Error;
use crate::plan::Files;

/// The shell's code for a process that was interrupted.
const INTERRUPTED: i32 = 130;

/// Writes every file that was asked for, and adds a line to `written` for each.
pub(crate) fn save(
    files: &Files,
    report: Report,
    provenance: &Provenance,
    fit: Option<&Fit>,
    written: &mut String,
) -> Result<(), Error> {
    if files.outputs().is_empty() {
        return Ok(());
    }
    guard_writes();
    let inputs = files.inputs();
    let mut confirm = |what: &str, path: &Path| {
        *written += &format!("Wrote the {what} to '{}'.\n", printable(&path.to_string_lossy()));
    };
    if let (Some(path), Some(fit)) = (&files.save, fit) {
        fit.model.save(path)?;
        confirm("model", path);
    }
    if let (Some(path), Some(draws)) =
        (&files.save_draws, fit.and_then(|fit| fit.summary.draws.as_ref()))
    {
        table::write(&draws.to_table()?, path, &inputs)?;
        confirm("draws", path);
    }
    if let Some(path) = &files.report {
        let page = report.html(provenance);
        table::write_atomically(path, &inputs, |out| out.write_all(page.as_bytes()))?;
        confirm("report", path);
    }
    Ok(())
}

/// From here on, an interrupt removes any half-written file before it ends the process.
/// Until then signals keep their inherited meaning, so that `nohup` protects a long fit.
fn guard_writes() {
    let installed = ctrlc::set_handler(|| {
        table::remove_pending_files();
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
