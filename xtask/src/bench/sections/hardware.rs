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
Apart from its times, the JSON must be identical. The ceiling is what the machine gains from its second core when two
one-thread processes run side by side, sharing nothing.

Fits that fall short of it meet their threads every millisecond or so. A booster's round has about eight such meetings,
and splitting its root's rows on two threads gained nothing. Factorisations run on one thread, so that their rounding
never depends on the number of threads.",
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
/// The sides of a ratio run in turn on each, so that a drift in the machine's speed reaches both.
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

fn threads(bench: &mut Bench, workload: &str) -> Result<Row> {
    let call = call(bench, workload)?;
    let bifocal = &bench.bifocal;
    let (mut one, mut two, mut side_by_side) = (Vec::new(), Vec::new(), Vec::new());
    for call in (1..=SEEDS).map(|seed| call.seed(seed)) {
        let alone = || bifocal.run(&call.clone().threads(1));
        one.push(alone()?);
        two.push(bifocal.run(&call.clone().threads(2))?);
        let (left, right) = rayon::join(alone, alone);
        side_by_side.push(left?.seconds().midpoint(right?.seconds()));
    }
    let (slow, fast) = (median(&one, Run::seconds), median(&two, Run::seconds));
    one.iter_mut().chain(&mut two).for_each(|run| _ = run.json["seconds"].take());
    let alike = one.iter().zip(&two).filter(|(one, two)| one.json == two.json).count();
    Ok(Row::default()
        .with("one thread", Seconds(slow))
        .with("two threads", Seconds(fast))
        .with_minimum(RATIO, Ratio(slow / fast), 1.7)
        .with("ceiling", Ratio(2.0 * slow / median(&side_by_side, |&seconds| seconds)))
        .with_check("same result", (alike == one.len(), format!("{alike} of {}", one.len()))))
}

fn avx2(bench: &mut Bench, workload: &str) -> Result<Row> {
    ensure!(lanes::paths().iter().any(|&(name, _)| name == "avx2"), "this processor lacks AVX2");
    let call = call(bench, workload)?;
    let pair = |seed| {
        let call = call.seed(seed);
        Ok((bench.bifocal.run(&call.clone().vector_path("avx2"))?, bench.bifocal.run(&call)?))
    };
    let (narrow, best): (Vec<Run>, Vec<Run>) = (1..=SEEDS).map(pair).collect::<Result<_>>()?;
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
