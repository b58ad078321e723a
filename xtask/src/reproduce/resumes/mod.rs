//! The first study: résumé screening (Kung, Qiao and Draves, 2019).

mod claims;
mod figures;
mod fits;
mod page;
mod published;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::drift::{Drift, LOSS_NOISE, ROUNDING};
use super::markdown::listed;
use super::publish::{Claim, Document, Study};
use super::run::Run;
pub(super) use fits::run;

/// What every output of the stand-in says.
pub(super) const STAND_IN: &str = "SIMULATED DATA: these results come from a simulated stand-in \
    for the résumés. They exercise the pipeline and say nothing about the paper.";

/// The combined Monte Carlo standard errors by which two posterior means may differ.
const STANDARD_ERRORS: f64 = 5.0;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Results {
    /// [`STAND_IN`], for simulated data.
    simulated: Option<String>,
    machine: String,
    training_rows: usize,
    interviewed: usize,
    skills: usize,
    /// The skills that pass the screen, in the table's order.
    important: Vec<String>,
    /// The lowest and highest count in each of Figure 3's groups of skills.
    groups: Vec<[usize; 2]>,
    /// Table 1: each skill, with the interviewed applicants who hold it.
    top_skills: Vec<(String, usize)>,
    /// Figure 5.
    widths: Vec<Layout>,
    /// Table 4.
    depths: Vec<Layout>,
    /// Table 3.
    paper_settings: Models,
    defaults: Models,
    variants: Variants,
    /// Appendix C.
    coefficients: Vec<Coefficient>,
    /// The paper's figures. The stand-in has none.
    published: Option<published::Published>,
}

/// A network's cross-validated log loss, and its time on one fold.
#[derive(Debug, Serialize, Deserialize)]
struct Layout {
    hidden: Vec<usize>,
    loss: f64,
    seconds: f64,
}

#[derive(Debug, Serialize, Deserialize)]
struct Models {
    logistic: Run,
    bayesian_logistic: Run,
    network: Run,
    bayesian_network: Run,
}

/// Maximum-likelihood fits on the important skills, which help to explain the published figures.
#[derive(Debug, Serialize, Deserialize)]
struct Variants {
    important: Run,
    /// The deviance of that fit on the training rows.
    deviance: f64,
    no_intercept: Run,
    /// The stand-in has no protected columns.
    with_protected: Option<Run>,
}

/// A posterior mean with its 95% interval.
#[derive(Debug, Serialize, Deserialize)]
struct Coefficient {
    term: String,
    mean: f64,
    interval: [f64; 2],
    mcse: Option<f64>,
    rhat: Option<f64>,
    ess_bulk: Option<f64>,
}

impl Models {
    fn named(&self) -> [(&'static str, &Run); 4] {
        [
            ("logistic", &self.logistic),
            ("Bayesian logistic", &self.bayesian_logistic),
            ("network", &self.network),
            ("Bayesian network", &self.bayesian_network),
        ]
    }
}

impl Variants {
    fn named(&self) -> Vec<(&'static str, &Run)> {
        let protected = self.with_protected.iter().map(|run| ("with the protected columns", run));
        let plain =
            [("as they are", &self.important), ("without an intercept", &self.no_intercept)];
        plain.into_iter().chain(protected).collect()
    }
}

impl Results {
    fn group_ranges(&self) -> String {
        listed(self.groups.iter().map(|[lowest, highest]| format!("{lowest} to {highest}")))
    }

    /// The eight fits of the two main tables.
    fn main_runs(&self) -> impl Iterator<Item = (String, &Run)> {
        let tables = [("paper's settings", &self.paper_settings), ("defaults", &self.defaults)];
        tables.into_iter().flat_map(|(settings, models)| {
            models.named().map(|(model, run)| (format!("{model}, {settings}"), run))
        })
    }
}

fn name(simulated: bool) -> &'static str {
    if simulated { "resumes-simulated" } else { "resumes" }
}

impl Study for Results {
    fn name(&self) -> &'static str {
        name(self.simulated.is_some())
    }

    fn documents(&self) -> Vec<Document> {
        let mut documents = figures::of_results(self);
        documents.push(page::page(self));
        documents
    }

    fn claims(&self) -> Vec<Claim> {
        if self.simulated.is_some() { Vec::new() } else { claims::claims(self) }
    }

    fn compare(&self, old: &Self, drift: &mut Drift) {
        drift.same("the important skills", &self.important, &old.important);
        drift.same("the groups of skills", &self.groups, &old.groups);
        drift.same("Table 1", &self.top_skills, &old.top_skills);
        drift.same("the published figures", &self.published, &old.published);
        for ((name, new), (_, old)) in self.main_runs().zip(old.main_runs()) {
            drift.run(&name, new, old);
        }
        for ((name, new), (_, old)) in self.variants.named().into_iter().zip(old.variants.named()) {
            drift.run(&format!("the important skills {name}"), new, old);
        }
        let deviance = old.variants.deviance;
        drift.near("the deviance", self.variants.deviance, deviance, ROUNDING * deviance);
        for (new, old) in [(&self.widths, &old.widths), (&self.depths, &old.depths)] {
            drift.same("the number of layouts", new.len(), old.len());
            for (new, old) in new.iter().zip(old) {
                let what = format!("the loss of layout {:?}", new.hidden);
                // Early stopping on 61 rows a fold is noisier than a test score.
                drift.near(&what, new.loss, old.loss, 3.0 * LOSS_NOISE * old.loss);
            }
        }
        for (new, old) in self.coefficients.iter().zip(&old.coefficients) {
            let error = new.mcse.unwrap_or_default().hypot(old.mcse.unwrap_or_default());
            let what = format!("the posterior mean of {}", new.term);
            drift.near(&what, new.mean, old.mean, STANDARD_ERRORS * error);
        }
    }

    fn merged(self, _: impl FnOnce() -> Result<Option<Self>>) -> Result<Self> {
        Ok(self)
    }
}
