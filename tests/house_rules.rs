//! The workspace's own rules: crates keep to their layers, and every module opens with its purpose.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::expect::{list, row};
use crate::support::{Run, files_in, in_repository};

/// The crates, lowest layer first. Each depends only on lower layers.
const LAYERS: [&[&str]; 9] = [
    &["lanes"],
    &["design", "likelihood"],
    &["glm-irls", "mlp-backprop", "trees", "mcmc-draws", "eda"],
    &["mcmc-mwg", "mcmc-hmc", "evaluate", "encode"],
    &["table"],
    &["bifocal"],
    &["report"],
    &["cli"],
    &["xtask"],
];
/// The one dependency within a layer: the traits that models implement speak of the design matrix.
const SIDEWAYS: (&str, &str) = ("likelihood", "design");
/// The layers that work alone as libraries.
const NUMERICAL: usize = 4;

fn cargo(line: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(in_repository("")).args(line.split(' ')).arg("--offline");
    Run::of(&mut command).exits(0).stdout
}

/// Each crate's name and its manifest, as cargo reads it.
fn manifests() -> Vec<(&'static str, Value)> {
    let workspace: Value =
        serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    LAYERS
        .concat()
        .into_iter()
        .map(|name| (name, row(&workspace["packages"], "name", name).clone()))
        .collect()
}

fn layer(name: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&name));
    layer.unwrap_or_else(|| panic!("{name} is in no layer"))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inner = entries.filter(|path| path.is_dir()).flat_map(|folder| sources(&folder));
    inner.chain(files_in(folder, "rs")).collect()
}

fn folder_of(manifest: &Value) -> &Path {
    Path::new(manifest["manifest_path"].as_str().unwrap()).parent().unwrap()
}

#[test]
fn a_crate_depends_only_on_lower_layers_and_only_table_on_polars() {
    for (name, manifest) in manifests() {
        for dependency in list(&manifest["dependencies"]) {
            let other = dependency["name"].as_str().unwrap();
            if dependency["path"].is_string() && (name, other) != SIDEWAYS {
                assert!(layer(other) < layer(name), "{name} depends on {other}");
            }
            assert!(name == "table" || !other.starts_with("polars"), "{name} depends on {other}");
        }
    }
}

#[test]
fn numerical_crates_never_reach_polars_or_clap() {
    let packages = LAYERS[..NUMERICAL].concat().join(" -p ");
    let tree = cargo(&format!("tree --edges normal,build --prefix none -p {packages}"));
    assert!(tree.lines().any(|line| line.starts_with("faer ")), "{tree}");
    for line in tree.lines() {
        assert!(!line.starts_with("polars") && !line.starts_with("clap"), "{line}");
    }
}

#[test]
fn numerical_crates_neither_print_nor_open_files() {
    for (_, manifest) in manifests().iter().filter(|(name, _)| layer(name) < NUMERICAL) {
        for path in sources(&folder_of(manifest).join("src")) {
            let is_test = path.ends_with("tests.rs") || path.parent().unwrap().ends_with("tests");
            let source = fs::read_to_string(&path).unwrap();
            let shipped = source.lines().take_while(|line| !is_test && *line != "mod tests {");
            for line in shipped.filter(|line| !line.trim_start().starts_with("//")) {
                let forbidden = ["print!(", "println!(", "dbg!(", "std::fs"];
                assert!(
                    !forbidden.iter().any(|call| line.contains(call)),
                    "{}: {line}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn every_module_opens_with_its_purpose() {
    let mut paths = sources(&in_repository("tests"));
    paths.extend(manifests().iter().flat_map(|(_, manifest)| sources(folder_of(manifest))));
    paths.retain(|path| !fs::read_to_string(path).unwrap().starts_with("//! "));
    assert!(paths.is_empty(), "{paths:#?}");
}
