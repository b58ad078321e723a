//! Families, priors, and what solvers and samplers ask of a model.
