//! R-hat and the effective sample size of chains that are already split and transformed.

use super::autocovariance::Centred;

impl Centred {
    /// The mean variance within a chain, and the estimate of the whole posterior's variance.
    fn variances(&mut self) -> (f64, f64) {
        let (length, chains) = (self.length() as f64, self.means().len() as f64);
        let centre = self.means().iter().sum::<f64>() / chains;
        let between = self.means().iter().map(|mean| (mean - centre).powi(2)).sum::<f64>();
        let spread = self.covariance(0);
        (spread * length / (length - 1.0), spread + between / (chains - 1.0))
    }

    /// `None` when no chain moves.
    pub(super) fn rhat(&mut self) -> Option<f64> {
        let (within, total) = self.variances();
        Some((total / within).sqrt()).filter(|rhat| rhat.is_finite())
    }

    /// Sums autocorrelations by Geyer's initial monotone sequence: in pairs, while the pairs stay
    /// positive, with none allowed to exceed the one before. `None` for constant draws.
    pub(super) fn ess(&mut self) -> Option<f64> {
        let (length, draws) = (self.length(), self.draws());
        let (within, total) = self.variances();
        if length < 3 || !total.is_normal() {
            return None;
        }
        let mut correlation = |lag| 1.0 - (within - self.covariance(lag)) / total;
        let (mut lag, mut even, mut odd) = (0, 1.0, correlation(1));
        let (mut sum, mut ceiling) = (0.0, f64::INFINITY);
        while lag + 5 < length && even + odd > 0.0 {
            ceiling = ceiling.min(even + odd);
            sum += ceiling;
            lag += 2;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        // Half of the next pair steadies the estimate for antithetic chains.
        let last = if even + odd >= 0.0 { even } else { even.max(0.0) };
        // With no pair to sum, posterior counts every second draw.
        let time = if lag == 0 { 2.0 } else { 2.0 * sum - 1.0 + last };
        Some(draws / time.max(1.0 / draws.log10()))
    }
}
