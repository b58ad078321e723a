//! Metrics, folds, paired comparison, leave-one-out and audit statistics.
