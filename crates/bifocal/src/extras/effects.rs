//! Average marginal effects: a source column is changed and the table encoded again, so that the change
//! passes through every interaction, transform and spline of it.

use design::Dataset;
use encode::{Column, Text, Values, Variable};

use crate::cross::run_jobs;
use crate::parametric::{Parametric, Uncertain};
use crate::results::Coefficient;
use crate::sample::Sample;
use crate::{Error, Note, Progress, Table};

/// The most posterior draws that effects are averaged over.
const DRAWS: usize = 1000;
/// A slope's half-step, in standard deviations of its column.
const STEP: f64 = 1e-4;
const SMALLEST_STEP: f64 = 1e-9;

/// A term with its effect on each response, where that is defined.
type Effect<'a> = (String, Option<Vec<Uncertain<'a>>>);

/// The model beside the training rows that it used.
struct Experiment<'a> {
    model: Parametric,
    sample: &'a Sample,
    table: Table,
}

pub(super) fn average(
    model: &Parametric,
    sample: &Sample,
    level: f64,
    notes: &mut Vec<Note>,
    progress: &dyn Progress,
) -> Result<Vec<Coefficient>, Error> {
    let table = sample.rows.table.take(&sample.rows.encoded.rows);
    let (experiment, variables) =
        (Experiment { model: model.with_draws(DRAWS), sample, table }, sample.encoding.variables());
    progress.start("averaging marginal effects", Some(variables.len() as u64));
    let by_variable = run_jobs(variables, progress, |variable| experiment.effects(variable));
    let effects: Vec<Effect> =
        by_variable.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();

    let classes = sample.encoding.classes();
    let responses: Vec<(usize, Option<&String>)> = match classes.len() {
        0 => vec![(0, None)],
        2 => vec![(1, None)],
        _ => classes.iter().map(Some).enumerate().collect(),
    };
    let mut rows = Vec::new();
    for (response, class) in responses {
        for (term, effect) in &effects {
            let figures =
                effect.as_ref().map_or_default(|effect| figures(&effect[response], level));
            rows.push(Coefficient { term: term.clone(), class: class.cloned(), ..figures });
        }
    }
    notes.extend(effects.iter().filter(|(_, effect)| effect.is_none()).map(|(term, _)| {
        Note::new(
            "effect_undefined",
            format!("'{term}' has no average effect: a transform of it has no slope in some row."),
        )
    }));
    if rows.iter().all(|row| row.std_error.is_none()) {
        notes.push(Note::new(
            "effects",
            "This fit's marginal effects have no uncertainty; --method bayes gives them some.",
        ));
    }
    Ok(rows)
}

/// The delta method misleads under separation, as Wald's tests do.
pub(super) fn drop_wald_inference(rows: &mut [Coefficient], notes: &mut Vec<Note>) {
    rows.iter_mut().for_each(|row| (row.conf_low, row.conf_high, row.p_value) = (None, None, None));
    notes.push(Note::new("effects", "Under separation marginal effects have no intervals or p-values; --method bayes gives them intervals."));
}

fn figures(effect: &Uncertain, level: f64) -> Coefficient {
    // Only an aliased term is certain to have no effect, and its effect is unknown.
    if effect.value() == 0.0 && effect.std_error() == Some(0.0) {
        return Coefficient::default();
    }
    let interval = effect.interval(level);
    Coefficient {
        estimate: Some(effect.value()),
        std_error: effect.std_error(),
        conf_low: interval.map(|[low, _]| low),
        conf_high: interval.map(|[_, high]| high),
        p_value: effect.p_value(),
        ..Coefficient::default()
    }
}

impl Experiment<'_> {
    /// Each level against the baseline, 1 against 0, or else a slope.
    fn effects(&self, variable: &Variable) -> Result<Vec<Effect<'_>>, Error> {
        let name = &variable.name;
        if let Some(levels) = variable.levels() {
            let at_level = |level: &String| {
                let text = Text::new(vec![0; self.table.rows()], vec![level.clone()]);
                Ok::<_, Error>(
                    self.encode(Column::new(name, Values::Text(text)))?
                        .map(|data| self.average(&data)),
                )
            };
            let baseline = at_level(&levels[0])?;
            let contrast = |level| {
                Ok((format!("{name}={level}"), difference(at_level(level)?, baseline.clone(), 1.0)))
            };
            return levels[1..].iter().map(contrast).collect();
        }
        let values = variable.values(&self.table)?;
        let step = values.iter().any(|&x| x != 0.0 && x != 1.0).then(|| step(&values));
        let moved = |direction: f64| {
            let moved = |x: &f64| step.map_or(direction.max(0.0), |step| x + direction * step);
            self.encode(Column::numbers(name, values.iter().map(moved).collect()))
        };
        let (above, below) = (moved(1.0)?, moved(-1.0)?);
        // A column that is only in the offset is no predictor.
        if above.as_ref().zip(below.as_ref()).is_some_and(|(above, below)| above.x == below.x) {
            return Ok(Vec::new());
        }
        let [above, below] = [above, below].map(|data| data.map(|data| self.average(&data)));
        Ok(vec![(name.clone(), difference(above, below, step.map_or(1.0, |step| 2.0 * step)))])
    }

    /// The training rows with one column replaced; `None` if that makes any of them undefined.
    fn encode(&self, column: Column) -> Result<Option<Dataset>, Error> {
        let encoded = self.sample.encoding.predictors(&self.table.with_column(column)?)?;
        Ok(encoded.skipped.is_empty().then_some(encoded.data))
    }

    fn average(&self, data: &Dataset) -> Vec<Uncertain<'_>> {
        self.model.average_response(
            &data.x,
            data.offset.as_deref(),
            self.sample.data().weights.as_deref(),
        )
    }
}

fn difference<'a>(
    above: Option<Vec<Uncertain<'a>>>,
    below: Option<Vec<Uncertain<'a>>>,
    distance: f64,
) -> Option<Vec<Uncertain<'a>>> {
    Some(
        above?
            .into_iter()
            .zip(below?)
            .map(|(above, below)| (above - below) * distance.recip())
            .collect(),
    )
}

/// Small beside the spread and, so that a logarithm stays smooth, beside the least of positive values.
/// A power of two is added without rounding.
fn step(values: &[f64]) -> f64 {
    let summary = eda::Summary::of(values, None);
    let spread = summary.and_then(|summary| summary.sd).filter(|&sd| sd > 0.0).unwrap_or(1.0);
    let least =
        summary.map(|summary| summary.min).filter(|&min| min > 0.0).unwrap_or(f64::INFINITY);
    (STEP * spread.min(10.0 * least)).max(SMALLEST_STEP * spread).log2().floor().exp2()
}
