//! Telling row indices and keys from measurements. Neither a name nor uniqueness is enough alone.

use std::ops::Range;

use super::rows::Rows;
use crate::{Column, Text, Values};

/// Last words of a key's name.
const KEY_WORDS: &str = "id key uid uuid guid pk idx no nr num number";
/// Whole names of keys, alone or with `id` run on.
const KEY_NAMES: &str = "index row rowname rownames rownum obs observation record case seq serial subject patient \
    participant respondent person customer client user account member employee student order transaction passenger item";
/// Names under which 1, 2, 3... is a real predictor.
const SERIES_WORDS: &str = "x t time day days week weeks month months year years period quarter hour hours minute \
    minutes second seconds trend age dose step trial rank size level degree distance depth temperature";

/// Words in the name of a column of dates.
const DATE_WORDS: &str = "date datum fecha dob birthday birthdate datetime timestamp";
/// A spreadsheet's serial numbers for the years 1920 to 2059.
const SERIAL_DATES: Range<f64> = 7306.0..58_441.0;

/// Counting the rows is chance in a shorter table, unless the name agrees.
const LONG: usize = 30;

/// Lower-case words, split at punctuation and at the humps of camel case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (previous, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((previous.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether the name says that the column identifies something.
pub(super) fn is_key_name(name: &str) -> bool {
    match words(name).as_slice() {
        [only] if is_in(KEY_NAMES, only.strip_suffix("id").unwrap_or(only)) => true,
        [first, _, ..] if first == "id" => true,
        [first, last] if first == "row" && last == "index" => true,
        [.., last] => is_in(KEY_WORDS, last),
        [] => false,
    }
}

/// Whether a column's values tell nearly all of its rows apart.
pub(super) fn names_rows(column: &Column, used: &Rows) -> bool {
    match &column.values {
        Values::Numbers(numbers) => is_numeric_key(column, numbers, used),
        Values::Text(text) => 10 * text.levels().len() >= 9 * column.rows(),
    }
}

/// Whether numbers only identify their rows.
pub(super) fn is_numeric_key(column: &Column, numbers: &[f64], used: &Rows) -> bool {
    let (name, rows, headerless) = (&column.name, numbers.len(), used.table.headerless);
    // A table of frequencies has one row for each value of a predictor.
    let is_weighted = used.weights.is_some();
    let is_named = !headerless && (column.is_unnamed() || is_key_name(name));
    // R calls an unnamed first column X.
    let is_series =
        !headerless && name != "X" && words(name).iter().any(|word| is_in(SERIES_WORDS, word));
    if column.rows_counted > 0
        && (is_named || (column.rows_counted >= LONG && !is_series && !is_weighted))
    {
        return true;
    }
    let is_first_unnamed = headerless && used.table.columns()[0].name == *name;
    if !(is_named || is_first_unnamed) || numbers.iter().any(|x| !x.is_nan() && x.fract() != 0.0) {
        return false;
    }
    if !is_named {
        // What is left of an index once some rows have been split off.
        return rows >= LONG
            && numbers.is_sorted_by(|a, b| a < b)
            && numbers[rows - 1] <= 2.0 * rows as f64;
    }
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let present = sorted.len();
    sorted.dedup();
    present >= 5 && 10 * sorted.len() >= 9 * present
}

/// Whether numbers are dates that a spreadsheet saved without their format, by their name and their range.
pub(super) fn are_serial_dates(name: &str, numbers: &[f64]) -> bool {
    let words = words(name);
    // In `sales_to_date` the word only says when.
    let is_named = words.iter().any(|word| is_in(DATE_WORDS, word))
        && !words.iter().any(|word| is_in("to at on by since per", word));
    is_named && numbers.iter().all(|x| x.is_nan() || SERIAL_DATES.contains(x))
}

/// Whether so many labels occur once that new rows would often bring unseen ones (the Good-Turing estimate).
pub(super) fn is_text_key(text: &Text, weights: Option<&[f64]>) -> bool {
    let totals = text.totals(weights);
    let single =
        totals.iter().filter(|&&total| total == 1.0).count() as f64 / totals.iter().sum::<f64>();
    match totals.len() {
        0..5 => false,
        5..=20 => single > 0.8,
        _ => single > 0.2,
    }
}
