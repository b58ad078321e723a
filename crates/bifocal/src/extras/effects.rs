//! Average marginal effects: a source column is changed and its terms encoded again, so that the change
//! passes through every interaction, transform and spline of it.

use rayon::prelude::*;

use super::settings::{Dial, Setting};
use crate::parametric::{Parametric, Shifts, Uncertain};
use crate::results::Coefficient;
use crate::sample::Sample;
use crate::{Error, Note, Progress};

/// The most posterior draws that effects are averaged over.
const DRAWS: usize = 1000;
/// Changes that are held at once have about this many rows in all, and are within these in number.
const ROWS_AT_ONCE: usize = 2_000_000;
const CHANGES_AT_ONCE: (usize, usize) = (2, 256);

/// A term with its effect on each response, where that is defined.
type Effect<'a> = (String, Option<Vec<Uncertain<'a>>>);

/// The difference that one trial makes over another, for each unit of distance between them.
struct Contrast {
    term: String,
    trials: [usize; 2],
    distance: f64,
}

/// The settings to try on the training rows, and how to compare them.
#[derive(Default)]
struct Experiment<'a> {
    trials: Vec<(&'a Dial<'a>, Setting<'a>)>,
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
    let effects = effects(&model, sample, notes, progress)?;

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
    notes: &mut Vec<Note>,
    progress: &dyn Progress,
) -> Result<Vec<Effect<'a>>, Error> {
    let table = sample.rows.table.take(&sample.rows.encoded.rows);
    let dial = |variable| Dial::new(&sample.encoding, &table, variable);
    let mut dials: Vec<Dial> =
        sample.encoding.variables().iter().map(dial).collect::<Result<_, _>>()?;
    // A column that is only in the offset is no predictor.
    dials.retain(|dial| !dial.columns.is_empty());
    let settings: Vec<_> = dials.par_iter().map(Dial::settings).collect();
    let mut experiment = Experiment::default();
    for (dial, settings) in dials.iter().zip(settings) {
        experiment.add(dial, settings?);
    }
    progress.start("averaging marginal effects", Some(experiment.trials.len() as u64));
    let (shifts, mut outcomes) = (Shifts::new(model, sample.data()), Vec::new());
    for trials in experiment
        .trials
        .chunks((ROWS_AT_ONCE / table.rows()).clamp(CHANGES_AT_ONCE.0, CHANGES_AT_ONCE.1))
    {
        let changes: Vec<_> = (trials.par_iter())
            .map(|&(dial, setting)| {
                Ok::<_, Error>(dial.encode(setting)?.map(|data| shifts.change(&dial.columns, data)))
            })
            .collect();
        let changes = changes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let defined: Vec<bool> = changes.iter().map(Option::is_some).collect();
        let mut found = shifts.of(&Vec::from_iter(changes.into_iter().flatten())).into_iter();
        outcomes.extend(defined.into_iter().map(|defined| defined.then(|| found.next()).flatten()));
        progress.advance(trials.len() as u64);
    }
    let effect = |Contrast { term, trials, distance }| {
        let dial = experiment.trials[trials[0]].0;
        let [above, below] = trials.map(|trial: usize| outcomes[trial].clone());
        let reason = match above.zip(below) {
            _ if is_confounded(model, dial, &dials) => {
                "it is in an interaction that has an aliased term, such as a combination of levels that never occurs"
            }
            None => "a transform of it has no slope in some row",
            Some((above, below)) => {
                let difference =
                    |(above, below): (Uncertain<'a>, _)| (above - below) * f64::recip(distance);
                return (term, Some(above.into_iter().zip(below).map(difference).collect()));
            }
        };
        notes.push(Note::new(
            "effect_undefined",
            format!("'{term}' has no average effect: {reason}."),
        ));
        (term, None)
    };
    Ok(experiment.contrasts.into_iter().map(effect).collect())
}

/// Whether a column that `dial` shares with another variable has no estimate. Its effect would
/// then depend on which of the dependent columns was left out.
fn is_confounded(model: &Parametric, dial: &Dial, dials: &[Dial]) -> bool {
    let is_shared =
        |column| dials.iter().filter(|dial| dial.columns.binary_search(column).is_ok()).count() > 1;
    dial.columns.iter().any(|column| model.is_aliased(*column) && is_shared(column))
}

impl<'a> Experiment<'a> {
    /// Compares each setting with the first.
    fn add(&mut self, dial: &'a Dial<'a>, settings: Vec<Setting<'a>>) {
        let (name, first) = (&dial.variable.name, self.trials.len());
        self.contrasts.extend((first..).zip(&settings).skip(1).map(|(trial, &setting)| {
            let (term, distance) = match setting {
                Setting::Level(level) => (format!("{name}={level}"), 1.0),
                Setting::Number(x) => (name.clone(), x),
                Setting::Moved(step) => (name.clone(), 2.0 * step),
            };
            Contrast { term, trials: [trial, first], distance }
        }));
        self.trials.extend(settings.into_iter().map(|setting| (dial, setting)));
    }
}
