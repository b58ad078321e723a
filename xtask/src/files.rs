//! Reading and writing whole files, with errors that name them.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

/// The bytes of `file`, or `None` if there is no such file.
pub(crate) fn read_if_present(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| format!("cannot read {}", file.display())),
    }
}

/// Writes `file` atomically, creating the folders above it.
pub(crate) fn save(file: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    Ok(bifocal::table::write_atomically(file, &[], |out| out.write_all(bytes))?)
}
