//! Effective draws per second against the best peer, and the cost of a whole Bayesian fit.

use anyhow::{Context, Result, ensure};

use super::{RATIO, Section};
use crate::bench::Bench;
use crate::bench::agreement::same_posterior;
use crate::bench::figure::Figure::{self, Count, Megabytes, Number, Ratio, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Call, Run, costs};
use crate::bench::peer::{Answer, Peer, R, Task};
use crate::bench::repeat::{Repeat, Timed, median};

pub(super) const SAMPLERS: Section = Section {
    name: "samplers",
    title: "Samplers",
    target: "15× the best peer on each, and a geometric mean of 50×",
    method: "\
A sampler's speed is its smallest effective sample size, bulk or tail, over the reported terms, for each second of the fit.
`resumes36` samples a network of 12 units, whose terms are the outputs of 100 training rows and the log posterior; the
others sample the glm. Each peer draws four chains under bifocal's default prior, except that MCMCpack has a vague
inverse-gamma prior on a variance. ArviZ or R's posterior package diagnoses the draws. Each workload runs against the peer
known to be best on it.

A speed is the median of three seeds, but **a sampler that takes over 20 s runs once**, as the column of peer runs shows.
bifocal must converge on every seed; a peer counts whatever its R-hat. A peer's process includes imports and compilation.
The posteriors are the same if every mean agrees within 5 Monte Carlo standard errors (MCSE) and every standard deviation
within 15%. The table gives the largest gap of each kind.",
    workloads: &["dense-small", "resumes", "resumes36", "glass", "kc-house", "adult", "bank", "dense-tall"],
    measure: against_peers,
};

pub(super) const PROCESS: Section = Section {
    name: "process",
    title: "A whole Bayesian fit",
    target: "under 0.25 s on resumes and 2 s on adult; diagnostics cheaper than sampling",
    method: "\
`bifocal fit --method bayes`, from start to exit: reading, sampling, diagnostics, scores on the training rows and output.",
    workloads: &["resumes", "adult", "dense-small", "glass", "kc-house"],
    measure: whole_process,
};

const THREE_SEEDS: Repeat = Repeat { seeds: 3, patience: 20.0 };
const PEER_LIMIT: f64 = 1200.0;

const NUTPIE: Peer = Peer::new("nutpie", "with_nutpie.py", "diag");
const LOW_RANK: Peer = Peer::new("nutpie, low rank", "with_nutpie.py", "low_rank");
const NUMPYRO: Peer = Peer::new("NumPyro", "with_numpyro.py", "diag");
const DENSE_MASS: Peer = Peer::new("NumPyro, dense mass", "with_numpyro.py", "dense");
const MCMCPACK: Peer = Peer::new("MCMCpack", R, "MCMCpack");
const RSTANARM: Peer = Peer::new("rstanarm", R, "rstanarm");

fn peers(workload: &str, all: bool) -> &'static [Peer] {
    match (workload, all) {
        ("resumes36" | "glass", true) => &[NUTPIE, LOW_RANK, NUMPYRO, DENSE_MASS],
        (_, true) => &[NUTPIE, LOW_RANK, NUMPYRO, DENSE_MASS, MCMCPACK, RSTANARM],
        ("dense-small", _) => &[DENSE_MASS],
        ("resumes" | "resumes36", _) => &[NUTPIE],
        ("kc-house", _) => &[MCMCPACK],
        _ => &[LOW_RANK],
    }
}

fn against_peers(bench: &mut Bench, workload: &str) -> Result<Row> {
    let files = bench.tables.standard(workload)?;
    let model = if workload == "resumes36" { "mlp" } else { "glm" };
    let call = Call::fit(&files, &format!("--model {model} --method bayes"));
    let runs = bench.bifocal.repeat(&call, THREE_SEEDS)?;
    let quantities = if model == "mlp" {
        // A network has no table of coefficients, so its moments come from its saved draws.
        let draws = bench.tables.scratch("draws.parquet");
        bench.bifocal.run(&call.file("--save-draws", &draws))?;
        bench.bifocal.run(&Call::new("diagnose", &[&draws]))?.quantities()?
    } else {
        runs[0].quantities()?
    };

    let task = Task { files: &files, model, method: "bayes", limit: PEER_LIMIT };
    let mut rivals = Vec::new();
    for peer in peers(workload, bench.all_peers) {
        let answers = bench.peers.repeat(peer, &task, THREE_SEEDS)?;
        // The next peer gets a fresh process, so that its start-up and memory are its own.
        bench.peers.stop();
        let speed = median(&answers, |answer| answer.findings.min_ess / answer.seconds);
        rivals.push((speed, peer.name, answers));
    }
    rivals.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ((peer_speed, name, answers), others) = rivals.split_first().context("no peer ran")?;
    ensure!(answers[0].finished, "no peer finished within {PEER_LIMIT} s");

    let speed = median(&runs, Run::draws_per_second);
    let converged = runs.iter().filter(|run| run.converged()).count();
    let row = costs(&runs).with("draws/s", Number(speed)).with_check(
        "converged",
        (converged == runs.len(), format!("{converged} of {}", runs.len())),
    );
    let row = with_peer(row, name, answers)
        .with("peer draws/s", Number(*peer_speed))
        .with_minimum(RATIO, Ratio(speed / peer_speed), 15.0)
        .with_check("same posterior", same_posterior(&quantities, &answers[0].findings.quantities));
    let other = |(speed, name, answers): &(f64, &str, Vec<Answer>)| match answers[0].finished {
        true => format!("{name}: {}", Number(*speed)),
        false => format!("{name}: stopped at {}", Seconds(PEER_LIMIT)),
    };
    let others: Vec<_> = others.iter().map(other).collect();
    Ok(if others.is_empty() {
        row
    } else {
        row.with("other peers' draws/s", Figure::Text(others.join("; ")))
    })
}

fn with_peer(row: Row, name: &str, answers: &[Answer]) -> Row {
    let rhat = median(answers, |answer| answer.findings.max_rhat);
    row.with("peer", Figure::text(name))
        .with("peer runs", Count(answers.len()))
        .with("peer fit", Seconds(median(answers, Answer::seconds)))
        .with("peer process", Seconds(answers[0].process_seconds))
        .with("peer memory", Megabytes(answers[0].megabytes))
        .with("peer R-hat", Figure::Text(format!("{rhat:.3}")))
}

fn whole_process(bench: &mut Bench, workload: &str) -> Result<Row> {
    let call = Call::fit(&bench.tables.standard(workload)?, "--method bayes");
    let runs = bench.bifocal.repeat(&call, Repeat { patience: 3.0, ..Repeat::USUAL })?;
    let stage = |name: &str| median(&runs, |run| run.number(&format!("/seconds/{name}")));
    let process = Seconds(median(&runs, |run| run.process_seconds));
    let row = match workload {
        "resumes" => Row::default().with_maximum("process", process, 0.25),
        "adult" => Row::default().with_maximum("process", process, 2.0),
        _ => Row::default().with("process", process),
    };
    Ok(row
        .with("reading", Seconds(stage("read")))
        .with("fit", Seconds(stage("fit")))
        .with_maximum("diagnostics", Seconds(stage("diagnose")), stage("fit"))
        .with("memory", Megabytes(median(&runs, |run| run.megabytes)))
        .with_condition("converged", runs.iter().all(Run::converged)))
}
