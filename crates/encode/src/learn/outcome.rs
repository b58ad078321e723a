//! The target's family, its classes, and which of them is positive.

use std::collections::HashSet;

use design::Dataset;
use likelihood::Family;

use super::rows::Rows;
use super::values::{check_finite, check_stray_text};
use crate::formula::{Formula, Response};
use crate::labels::{self, Matcher};
use crate::note::{count_rows, list};
use crate::target::Target;
use crate::variable::typed;
use crate::{Column, Error, Note, Options, Table, cell, limits};

/// Whole numbers with up to this many distinct values may be class codes.
const FEW_CODES: usize = 12;
/// The least of a column of counts is seldom above this.
const SMALL_COUNT: f64 = 10.0;
/// A class with fewer observations cannot be in every one of five folds.
const RARE: f64 = 5.0;

pub(super) fn learn(
    table: &Table,
    column: &Column,
    rows: &Rows,
    response: &Response,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Target, Error> {
    let is_exact = options.data.categorical.contains(&column.name);
    let written = rows.of(column);
    let column =
        if is_exact { written.clone().into_owned() } else { typed(&written, table.decimal) };
    check_finite(&column, rows)?;
    let codes = column.as_numbers().and_then(few_values);
    let asked = options.data.family.as_deref().map(|name| family_named(name, 2)).transpose()?;
    let has_classes = match asked {
        Some(family) => family.classes().is_some(),
        None => {
            is_exact || response.is_category || column.as_numbers().is_none() || codes == Some(2)
        }
    };
    if !is_exact && !response.is_category && asked.is_none_or(|family| family.classes().is_none()) {
        notes.extend(check_stray_text(&column, rows)?);
    }
    let (family, classes) = if has_classes {
        let classes = classes(&written, is_exact, rows, options)?;
        let default = if classes.len() == 2 {
            Family::Binomial
        } else {
            Family::Multinomial { classes: classes.len() }
        };
        let family = options
            .data
            .family
            .as_deref()
            .map_or(Ok(default), |name| family_named(name, classes.len()))?;
        if family.classes() != Some(classes.len()) {
            return Err(Error::NotBinary {
                flag: "--family binomial",
                column: column.name,
                values: classes.len(),
            });
        }
        (family, classes)
    } else {
        let family = asked.unwrap_or(Family::Gaussian);
        check_possible(&column, family, rows)?;
        (family, Vec::new())
    };
    let target = Target {
        label: response.label.clone(),
        expression: response.expression.clone(),
        family,
        classes,
    };
    let is_whole =
        column.as_numbers().is_some_and(|y| codes.is_some() && y.iter().all(|y| y.fract() == 0.0));
    notes.extend(describe(
        &target,
        codes.filter(|&codes| is_whole && asked.is_none() && 3 * codes <= rows.used.len()),
    ));
    if asked.is_none() && !has_classes && column.as_numbers().is_some_and(look_like_counts) {
        let message = format!(
            "'{}' is fitted as gaussian, but its values look like counts. If they are, use --family poisson.",
            target.label
        );
        notes.push(Note::new("counts", message));
    }
    Ok(target)
}

/// Whole numbers that reach zero, or that start near it and trail off to the right. Ages and prices do neither.
fn look_like_counts(y: &[f64]) -> bool {
    let (min, max) = y.iter().fold((f64::MAX, f64::MIN), |(min, max), &y| (min.min(y), max.max(y)));
    let mean = y.iter().sum::<f64>() / y.len() as f64;
    let is_skewed = (0.0..=SMALL_COUNT).contains(&min) && max - mean > 2.0 * (mean - min);
    (min == 0.0 || is_skewed) && y.iter().all(|y| y.fract() == 0.0)
}

fn family_named(name: &str, classes: usize) -> Result<Family, Error> {
    Family::named(name, classes).ok_or_else(|| Error::UnknownFamily { name: name.to_owned() })
}

/// The number of distinct values, if they are few.
fn few_values(numbers: &[f64]) -> Option<usize> {
    let mut seen = HashSet::new();
    numbers
        .iter()
        .all(|x| !seen.insert((x + 0.0).to_bits()) || seen.len() <= FEW_CODES)
        .then_some(seen.len())
}

fn check_possible(column: &Column, family: Family, rows: &Rows) -> Result<(), Error> {
    let problem = |position: usize| match column.as_numbers() {
        Some(y) => family.rejects(y[position]),
        None => cell::number(&column.cell(position), rows.table.decimal)
            .is_none()
            .then_some("the target must be a number"),
    };
    match (0..column.rows()).find_map(|position| Some((position, problem(position)?))) {
        Some((position, why)) => Err(rows.bad_value(
            column,
            position,
            format!("but with --family {} {why}", family.name()),
        )),
        None => Ok(()),
    }
}

/// The labels in sorted order, except that of two the positive one is second.
fn classes(
    column: &Column,
    is_exact: bool,
    rows: &Rows,
    options: &Options,
) -> Result<Vec<String>, Error> {
    let text = column.labels();
    let mut classes = if is_exact {
        text.levels().to_vec()
    } else {
        labels::merged(&text, rows.weights.as_deref())
    };
    Error::check_limit(
        &format!("classes in the target '{}'", column.name),
        classes.len(),
        limits::CLASSES,
    )?;
    labels::sort_numerically(&mut classes);
    let swap = match (classes.as_slice(), &options.data.positive) {
        ([only], _) => {
            return Err(Error::ConstantTarget { column: column.name.clone(), value: only.clone() });
        }
        ([_, _], Some(label)) => {
            let unknown = || Error::UnknownPositive {
                label: label.clone(),
                column: column.name.clone(),
                labels: classes.clone(),
            };
            Matcher::new(&classes, false).find(label).ok_or_else(unknown)? == 0
        }
        ([first, second], None) => says_yes(first, second) && !says_yes(second, first),
        _ => false,
    };
    if swap {
        classes.swap(0, 1);
    }
    Ok(classes)
}

/// A lone `1`, `T` or `Y` says yes only against a no: in 1 and 2, or T and W, it is just a code.
fn says_yes(label: &str, other: &str) -> bool {
    let is_word = label.len() > 2 && label.starts_with(char::is_alphabetic);
    labels::truth(label) == Some(true) && (is_word || labels::truth(other) == Some(false))
}

fn describe(target: &Target, codes: Option<usize>) -> Vec<Note> {
    let (name, family) = (&target.label, target.family.name());
    let note = match (target.classes.as_slice(), codes) {
        ([negative, positive], _) => Some(Note::new(
            "positive_label",
            format!(
                "'{name}' is {family}: coefficients, probabilities, precision and recall refer to '{positive}', against \
                 '{negative}'. --positive chooses the other label."
            ),
        )),
        (classes @ [baseline, ..], _) => Some(Note::new(
            "baseline_class",
            format!(
                "'{name}' is {family} with {} classes; a glm's coefficients are contrasts against '{baseline}'.",
                classes.len()
            ),
        )),
        ([], Some(codes)) => Some(Note::new(
            "class_codes",
            format!(
                "'{name}' is fitted as a number, but has only {codes} whole values. If they are class codes, use --family multinomial."
            ),
        )),
        ([], None) => None,
    };
    let transformed = target.expression.as_variable().is_none().then(|| {
        Note::new(
            "target_transformed",
            format!(
                "Predictions and scores are on the scale of {name}, the left side of --formula."
            ),
        )
    });
    note.into_iter().chain(transformed).collect()
}

/// Refuses the flags that this target cannot honour.
pub(super) fn check_flags(
    target: &Target,
    options: &Options,
    formula: &Formula,
) -> Result<(), Error> {
    let family = target.family.name();
    for (flag, is_given) in [
        ("--positive", options.data.positive.is_some()),
        ("--screen", options.data.screen.is_some()),
    ] {
        match target.classes.len() {
            0 if is_given => return Err(Error::WrongFamily { what: flag, family }),
            values @ 3.. if is_given => {
                return Err(Error::NotBinary { flag, column: target.label.clone(), values });
            }
            _ => {}
        }
    }
    if target.family.outputs() > 1 && !formula.offsets.is_empty() {
        return Err(Error::WrongFamily { what: "an offset", family });
    }
    Ok(())
}

/// Checks the outcome in the rows that are fitted, and notes their total weight and any rare class.
pub(super) fn review(
    target: &Target,
    data: &Dataset,
    options: &Options,
) -> Result<Vec<Note>, Error> {
    let first = *data.y.first().ok_or_else(|| Error::NoRows { column: target.label.clone() })?;
    if data.y.iter().all(|&y| y == first) {
        let value =
            target.classes.get(first as usize).cloned().unwrap_or_else(|| cell::format(first));
        return Err(Error::ConstantTarget { column: target.label.clone(), value });
    }
    let mut notes = Vec::new();
    if let Some(name) = &options.data.weights {
        let (rows, total) = (data.y.len(), data.total_weight());
        notes.push(Note::new(
            "weights",
            format!("By --weights '{name}', the {rows} rows used stand for {total} observations."),
        ));
    }
    let mut totals = vec![0.0; target.classes.len()];
    if !totals.is_empty() {
        data.y
            .iter()
            .enumerate()
            .for_each(|(row, &class)| totals[class as usize] += data.weight(row));
    }
    let rare = target.classes.iter().zip(totals).filter(|&(_, total)| total < RARE);
    let rare: Vec<String> = rare
        .map(|(class, total)| format!("'{class}' has {}", count_rows(total as usize)))
        .collect();
    if !rare.is_empty() {
        let message = format!(
            "In '{}', class {}: too few for its estimates and scores to be trusted.",
            target.label,
            list(rare)
        );
        notes.push(Note::new("rare_class", message));
    }
    Ok(notes)
}
