//! Checks the samplers, intervals and tests on data simulated from known truths.

mod contests;
mod faulty;
mod inference;
mod page;
mod ranks;
mod rates;
mod uniformity;
mod world;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mcmc_draws::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

/// The chance that a faultless program fails either half of the calibration.
const FALSE_ALARM: f64 = 0.005;
/// The quick slice makes one replication for this many of a full run's.
const QUICK_SHARE: usize = 10;
const PAGE: &str = "docs/calibration.md";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run a tenth of the replications, and write nothing.
    #[arg(long)]
    quick: bool,
    /// Run only the checks whose name contains this, such as "hmc" or "poisson", and write nothing.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// The source of all randomness.
    #[arg(long, default_value_t = bifocal::spec::DEFAULT_SEED)]
    seed: u64,
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|only| name.contains(only))
    }

    /// Repeats a trial `count` times, or fewer in the quick slice. Each gets a stream that depends
    /// only on the seed, the check's name and its own number.
    fn replicate<T: Send>(
        &self,
        name: &str,
        count: usize,
        trial: impl Fn(&mut Stream) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let seed = name
            .bytes()
            .fold(self.seed, |seed, byte| mcmc_draws::stream(seed, byte.into()).random());
        let one = |number| {
            trial(&mut mcmc_draws::stream(seed, number))
                .with_context(|| format!("{name}, replication {number}"))
        };
        let (count, clock) = (if self.quick { count / QUICK_SHARE } else { count }, Instant::now());
        let results = (0..count).into_par_iter().map(one).collect();
        eprintln!("{name}: {count} replications in {:.1?}", clock.elapsed());
        results
    }
}

/// One row of a table of results.
struct Finding {
    /// What was checked, then what was measured.
    cells: Vec<String>,
    /// The chance of a result as far from the claim as this, if the claim is true.
    p_value: f64,
    /// The number of tests of which that is the smallest p-value.
    tests: usize,
    /// Whether this is a deliberate fault, whose claim must be rejected.
    planted: bool,
}

/// Findings that share one threshold.
struct Findings(Vec<Finding>);

impl Findings {
    fn tests(&self) -> usize {
        self.0.iter().filter(|finding| !finding.planted).map(|finding| finding.tests).sum()
    }

    /// Bonferroni's.
    fn threshold(&self) -> f64 {
        FALSE_ALARM / self.tests().max(1) as f64
    }

    fn is_sound(&self, finding: &Finding) -> bool {
        let threshold = self.threshold();
        if finding.planted { finding.p_value < threshold } else { finding.p_value >= threshold }
    }

    fn failures(&self) -> usize {
        self.0.iter().filter(|finding| !self.is_sound(finding)).count()
    }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

fn normals(count: usize, rng: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| normal(rng)).collect()
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let clock = Instant::now();
    let ranks = ranks::check(options)?;
    let studies = inference::studies().into_iter().chain(contests::studies());
    let rates = rates::check(studies, options)?;
    ensure!(ranks.0.len() + rates.0.len() > 0, "no check has such a name");

    let page = page::render(&ranks, &rates, options.seed, clock.elapsed());
    let sections = page.lines().skip_while(|line| !line.starts_with("## "));
    sections.filter(|line| line.starts_with('|')).for_each(|line| println!("{line}"));
    if !options.quick && options.only.is_none() {
        crate::files::save(&crate::root().join(PAGE), page.as_bytes())?;
    }
    let failures = ranks.failures() + rates.failures();
    ensure!(failures == 0, "{failures} of the calibration checks failed");
    Ok(())
}
