//! The one cross-validation loop, under comparisons, the lasso's penalty and a network's layout.

use encode::{Column, Skipped};
use evaluate::{Fold, Part};
use rayon::prelude::*;

use crate::compare::Decisions;
use crate::results::Validation;
use crate::sample::{Rows, Sample};
use crate::{Error, Progress, Spec, Table};

pub(crate) const DEFAULT_FOLDS: usize = 5;
/// From this many rows, one split scores a model about as surely as several folds.
const LARGE: usize = 2000;
/// Small folds cost little to hold, and several to a thread share the work out evenly.
const SMALL_FOLDS_PER_THREAD: usize = 5;
/// Every fold lists every row.
const MAX_FOLD_ROWS: usize = 1_000_000_000;

/// How a sample's rows are held out.
pub(crate) struct Plan<'a> {
    sample: &'a Sample,
    pub folds: Vec<Fold>,
    pub validation: Validation,
}

/// What came of one fold.
pub(crate) struct Outcome<R> {
    /// The sample's rows that the fold could score.
    pub scored: Vec<usize>,
    /// The held-out rows that it could not, as rows of the sample.
    pub unscored: Vec<Skipped>,
    pub decisions: Decisions,
    /// One result for each job.
    pub results: Vec<Result<R, Error>>,
}

impl<'a> Plan<'a> {
    /// The folds that were asked for; by default five, or one 20% split of a large table.
    pub(crate) fn by_size(sample: &'a Sample, spec: &Spec) -> Result<Self, Error> {
        let default = (sample.data().x.rows < LARGE).then_some(DEFAULT_FOLDS);
        Self::new(sample, spec, spec.validation.folds.or(default))
    }

    /// That many folds, or for `None` one 20% split.
    pub(crate) fn new(
        sample: &'a Sample,
        spec: &Spec,
        count: Option<usize>,
    ) -> Result<Self, Error> {
        let data = sample.data();
        Error::check_limit("rows in all folds", count.unwrap_or(1) * data.x.rows, MAX_FOLD_ROWS)?;
        let classes = sample.family().classes().map(|_| data.y.as_slice());
        let rows = evaluate::Rows { count: data.x.rows, classes, weights: data.weights.as_deref() };
        let (time, cluster) = (&spec.validation.time, &spec.inference.cluster);
        let mut folds = if let Some(time) = time {
            // Four forward folds cut time into fifths.
            rows.forwards(
                &sample.rows.pick(&sample.rows.table.times(time)?),
                count.unwrap_or(DEFAULT_FOLDS - 1),
            )?
        } else if let Some(cluster) = cluster {
            rows.grouped(
                &sample.rows.groups(cluster)?.codes,
                count.unwrap_or(DEFAULT_FOLDS),
                spec.seed,
            )?
        } else {
            count.map_or_else(
                || Ok(vec![rows.holdout(spec.seed)?]),
                |count| rows.stratified(count, spec.seed),
            )?
        };
        folds.drain(..folds.len() - count.unwrap_or(1));
        let kind = time.as_ref().map_or(count.map_or("split", |_| "folds"), |_| "forward");
        let validation =
            Validation { kind, folds: folds.len(), column: time.clone().or(cluster.clone()) };
        Ok(Self { sample, folds, validation })
    }

    /// Encodes each fold afresh and runs every job on its training and held-out rows.
    ///
    /// Folds run in parallel and jobs in turn, so that a waiting thread never takes up another
    /// job and charges its time to this one.
    pub(crate) fn run<J: Sync, R: Send>(
        &self,
        jobs: &[J],
        progress: &dyn Progress,
        work: impl Fn(&J, &Sample, &Rows) -> Result<R, Error> + Sync,
    ) -> Result<Vec<Outcome<R>>, Error> {
        let is_small = self.sample.data().x.rows < LARGE;
        let at_once =
            rayon::current_num_threads() * if is_small { SMALL_FOLDS_PER_THREAD } else { 1 };
        let numbered: Vec<_> = self.folds.iter().enumerate().collect();
        let mut outcomes: Vec<Outcome<R>> = Vec::new();
        for folds in numbered.chunks(at_once) {
            let locate = |index, error: Error| error.in_fold(index, self.folds.len());
            // Gathering every fold first makes the error, like any result, independent of the threads.
            let encoded: Vec<_> = folds
                .par_iter()
                .map(|&(index, fold)| {
                    Ok((index, self.encode(fold).map_err(|error| locate(index, error))?))
                })
                .collect();
            let encoded = encoded.into_iter().collect::<Result<Vec<_>, Error>>()?;
            outcomes.extend(encoded.iter().map(|(index, (train, test))| {
                let rows = &self.folds[*index].test.rows;
                let of_sample =
                    |skipped: &Skipped| Skipped { row: rows[skipped.row], ..skipped.clone() };
                Outcome {
                    scored: test.pick(rows),
                    unscored: test.encoded.skipped.iter().map(of_sample).collect(),
                    decisions: Decisions::of(train),
                    results: Vec::new(),
                }
            }));
            for job in jobs {
                let results = run_jobs(&encoded, progress, |(index, (train, test))| {
                    work(job, train, test).map_err(|error| locate(*index, error))
                });
                outcomes[folds[0].0..]
                    .iter_mut()
                    .zip(results)
                    .for_each(|(outcome, result)| outcome.results.push(result));
            }
        }
        match outcomes.iter().flat_map(|outcome| &outcome.unscored).next() {
            Some(first) if outcomes.iter().all(|outcome| outcome.scored.is_empty()) => {
                Err(Error::NoUsableRows {
                    table: "the held-out folds",
                    reason: format!("in the first, {}", first.reason),
                })
            }
            _ => Ok(outcomes),
        }
    }

    fn encode(&self, fold: &Fold) -> Result<(Sample, Rows), Error> {
        let train = self.sample.for_fold(self.table(&fold.train)?)?;
        let test = Rows::scorable(&train.encoding, self.table(&fold.test)?)?;
        Ok((train, test))
    }

    fn table(&self, part: &Part) -> Result<Table, Error> {
        let Rows { table, encoded } = &self.sample.rows;
        let table = table.take(&part.rows.iter().map(|&row| encoded.rows[row]).collect::<Vec<_>>());
        match (&self.sample.options.data.weights, &part.weights) {
            (Some(name), Some(weights)) => {
                Ok(table.with_column(Column::numbers(name, weights.clone()))?)
            }
            _ => Ok(table),
        }
    }
}

/// Runs the jobs in parallel, each a step of progress.
pub(crate) fn run_jobs<J: Sync, R: Send>(
    jobs: &[J],
    progress: &dyn Progress,
    work: impl Fn(&J) -> R + Sync,
) -> Vec<R> {
    let run = |job: &J| {
        let result = work(job);
        progress.advance(1);
        result
    };
    jobs.par_iter().with_max_len(1).map(run).collect()
}

/// Runs the jobs one after another, each a step of progress.
pub(crate) fn run_in_turn<J, R>(
    jobs: &[J],
    progress: &dyn Progress,
    work: impl Fn(&J) -> R,
) -> Vec<R> {
    jobs.iter().map(work).inspect(|_| progress.advance(1)).collect()
}

/// For each of `jobs` jobs, its result in every fold, or its first failure.
pub(crate) fn by_job<R>(outcomes: Vec<Outcome<R>>, jobs: usize) -> Vec<Result<Vec<R>, Error>> {
    let mut folds: Vec<_> =
        outcomes.into_iter().map(|outcome| outcome.results.into_iter()).collect();
    let mut next_job =
        || folds.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>().into_iter().collect();
    (0..jobs).map(|_| next_job()).collect()
}
