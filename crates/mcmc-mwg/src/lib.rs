//! Metropolis-within-Gibbs and random-walk Metropolis.
