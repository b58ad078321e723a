//! The audits of `docs/audit.md` against `reference/audit.R`, which fits and audits the same models in base R.

use std::env;

use serde_json::Value;

use crate::expect::assert_matches;
use crate::support::{Folder, Run, in_repository};

fn expected(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("reference/audit.json")).unwrap()[name].take()
}

#[test]
fn the_titanic_audit_matches_r() {
    let fit = Folder::new().json("fit --example titanic --audit sex");
    assert_matches(&fit["audit"], &expected("titanic"));
}

/// The résumés are not in the repository, so this runs only where `BIFOCAL_DATA` names their folder.
#[test]
fn the_resume_audit_matches_r() {
    let Some(data) = env::var_os("BIFOCAL_DATA") else { return };
    let mut command = Folder::new().command(
        "fit resumes_development.csv --target Interview --method map --test resumes_pilot.csv \
         --audit Veteran,Female,URM,Disability --format json",
    );
    let fit = Run::of(command.current_dir(in_repository(data).join("resumes"))).exits(0).json();
    assert_matches(&fit["audit"], &expected("resumes"));
}
