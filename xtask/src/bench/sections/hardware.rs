//! bifocal against itself: two threads against one, and AVX2 against the processor's best path.

use anyhow::{Result, bail, ensure};

use super::{RATIO, Section};
use crate::bench::Bench;
use crate::bench::figure::Figure::{Ratio, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Call, Run};
use crate::bench::repeat::{Timed, median};

pub(super) const THREADS: Section = Section {
    name: "threads",
    title: "Two threads against one",
    target: "1.7×, with the same result",
    method: "\
The fit with `--threads 2` against `--threads 1`, run in turn on seven seeds. Each time is a median.
Apart from its times, the JSON must be identical.",
    workloads: WORKLOADS,
    measure: threads,
};

pub(super) const AVX2: Section = Section {
    name: "avx2",
    title: "The AVX2 path",
    target: "half the speed of the best path",
    method: "\
The same fits with `BIFOCAL_SIMD=avx2`, against the run's own vector path. The ratio is the share of the speed that remains,
in effective draws per second for a sampler. It multiplies the ratios above, whose peers kept the full instruction set.",
    workloads: WORKLOADS,
    measure: avx2,
};

const WORKLOADS: &[&str] = &[
    "bayes-resumes",
    "bayes-adult",
    "bayes-network",
    "map-optdigits",
    "mle-dense-tall",
    "mlp-adult",
    "lasso-adult",
    "forest-adult",
    "boost-adult",
];
const SEEDS: u64 = 7;

/// The fit that a name such as `map-optdigits` stands for.
fn call(bench: &mut Bench, workload: &str) -> Result<Call> {
    let (table, flags) = match workload.split_once('-') {
        Some(("bayes", "network")) => ("resumes36", "--model mlp --method bayes".into()),
        Some((model @ ("mlp" | "forest" | "boost"), table)) => (table, format!("--model {model}")),
        Some((method, table)) => (table, format!("--method {method}")),
        None => bail!("{workload} names no table"),
    };
    Ok(Call::fit(&bench.tables.standard(table)?, &flags))
}

/// Runs of two calls, in turn on each seed, so that a drift in the machine's speed reaches both.
fn paired(bench: &Bench, slower: &Call, faster: &Call) -> Result<(Vec<Run>, Vec<Run>)> {
    let pair =
        |seed| Ok((bench.bifocal.run(&slower.seed(seed))?, bench.bifocal.run(&faster.seed(seed))?));
    (1..=SEEDS).map(pair).collect()
}

fn threads(bench: &mut Bench, workload: &str) -> Result<Row> {
    let call = call(bench, workload)?;
    let (mut one, mut two) = paired(bench, &call.clone().threads(1), &call.threads(2))?;
    let (slow, fast) = (median(&one, Run::seconds), median(&two, Run::seconds));
    one.iter_mut().chain(&mut two).for_each(|run| _ = run.json["seconds"].take());
    let alike = one.iter().zip(&two).filter(|(one, two)| one.json == two.json).count();
    Ok(Row::default()
        .with("one thread", Seconds(slow))
        .with("two threads", Seconds(fast))
        .with_minimum(RATIO, Ratio(slow / fast), 1.7)
        .with_check("same result", (alike == one.len(), format!("{alike} of {}", one.len()))))
}

fn avx2(bench: &mut Bench, workload: &str) -> Result<Row> {
    ensure!(lanes::paths().iter().any(|&(name, _)| name == "avx2"), "this processor lacks AVX2");
    let call = call(bench, workload)?;
    let (narrow, best) = paired(bench, &call.clone().vector_path("avx2"), &call)?;
    let speed = |run: &Run| match run.json["method"] == "bayes" {
        true => run.draws_per_second(),
        false => run.seconds().recip(),
    };
    Ok(Row::default()
        .with("best path", Seconds(median(&best, Run::seconds)))
        .with("AVX2", Seconds(median(&narrow, Run::seconds)))
        .with_minimum(RATIO, Ratio(median(&narrow, speed) / median(&best, speed)), 0.5)
        .with_condition("converged", narrow.iter().all(Run::converged)))
}
