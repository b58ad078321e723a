//! Marginal posteriors by the midpoint rule, from densities written out in plain arithmetic.

/// The prior standard deviation: small enough that a wrong prior would show.
pub(super) const PRIOR_SD: f64 = 1.0;

/// One coordinate's marginal distribution, as the masses of equal cells.
pub(super) struct Marginal {
    low: f64,
    width: f64,
    masses: Vec<f64>,
}

impl Marginal {
    fn spanning(centre: f64, reach: f64, cells: usize) -> Self {
        Self { low: centre - reach, width: 2.0 * reach / cells as f64, masses: vec![0.0; cells] }
    }

    fn midpoint(&self, cell: usize) -> f64 {
        self.low + (cell as f64 + 0.5) * self.width
    }

    fn expect(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.masses.iter().enumerate().map(|(cell, mass)| mass * f(self.midpoint(cell))).sum()
    }

    pub(super) fn mean(&self) -> f64 {
        self.expect(|x| x)
    }

    pub(super) fn variance(&self) -> f64 {
        let mean = self.mean();
        self.expect(|x| (x - mean).powi(2))
    }

    /// The edge of a cell nearest to a quantile, with the probability below that edge.
    pub(super) fn quantile_near(&self, probability: f64) -> (f64, f64) {
        let edge = |cell: usize| {
            // Euler and Maclaurin's correction for ending a midpoint sum here.
            let correction = (self.masses[cell] - self.masses[cell - 1]) / 24.0;
            let below = self.masses[..cell].iter().sum::<f64>() + correction;
            (self.low + cell as f64 * self.width, below)
        };
        let miss = |(_, below): &(f64, f64)| (below - probability).abs();
        (1..self.masses.len()).map(edge).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap()
    }
}

/// Integrates on grids that close in on seven standard deviations either side of the mean.
fn integrate(dimension: usize, log_density: impl Fn(&[f64]) -> f64) -> Vec<Marginal> {
    let pass = |mut axes: Vec<Marginal>| {
        let (cells, mut point, mut total) = (axes[0].masses.len(), vec![0.0; dimension], 0.0);
        for node in 0..cells.pow(dimension as u32) {
            let cell = |axis: usize| node / cells.pow(axis as u32) % cells;
            (0..dimension).for_each(|axis| point[axis] = axes[axis].midpoint(cell(axis)));
            let mass = log_density(&point).exp();
            (0..dimension).for_each(|axis| axes[axis].masses[cell(axis)] += mass);
            total += mass;
        }
        axes.iter_mut().flat_map(|axis| &mut axis.masses).for_each(|mass| *mass /= total);
        axes
    };
    let first = pass((0..dimension).map(|_| Marginal::spanning(0.0, 4.0, 16)).collect());
    [16, if dimension > 3 { 28 } else { 60 }].into_iter().fold(first, |axes, cells| {
        let closer = |axis: &Marginal| {
            let sd = axis.variance().sqrt().hypot(axis.width / 3.0);
            Marginal::spanning(axis.mean(), 7.0 * sd, cells)
        };
        pass(axes.iter().map(closer).collect())
    })
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
}

/// The posterior of a regression of `y` on `x` under the normal prior, in the user's units: each
/// output's intercept and slope, then ln σ. A multinomial has three classes.
pub(super) fn posterior(family: &str, x: &[f64], y: &[f64]) -> Vec<Marginal> {
    let ((x_mean, x_sd), (y_mean, y_sd)) = (mean_and_sd(x), mean_and_sd(y));
    let rows =
        |each: &dyn Fn(f64, f64) -> f64| x.iter().zip(y).map(|(&x, &y)| each(x, y)).sum::<f64>();
    let log_prior = |intercept: f64, slope: f64| {
        -0.5 * ((intercept + slope * x_mean).powi(2) + (slope * x_sd).powi(2)) / PRIOR_SD.powi(2)
    };
    match family {
        "binomial" => integrate(2, |b| {
            let row = |x: f64, y: f64| y * (b[0] + b[1] * x) - (b[0] + b[1] * x).exp().ln_1p();
            log_prior(b[0], b[1]) + rows(&row)
        }),
        "poisson" => integrate(2, |b| {
            log_prior(b[0], b[1]) + rows(&|x, y| y * (b[0] + b[1] * x) - (b[0] + b[1] * x).exp())
        }),
        "multinomial" => integrate(4, |b| {
            let row = |x: f64, y: f64| {
                let eta = [0.0, b[0] + b[1] * x, b[2] + b[3] * x];
                eta[y as usize] - (1.0 + eta[1].exp() + eta[2].exp()).ln()
            };
            // With a prior on each class, only their deviations from the classes' mean are left.
            let (intercept, slope) = ((b[0] + b[2]) / 3.0, (b[1] + b[3]) / 3.0);
            let classes = [(0.0, 0.0), (b[0], b[1]), (b[2], b[3])];
            classes.iter().map(|(a, b)| log_prior(a - intercept, b - slope)).sum::<f64>()
                + rows(&row)
        }),
        "gaussian" => integrate(3, |b| {
            let sigma = b[2].exp();
            let half_cauchy = b[2] - (sigma / y_sd).powi(2).ln_1p();
            log_prior((b[0] - y_mean) / y_sd, b[1] / y_sd)
                + half_cauchy
                + rows(&|x, y| -0.5 * ((y - b[0] - b[1] * x) / sigma).powi(2) - b[2])
        }),
        _ => panic!("no density is written for {family}"),
    }
}
