//! Frequentist and Bayesian regression and neural networks for tables.
