//! Large inputs: a million rows, ten times the rows, and a column of a thousand levels.

use anyhow::{Result, ensure};
use bifocal::{Column, Table};

use super::Section;
use crate::bench::Bench;
use crate::bench::figure::Figure::{Megabytes, Ratio, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Call, Run};
use crate::bench::repeat::{Repeat, Timed, median};
use crate::bench::shapes::Shape;
use crate::bench::tables::Files;
use crate::datasets::simulated;

pub(super) const MILLION: Section = Section {
    name: "million",
    title: "A million rows",
    target: "under 3 s, within three times the matrix's memory",
    method: "\
Reading a simulated CSV file of a million rows and 50 columns, from the page cache, and fitting it. The matrix takes 400 MB.
Here and in the next two sections a figure is the median of three runs.",
    workloads: &["mle"],
    measure: million,
};

pub(super) const GROWTH: Section = Section {
    name: "growth",
    title: "Ten times the rows",
    target: "about ten times the time and memory (at most 12×)",
    method: "The whole process on that table against one of 100,000 rows.",
    workloads: &["mle"],
    measure: growth,
};

pub(super) const LEVELS: Section = Section {
    name: "levels",
    title: "A column of a thousand levels",
    target: "stays sparse (under a quarter of a dense matrix's memory)",
    method: "\
A simulated table of 200,000 rows, with five numeric columns and one of 1,000 levels. A dense matrix would take 1,600 MB.",
    workloads: &["mle", "map"],
    measure: levels,
};

const COLUMNS: usize = 50;
const REPEAT: Repeat = Repeat { seeds: 3, patience: f64::INFINITY };

/// The medians of one fit's runs.
struct Cost {
    reading: f64,
    fit: f64,
    process: f64,
    megabytes: f64,
}

impl Cost {
    fn of(bench: &Bench, files: &Files, method: &str) -> Result<Self> {
        let runs =
            bench.bifocal.repeat(&Call::fit(files, &format!("--method {method}")), REPEAT)?;
        ensure!(runs.iter().all(Run::converged), "bifocal did not converge");
        Ok(Self {
            reading: median(&runs, |run| run.number("/seconds/read")),
            fit: median(&runs, Run::seconds),
            process: median(&runs, |run| run.process_seconds),
            megabytes: median(&runs, |run| run.megabytes),
        })
    }

    fn of_dense(bench: &mut Bench, rows: usize, method: &str) -> Result<Self> {
        let simulate = || simulated::dense(rows, COLUMNS);
        let files = bench.tables.simulated(&format!("dense-{rows}"), "binomial", simulate)?;
        Self::of(bench, &files, method)
    }

    fn stages(&self) -> Row {
        Row::default().with("reading", Seconds(self.reading)).with("fit", Seconds(self.fit))
    }
}

fn matrix_megabytes(rows: usize, columns: usize) -> f64 {
    (rows * columns * size_of::<f64>()) as f64 / 1e6
}

fn million(bench: &mut Bench, method: &str) -> Result<Row> {
    let cost = Cost::of_dense(bench, 1_000_000, method)?;
    let most = 3.0 * matrix_megabytes(1_000_000, COLUMNS);
    let row = cost.stages().with_maximum("process", Seconds(cost.process), 3.0);
    Ok(row.with_maximum("memory", Megabytes(cost.megabytes), most))
}

fn growth(bench: &mut Bench, method: &str) -> Result<Row> {
    let small = Cost::of_dense(bench, 100_000, method)?;
    let large = Cost::of_dense(bench, 1_000_000, method)?;
    Ok(Row::default()
        .with("process, 100,000 rows", Seconds(small.process))
        .with("process, a million", Seconds(large.process))
        .with_maximum("growth in time", Ratio(large.process / small.process), 12.0)
        .with("memory, 100,000 rows", Megabytes(small.megabytes))
        .with("memory, a million", Megabytes(large.megabytes))
        .with_maximum("growth in memory", Ratio(large.megabytes / small.megabytes), 12.0))
}

fn levels(bench: &mut Bench, method: &str) -> Result<Row> {
    let (rows, levels) = (200_000, 1_000);
    let files = bench.tables.simulated("levels", "binomial", || {
        let labels: Vec<String> = (0..levels).map(|level| format!("shop {level}")).collect();
        let shop = Column::text("shop", labels.iter().map(String::as_str).cycle().take(rows));
        Ok(Table::new([Shape::plain(rows, 5).simulate()?.columns(), &[shop]].concat())?)
    })?;
    let cost = Cost::of(bench, &files, method)?;
    let row = cost.stages().with("process", Seconds(cost.process));
    Ok(row.with_maximum("memory", Megabytes(cost.megabytes), matrix_megabytes(rows, levels) / 4.0))
}
