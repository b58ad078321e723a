//! How often an interval misses, a test rejects a true null, or a comparison names a false winner.

use anyhow::{Result, ensure};
use mcmc_draws::Stream;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Finding, Findings, Options};

/// The rate of errors at the default level.
pub(super) const NOMINAL: f64 = 1.0 - bifocal::spec::DEFAULT_LEVEL;

/// What theory promises of a procedure's rate of errors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    /// The nominal rate, at any sample size.
    Exact,
    /// The nominal rate in large samples. Here, within half of it either way.
    Approximate,
    /// As that, but it may be as cautious as it likes, as an interval for a count must be.
    Cautious,
    /// Nothing: its assumptions are broken on purpose, and it must fail as an approximation.
    Misapplied,
}

impl Claim {
    fn allowed(self) -> [f64; 2] {
        match self {
            Self::Exact => [1.0, 1.0],
            Self::Approximate | Self::Misapplied => [0.5, 1.5],
            Self::Cautious => [0.0, 1.5],
        }
        .map(|share| share * NOMINAL)
    }

    /// The exact two-sided binomial p-value against the nearest allowed rate.
    fn p_value(self, errors: u64, trials: u64) -> Result<f64> {
        let [least, most] = self.allowed();
        let too_few = Binomial::new(least, trials)?.cdf(errors);
        let too_many = Binomial::new(1.0 - most, trials)?.cdf(trials - errors);
        Ok((2.0 * too_few.min(too_many)).min(1.0))
    }
}

/// Whether a procedure erred on one simulated table.
pub(super) struct Outcome {
    procedure: &'static str,
    claim: Claim,
    erred: bool,
}

impl Claim {
    pub(super) fn of(self, procedure: &'static str, erred: bool) -> Outcome {
        Outcome { procedure, claim: self, erred }
    }
}

type Trial = dyn Fn(&mut Stream) -> Result<Vec<Outcome>> + Sync;

/// A way to simulate a table, and the procedures to try on it.
pub(super) struct Study {
    setting: String,
    replications: usize,
    trial: Box<Trial>,
}

impl Study {
    pub(super) fn new(
        setting: impl Into<String>,
        replications: usize,
        trial: impl Fn(&mut Stream) -> Result<Vec<Outcome>> + Sync + 'static,
    ) -> Self {
        Self { setting: setting.into(), replications, trial: Box::new(trial) }
    }
}

fn finding(setting: &str, outcomes: &[Outcome]) -> Result<Finding> {
    let Outcome { procedure, claim, .. } = outcomes[0];
    let (errors, trials) = (outcomes.iter().filter(|one| one.erred).count(), outcomes.len());
    let rate = errors as f64 / trials as f64;
    let error = (rate * (1.0 - rate) / trials as f64).sqrt();
    let allowed = match claim.allowed().map(|rate| 100.0 * rate) {
        [least, most] if least == most => format!("{most:.1}"),
        [least, most] => format!("{least:.1} to {most:.1}"),
    };
    let measured = format!("{:.1} ± {:.1}", 100.0 * rate, 100.0 * error);
    Ok(Finding {
        cells: vec![setting.into(), procedure.into(), trials.to_string(), measured, allowed],
        p_value: claim.p_value(errors as u64, trials as u64)?,
        tests: 1,
        planted: claim == Claim::Misapplied,
    })
}

/// One finding for each procedure of each study.
pub(super) fn check(studies: impl Iterator<Item = Study>, options: &Options) -> Result<Findings> {
    let mut findings = Vec::new();
    for Study { setting, replications, trial } in studies {
        let name = format!("rates: {setting}");
        if !options.wants(&name) {
            continue;
        }
        let mut by_procedure: Vec<Vec<Outcome>> = Vec::new();
        for outcome in options.replicate(&name, replications, trial)?.into_iter().flatten() {
            match by_procedure.iter_mut().find(|same| same[0].procedure == outcome.procedure) {
                Some(same) => same.push(outcome),
                None => by_procedure.push(vec![outcome]),
            }
        }
        ensure!(!by_procedure.is_empty(), "{name} measured nothing");
        for outcomes in by_procedure {
            findings.push(finding(&setting, &outcomes)?);
        }
    }
    Ok(Findings(findings))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Twice a tail of ten trials, by hand.
    #[test]
    fn p_values_are_binomial_tails_at_the_nearest_allowed_rate() {
        let two_or_more = |p: f64| 1.0 - (1.0 - p).powi(10) - 10.0 * p * (1.0 - p).powi(9);
        for (claim, rate) in [(Claim::Exact, 0.05), (Claim::Approximate, 0.075)] {
            assert!((claim.p_value(2, 10).unwrap() - 2.0 * two_or_more(rate)).abs() < 1e-12);
        }
        assert!((Claim::Exact.p_value(0, 100).unwrap() - 2.0 * 0.95_f64.powi(100)).abs() < 1e-12);
        assert_eq!(Claim::Cautious.p_value(0, 1000).unwrap(), 1.0);
    }
}
