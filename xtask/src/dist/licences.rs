//! The licences of the libraries that are built into the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::release::{cargo, output};

const PREFACE: &str = "bifocal is built with the Rust standard library (MIT OR Apache-2.0) and the libraries \
below.\nEach is listed with its licence and source. The licence files that they ship follow, each text once.\n\n";
/// How the names of licence files begin, in upper case.
const NOTICE_NAMES: [&str; 6] =
    ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    authors: Vec<String>,
    /// None within this workspace.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// One text that credits every library of the binary for `target`.
pub(super) fn notices(target: &str) -> Result<String> {
    let mut text = String::from(PREFACE);
    let mut users_by_notice = BTreeMap::<String, Vec<String>>::new();
    for package in libraries(target)? {
        let Package { name, version, license, repository, authors, manifest_path, .. } = package;
        let files = notice_files(manifest_path.parent().context("a manifest is in a folder")?)?;
        let license = license.with_context(|| format!("{name} declares no licence"))?;
        text += &format!("{name} {version}: {license}");
        text.extend(repository.map(|address| format!(", {address}")));
        if files.is_empty() {
            let credit = if authors.is_empty() {
                format!("the {name} developers")
            } else {
                authors.join(", ")
            };
            text += &format!(", by {credit} (its package has no licence file)");
        }
        text.push('\n');
        for file in files {
            let notice = String::from_utf8_lossy(&fs::read(file)?).trim().to_owned();
            users_by_notice.entry(notice).or_default().push(format!("{name} {version}"));
        }
    }
    for (notice, users) in users_by_notice {
        text += &format!("\n{}\n{}\n\n{notice}\n", "=".repeat(100), users.join(", "));
    }
    Ok(text)
}

/// The binary's dependencies from outside the workspace, without those of tests and build scripts.
fn libraries(target: &str) -> Result<Vec<Package>> {
    let tree = "tree --locked --package cli --edges normal --prefix none --target";
    let tree = output(cargo().args(tree.split(' ')).arg(target))?;
    let used: BTreeSet<Vec<&str>> =
        tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let metadata = "metadata --locked --format-version 1 --filter-platform";
    let metadata = output(cargo().args(metadata.split(' ')).arg(target))?;
    let Metadata { mut packages } = serde_json::from_str(&metadata)?;
    packages.retain(|Package { name, version, source, .. }| {
        source.is_some() && used.contains(&[name.as_str(), &format!("v{version}")][..])
    });
    Ok(packages)
}

/// A package's licence files at any depth, since bundled C code and fonts carry their own.
fn notice_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type()?.is_dir() {
            files.extend(notice_files(&entry.path())?);
        } else if NOTICE_NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".RS")
        {
            files.insert(entry.path());
        }
    }
    Ok(files)
}
