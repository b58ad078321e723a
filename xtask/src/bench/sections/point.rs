//! Point fits of the glm against the fastest peer: `map`, `mle` and Firth's fit.

use anyhow::{Context, Result, ensure};

use super::{RATIO, Section};
use crate::bench::agreement::same_optimum;
use crate::bench::figure::Figure::{self, Ratio, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Call, Run, costs};
use crate::bench::peer::{Answer, Peer, R, Task};
use crate::bench::repeat::{Repeat, Timed, median};
use crate::bench::tables::Files;
use crate::bench::{Bench, CORES};

pub(super) const MAP: Section = Section {
    name: "map",
    title: "The posterior mode",
    target: "2× the fastest peer",
    method: "\
`--method map`, standard errors included, against the fastest of scikit-learn's Newton-Cholesky and L-BFGS solvers and glum.
Each peer is tried on one and two threads, and on a sparse matrix where the table is mostly indicators; L-BFGS is left out
above 10,000 rows and for many classes, where it is far slower. The peers have the prior as a ridge penalty and compute
no standard errors.

The optimum is the same if every coefficient agrees within 0.01 of its standard error (SE). On a sparse matrix a peer
cannot put the prior on the intercept, so its optimum differs a little and the bound is 0.5.",
    workloads: &["dense-small", "resumes", "adult", "bank", "dense-tall", "optdigits"],
    measure: |bench, workload| against_fastest(bench, workload, "map"),
};

pub(super) const MLE: Section = Section {
    name: "mle",
    title: "Maximum likelihood",
    target: "2× the fastest peer",
    method: "\
`--method mle` on the workloads that are not separated, with its rank check, separation check and standard errors. The
peers are those above without a penalty and, up to 10,000 rows, statsmodels and R's `glm.fit`.",
    workloads: &["dense-small", "resumes36", "dense-tall"],
    measure: |bench, workload| against_fastest(bench, workload, "mle"),
};

pub(super) const FIRTH: Section = Section {
    name: "firth",
    title: "Separation and the Firth fit",
    target: "10× brglm2",
    method: "\
`--method mle --se hc0` on separated tables: the separation check, Firth's fit and its standard errors. That flag leaves
out the penalised-likelihood intervals, which brglm2 does not compute; the default fit, which has them within their work
budget, is timed beside it. brglm2 does only the fit, on one thread, and is stopped after 30 s.",
    workloads: &["iris", "resumes", "bank"],
    measure: firth,
};

const SOLVERS: &str = "solvers.py";
const NEWTON: Peer = Peer::new("scikit-learn, Newton-Cholesky", SOLVERS, "newton-cholesky");
const LBFGS: Peer = Peer::new("scikit-learn, L-BFGS", SOLVERS, "lbfgs");
const GLUM: Peer = Peer::new("glum", SOLVERS, "glum");
const STATSMODELS: Peer = Peer::new("statsmodels", SOLVERS, "statsmodels");
const GLM: Peer = Peer::new("R's glm.fit", R, "stats");
const BRGLM2: Peer = Peer::new("brglm2", R, "brglm2");

/// Mostly indicators, so that a peer may gain from a sparse matrix.
pub(super) const SPARSE_WORKLOADS: [&str; 4] = ["resumes", "resumes36", "adult", "bank"];
const LARGE_ROWS: usize = 10_000;
/// In seconds.
const PEER_LIMIT: f64 = 30.0;
/// In standard errors.
const TOLERANCE: f64 = 0.01;
const TOLERANCE_WITHOUT_INTERCEPT_PRIOR: f64 = 0.5;

fn peers(workload: &str, files: &Files, method: &str, all: bool) -> Vec<Peer> {
    let is_binomial = files.family == "binomial";
    let with_slow = all || (files.rows <= LARGE_ROWS && is_binomial);
    let mut peers = Vec::new();
    for (peer, is_wanted) in [(NEWTON, true), (GLUM, is_binomial), (LBFGS, with_slow)] {
        for (sparse, threads) in [(false, 1), (false, CORES), (true, 1), (true, CORES)] {
            if is_wanted && (!sparse || SPARSE_WORKLOADS.contains(&workload)) {
                peers.push(Peer { sparse, threads, ..peer });
            }
        }
    }
    if with_slow && method == "mle" {
        peers.extend([Peer { threads: 1, ..STATSMODELS }, STATSMODELS, GLM]);
    }
    peers
}

fn against_fastest(bench: &mut Bench, workload: &str, method: &str) -> Result<Row> {
    let files = bench.tables.standard(workload)?;
    let runs = fits(bench, &files, method, method)?;
    let task = Task { files: &files, model: "glm", method, limit: PEER_LIMIT };
    let mut rivals = Vec::new();
    for peer in peers(workload, &files, method, bench.all_peers) {
        let answers = bench.peers.repeat(&peer, &task, Repeat::USUAL)?;
        rivals.push((median(&answers, Answer::seconds), peer, answers));
    }
    let fastest = rivals.iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let (_, peer, answers) = fastest.context("no peer ran")?;
    let is_exact = !(peer.sparse && method == "map");
    let tolerance = if is_exact { TOLERANCE } else { TOLERANCE_WITHOUT_INTERCEPT_PRIOR };
    bench.peers.costs(peer, &task, row(&runs, peer, answers, 2.0, tolerance)?)
}

fn firth(bench: &mut Bench, workload: &str) -> Result<Row> {
    let files = bench.tables.standard(workload)?;
    let runs = fits(bench, &files, "mle --se hc0", "firth")?;
    let by_default = median(&fits(bench, &files, "mle", "firth")?, Run::seconds);
    let task = Task { files: &files, model: "glm", method: "firth", limit: PEER_LIMIT };
    let answers = bench.peers.repeat(&BRGLM2, &task, Repeat::USUAL)?;
    let row = row(&runs, &BRGLM2, &answers, 10.0, TOLERANCE)?;
    bench.peers.costs(&BRGLM2, &task, row.with("default fit", Seconds(by_default)))
}

/// Our fits by the method `asked`, which must turn out to be `expected`.
fn fits(bench: &Bench, files: &Files, asked: &str, expected: &str) -> Result<Vec<Run>> {
    let runs =
        bench.bifocal.repeat(&Call::fit(files, &format!("--method {asked}")), Repeat::USUAL)?;
    let method = &runs[0].json["method"];
    ensure!(method == expected, "bifocal fitted by {method}, not {expected}");
    ensure!(runs[0].converged(), "bifocal did not converge");
    Ok(runs)
}

fn row(runs: &[Run], peer: &Peer, answers: &[Answer], target: f64, tolerance: f64) -> Result<Row> {
    let (answer, seconds) = (&answers[0], median(answers, Answer::seconds));
    let figure = |figure: Figure| if answer.finished { figure } else { figure.at_least() };
    let row = costs(runs)
        .with("peer", Figure::Text(peer.label()))
        .with("peer fit", figure(Seconds(seconds)))
        .with_minimum(RATIO, figure(Ratio(seconds / median(runs, Run::seconds))), target);
    if !answer.finished {
        return Ok(row.with("same optimum", Figure::text("not checked: the peer was stopped")));
    }
    let verdict = same_optimum(&runs[0].quantities()?, &answer.findings.quantities, tolerance);
    Ok(row.with_check("same optimum", verdict))
}
