//! Several models on the same held-out rows.

mod decisions;
mod pooling;
mod ranking;

pub(crate) use decisions::Decisions;
use encode::Skipped;
use evaluate::HeldOut;

use crate::cross::{Outcome, Plan, by_job, run_in_turn};
use crate::fit::assess;
use crate::learn::{Effort, Learnt, learn};
use crate::results::{FitSummary, Validation};
use crate::sample::{Rows, Sample};
use crate::scoring::Scored;
use crate::spec::Extras;
use crate::{
    Comparison, Error, ModelKind, Note, Progress, Silent, Spec, Table, extras, with_threads,
};

/// One model's summary and held-out predictions.
struct Run {
    summary: FitSummary,
    scored: Scored,
}

/// Every model's run, and how the rows that they all scored were held out.
struct Contest {
    runs: Vec<Result<Run, Error>>,
    validation: Validation,
    /// The fold of each scored row, where there are several.
    folds: Option<Vec<u32>>,
    test_to_train: f64,
    clusters: Option<Vec<u32>>,
    notes: Vec<Note>,
}

/// Fits each of `spec.validation.models` and ranks them by held-out log loss or squared error.
///
/// They are scored on `test` if it is given, else by 5-fold cross-validation, or from 2,000 rows on one 20% split.
/// A model that cannot be fitted is listed with its error; only if none can is that an error here.
pub fn compare(
    table: &Table,
    test: Option<&Table>,
    spec: &Spec,
    progress: &dyn Progress,
) -> Result<Comparison, Error> {
    spec.validate_compare(test.is_some())?;
    with_threads(spec.threads, || {
        let (sample, candidates) = (Sample::new(table, spec)?, spec.candidates());
        spec.check_encoding(&sample.encoding, &candidates)?;
        let test = test.map(|test| sample.test_rows(test)).transpose()?;
        extras::check(&sample, test.as_ref(), spec)?;

        let specs: Vec<Spec> =
            candidates.into_iter().map(|candidate| spec.narrowed(candidate)).collect();
        let mut contest = match &test {
            Some(test) => on_test_rows(&sample, test, spec, &specs, progress)?,
            None => in_folds(&sample, spec, &specs, progress)?,
        };
        if contest.runs.iter().all(Result::is_err) {
            contest.runs.remove(0)?;
        }
        let held_out = HeldOut {
            folds: contest.folds.as_deref(),
            test_to_train: contest.test_to_train,
            clusters: contest.clusters.as_deref(),
            weights: None,
        };
        let models = ranking::rank(contest.runs, &sample, &specs, held_out)?;
        let notes =
            [sample.notes(test.as_ref()), contest.notes, ranking::notes(&models, spec)].concat();
        let metric = if sample.family().classes().is_some() { "log_loss" } else { "mse" };
        Ok(Comparison { models, metric, validation: contest.validation, notes })
    })
}

fn on_test_rows(
    sample: &Sample,
    test: &Rows,
    spec: &Spec,
    specs: &[Spec],
    progress: &dyn Progress,
) -> Result<Contest, Error> {
    let cluster = spec.inference.cluster.as_deref();
    let clusters = cluster
        .map(|name| test.groups(name))
        .transpose()
        .map_err(|cause| Error::InTest { cause })?;
    progress.start("fitting models", Some(specs.len() as u64));
    Ok(Contest {
        runs: run_in_turn(specs, progress, |spec| run_in_full(spec, sample, test)),
        validation: Validation { kind: "test", folds: 1, column: cluster.map(str::to_owned) },
        folds: None,
        test_to_train: 0.0,
        clusters: clusters.map(|groups| groups.codes),
        notes: Vec::new(),
    })
}

