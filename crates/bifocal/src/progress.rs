//! How long work tells its caller how far it has come.

/// Hears how long work is going. Calls may come from any thread.
pub trait Progress: Sync {
    /// A stage begins, and any earlier one is over. `steps` is its length, where that is known.
    fn start(&self, stage: &str, steps: Option<u64>);

    /// The current stage has done `steps` more.
    fn advance(&self, steps: u64);
}

/// Ignores all progress.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn start(&self, _stage: &str, _steps: Option<u64>) {}

    fn advance(&self, _steps: u64) {}
}
