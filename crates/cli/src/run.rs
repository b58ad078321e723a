//! Carries out a plan.

use bifocal::{Fit, Progress};
use report::Report;

use crate::error::Error;
use crate::input::{self, Tables};
use crate::output;
use crate::plan::{Plan, Task};
use crate::progress::Bar;
use crate::provenance::provenance;
use crate::save::save;

/// How a run that printed its result ended.
pub(crate) enum Outcome {
    Done,
    FailedChecks,
}

pub(crate) fn run(plan: &Plan) -> Result<Outcome, Error> {
    bifocal::with_threads(plan.threads, || Ok(work(plan)))?
}

fn work(plan: &Plan) -> Result<Outcome, Error> {
    let bar = Bar::new(plan.shows_progress);
    bar.start("reading", None);
    let Tables { data, test, checksums, seconds } = input::read(&plan.files)?;
    let deliver = |report: Report, seed: Option<u64>, fit: Option<&Fit>| {
        bar.clear();
        // Files come first, so that a pager cannot hold them up; failing to write one loses no result.
        let mut written = String::new();
        let saved = save(&plan.files, report, &provenance(seed, checksums), fit, &mut written);
        let printed = output::print(report, plan.format);
        if !plan.is_quiet {
            output::to_stderr(&written);
        }
        printed.and(saved)
    };
    let converged = match &plan.task {
        Task::Explore(spec) => {
            deliver(Report::Exploration(&bifocal::explore(&data, spec)?), None, None)?;
            true
        }
        Task::Fit(spec) => {
            let mut fit = bifocal::fit(&data, test.as_ref(), spec, &bar)?;
            fit.summary.seconds.read += seconds;
            deliver(Report::Fit(&fit.summary), Some(spec.seed), Some(&fit))?;
            fit.summary.diagnostics.converged
        }
        Task::Compare(spec) => {
            let mut comparison = bifocal::compare(&data, test.as_ref(), spec, &bar)?;
            comparison.models.iter_mut().for_each(|entry| entry.summary.seconds.read += seconds);
            deliver(Report::Comparison(&comparison), Some(spec.seed), None)?;
            true
        }
        Task::Predict { model, level, threshold } => {
            deliver(
                Report::Predictions(&model.predict_with(&data, *level, *threshold)?),
                None,
                None,
            )?;
            true
        }
        Task::Diagnose { level } => {
            let diagnosis = bifocal::diagnose(&data, *level)?;
            deliver(Report::Diagnosis(&diagnosis), None, None)?;
            diagnosis.diagnostics.converged
        }
    };
    Ok(if converged { Outcome::Done } else { Outcome::FailedChecks })
}
