//! The Metropolis-within-Gibbs runs of the résumé study, at its own settings.

use anyhow::Result;

use super::Section;
use crate::bench::Bench;
use crate::bench::figure::Figure::{self, Megabytes, Number, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::Call;
use crate::bench::repeat::Timed;

pub(super) const PAPER: Section = Section {
    name: "paper",
    title: "The résumé study at its own settings",
    target: "about 1 s for the logistic model and 15 s for the network, each 88.5% accurate",
    method: "\
Eight chains of `--sampler mwg` on the 36 skills, with the 10,000 iterations, burn-in, thinning, priors and adaptation of
Kung, Qiao and Draves (2019). Each runs once. Accuracy is on the pilot rows. The published times are from the authors'
own code and hardware.",
    workloads: &["logistic", "network"],
    measure,
};

const SHARED: &str = "--method bayes --sampler mwg --chains 8 --adaptation-exponent 2";
const LOGISTIC: &str = "--prior hierarchical --warmup 1000 --draws 9000 --thin 15";
const NETWORK: &str = "--model mlp --no-output-bias --warmup 500 --draws 9500 --thin 10";

fn measure(bench: &mut Bench, workload: &str) -> Result<Row> {
    let (flags, target, published) = match workload {
        "logistic" => (LOGISTIC, 1.0, "270 s"),
        _ => (NETWORK, 15.0, "over 24 hours"),
    };
    let files = bench.tables.standard("resumes36")?;
    let run =
        bench.bifocal.run(&Call::fit(&files, SHARED).flags(flags).file("--test", &files.test))?;
    Ok(Row::default()
        .with_maximum("fit", Seconds(run.seconds()), target)
        .with("published", Figure::text(published))
        .with("process", Seconds(run.process_seconds))
        .with("memory", Megabytes(run.megabytes))
        .with_minimum("accuracy, %", Number(100.0 * run.number("/test/accuracy")), 88.5)
        .with("largest R-hat", Figure::Text(format!("{:.3}", run.number("/diagnostics/max_rhat")))))
}
