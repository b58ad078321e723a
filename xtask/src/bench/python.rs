//! The pinned Python environment of the peers.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::{read_if_present, save};
use crate::release::output;

/// The interpreter of `target/peers`, which is set up again whenever the pins change.
pub(super) fn environment() -> Result<PathBuf> {
    let folder = crate::root().join("target/peers");
    let (python, installed) = (folder.join("bin/python"), folder.join("requirements.txt"));
    let requirements = crate::root().join("xtask/peers/requirements.txt");
    let pins = std::fs::read(&requirements)?;
    if read_if_present(&installed)?.as_ref() != Some(&pins) {
        eprintln!("installing the Python peers in {}", folder.display());
        output(Command::new("python3.14").args(["-m", "venv", "--clear"]).arg(&folder))
            .context("put Python 3.14 on the path, or pass --python")?;
        output(Command::new(&python).args(["-m", "pip", "install", "-r"]).arg(&requirements))?;
        save(&installed, &pins)?;
    }
    Ok(python)
}
