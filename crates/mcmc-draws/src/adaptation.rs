//! Tuning a step size towards an acceptance rate, in windows of growing length.

/// A step size whose logarithm follows the Robbins-Monro recursion.
#[derive(Clone, Copy, Debug)]
pub struct StepSize {
    ln_step: f64,
    updates: f64,
    exponent: f64,
}

impl StepSize {
    /// The usual exponent: slow enough a decay to forget a poor first step.
    pub const EXPONENT: f64 = 0.6;

    /// Starts at `step`. Update t moves the logarithm by t^−`exponent` times the miss in acceptance.
    pub fn new(step: f64, exponent: f64) -> Self {
        Self { ln_step: step.ln(), updates: 0.0, exponent }
    }

    /// The step.
    pub fn get(&self) -> f64 {
        self.ln_step.exp()
    }

    /// Takes note of an acceptance probability's excess over its target.
    pub fn update(&mut self, excess: f64) {
        self.updates += 1.0;
        self.ln_step += excess * self.updates.powf(-self.exponent);
    }

    /// Adapts quickly again, after the geometry has changed, from a step of at most `largest`.
    pub fn restart(&mut self, largest: f64) {
        *self = Self::new(self.get().min(largest), self.exponent);
    }
}

/// Splits `iterations` into windows in the given proportions, leaving out empty ones.
pub fn windows(iterations: usize, proportions: &[usize]) -> Vec<usize> {
    let end = |windows: usize| {
        iterations * proportions[..windows].iter().sum::<usize>()
            / proportions.iter().sum::<usize>()
    };
    (0..proportions.len())
        .map(|window| end(window + 1) - end(window))
        .filter(|&length| length > 0)
        .collect()
}
