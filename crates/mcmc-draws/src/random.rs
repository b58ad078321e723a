//! Random streams that depend on the seed and the group of chains, never on the thread.

use lanes::{Pack, Real};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;

/// A source of random numbers.
pub type Stream = Pcg64Mcg;

/// The stream with a given number under a seed.
pub fn stream(seed: u64, number: usize) -> Stream {
    Stream::seed_from_u64(Stream::seed_from_u64(seed).random::<u64>().wrapping_add(number as u64))
}

/// Fills every lane with a standard normal draw.
pub fn fill_normal<T: Real>(rng: &mut Stream, packs: &mut [Pack<T>]) {
    packs.fill_with(|| Pack::from_fn(|_| rng.sample(StandardNormal)));
}

/// The probability of accepting a proposal with this log ratio: zero if it is undefined.
pub fn acceptance(log_ratio: f64) -> f64 {
    if log_ratio.is_nan() { 0.0 } else { log_ratio.min(0.0).exp() }
}

/// Draws whether to accept.
pub fn accepts(rng: &mut Stream, probability: f64) -> bool {
    rng.random::<f64>() < probability
}
