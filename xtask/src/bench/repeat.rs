//! Repeating a measurement, and choosing its median.

use anyhow::Result;

/// One timed fit, by either side.
pub(super) trait Timed {
    fn seconds(&self) -> f64;
}

/// How often to measure.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub(super) seeds: u64,
    /// A fit whose first run takes more seconds than this is not repeated.
    pub(super) patience: f64,
}

impl Repeat {
    pub(super) const USUAL: Self = Self { seeds: 5, patience: 1.0 };

    /// One measurement for each seed, from 1.
    pub(super) fn run<T: Timed>(self, mut measure: impl FnMut(u64) -> Result<T>) -> Result<Vec<T>> {
        let first = measure(1)?;
        let seeds = if first.seconds() > self.patience { 1 } else { self.seeds };
        std::iter::once(Ok(first)).chain((2..=seeds).map(measure)).collect()
    }
}

/// The middle value of a figure over an odd number of runs.
pub(super) fn median<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    let mut values: Vec<f64> = runs.iter().map(figure).collect();
    *values.select_nth_unstable_by(runs.len() / 2, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Timed for f64 {
        fn seconds(&self) -> f64 {
            *self
        }
    }

    #[test]
    fn only_a_quick_fit_is_repeated() -> Result<()> {
        let quick = Repeat::USUAL.run(|seed| Ok(1.0 / seed as f64))?;
        assert_eq!((quick.len(), median(&quick, f64::seconds)), (5, 1.0 / 3.0));
        assert_eq!(Repeat::USUAL.run(|_| Ok(1.5))?, [1.5]);
        Ok(())
    }
}
