//! The default `compare` on each real data set.

use anyhow::{Context, Result};
use serde_json::Value;

use super::Section;
use crate::bench::Bench;
use crate::bench::figure::Figure::{self, Count, Megabytes, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::Call;

pub(super) const COMPARE: Section = Section {
    name: "compare",
    title: "The default comparison",
    target: "under a minute, or 10 s below 2,000 rows, with every glm converged",
    method: "\
One run of `bifocal compare` on each real set's training rows, with its default models and validation. It is stopped after 90 s.",
    workloads: &[
        "iris",
        "glass",
        "diabetes",
        "boston",
        "resumes",
        "titanic",
        "wine-quality",
        "financial-distress",
        "optdigits",
        "ccpp",
        "kc-house",
        "adult",
        "bank",
    ],
    measure,
};

/// In seconds.
const LIMIT: f64 = 90.0;

fn measure(bench: &mut Bench, workload: &str) -> Result<Row> {
    let files = bench.tables.standard(workload)?;
    let target = if files.rows < 2_000 { 10.0 } else { 60.0 };
    let row = Row::default().with("rows", Count(files.rows));
    let Some(run) = bench.bifocal.run_within(&Call::on("compare", &files), LIMIT)? else {
        return Ok(row.with_maximum("process", Seconds(LIMIT).at_least(), target));
    };
    let models = run.json["models"].as_array().context("compare listed no models")?;
    let has_failed =
        |model: &&Value| model["diagnostics"]["converged"] != true || !model["error"].is_null();
    let failed: Vec<&str> =
        models.iter().filter(has_failed).filter_map(|model| model["name"].as_str()).collect();
    let listed = if failed.is_empty() { "none".into() } else { failed.join(", ") };
    Ok(row
        .with_maximum("process", Seconds(run.process_seconds), target)
        .with("memory", Megabytes(run.megabytes))
        .with_condition("every glm converged", !failed.iter().any(|name| name.starts_with("glm")))
        .with("not converged", Figure::Text(listed)))
}
