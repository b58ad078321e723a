//! Tables with known coefficients, and the library's intervals and tests on them.

use anyhow::{Context, Result};
use bifocal::results::{Coefficient, Predicted};
use bifocal::spec::StandardErrors;
use bifocal::{Column, Family, Fit, Method, ModelKind, Silent, Spec, Table};
use mcmc_draws::Stream;
use rand::RngExt;

use super::rates::Claim::{Approximate, Cautious, Exact, Misapplied};
use super::rates::{NOMINAL, Outcome, Study};
use super::world::{FAMILIES, outcome, responses};
use super::{normal, normals};

const INTERCEPT: f64 = 0.3;
/// The coefficient of `x`. Those of `z` and `group` are zero.
const SLOPE: f64 = 0.6;
/// The `x` of the row that is predicted.
const NEW_X: f64 = 1.0;

/// The linear outputs at `x`. The last one has the coefficients above.
fn outputs(family: Family, x: f64) -> Vec<f64> {
    let mut outputs = vec![-0.4 * x; family.outputs()];
    outputs[family.outputs() - 1] = INTERCEPT + SLOPE * x;
    outputs
}

/// `x`, a `z` that is correlated with it, and a `group` of three levels.
fn predictors(x: &[f64], rng: &mut Stream) -> Vec<Column> {
    vec![
        Column::numbers("x", x.to_vec()),
        Column::numbers("z", x.iter().map(|x| 10.0 + x + 2.0 * normal(rng)).collect()),
        Column::text("group", ["a", "b", "c"].iter().cycle().take(x.len())),
    ]
}

fn table(x: &[f64], y: Vec<f64>, extra: Option<Column>, rng: &mut Stream) -> Result<Table> {
    let columns = predictors(x, rng).into_iter().chain(extra);
    Ok(Table::new(columns.chain([Column::numbers("y", y)]).collect())?)
}

fn fit(table: &Table, family: Family, adjust: impl FnOnce(&mut Spec)) -> Result<Fit> {
    let mut spec = Spec::new("y");
    spec.data.family = Some(family.name().into());
    adjust(&mut spec);
    Ok(bifocal::fit(table, None, &spec, &Silent)?)
}

/// A term's row for the last class.
fn row<'a>(rows: &'a [Coefficient], term: &str) -> Result<&'a Coefficient> {
    rows.iter().rfind(|row| row.term == term).with_context(|| format!("{term} has no row"))
}

fn misses(rows: &[Coefficient], term: &str, truth: f64) -> Result<bool> {
    let row = row(rows, term)?;
    let (low, high) = row.conf_low.zip(row.conf_high).context("an interval is missing")?;
    Ok(!(low..=high).contains(&truth))
}

fn slope_misses(fit: &Fit) -> Result<bool> {
    misses(&fit.summary.coefficients, "x", SLOPE)
}

fn rejects(p_value: Option<f64>) -> Result<bool> {
    Ok(p_value.context("a p-value is missing")? < NOMINAL)
}

fn rejects_z(fit: &Fit) -> Result<bool> {
    rejects(row(&fit.summary.coefficients, "z")?.p_value)
}

/// A table from the model that is fitted to it.
struct Sample {
    family: Family,
    x: Vec<f64>,
    table: Table,
}

impl Sample {
    fn draw(family: Family, rows: usize, rng: &mut Stream) -> Result<Self> {
        let x = normals(rows, rng);
        let y = x.iter().map(|&x| outcome(family, &outputs(family, x), 1.0, rng)).collect();
        Ok(Self { family, table: table(&x, y, None, rng)?, x })
    }

    /// The truth is the slope of the last class's probability, or of the mean, over these rows.
    fn effect_misses(&self, fit: &Fit) -> Result<bool> {
        const STEP: f64 = 1e-5;
        let family = self.family;
        let response = |x| responses(family, &outputs(family, x))[family.response_width() - 1];
        let rises = self.x.iter().map(|x| response(x + STEP) - response(x - STEP));
        let truth = rises.sum::<f64>() / (2.0 * STEP * self.x.len() as f64);
        misses(fit.summary.marginal_effects.as_ref().context("effects are missing")?, "x", truth)
    }

