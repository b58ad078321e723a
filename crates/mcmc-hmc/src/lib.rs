//! Batched Hamiltonian Monte Carlo, and NUTS.
