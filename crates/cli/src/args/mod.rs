//! The commands and their flags. Doc comments here are the text of `--help`.

mod data;
mod model;
mod values;

use std::path::PathBuf;

use bifocal::spec::{Candidate, DEFAULT_LEVEL, DEFAULT_SEED};
use bifocal::{Method, ModelKind};
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, value_parser};

pub(crate) use data::{DataArgs, FileArgs, TableArgs};
pub(crate) use model::ModelArgs;
use values::choice;

const OVERVIEW: &str = "\
Examples:
  bifocal compare --example titanic                  Which model predicts best? Needs no file
  bifocal explore sales.csv --target churned         What is in the table?
  bifocal fit sales.csv --target churned             Coefficients, intervals and scores
  bifocal fit sales.csv --target churned --method bayes --report fit.html --save churn.model
  bifocal predict churn.model new.csv > predictions.csv

Each command lists its own flags: bifocal fit --help

Exit codes: 0 done, 1 bad input, 2 bad usage, 3 a result was printed but failed its convergence checks";

const EXPLORE_EXAMPLES: &str = "\
Examples:
  bifocal explore --example titanic
  bifocal explore sales.csv --target churned --report sales.html";

const FIT_EXAMPLES: &str = "\
Examples:
  bifocal fit --example titanic --method bayes --effects --report titanic.html
  bifocal fit --example titanic --audit sex
  bifocal fit --example diabetes --formula 'progression ~ bmi + poly(bp, 2) + sex' --se hc3
  bifocal fit --example warpbreaks --profile --term-tests
  bifocal fit --example iris --model mlp --hidden 4 --hidden 8,8 --save iris.model

A flag that the chosen fit cannot honour is an error.";

const COMPARE_EXAMPLES: &str = "\
Examples:
  bifocal compare --example titanic --report titanic.html
  bifocal compare --example diabetes --models glm:mle,glm:lasso,forest --folds 10
  bifocal compare visits.csv --target relapsed --cluster patient

Each flag applies to the models that can honour it, and is an error if none can.";

const PREDICT_EXAMPLES: &str = "\
Examples:
  bifocal fit --example iris --method bayes --save iris.model
  bifocal predict iris.model --example iris > predictions.csv

Columns are matched by name, and a key column is carried through.
A row with a gap or an unseen level gets a reason in place of a prediction.";

const DIAGNOSE_EXAMPLES: &str = "\
Examples:
  bifocal fit --example diabetes --method bayes --save-draws draws.csv
  bifocal diagnose draws.csv --report draws.html";