    /// The truth is a new observation, or the probability of the class that the interval is for.
    fn prediction_misses(&self, fit: &Fit, rng: &mut Stream) -> Result<bool> {
        let (family, eta) = (self.family, outputs(self.family, NEW_X));
        let predictions = fit.model.predict(&Table::new(predictors(&[NEW_X], rng))?)?;
        let [low, high] = predictions.rows[0].interval.context("a prediction has no interval")?;
        let truth = match predictions.rows[0].value {
            Some(Predicted::Class(_)) if family == Family::Binomial => responses(family, &eta)[1],
            Some(Predicted::Class(class)) => responses(family, &eta)[class],
            _ => outcome(family, &eta, 1.0, rng),
        };
        Ok(!(low..=high).contains(&truth))
    }

    fn classical(&self, rng: &mut Stream) -> Result<Vec<Outcome>> {
        let family = self.family;
        let wald = fit(&self.table, family, |spec| {
            (spec.inference.term_tests, spec.extras.effects) = (true, true);
        })?;
        let (claim, interval, test) = if family.has_scale() {
            (Exact, "t interval", "t test")
        } else {
            (Approximate, "Wald interval", "Wald test")
        };
        let group = wald.summary.term_tests.iter().find(|test| test.term == "group");
        let mut outcomes = vec![
            claim.of(interval, slope_misses(&wald)?),
            claim.of(test, rejects_z(&wald)?),
            claim.of("test of a term", rejects(group.and_then(|test| test.p_value))?),
            claim.of("marginal effect's interval", self.effect_misses(&wald)?),
            if family == Family::Poisson { Cautious } else { claim }
                .of("prediction interval", self.prediction_misses(&wald, rng)?),
        ];
        if !family.has_scale() {
            let profile = fit(&self.table, family, |spec| spec.inference.profile = true)?;
            outcomes.push(Approximate.of("profile interval", slope_misses(&profile)?));
        }
        Ok(outcomes)
    }

    fn bayesian(&self, rng: &mut Stream) -> Result<Vec<Outcome>> {
        let (family, seed) = (self.family, rng.random());
        let mode = fit(&self.table, family, |spec| spec.method = Some(Method::Map))?;
        let posterior = fit(&self.table, family, |spec| {
            *spec = spec.clone().using(ModelKind::Glm, Method::Bayes);
            (spec.seed, spec.sampler.draws, spec.extras.effects) = (seed, Some(32), true);
        })?;
        Ok(vec![
            Approximate.of("interval at the posterior's mode", slope_misses(&mode)?),
            Approximate.of("posterior interval", slope_misses(&posterior)?),
            Approximate.of("posterior marginal effect's interval", self.effect_misses(&posterior)?),
            if family == Family::Poisson { Cautious } else { Approximate }
                .of("posterior prediction interval", self.prediction_misses(&posterior, rng)?),
        ])
    }
}

/// A rare indicator with a strong effect, which separates about half of the tables.
fn separated(rng: &mut Stream) -> Result<Vec<Outcome>> {
    const EFFECT: f64 = 2.0;
    let (family, x) = (Family::Binomial, normals(80, rng));
    let rare: Vec<f64> = (0..x.len()).map(|row| f64::from(row < 6)).collect();
    let eta = x.iter().zip(&rare).map(|(x, rare)| INTERCEPT + SLOPE * x + EFFECT * rare);
    let y = eta.map(|eta| outcome(family, &[eta], 1.0, rng)).collect();
    let table = table(&x, y, Some(Column::numbers("rare", rare)), rng)?;
    let fit = fit(&table, family, |spec| spec.inference.profile = true)?;
    // Separation selects on this coefficient's estimate, so only its overall coverage means anything.
    let missed = misses(&fit.summary.coefficients, "rare", EFFECT)?;
    let mut outcomes = vec![Cautious.of("profile or Firth interval of the indicator", missed)];
    if fit.summary.method == Some("firth") {
        outcomes.push(Approximate.of("Firth interval", slope_misses(&fit)?));
        outcomes.push(Approximate.of("Firth's penalised likelihood-ratio test", rejects_z(&fit)?));
    }
    Ok(outcomes)
}

