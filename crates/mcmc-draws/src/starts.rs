//! Where chains start: around each mode that holds a share of the posterior.

use lanes::Pack;
use likelihood::dot;
use rand::RngExt;

use crate::{Job, Whitening, fill_normal, stream};

/// Starting points lie this many approximate standard deviations from a mode.
const OVERDISPERSION: f64 = 1.5;
/// Random starting points are uniform within this of zero.
const RANDOM_REACH: f64 = 2.0;
/// A mode with this share of the mass gets a chain, so that R-hat fails unless the chains can cross.
const NOTABLE_SHARE: f64 = 0.01;

/// A mode's normal approximation, and the logarithm of its mass by Laplace's method.
struct Peak {
    whitening: Whitening,
    ln_mass: f64,
}

impl Job<'_> {
    /// The whitening at the heaviest mode, and a starting position for each chain.
    pub fn start(&self, chains: usize) -> (Whitening, Vec<Vec<f64>>) {
        let mut peaks = self.peaks();
        let masses = peaks.iter().map(|peak| (peak.ln_mass - peaks[0].ln_mass).exp());
        let total: f64 = masses.clone().sum();
        let mut lesser = Vec::new();
        for (peak, share) in peaks.iter().zip(masses.map(|mass| mass / total)).skip(1) {
            let count = if share < NOTABLE_SHARE { 0.0 } else { (share * chains as f64).ceil() };
            lesser.extend(std::iter::repeat_n(peak, count as usize));
        }
        let mut rng = stream(self.settings.seed, usize::MAX);
        let (mut scores, mut positions) =
            (Pack::<f64>::zeros(self.target.dimension()), Pack::zeros(self.target.dimension()));
        let start = |chain: usize| {
            if chain.is_multiple_of(8) && self.settings.random_start {
                positions
                    .fill_with(|| Pack::from_fn(|_| rng.random_range(-RANDOM_REACH..RANDOM_REACH)));
            } else if chain.is_multiple_of(8) {
                fill_normal(&mut rng, &mut scores);
                scores.iter_mut().for_each(|score| *score = *score * OVERDISPERSION);
            }
            if !self.settings.random_start && (chain.is_multiple_of(8) || !lesser.is_empty()) {
                let peak = chain.checked_sub(1).and_then(|at| lesser.get(at).copied());
                peak.unwrap_or(&peaks[0]).whitening.position(&scores, &mut positions);
            }
            lanes::lane(&positions, chain % 8)
        };
        let starts = (0..chains).map(start).collect();
        (peaks.swap_remove(0).whitening, starts)
    }

    /// The modes that lie outside the bulk of each earlier one, heaviest first.
    fn peaks(&self) -> Vec<Peak> {
        let bulk = 25.0 + 4.0 * self.target.dimension() as f64;
        let mut peaks: Vec<Peak> = Vec::new();
        for mode in self.modes {
            let is_near = |peak: &Peak| {
                let scores = peak.whitening.scores(mode);
                dot(&scores, &scores) < bulk
            };
            if !peaks.iter().any(is_near) {
                let whitening = Whitening::around(self.target, std::slice::from_ref(mode));
                let ln_mass = self.target.at(mode, &mut []) + whitening.ln_volume();
                if peaks.is_empty() || ln_mass.is_finite() {
                    peaks.push(Peak { whitening, ln_mass });
                }
            }
        }
        peaks.sort_by(|a, b| b.ln_mass.total_cmp(&a.ln_mass));
        peaks
    }
}
