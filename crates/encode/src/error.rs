//! Why a table cannot be encoded.

use std::ops::Range;

use crate::note::{list, quoted};

/// Why a table cannot be encoded. Rows and columns are counted from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants and their fields")]
pub enum Error {
    #[error("there is no column '{name}'; {}", offer(nearest.as_deref(), names))]
    UnknownColumn { name: String, nearest: Option<String>, names: Vec<String> },
    #[error("columns {first} and {second} are both named '{name}'; rename one")]
    DuplicateName { name: String, first: usize, second: usize },
    #[error("column '{column}' has {rows} rows, but the table has {expected}")]
    Length { column: String, rows: usize, expected: usize },
    #[error("too many {what}: {count}, and the limit is {limit}")]
    Limit { what: String, count: usize, limit: usize },
    #[error("column '{column}' holds '{value}' in row {row}, {why}")]
    BadValue { column: String, row: usize, value: String, why: String },
    #[error(
        "the dates in '{column}' are ambiguous: '{value}' may be day first or month first; write them year first, as in 2024-01-31"
    )]
    AmbiguousDates { column: String, value: String },
    #[error("no target is named; give --target, or a --formula with a left side")]
    NoTarget,
    #[error("column '{column}' cannot be both {first} and {second}")]
    Conflict { column: String, first: &'static str, second: &'static str },
    #[error("no row has a value for the target '{column}'")]
    NoRows { column: String },
    #[error("the target '{column}' is '{value}' in every row, and a fit needs at least two values")]
    ConstantTarget { column: String, value: String },
    #[error("there is no family '{name}'; the families are {}", list(likelihood::Family::NAMES))]
    UnknownFamily { name: String },
    #[error("{flag} needs a target with two values, but '{column}' has {values}")]
    NotBinary { flag: &'static str, column: String, values: usize },
    #[error("{what} cannot be used with the {family} family")]
    WrongFamily { what: &'static str, family: &'static str },
    #[error(
        "--positive '{label}' does not occur in '{column}', whose labels are {}",
        quoted(labels)
    )]
    UnknownPositive { label: String, column: String, labels: Vec<String> },
    #[error(
        "dropping rows with gaps would leave {left} of {rows} rows (gaps by column: {}); {}",
        by_column(gaps),
        remedy(*can_impute)
    )]
    MostRowsIncomplete { left: usize, rows: usize, gaps: Vec<(String, usize)>, can_impute: bool },
    #[error(
        "dropping rows with gaps would remove every row of class '{class}' (gaps by column: {}); {}",
        by_column(gaps),
        remedy(*can_impute)
    )]
    ClassIncomplete { class: String, gaps: Vec<(String, usize)>, can_impute: bool },
    #[error("no column is left to predict from{}", why_none(set_aside))]
    NoPredictors { set_aside: Vec<String> },
    /// `span` counts the bytes of `formula`.
    #[error("in --formula, {problem}\n  {}\n  {}", formula.replace(char::is_control, " "), pointer(formula, span))]
    Formula { formula: String, span: Range<usize>, problem: String },
}

impl Error {
    pub(crate) fn check_limit(what: &str, count: usize, limit: usize) -> Result<(), Self> {
        if count > limit {
            Err(Self::Limit { what: what.to_owned(), count, limit })
        } else {
            Ok(())
        }
    }
}

fn offer(nearest: Option<&str>, names: &[String]) -> String {
    nearest.map_or_else(
        || format!("the columns are {}", quoted(names)),
        |name| format!("did you mean '{name}'?"),
    )
}

fn remedy(can_impute: bool) -> &'static str {
    if can_impute {
        "use --missing impute, or --drop those columns"
    } else {
        "a gap in --cluster or --time cannot be filled, so complete that column or leave out the flag"
    }
}

fn why_none(set_aside: &[String]) -> String {
    match set_aside {
        [] => String::new(),
        _ => format!(
            "; set aside as keys, dates, constant or mostly empty: {} (--keep overrides that)",
            quoted(set_aside)
        ),
    }
}

pub(crate) fn by_column(gaps: &[(String, usize)]) -> String {
    list(gaps.iter().map(|(column, count)| format!("'{column}' {count}")))
}

fn pointer(formula: &str, span: &Range<usize>) -> String {
    let width = |range| formula.get(range).map_or(0, |text: &str| text.chars().count());
    " ".repeat(width(0..span.start)) + &"^".repeat(width(span.clone()).max(1))
}