/// The right mean with the wrong variance: noise that grows with |x|, or overdispersed counts.
fn unequal_variances(family: Family, rng: &mut Stream) -> Result<Vec<Outcome>> {
    const LN_RATE_SD: f64 = 0.7;
    let x = normals(400, rng);
    let mut draw = |x: f64| {
        let frailty = LN_RATE_SD * normal(rng);
        let eta = INTERCEPT + SLOPE * x + if family.has_scale() { 0.0 } else { 1.0 + frailty };
        outcome(family, &[eta], 0.2 + x.abs(), rng)
    };
    let y = x.iter().map(|&x| draw(x)).collect();
    let table = table(&x, y, None, rng)?;
    let kinds = [
        (Misapplied, "model-based interval", StandardErrors::Model),
        (Approximate, "sandwich interval, hc0", StandardErrors::Hc0),
        (Approximate, "sandwich interval, hc1", StandardErrors::Hc1),
        (Approximate, "sandwich interval, hc3", StandardErrors::Hc3),
    ];
    let outcomes = kinds.into_iter().map(|(claim, name, kind)| {
        let fit = fit(&table, family, |spec| spec.inference.se = Some(kind))?;
        Ok(claim.of(name, slope_misses(&fit)?))
    });
    outcomes.collect()
}

/// Sixty clusters of five rows, which share an `x` that has no effect, and part of their noise.
fn clustered(family: Family, rng: &mut Stream) -> Result<Vec<Outcome>> {
    let mut by_row = || normals(60, rng).into_iter().flat_map(|x| [x; 5]).collect::<Vec<_>>();
    let (x, shocks) = (by_row(), by_row());
    let y = shocks.iter().map(|shock| outcome(family, &[1.5 * shock], 1.0, rng)).collect();
    let sites = Column::text("site", (0..x.len()).map(|row| format!("s{}", row / 5)));
    let table = table(&x, y, Some(sites), rng)?;
    let naive = fit(&table, family, |spec| spec.data.drop = vec!["site".into()])?;
    let robust = fit(&table, family, |spec| spec.inference.cluster = Some("site".into()))?;
    Ok(vec![
        Misapplied.of("model-based interval", misses(&naive.summary.coefficients, "x", 0.0)?),
        Approximate.of("clustered interval", misses(&robust.summary.coefficients, "x", 0.0)?),
    ])
}

pub(super) fn studies() -> Vec<Study> {
    let mut studies = Vec::new();
    for family in FAMILIES {
        // The linear model's theory is exact, so it gets the hardest test.
        let rows = if family.has_scale() { 15 } else { 200 };
        studies.push(Study::new(
            format!("{} by mle, {rows} rows", family.name()),
            4000,
            move |rng| Sample::draw(family, rows, rng)?.classical(rng),
        ));
    }
    studies.push(Study::new("binomial with a rare indicator, 80 rows", 4000, separated));
    for (setting, family) in [
        ("gaussian with unequal variances, 400 rows", Family::Gaussian),
        ("poisson with overdispersion, 400 rows", Family::Poisson),
    ] {
        studies.push(Study::new(setting, 4000, move |rng| unequal_variances(family, rng)));
    }
    for family in [Family::Gaussian, Family::Binomial] {
        let setting = format!("{} in 60 clusters of 5 rows", family.name());
        studies.push(Study::new(setting, 4000, move |rng| clustered(family, rng)));
    }
    for family in FAMILIES {
        let setting = format!("{} under the default prior, 100 rows", family.name());
        studies.push(Study::new(setting, 1000, move |rng| {
            Sample::draw(family, 100, rng)?.bayesian(rng)
        }));
    }
    studies
}
