//! What a tree is fitted to: a weight and a weighted target for each row.

/// One row's part in a tree. A leaf predicts, in each slot, its sum of scores over its weight.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub row: u32,
    /// The output that the score counts towards; the row's score in the others is zero.
    pub slot: u32,
    /// A count of observations, or the curvature of the loss.
    pub weight: f64,
    /// The weight times the target, or the slope of the log-likelihood.
    pub score: f64,
}

impl Sample {
    /// Adds the row to `sums`: a weight, then a score for each slot.
    #[inline(always)]
    pub(crate) fn add_to(&self, sums: &mut [f64]) {
        if let [weight, score] = sums {
            (*weight, *score) = (*weight + self.weight, *score + self.score);
        } else {
            sums[0] += self.weight;
            sums[1 + self.slot as usize] += self.score;
        }
    }

    /// Whether both rows have the same target, but for rounding.
    #[inline]
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let (own, others) = (self.score * other.weight, other.score * self.weight);
        self.slot == other.slot && (own - others).abs() <= 1e-9 * own.abs()
    }
}

/// Rounds weights and scores to grids on which every sum of them is exact, and rescales the
/// scores so that their squares cannot overflow. Returns the unit that the scores are then in.
///
/// Exact sums do not depend on their order, so threads may share rows in any way, and a bin
/// found by subtraction is empty exactly when its weight is zero.
pub(crate) fn make_sums_exact(samples: &mut [Sample]) -> f64 {
    let (weights, scores) = samples.iter().fold((0.0, 0.0), |(weights, scores), sample| {
        (weights + sample.weight, scores + sample.score.abs())
    });
    let (ceiling, unit) = (power_of_two_above(weights), power_of_two_above(scores));
    let (least_weight, per_unit) = (ceiling * f64::EPSILON, unit.recip());
    for sample in samples {
        // Adding a large number drops the low bits; taking it away again is exact.
        sample.weight = ((sample.weight + ceiling) - ceiling).max(least_weight);
        sample.score = (sample.score * per_unit + 3.0) - 3.0;
    }
    unit
}

fn power_of_two_above(x: f64) -> f64 {
    2f64.powi(x.log2().floor().clamp(-1000.0, 1000.0) as i32 + 2)
}

/// Copies the samples that go left to the front of `target` and the others to its back, and
/// returns how many went left.
#[inline]
pub(crate) fn partition(
    samples: &[Sample],
    target: &mut [Sample],
    goes_left: impl Fn(u32) -> bool,
) -> usize {
    let mut left = 0;
    for (seen, sample) in samples.iter().enumerate() {
        let is_left = goes_left(sample.row);
        let right = samples.len() - 1 - (seen - left);
        target[std::hint::select_unpredictable(is_left, left, right)] = *sample;
        left += usize::from(is_left);
    }
    left
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounded_sums_are_the_same_in_any_order() {
        let original: Vec<_> = (1..5000)
            .map(|row| {
                let x = f64::from(row);
                Sample { row, slot: 0, weight: x.recip(), score: 1e200 * x.sin() }
            })
            .collect();
        let mut samples = original.clone();
        let unit = make_sums_exact(&mut samples);
        let (mut forwards, mut backwards) = ([0.0; 2], [0.0; 2]);
        samples.iter().for_each(|sample| sample.add_to(&mut forwards));
        samples.iter().rev().for_each(|sample| sample.add_to(&mut backwards));
        assert_eq!(forwards, backwards);
        for (rounded, sample) in samples.iter().zip(&original) {
            assert!((rounded.weight - sample.weight).abs() < 1e-13);
            assert!((rounded.score * unit - sample.score).abs() < 1e190);
        }
    }
}
