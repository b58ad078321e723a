//! The network, the forest, the lasso and the booster against their peers, at equal held-out loss.

use anyhow::{Context, Result, ensure};

use super::point::SPARSE_WORKLOADS;
use super::{RATIO, Section};
use crate::bench::figure::Figure::{self, Number, Ratio, Seconds};
use crate::bench::figure::Row;
use crate::bench::ours::{Call, Run, costs};
use crate::bench::peer::{Answer, Peer, R, Task};
use crate::bench::repeat::{Repeat, Timed, median};
use crate::bench::{Bench, CORES};

pub(super) const NETWORK: Section = Section {
    name: "network",
    title: "Network training",
    target: "2× scikit-learn at equal loss",
    method: "\
`--model mlp` against scikit-learn's `MLPClassifier` with the same 12 sigmoid units and weight decay, trained by L-BFGS
on one thread or two, whichever is faster.

Here and in the next three sections, loss is the median log loss or squared error on the held-out rows. The peer's
settings are tried from the cheapest up, and the first whose loss is within 3% of bifocal's, or lower, is timed; failing
that, the one with the lowest loss. For the network those settings are limits of 12 to 400 iterations. The check fails if
bifocal's loss is more than 3% above the timed peer's.",
    workloads: &["resumes", "optdigits", "adult"],
    measure: |bench, workload| {
        let limited = |count| Peer { threads: 1, iterations: Some(count), ..SCIKIT_LEARN };
        let peers = [12, 25, 50, 100, 200, 400].map(limited);
        Contest { model: "mlp", flags: "", threads: CORES, peers: &peers, retry: Some(CORES), target: 2.0 }.run(bench, workload)
    },
};

pub(super) const FOREST: Section = Section {
    name: "forest",
    title: "The forest",
    target: "2× scikit-learn at equal loss",
    method: "\
`--model forest` against scikit-learn's random forest, with 100 trees and the same share of columns at each split. On both
sides the classes' overall shares get one vote, so that the log loss is finite.",
    workloads: &["resumes", "optdigits", "adult", "kc-house"],
    measure: |bench, workload| {
        let peers = &[SCIKIT_LEARN];
        Contest { model: "forest", flags: "", threads: CORES, peers, retry: None, target: 2.0 }.run(bench, workload)
    },
};

pub(super) const LASSO: Section = Section {
    name: "lasso",
    title: "The lasso",
    target: "no slower than glmnet at equal loss",
    method: "\
`--method lasso` against `cv.glmnet`: the whole path, and its penalty chosen by five-fold cross-validation. glmnet uses one
thread, so bifocal is held to one as well. Tables that are mostly indicators reach glmnet as sparse matrices.",
    workloads: &["dense-small", "resumes", "kc-house", "adult"],
    measure: |bench, workload| {
        let peers = &[Peer { sparse: SPARSE_WORKLOADS.contains(&workload), ..GLMNET }];
        Contest { model: "glm", flags: "--method lasso", threads: 1, peers, retry: None, target: 1.0 }.run(bench, workload)
    },
};

pub(super) const BOOSTER: Section = Section {
    name: "booster",
    title: "The booster",
    target: "no slower than XGBoost at equal loss",
    method: "\
`--model boost` against XGBoost, first with its own defaults and then with bifocal's: 120 rounds, a learning rate of 0.2
and half the columns at each split. XGBoost runs on one thread or two, whichever is faster.",
    workloads: &["resumes", "optdigits", "adult", "kc-house"],
    measure: |bench, workload| {
        let peers = &[XGBOOST, XGBOOST_MATCHED];
        Contest { model: "boost", flags: "", threads: CORES, peers, retry: Some(1), target: 1.0 }.run(bench, workload)
    },
};

const SCIKIT_LEARN: Peer = Peer::new("scikit-learn", "learners.py", "default");
const XGBOOST: Peer = Peer::new("XGBoost", "learners.py", "default");
const XGBOOST_MATCHED: Peer = Peer::new("XGBoost, bifocal's settings", "learners.py", "matched");
const GLMNET: Peer = Peer::new("glmnet", R, "glmnet");

/// Losses within this factor of each other count as equal.
const EQUAL_LOSS: f64 = 1.03;
/// In seconds.
const PEER_LIMIT: f64 = 90.0;

struct Contest<'a> {
    model: &'a str,
    flags: &'a str,
    threads: usize,
    /// From the cheapest up.
    peers: &'a [Peer],
    /// Another number of threads, on which the chosen peer may be faster.
    retry: Option<usize>,
    target: f64,
}

impl Contest<'_> {
    fn run(&self, bench: &mut Bench, workload: &str) -> Result<Row> {
        let files = bench.tables.standard(workload)?;
        let call = Call::fit(&files, &format!("--model {} {}", self.model, self.flags));
        let call = call.file("--test", &files.test).threads(self.threads);
        let runs = bench.bifocal.repeat(&call, Repeat::USUAL)?;
        let metric = if files.family == "gaussian" { "/test/mse" } else { "/test/log_loss" };
        let loss = median(&runs, |run| run.number(metric));

        let task = Task { files: &files, model: self.model, method: "", limit: PEER_LIMIT };
        let mut rivals = Vec::new();
        for peer in self.peers {
            let answers = bench.peers.repeat(peer, &task, Repeat::USUAL)?;
            ensure!(answers[0].finished, "{} took more than {PEER_LIMIT} s", peer.label());
            let peer_loss = median(&answers, |answer| answer.findings.loss);
            rivals.push((peer_loss, median(&answers, Answer::seconds), *peer));
            if peer_loss <= loss * EQUAL_LOSS {
                break;
            }
        }
        let best = rivals.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let (peer_loss, mut seconds, mut peer) = best.context("no peer ran")?;
        if let Some(threads) = self.retry {
            let other = Peer { threads, ..peer };
            let other_seconds =
                median(&bench.peers.repeat(&other, &task, Repeat::USUAL)?, Answer::seconds);
            if other_seconds < seconds {
                (seconds, peer) = (other_seconds, other);
            }
        }
        let excess = format!("{:+.1}%", 100.0 * (loss / peer_loss - 1.0));
        let row = costs(&runs)
            .with("loss", Number(loss))
            .with("peer", Figure::Text(peer.label()))
            .with("peer fit", Seconds(seconds))
            .with("peer loss", Number(peer_loss))
            .with_minimum(RATIO, Ratio(seconds / median(&runs, Run::seconds)), self.target)
            .with_check("loss as low", (loss <= peer_loss * EQUAL_LOSS, excess));
        bench.peers.costs(&peer, &task, row)
    }
}
