//! One fit on a workload, and what the studies keep of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use bifocal::results::FitSummary;
use bifocal::{Fit, Method, ModelKind, Silent, Spec};
use serde::{Deserialize, Serialize};

use crate::datasets::Workload;

const KEPT_SCORES: [&str; 7] =
    ["accuracy", "precision", "recall", "f1", "log_loss", "mse", "coverage"];

/// A fit's test scores, diagnostics and time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    /// What ran, which is `firth` after separation.
    pub(super) method: Option<String>,
    /// What sampled, which is `metropolis` after NUTS has failed.
    pub(super) sampler: Option<String>,
    pub(super) uses_seed: bool,
    pub(super) test_rows: usize,
    pub(super) scores: BTreeMap<String, f64>,
    pub(super) errors: Option<Errors>,
    pub(super) converged: bool,
    pub(super) chains: Option<usize>,
    pub(super) draws: Option<usize>,
    pub(super) max_rhat: Option<f64>,
    pub(super) min_ess_bulk: Option<f64>,
    pub(super) min_ess_tail: Option<f64>,
    pub(super) divergences: Option<usize>,
    /// The kinds of the fit's notes.
    pub(super) notes: Vec<String>,
    /// From the encoded matrix to the estimates or draws.
    pub(super) seconds: f64,
}

/// The confusion matrix of two classes, less the true negatives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Errors {
    pub(super) true_positives: usize,
    pub(super) false_positives: usize,
    pub(super) false_negatives: usize,
}

/// Fits the training rows, scores the test rows and reports on standard error under `label`.
pub(super) fn fit(label: &str, workload: &Workload, spec: &Spec) -> Result<(Run, Fit)> {
    let fit = bifocal::fit(&workload.train, Some(&workload.test), spec, &Silent)
        .with_context(|| label.to_owned())?;
    let run = Run::of(&fit.summary).with_context(|| format!("{label}: no test row was scored"))?;
    let simulated = if workload.simulated { " (simulated data)" } else { "" };
    let verdict = if run.converged { "" } else { ", not converged" };
    eprintln!("{label}{simulated}: {:.2} s{verdict}", run.seconds);
    Ok((run, fit))
}

impl Run {
    fn of(summary: &FitSummary) -> Option<Self> {
        let (test, checks) = (summary.test.as_ref()?, &summary.diagnostics);
        let score = |name: &&str| Some(((*name).into(), test.get(name).filter(|x| x.is_finite())?));
        let counts = test.confusion.as_ref().map(|confusion| &confusion.counts);
        let is_linear =
            matches!(summary.model, ModelKind::Glm | ModelKind::Ovr | ModelKind::Constant);
        let draws_lots = [Method::Bayes, Method::Lasso].map(|method| Some(method.name()));
        Some(Self {
            method: summary.method.map(String::from),
            sampler: summary.sampler.map(String::from),
            uses_seed: !is_linear || draws_lots.contains(&summary.method),
            test_rows: test.rows,
            scores: KEPT_SCORES.iter().filter_map(score).collect(),
            errors: counts.filter(|counts| counts.len() == 2).map(|counts| Errors {
                true_positives: counts[1][1] as usize,
                false_positives: counts[0][1] as usize,
                false_negatives: counts[1][0] as usize,
            }),
            converged: checks.converged,
            chains: checks.chains,
            draws: checks.draws,
            max_rhat: checks.max_rhat,
            min_ess_bulk: checks.min_ess_bulk,
            min_ess_tail: checks.min_ess_tail,
            divergences: checks.divergences,
            notes: summary.notes.iter().map(|note| note.kind.to_string()).collect(),
            seconds: summary.seconds.fit,
        })
    }

    pub(super) fn score(&self, name: &str) -> Option<f64> {
        self.scores.get(name).copied()
    }

    /// The smaller of the bulk and tail effective sample sizes.
    pub(super) fn min_ess(&self) -> Option<f64> {
        Some(self.min_ess_bulk?.min(self.min_ess_tail?))
    }

    pub(super) fn has_note(&self, kind: &str) -> bool {
        self.notes.iter().any(|note| note == kind)
    }
}

/// The processor and the number of its threads, which every documented time needs beside it.
pub(super) fn machine() -> String {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{threads} threads of {}", crate::host::processor())
}
