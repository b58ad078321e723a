//! Aligned vector buffers, run-time dispatch, exp and log.