/// Regression and neural networks for a table, frequentist and Bayesian, with how far to trust each
#[derive(Debug, Parser)]
#[command(name = "bifocal", version, after_help = OVERVIEW, arg_required_else_help = true, max_term_width = 120)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) common: CommonArgs,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Summarise a table's columns, and with --target say what a fit would make of them
    #[command(after_help = EXPLORE_EXAMPLES, arg_required_else_help = true)]
    Explore(Box<ExploreArgs>),
    /// Fit one model: its estimates, intervals, scores and checks
    #[command(after_help = FIT_EXAMPLES, arg_required_else_help = true, allow_negative_numbers = true)]
    Fit(Box<FitArgs>),
    /// Score several models on the same held-out rows, and rank them
    #[command(after_help = COMPARE_EXAMPLES, arg_required_else_help = true, allow_negative_numbers = true)]
    Compare(Box<CompareArgs>),
    /// Predict new rows with a model saved by fit --save
    #[command(after_help = PREDICT_EXAMPLES, arg_required_else_help = true)]
    #[command(override_usage = "bifocal predict [OPTIONS] <MODEL> <DATA|--example <NAME>>")]
    Predict(PredictArgs),
    /// Check that a table of MCMC draws, from any sampler, has converged
    #[command(after_help = DIAGNOSE_EXAMPLES, arg_required_else_help = true)]
    Diagnose(DiagnoseArgs),
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output and run", next_display_order = 100)]
pub(crate) struct CommonArgs {
    /// How to print the results [default: table, and csv for predict]
    #[arg(long, global = true)]
    pub(crate) format: Option<Format>,
    /// The source of all randomness: one seed gives one result
    #[arg(long, global = true, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub(crate) seed: u64,
    /// Threads to use, which never changes a result [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Show no progress, logs or names of files written
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub(crate) quiet: bool,
    /// Log each stage to standard error; twice for more detail
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub(crate) verbose: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Table,
    Json,
    Csv,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output and run")]
pub(crate) struct ReportArgs {
    /// Also write one offline HTML page with the verdict, tables and plots. For a glm, fit shows both
    /// frequentist and Bayesian intervals there
    #[arg(long, value_name = "FILE.html")]
    pub(crate) report: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct ExploreArgs {
    #[command(flatten)]
    pub(crate) table: TableArgs,
    #[command(flatten)]
    pub(crate) data: DataArgs,
    #[command(flatten)]
    pub(crate) file: FileArgs,
    #[command(flatten)]
    pub(crate) page: ReportArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "What to fit")]
pub(crate) struct FitArgs {
    /// glm is regression, mlp a neural network; the rest are baselines: one-vs-rest logistic and trees
    #[arg(long, default_value_t, value_parser = choice::<ModelKind>(ModelKind::NAMES))]
    pub(crate) model: ModelKind,
    /// Maximum likelihood, the lasso, the posterior's mode or its draws [default: mle, and map for mlp]
    #[arg(long, value_parser = choice::<Method>(Method::NAMES))]
    pub(crate) method: Option<Method>,
    /// Save the model, for predict and --prior-from
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Save a posterior's draws as .csv, .csv.gz or .parquet
    #[arg(long, value_name = "FILE")]
    pub(crate) save_draws: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) fitting: FittingArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "What to fit")]
pub(crate) struct CompareArgs {
    /// Any of glm:mle|lasso|map|bayes, mlp:mle|map|bayes, ovr, forest, boost and constant
    /// [default: constant,glm:mle,glm:bayes,mlp:map,mlp:bayes,boost]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub(crate) models: Vec<Candidate>,
    #[command(flatten)]
    pub(crate) fitting: FittingArgs,
}

// What `fit` and `compare` share.
#[derive(Debug, Args)]
pub(crate) struct FittingArgs {
    #[command(flatten)]
    pub(crate) table: TableArgs,
    #[command(flatten)]
    pub(crate) data: DataArgs,
    #[command(flatten)]
    pub(crate) settings: ModelArgs,
    #[command(flatten)]
    pub(crate) file: FileArgs,
    #[command(flatten)]
    pub(crate) page: ReportArgs,
}

#[derive(Debug, Args)]
pub(crate) struct PredictArgs {
    /// A file written by fit --save
    pub(crate) model: PathBuf,
    /// The coverage of the intervals [default: the fit's]
    #[arg(long, value_name = "P")]
    pub(crate) level: Option<f64>,
    /// Predict the positive label above this probability [default: the fit's]
    #[arg(long, value_name = "P")]
    pub(crate) threshold: Option<f64>,
    #[command(flatten)]
    pub(crate) table: TableArgs,
    #[command(flatten)]
    pub(crate) file: FileArgs,
}

#[derive(Debug, Args)]
pub(crate) struct DiagnoseArgs {
    /// A table with a .chain or chain column and one column per variable; - reads standard input
    pub(crate) draws: PathBuf,
    /// The coverage of the intervals
    #[arg(long, value_name = "P", default_value_t = DEFAULT_LEVEL)]
    pub(crate) level: f64,
    #[command(flatten)]
    pub(crate) file: FileArgs,
    #[command(flatten)]
    pub(crate) page: ReportArgs,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        crate::command().debug_assert();
    }

    #[test]
    fn help_names_the_default_models() {
        let defaults: Vec<_> = Candidate::DEFAULTS.iter().map(Candidate::to_string).collect();
        let command = crate::command();
        let models = command
            .find_subcommand("compare")
            .unwrap()
            .get_arguments()
            .find(|arg| arg.get_id() == "models");
        assert!(models.unwrap().get_help().unwrap().to_string().contains(&defaults.join(",")));
    }
}
