//! Flags that say where the table is, how to read it and what to make of its columns.

use std::path::PathBuf;

use bifocal::Family;
use bifocal::spec::{DataSpec, Missing};
use bifocal::table::{Decimal, Options};
use clap::Args;
use clap::builder::BoolishValueParser;

use super::values::{self, Names, choice};
use crate::examples::Example;

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub(crate) struct TableArgs {
    /// The table: CSV, TSV or similar text, gzip, Parquet or xlsx; - reads standard input
    #[arg(value_name = "DATA", help_heading = None)]
    pub(crate) path: Option<PathBuf>,
    /// A built-in table, with its usual target, in place of DATA
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    pub(crate) example: Option<Example>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Data")]
pub(crate) struct DataArgs {
    /// The column to predict
    #[arg(short, long, value_name = "COL")]
    target: Option<String>,
    /// Terms in R's style, such as 'y ~ a * b + log(c) + poly(d, 2) + ns(e, 3)' [default: every usable column]
    #[arg(long)]
    formula: Option<String>,
    /// Two classes, many classes, a number or a count [default: from the target's values; counts need poisson]
    #[arg(long, value_parser = choice::<String>(Family::NAMES))]
    family: Option<String>,
    /// The class that coefficients and probabilities refer to [default: the true-like label, or the last]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Columns to leave out, separated by commas; put a name that holds a comma in double quotes
    #[arg(long, value_name = "COLS")]
    drop: Vec<Names>,
    /// Columns to use although they look like keys or dates, or are mostly empty
    #[arg(long, value_name = "COLS")]
    keep: Vec<Names>,
    /// Numeric columns to read as categories
    #[arg(long, value_name = "COLS")]
    categorical: Vec<Names>,
    /// Drop rows that have gaps, or fill gaps with the training median or a level of their own
    #[arg(long, value_name = "HOW", default_value = "drop", value_parser = values::missing())]
    missing: Missing,
    /// A column of whole numbers: how many observations each row stands for. Not for survey weights
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    /// Keep only the 0/1 predictors present in more than N positive training rows
    #[arg(long, value_name = "N")]
    screen: Option<usize>,
    /// Fit without an intercept, and so without centring
    #[arg(long)]
    no_intercept: bool,
}

impl From<DataArgs> for DataSpec {
    fn from(args: DataArgs) -> Self {
        Self {
            target: args.target,
            family: args.family,
            positive: args.positive,
            drop: Names::flatten(args.drop),
            keep: Names::flatten(args.keep),
            categorical: Names::flatten(args.categorical),
            missing: args.missing,
            weights: args.weights,
            formula: args.formula,
            screen: args.screen,
            no_intercept: args.no_intercept,
        }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "File (needed only where a file is ambiguous)")]
pub(crate) struct FileArgs {
    /// The character between fields, or one of comma, semicolon, tab and space
    #[arg(long, value_name = "CHAR", value_parser = values::separator)]
    separator: Option<u8>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK", value_parser = values::decimal)]
    decimal: Option<Decimal>,
    /// Whether the first row holds the column names
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(num_args = 0..=1, default_missing_value = "yes")]
    header: Option<bool>,
    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
}

impl From<FileArgs> for Options {
    fn from(FileArgs { separator, decimal, header, skip }: FileArgs) -> Self {
        Self { separator, decimal, header, skip, ..Self::default() }
    }
}
