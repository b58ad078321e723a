//! Builds the release archive: the binary, shell completions, manual pages and licences.

mod licences;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap_complete::Shell;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::files::save;
use crate::release::{Binary, host, output};

/// Files of the repository, and their names in the archive.
const DOCUMENTS: [(&str, &str); 2] =
    [("LICENSE", "LICENSE"), ("data/README.md", "DATA-CREDITS.md")];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Where the archive goes [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    binary: Binary,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let target = host()?;
    let name = format!("bifocal-{}-{target}", env!("CARGO_PKG_VERSION"));
    let executable = format!("bifocal{}", std::env::consts::EXE_SUFFIX);
    let stage = tempfile::tempdir()?;
    let folder = stage.path();
    for (source, place) in DOCUMENTS {
        fs::copy(crate::root().join(source), folder.join(place))
            .with_context(|| format!("cannot copy {source}"))?;
    }
    fs::write(folder.join("THIRD-PARTY-LICENSES.txt"), licences::notices(&target)?)?;
    write_manuals(folder)?;
    fs::copy(options.binary.obtain()?, folder.join(&executable))?;

    let archive = pack(folder, &name)?;
    try_out(&archive, &Path::new(&name).join(executable))
        .context("the packed binary does not work")?;
    let out = options.out.clone().unwrap_or_else(|| crate::root().join("target/dist"));
    let file = out.join(format!("{name}.tar.gz"));
    save(&file, &archive)?;
    println!("{}", file.display());
    Ok(())
}

/// Completions for every shell, and a manual page for every command.
fn write_manuals(folder: &Path) -> Result<()> {
    let (completions, manual) = (folder.join("completions"), folder.join("man"));
    [&completions, &manual].into_iter().try_for_each(fs::create_dir)?;
    for &shell in Shell::value_variants() {
        clap_complete::generate_to(shell, &mut cli::command(), "bifocal", &completions)?;
    }
    Ok(clap_mangen::generate_to(cli::command(), manual)?)
}

/// The folder as a gzipped tar file that holds nothing of the builder's account or clock.
fn pack(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(name, folder)?;
    Ok(archive.into_inner()?.finish()?)
}

/// Unpacks the archive away from the repository, and compares models with its binary.
fn try_out(archive: &[u8], executable: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    tar::Archive::new(GzDecoder::new(archive)).unpack(&folder)?;
    let mut command = Command::new(folder.path().join(executable));
    output(command.args(["compare", "--example", "iris", "--quiet"]).current_dir(&folder))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_archive_holds_completions_and_a_page_for_each_command() -> Result<()> {
        let (stage, unpacked) = (tempfile::tempdir()?, tempfile::tempdir()?);
        write_manuals(stage.path())?;
        tar::Archive::new(GzDecoder::new(&pack(stage.path(), "top")?[..])).unpack(&unpacked)?;
        for (file, word) in [
            ("completions/bifocal.bash", "--save-draws"),
            ("completions/_bifocal", "--save-draws"),
            ("man/bifocal.1", "diagnose"),
            ("man/bifocal-compare.1", "folds"),
        ] {
            let text = fs::read_to_string(unpacked.path().join("top").join(file))?;
            assert!(text.contains(word), "{file} lacks {word}");
        }
        Ok(())
    }
}
