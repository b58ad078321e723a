//! The generalised Pareto distribution, fitted as in Zhang and Stephens (2009).

/// A generalised Pareto distribution that starts at 0.
pub(crate) struct Pareto {
    pub(crate) shape: f64,
    scale: f64,
}

impl Pareto {
    /// Fits five or more ascending values, with the weak prior on the shape that R's loo uses.
    /// `None` when ties leave the fit undefined.
    pub(crate) fn fit(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let points = 30 + values.len().isqrt();
        let (quartile, largest) = (values[(values.len() + 2) / 4 - 1], values[values.len() - 1]);
        let candidate = |point: usize| {
            let offset = 1.0 - (points as f64 / (point as f64 + 0.5)).sqrt();
            let theta = 1.0 / largest + offset / (3.0 * quartile);
            let shape = mean_log(values, theta);
            (theta, count * ((-theta / shape).ln() - shape - 1.0))
        };
        let grid: Vec<(f64, f64)> = (0..points).map(candidate).collect();
        let best = grid.iter().map(|point| point.1).fold(f64::NEG_INFINITY, f64::max);
        let (mut sum, mut total) = (0.0, 0.0);
        for (theta, log_likelihood) in grid {
            let weight = (log_likelihood - best).exp();
            sum += theta * weight;
            total += weight;
        }
        let theta = sum / total;
        let shape = mean_log(values, theta);
        let fit = Self { shape: (shape * count + 5.0) / (count + 10.0), scale: -shape / theta };
        (fit.shape.is_finite() && fit.scale > 0.0).then_some(fit)
    }

    pub(crate) fn quantile(&self, probability: f64) -> f64 {
        self.scale * (-self.shape * (-probability).ln_1p()).exp_m1() / self.shape
    }
}

/// The mean of ln(1 − θx), with one logarithm for a block of values where their product fits.
fn mean_log(values: &[f64], theta: f64) -> f64 {
    let block = |block: &[f64]| {
        let product =
            block.iter().fold(1.0f64, |product, x| product.algebraic_mul(1.0 - theta * x));
        if product.is_normal() {
            product.ln()
        } else {
            block.iter().map(|x| (-theta * x).ln_1p()).sum()
        }
    };
    values.chunks(64).map(block).sum::<f64>() / values.len() as f64
}
