//! The models that simulated rows come from, in plain arithmetic that shares nothing with the
//! kernels under test.

use design::{Column, Columns, Dataset};
use likelihood::{Family, ScalePrior};
use mcmc_draws::Stream;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::{Cauchy, Poisson};

use super::{normal, normals};

/// One of each family.
pub(super) const FAMILIES: [Family; Family::NAMES.len()] = Family::all(3);
/// Few enough that the prior matters and the posterior is far from normal.
pub(super) const ROWS: usize = 16;
/// The intercept, a measurement and an indicator.
pub(super) const TERMS: usize = 3;
pub(super) const HIDDEN_UNITS: usize = 3;
/// The mean and standard deviation of a network's ln σ. A half-Cauchy would now and then draw a σ
/// so small that no short run could cross between the posterior's modes.
const NETWORK_LN_SIGMA: (f64, f64) = (-0.5, 0.3);
/// Where a network's predictions are ranked.
const PROBES: [[f64; TERMS]; 3] = [[1.0, -1.5, 0.0], [1.0, 0.3, 1.0], [1.0, 2.0, 0.0]];

/// Each class's probability, or the mean, given one row's linear outputs.
pub(super) fn responses(family: Family, eta: &[f64]) -> Vec<f64> {
    match family {
        Family::Gaussian => vec![eta[0]],
        Family::Poisson => vec![eta[0].exp()],
        Family::Binomial | Family::Multinomial { .. } => {
            let largest = eta.iter().copied().fold(0.0, f64::max);
            let odds = || [0.0].iter().chain(eta).map(|eta| (eta - largest).exp());
            let total: f64 = odds().sum();
            odds().map(|odds| odds / total).collect()
        }
    }
}

/// One outcome, given its linear outputs.
pub(super) fn outcome(family: Family, eta: &[f64], sigma: f64, rng: &mut Stream) -> f64 {
    let responses = responses(family, eta);
    match family {
        Family::Gaussian => responses[0] + sigma * normal(rng),
        Family::Poisson => rng.sample(Poisson::new(responses[0]).expect("the mean is moderate")),
        Family::Binomial | Family::Multinomial { .. } => {
            rng.sample(WeightedIndex::new(responses).expect("probabilities sum to one")) as f64
        }
    }
}

/// A model with its prior, whose centre is 0 and whose scale is 1 whatever the data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Structure {
    Glm,
    HierarchicalGlm,
    Network,
}

/// A joint distribution of parameters and rows. A parameter vector is laid out as the product's,
/// and ends in ln σ if the family has a scale.
#[derive(Clone, Copy)]
pub(super) struct World {
    pub(super) structure: Structure,
    pub(super) family: Family,
}

/// A row's terms and its outcome.
pub(super) type Row = ([f64; TERMS], f64);

impl World {
    pub(super) fn name(self) -> String {
        let structure = match self.structure {
            Structure::Glm => "glm",
            Structure::HierarchicalGlm => "glm, hierarchical prior",
            Structure::Network => "network",
        };
        format!("{} {structure}", self.family.name())
    }

    pub(super) fn scale_prior(self) -> ScalePrior {
        let (mean, sd) = NETWORK_LN_SIGMA;
        match self.structure {
            Structure::Network => ScalePrior::LogNormal { mean, sd },
            Structure::Glm | Structure::HierarchicalGlm => ScalePrior::HalfCauchy,
        }
    }

    pub(super) fn draw_parameters(self, rng: &mut Stream) -> Vec<f64> {
        let (mut theta, inputs) = match self.structure {
            Structure::Network => (normals(TERMS * HIDDEN_UNITS, rng), HIDDEN_UNITS + 1),
            Structure::Glm | Structure::HierarchicalGlm => (Vec::new(), TERMS),
        };
        for _ in 0..inputs {
            // Each of many classes has the prior, and the outputs are contrasts against the first.
            let first = if self.family.outputs() > 1 { normal(rng) } else { 0.0 };
            theta.extend(normals(self.family.outputs(), rng).iter().map(|x| x - first));
        }
        if self.structure == Structure::HierarchicalGlm {
            // A normal mean, plus a multivariate t with one degree of freedom.
            let divisor = normal(rng);
            theta.iter_mut().for_each(|x| *x = normal(rng) + *x / divisor);
        }
        theta.extend(self.family.has_scale().then(|| match self.scale_prior() {
            ScalePrior::LogNormal { mean, sd } => mean + sd * normal(rng),
            ScalePrior::HalfCauchy => {
                rng.sample::<f64, _>(Cauchy::new(0.0, 1.0).expect("1 is a scale")).abs().ln()
            }
        }));
        theta
    }

