//! Flags resolved to one checked plan, so that a mistake costs no work.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bifocal::spec::{DataSpec, SpecError};
use bifocal::table::{self, Options};
use bifocal::{Method, Model, Spec};

use crate::args::{
    Cli, Command, CommonArgs, CompareArgs, DataArgs, DiagnoseArgs, ExploreArgs, FitArgs,
    FittingArgs, Format, PredictArgs,
};
use crate::error::Error;
use crate::input::{self, Input, Tables};

/// Everything that one run will do.
pub(crate) struct Plan {
    pub(crate) task: Task,
    pub(crate) files: Files,
    pub(crate) format: Format,
    /// 0 for one per core.
    pub(crate) threads: usize,
    pub(crate) shows_progress: bool,
    pub(crate) is_quiet: bool,
}

pub(crate) enum Task {
    Explore(Spec),
    Fit(Spec),
    Compare(Spec),
    Predict { model: Arc<Model>, level: Option<f64>, threshold: Option<f64> },
    Diagnose { level: f64 },
}

/// What a run reads and writes.
pub(crate) struct Files {
    pub(crate) data: Input,
    pub(crate) options: Options,
    pub(crate) test: Option<PathBuf>,
    /// The saved model that `predict` uses or `--prior-from` names.
    pub(crate) model: Option<PathBuf>,
    pub(crate) report: Option<PathBuf>,
    pub(crate) save: Option<PathBuf>,
    pub(crate) save_draws: Option<PathBuf>,
}

impl Plan {
    pub(crate) fn resolve(Cli { command, common }: Cli) -> Result<Self, Error> {
        let usual =
            if matches!(command, Command::Predict(_)) { Format::Csv } else { Format::Table };
        let (task, files) = match command {
            Command::Explore(args) => explore(*args)?,
            Command::Fit(args) => fit(*args, &common)?,
            Command::Compare(args) => compare(*args, &common)?,
            Command::Predict(args) => predict(args)?,
            Command::Diagnose(args) => diagnose(args),
        };
        files.check()?;
        Ok(Self {
            task,
            files,
            format: common.format.unwrap_or(usual),
            threads: common.threads.map_or(0, usize::from),
            // Log lines would tear a bar.
            shows_progress: !common.quiet && common.verbose == 0,
            is_quiet: common.quiet,
        })
    }
}

fn explore(ExploreArgs { table, data, file, page }: ExploreArgs) -> Result<(Task, Files), Error> {
    let files = Files { report: page.report, ..Files::reading(table.into(), file.into()) };
    let spec = Spec { data: data_spec(data, &files.data), ..Spec::default() };
    spec.validate_explore()?;
    Ok((Task::Explore(spec), files))
}

fn fit(args: FitArgs, common: &CommonArgs) -> Result<(Task, Files), Error> {
    let (spec, files) = fitting(args.fitting, common)?;
    let spec = spec.using(args.model, args.method);
    spec.validate_fit().map_err(|error| with_columns(error, &files))?;
    if args.save_draws.is_some() && spec.method() != Some(Method::Bayes) {
        let fits = spec.candidate().to_string();
        return Err(SpecError::NotHonoured {
            setting: "--save-draws",
            fits,
            needs: "--method bayes",
        }
        .into());
    }
    Ok((Task::Fit(spec), Files { save: args.save, save_draws: args.save_draws, ..files }))
}

fn compare(args: CompareArgs, common: &CommonArgs) -> Result<(Task, Files), Error> {
    let (mut spec, files) = fitting(args.fitting, common)?;
    spec.validation.models = args.models;
    spec.validate_compare(files.test.is_some()).map_err(|error| with_columns(error, &files))?;
    let tables = [
        ("--effects", spec.extras.effects),
        ("--audit", !spec.extras.audit.is_empty()),
        ("--term-tests", spec.inference.term_tests),
        ("--predictive-checks", spec.extras.predictive_checks),
    ];
    let has_no_room = common.format == Some(Format::Csv) && files.report.is_none();
    if let Some((first, _)) = tables.into_iter().find(|&(_, asked)| asked && has_no_room) {
        let reason =
            "a comparison's CSV has one row for each model, so use --format json or add --report";
        return Err(SpecError::Conflict { first, second: "--format csv", reason }.into());
    }
    Ok((Task::Compare(spec), files))
}

fn predict(
    PredictArgs { model: path, level, threshold, table, file }: PredictArgs,
) -> Result<(Task, Files), Error> {
    let model = Arc::new(Model::load(&path)?);
    let options = Options { like: Some(model.layout().clone()), ..file.into() };
    Ok((
        Task::Predict { model, level, threshold },
        Files { model: Some(path), ..Files::reading(table.into(), options) },
    ))
}

fn diagnose(DiagnoseArgs { draws, level, file, page }: DiagnoseArgs) -> (Task, Files) {
    (
        Task::Diagnose { level },
        Files { report: page.report, ..Files::reading(Input::File(draws), file.into()) },
    )
}

fn fitting(args: FittingArgs, common: &CommonArgs) -> Result<(Spec, Files), Error> {
    let FittingArgs { table, data, settings, file, page } = args;
    let (test, model) = (settings.test(), settings.prior_from());
    let mut files =
        Files { test, model, report: page.report, ..Files::reading(table.into(), file.into()) };
    let mut spec =
        Spec { data: data_spec(data, &files.data), seed: common.seed, ..settings.into_spec() };
    spec.extras.plots = files.report.is_some();
    spec.prior.from = files.model.as_ref().map(Model::load).transpose()?.map(Arc::new);
    files.options.like = spec.prior.from.as_ref().map(|earlier| earlier.layout().clone());
    Ok((spec, files))
}

/// Offers the table's columns to someone who named no target, if it can be read.
fn with_columns(error: SpecError, files: &Files) -> Error {
    match (error == SpecError::NoTarget).then(|| input::read(files)) {
        Some(Ok(Tables { data, .. })) => Error::NoTarget {
            columns: data.columns().iter().map(|column| column.name.clone()).collect(),
        },
        _ => error.into(),
    }
}

fn data_spec(args: DataArgs, input: &Input) -> DataSpec {
    let mut data = args.into();
    if let Input::Example(example) = input {
        example.complete(&mut data);
    }
    data
}

impl Files {
    fn reading(data: Input, options: Options) -> Self {
        Self { data, options, test: None, model: None, report: None, save: None, save_draws: None }
    }

    /// Every path that is read.
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        [self.data.path(), self.test.as_deref(), self.model.as_deref()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Every path that is written, with its flag.
    pub(crate) fn outputs(&self) -> Vec<(&'static str, &Path)> {
        let outputs = [
            ("--save", &self.save),
            ("--save-draws", &self.save_draws),
            ("--report", &self.report),
        ];
        outputs.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?))).collect()
    }

    fn check(&self) -> Result<(), Error> {
        let stdin = Some(Path::new("-"));
        if self.data.path() == stdin && self.test.as_deref() == stdin {
            return Err(Error::SharedStdin);
        }
        let (inputs, outputs) = (self.inputs(), self.outputs());
        for (position, &(second, path)) in outputs.iter().enumerate() {
            table::check_destination(path, &inputs)?;
            if let Some(&(first, _)) =
                outputs[..position].iter().find(|(_, other)| place(other) == place(path))
            {
                return Err(Error::SharedOutput { first, second, path: path.into() });
            }
        }
        Ok(())
    }
}

/// Where a write to `path` would land, whether or not the file exists yet.
fn place(path: &Path) -> PathBuf {
    let in_folder =
        || Some(Path::new(".").join(path).parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}
