//! Neyman's smooth test that ranks are uniform.
//!
//! Its components are the ranks' means of orthonormal polynomials, so it looks for just the shapes
//! that faults leave: a slope for bias, a cup or a cap for the wrong spread, and their skewed and
//! heavy-tailed kin.

use likelihood::dot;
use statrs::distribution::{ChiSquared, ContinuousCDF};

const DEGREE: usize = 4;

/// The polynomials of degree 1 to [`DEGREE`] that have mean 0, variance 1 and no correlation on
/// `count` equally likely ranks, by Gram-Schmidt.
fn polynomials(count: usize) -> Vec<Vec<f64>> {
    let mut basis = vec![vec![1.0; count]];
    for degree in 1..=DEGREE as i32 {
        let mut next: Vec<f64> =
            (0..count).map(|rank| (rank as f64 / count as f64 - 0.5).powi(degree)).collect();
        for earlier in &basis {
            let share = dot(&next, earlier) / count as f64;
            next.iter_mut().zip(earlier).for_each(|(x, earlier)| *x -= share * earlier);
        }
        let sd = (dot(&next, &next) / count as f64).sqrt();
        basis.push(next.iter().map(|x| x / sd).collect());
    }
    basis.split_off(1)
}

/// The p-value of the hypothesis that each of 0 to `most` is equally likely.
pub(super) fn p_value(ranks: &[usize], most: usize) -> f64 {
    let component = |values: &Vec<f64>| {
        ranks.iter().map(|&rank| values[rank]).sum::<f64>().powi(2) / ranks.len() as f64
    };
    let reference = ChiSquared::new(DEGREE as f64).expect("the degree is positive");
    reference.sf(polynomials(most + 1).iter().map(component).sum())
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn uniform_ranks_are_rejected_at_the_stated_rate() {
        let mut rng = mcmc_draws::stream(1, 0);
        let mut ranks = || (0..100).map(|_| rng.random_range(0..=64)).collect::<Vec<_>>();
        let rejected = (0..10_000).filter(|_| p_value(&ranks(), 64) < 0.05).count();
        // Four binomial standard deviations either side of 500.
        assert!((413..=587).contains(&rejected), "{rejected}");
    }

    #[test]
    fn ranks_that_avoid_the_ends_are_rejected() {
        let ranks: Vec<usize> = (10..=54).cycle().take(225).collect();
        assert!(p_value(&ranks, 64) < 1e-10);
    }
}
