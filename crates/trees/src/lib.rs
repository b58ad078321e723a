//! A random forest and a booster on one histogram tree learner.
