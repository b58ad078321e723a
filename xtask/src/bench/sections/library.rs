//! The features of the binary again, as calls to the library in this process.

use std::time::Instant;

use anyhow::{Context, Result};
use bifocal::spec::Extras;
use bifocal::{Fit, Method, ModelKind, Silent, Spec, Table};
use report::{Provenance, Report};

use super::Section;
use super::features::FEATURES;
use crate::bench::figure::Figure::{self, Seconds};
use crate::bench::figure::Row;
use crate::bench::shapes::Shape;
use crate::bench::{Bench, CORES};
use crate::datasets::TARGET;

pub(super) const LIBRARY: Section = Section {
    name: "library",
    title: "The same through the library",
    target: "none",
    method: "\
The tables and columns of the last section, as one call each to the `bifocal` and `report` crates, in a program that
keeps the system allocator. Nothing is written, and only `reading` opens a file.",
    workloads: FEATURES.workloads,
    measure: |bench, workload| bifocal::with_threads(CORES, || Ok(measure(bench, workload)))?,
};

fn timed<T>(work: impl FnOnce() -> Result<T, bifocal::Error>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

fn measure(bench: &mut Bench, workload: &str) -> Result<Row> {
    let shape = Shape::named(workload)?;
    let files = bench.tables.simulated(workload, shape.family(), || shape.simulate())?;
    let (table, reading) = timed(|| bifocal::read(&files.train))?;
    let mut spec = Spec::new(TARGET);
    spec.data.family = Some(files.family);
    let glm = |method: Method| spec.clone().using(ModelKind::Glm, method);
    let fit = |method| bifocal::fit(&table, None, &glm(method), &Silent);
    let seconds = |fit: &Fit| Seconds(fit.summary.seconds.fit);

    let row =
        Row::default().with("reading", Seconds(reading)).with("map", seconds(&fit(Method::Map)?));
    let mle =
        if shape.rows > shape.columns { seconds(&fit(Method::Mle)?) } else { Figure::text("none") };
    let mut folds = spec.clone();
    folds.validation.models = vec!["glm:map".parse()?, "boost".parse()?];
    folds.validation.folds = Some(5);
    let (_, comparing) = timed(|| bifocal::compare(&table, None, &folds, &Silent))?;

    let posterior = fit(Method::Bayes)?;
    let draws = posterior.summary.draws.as_ref().context("a posterior has draws")?.to_table()?;
    let (_, diagnosing) = timed(|| bifocal::diagnose(&draws, spec.inference.level))?;
    let (_, predicting) = timed(|| posterior.model.predict(&table))?;
    let extra = |extras| after_the_fit(&table, Spec { extras, ..glm(Method::Bayes) });
    Ok(row
        .with("mle", mle)
        .with("cross-validation", Seconds(comparing))
        .with("bayes", seconds(&posterior))
        .with("diagnose", Seconds(diagnosing))
        .with("predict", Seconds(predicting))
        .with("LOO", extra(Extras { loo: true, ..Extras::default() })?)
        .with("effects", extra(Extras { effects: true, ..Extras::default() })?)
        .with("report", extra(Extras { plots: true, ..Extras::default() })?))
}

/// The time beyond encoding, sampling and diagnostics, with the page if its plots were asked for.
fn after_the_fit(table: &Table, spec: Spec) -> Result<Figure> {
    let (stages, whole) = timed(|| {
        let summary = bifocal::fit(table, None, &spec, &Silent)?.summary;
        if spec.extras.plots {
            std::hint::black_box(Report::Fit(&summary).html(&Provenance::default()));
        }
        Ok(summary.seconds)
    })?;
    Ok(Seconds(whole - stages.read - stages.fit - stages.diagnose))
}