    /// Rows whose two predictors are correlated.
    pub(super) fn draw_rows(self, theta: &[f64], rng: &mut Stream) -> Vec<Row> {
        let row = |number: usize| {
            let indicator = f64::from(number.is_multiple_of(3));
            let terms = [1.0, 0.8 * normal(rng) + 0.5 * indicator, indicator];
            (terms, outcome(self.family, &self.outputs(theta, &terms), self.sigma(theta), rng))
        };
        (0..ROWS).map(row).collect()
    }

    fn sigma(self, theta: &[f64]) -> f64 {
        theta.last().filter(|_| self.family.has_scale()).map_or(1.0, |ln_sigma| ln_sigma.exp())
    }

    fn outputs(self, theta: &[f64], terms: &[f64]) -> Vec<f64> {
        if self.structure != Structure::Network {
            return layer(terms, theta, self.family.outputs()).collect();
        }
        let hidden = layer(terms, theta, HIDDEN_UNITS).map(|x| (1.0 + (-x).exp()).recip());
        let hidden: Vec<f64> = hidden.chain([1.0]).collect();
        layer(&hidden, &theta[TERMS * HIDDEN_UNITS..], self.family.outputs()).collect()
    }

    /// What the data identify: a glm's parameters, or a network's predictions and ln σ.
    pub(super) fn identified(self, theta: &[f64]) -> Vec<f64> {
        if self.structure != Structure::Network {
            return theta.to_vec();
        }
        let ln_sigma = theta.last().copied().filter(|_| self.family.has_scale());
        PROBES.iter().flat_map(|probe| self.outputs(theta, probe)).chain(ln_sigma).collect()
    }

    /// The name of each of those.
    pub(super) fn identified_names(self) -> Vec<String> {
        let places = match self.structure {
            Structure::Network => ["prediction 1", "prediction 2", "prediction 3"],
            Structure::Glm | Structure::HierarchicalGlm => ["intercept", "slope", "indicator"],
        };
        let name = |place: &str, output| match self.family.outputs() {
            1 => place.to_owned(),
            _ => format!("{place}, class {output}"),
        };
        let each = |place| (1..=self.family.outputs()).map(move |output| name(place, output));
        places
            .into_iter()
            .flat_map(each)
            .chain(self.family.has_scale().then(|| "σ".into()))
            .collect()
    }

    /// Up to a constant.
    pub(super) fn log_likelihood(self, theta: &[f64], rows: &[Row]) -> f64 {
        let sigma = self.sigma(theta);
        let row = |(terms, y): &Row| {
            let eta = self.outputs(theta, terms);
            match self.family {
                Family::Gaussian => -0.5 * ((y - eta[0]) / sigma).powi(2) - sigma.ln(),
                Family::Poisson => y * eta[0] - eta[0].exp(),
                Family::Binomial | Family::Multinomial { .. } => {
                    responses(self.family, &eta)[*y as usize].ln()
                }
            }
        };
        rows.iter().map(row).sum()
    }
}

/// The input of each unit, from weights laid out as input, then unit.
fn layer(inputs: &[f64], weights: &[f64], units: usize) -> impl Iterator<Item = f64> {
    (0..units).map(move |unit| {
        inputs.iter().zip(weights[unit..].iter().step_by(units)).map(|(x, w)| x * w).sum()
    })
}

/// The rows as the numerical crates take them, with the indicator stored sparsely.
pub(super) fn dataset(rows: &[Row]) -> Dataset {
    let measurement = Column::dense(rows.iter().map(|(terms, _)| terms[1]).collect());
    let marked = (0..).zip(rows).filter(|(_, (terms, _))| terms[2] == 1.0).map(|(row, _)| row);
    let columns = vec![measurement, Column::indicator(marked.collect())];
    Dataset::new(Columns { rows: rows.len(), columns }, rows.iter().map(|&(_, y)| y).collect())
}
