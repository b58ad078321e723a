//! What samplers share: the driver, whitening, draws and diagnostics.
