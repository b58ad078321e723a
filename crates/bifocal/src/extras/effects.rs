//! Average marginal effects: a source column is changed and its terms encoded again, so that the change
//! passes through every interaction, transform and spline of it.

use design::Change;
use encode::{Column, Encoding, Text, Values, Variable};
use rayon::prelude::*;

use crate::parametric::{Parametric, Shifts, Uncertain};
use crate::results::Coefficient;
use crate::sample::Sample;
use crate::{Error, Note, Progress, Table};

/// The most posterior draws that effects are averaged over.
const DRAWS: usize = 1000;
/// A slope's half-step, in standard deviations of its column.
const STEP: f64 = 1e-4;
const SMALLEST_STEP: f64 = 1e-9;

/// Changes that are held at once have about this many rows in all.
const ROWS_AT_ONCE: usize = 2_000_000;

/// A term with its effect on each response, where that is defined.
type Effect<'a> = (String, Option<Vec<Uncertain<'a>>>);

/// What a column is set to.
#[derive(Clone, Copy)]
enum Setting<'a> {
    Level(&'a str),
    Number(f64),
    /// Each row's own value, plus this.
    Moved(f64),
}

/// The difference that one trial makes over another, for each unit of distance between them.
struct Contrast {
    term: String,
    trials: [usize; 2],
    distance: f64,
}

/// The settings to try on the training rows, and how to compare them.
#[derive(Default)]
struct Experiment<'a> {
    trials: Vec<(&'a Variable, Setting<'a>)>,
    contrasts: Vec<Contrast>,
}

pub(super) fn average(
    model: &Parametric,
    sample: &Sample,
    level: f64,
    notes: &mut Vec<Note>,
    progress: &dyn Progress,
) -> Result<Vec<Coefficient>, Error> {
    let model = model.with_draws(DRAWS);
    let effects = effects(&model, sample, progress)?;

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

fn effects<'a>(
    model: &'a Parametric,
    sample: &Sample,
    progress: &dyn Progress,
) -> Result<Vec<Effect<'a>>, Error> {
    let table = sample.rows.table.take(&sample.rows.encoded.rows);
    let mut experiment = Experiment::default();
    for variable in sample.encoding.variables() {
        // A column that is only in the offset is no predictor.
        if !sample.encoding.involving(&variable.name).1.is_empty() {
            experiment.add(variable, &table)?;
        }
    }
    progress.start("averaging marginal effects", Some(experiment.trials.len() as u64));
    let (shifts, mut outcomes) = (Shifts::new(model, sample.data()), Vec::new());
    for trials in experiment.trials.chunks((ROWS_AT_ONCE / table.rows()).max(2)) {
        let changes: Vec<_> = (trials.par_iter())
            .map(|&(variable, setting)| change(&shifts, &sample.encoding, &table, variable, setting))
            .collect();
        let changes = changes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let defined: Vec<bool> = changes.iter().map(Option::is_some).collect();
        let mut found = shifts.of(&Vec::from_iter(changes.into_iter().flatten())).into_iter();
        outcomes.extend(defined.into_iter().map(|defined| defined.then(|| found.next()).flatten()));
        progress.advance(trials.len() as u64);
    }
    let effect = |Contrast { term, trials, distance }| {
        let [above, below] = trials.map(|trial: usize| outcomes[trial].clone());
        let difference = |(above, below): (Uncertain<'a>, _)| (above - below) * f64::recip(distance);
        let pairs = above.zip(below).map(|(above, below)| above.into_iter().zip(below));
        (term, pairs.map(|pairs| pairs.map(difference).collect()))
    };
    Ok(experiment.contrasts.into_iter().map(effect).collect())
}

impl<'a> Experiment<'a> {
    /// Each level against the baseline, 1 against 0, or else a slope.
    fn add(&mut self, variable: &'a Variable, table: &Table) -> Result<(), Error> {
        let (name, first) = (&variable.name, self.trials.len());
        if let Some(levels) = variable.levels() {
            self.trials.extend(levels.iter().map(|level| (variable, Setting::Level(level))));
            self.contrasts.extend((first + 1..).zip(&levels[1..]).map(|(trial, level)| Contrast {
                term: format!("{name}={level}"),
                trials: [trial, first],
                distance: 1.0,
            }));
            return Ok(());
        }
        let values = variable.values(table)?;
        let (settings, distance) = if values.iter().all(|&x| x == 0.0 || x == 1.0) {
            ([1.0, 0.0].map(Setting::Number), 1.0)
        } else {
            let step = step(&values);
            ([step, -step].map(Setting::Moved), 2.0 * step)
        };
        self.trials.extend(settings.map(|setting| (variable, setting)));
        self.contrasts.push(Contrast { term: name.clone(), trials: [first, first + 1], distance });
        Ok(())
    }
}

/// What a setting does to the training rows; `None` if it makes any of them undefined.
fn change(
    shifts: &Shifts,
    encoding: &Encoding,
    table: &Table,
    variable: &Variable,
    setting: Setting,
) -> Result<Option<Change>, Error> {
    let name = &variable.name;
    let column = match setting {
        Setting::Level(level) => {
            Column::new(name, Values::Text(Text::new(vec![0; table.rows()], vec![level.into()])))
        }
        Setting::Number(x) => Column::numbers(name, vec![x; table.rows()]),
        Setting::Moved(step) => {
            Column::numbers(name, variable.values(table)?.iter().map(|x| x + step).collect())
        }
    };
    let (part, numbers) = encoding.involving(name);
    let encoded = part.predictors(&table.with_column(column)?)?;
    Ok(encoded.skipped.is_empty().then(|| shifts.change(&numbers, encoded.data)))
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