fn in_folds(
    sample: &Sample,
    spec: &Spec,
    specs: &[Spec],
    progress: &dyn Progress,
) -> Result<Contest, Error> {
    let plan = Plan::by_size(sample, spec)?;
    let is_split = plan.folds.len() == 1;
    progress.start(
        "fitting models",
        Some((specs.len() * (plan.folds.len() + usize::from(!is_split))) as u64),
    );
    let outcomes = plan.run(specs, progress, if is_split { run_in_full } else { run_briefly })?;
    let wholes = run_in_turn(if is_split { &[] } else { specs }, progress, |spec| {
        fit_to_all_rows(spec, sample)
    });
    let unscored: Vec<&Skipped> = outcomes.iter().flat_map(|outcome| &outcome.unscored).collect();
    let rows_unscored = unscored.len();
    let decided = decisions::note(sample, outcomes.iter().map(|outcome| &outcome.decisions));
    let notes = decided.into_iter().chain(unscored_note(&unscored, sample)).collect();
    let folds = (!is_split).then(|| by_scored_row(&outcomes, |fold, _| fold as u32));
    let groups =
        spec.inference.cluster.as_ref().map(|name| sample.rows.groups(name)).transpose()?;
    let clusters = groups.map(|groups| by_scored_row(&outcomes, |_, row| groups.codes[row]));

    let mut wholes = wholes.into_iter();
    let pool = |(folds, spec): (Result<Vec<Run>, Error>, &Spec)| {
        let whole = wholes.next().flatten();
        let mut run =
            if is_split { folds?.remove(0) } else { pooling::pool(folds?, whole, sample, spec)? };
        run.summary.rows_read = sample.rows.table.rows();
        run.summary.rows_unscored = Some(rows_unscored);
        Ok(run)
    };
    let runs = by_job(outcomes, specs.len()).into_iter().zip(specs).map(pool).collect();
    let test_to_train = evaluate::test_to_train(&plan.folds);
    Ok(Contest { runs, validation: plan.validation, folds, test_to_train, clusters, notes })
}

/// A value for each scored row, from its fold and its row in the sample.
fn by_scored_row(outcomes: &[Outcome<Run>], value: impl Fn(usize, usize) -> u32) -> Vec<u32> {
    let rows = outcomes
        .iter()
        .enumerate()
        .flat_map(|(fold, outcome)| outcome.scored.iter().map(move |&row| (fold, row)));
    rows.map(|(fold, row)| value(fold, row)).collect()
}

fn run_in_full(spec: &Spec, train: &Sample, test: &Rows) -> Result<Run, Error> {
    let (Learnt { summary, .. }, scored) =
        assess(train, Some(test), spec, Effort::Compared, &Silent)?;
    Ok(Run { summary, scored: scored.expect("test rows were given") })
}

fn run_briefly(spec: &Spec, train: &Sample, test: &Rows) -> Result<Run, Error> {
    let Learnt { predictor, summary } = learn(train, &spec.for_folds(), Effort::Fold, &Silent)?;
    let scored = Scored::held_out(&predictor, test.data(), train.family(), spec.inference.level);
    Ok(Run { summary: FitSummary { draws: None, ..summary }, scored })
}

/// Folds give no single set of coefficients or extras, so a model that has any is fitted once more.
fn fit_to_all_rows(spec: &Spec, sample: &Sample) -> Option<Result<FitSummary, Error>> {
    let spec = Spec { extras: Extras { plots: false, ..spec.extras.clone() }, ..spec.clone() };
    let is_needed = spec.model == ModelKind::Glm || spec.extras != Extras::default();
    is_needed.then(|| Ok(assess(sample, None, &spec, Effort::Compared, &Silent)?.0.summary))
}

fn unscored_note(unscored: &[&Skipped], sample: &Sample) -> Option<Note> {
    let first = unscored.iter().min_by_key(|skipped| skipped.row)?;
    let row = sample.rows.table.row_number(sample.rows.encoded.rows[first.row]);
    let message = format!(
        "{} of the held-out rows could not be scored and are left out for every model alike. In row {row}, {}.",
        unscored.len(),
        first.reason
    );
    Some(Note::new("rows_unscored", message))
}
