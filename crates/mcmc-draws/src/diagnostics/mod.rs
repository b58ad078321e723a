//! Convergence diagnostics, as defined by Vehtari and others (2021) and R's posterior package.
//!
//! One quantity's draws are stored chain after chain, and all chains are equally long.

mod autocovariance;
mod mixing;
mod ranks;
mod summary;
#[cfg(test)]
mod tests;
mod verdict;

pub use autocovariance::autocorrelation;
pub use summary::{Summary, summarise, summarise_all};
pub use verdict::{Problem, RHAT_LIMIT, Reason, Verdict, required_ess};

/// A sum in whatever order vectorises best. That order is fixed when the program is compiled.
#[inline(always)]
fn fast_sum(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(0.0, f64::algebraic_add)
}

/// The length of each chain; `None` unless the draws make that many equal, non-empty chains.
fn chain_length(draws: usize, chains: usize) -> Option<usize> {
    (draws > 0 && draws.is_multiple_of(chains)).then(|| draws / chains)
}
