//! Which spellings mean the same label.

use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use crate::{Decimal, Text, cell};

/// The level that stands for gaps.
pub(crate) const GAP_LEVEL: &str = "(missing)";

/// Whether a label says yes or no.
pub(crate) fn truth(label: &str) -> Option<bool> {
    match fold(label).to_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "1" | "1.0" | "ja" | "oui" | "si" | "sí" | "sim" | "wahr"
        | "vrai" => Some(true),
        "no" | "n" | "false" | "f" | "0" | "0.0" | "nein" | "nee" | "non" | "não" | "falsch"
        | "faux" => Some(false),
        _ => None,
    }
}

/// Whether the labels all say yes or no, and both occur. Y, N, T and F together are more likely four codes.
fn are_yes_and_no(labels: &[String]) -> bool {
    let labels = || labels.iter().filter(|label| *label != GAP_LEVEL);
    let has = |letters: [&str; 2]| {
        labels().any(|label| letters.iter().any(|letter| label.eq_ignore_ascii_case(letter)))
    };
    labels().all(|label| truth(label).is_some())
        && [true, false].iter().all(|&answer| labels().any(|label| truth(label) == Some(answer)))
        && !(has(["y", "n"]) && has(["t", "f"]))
}

/// A label in one Unicode form, with plain apostrophes and spaces and no final full stop.
/// It is in lower case unless it is a code, or as short as the genotypes `Aa` and `aa`.
fn fold(label: &str) -> String {
    let label = label.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(label);
    let label: String = label.nfkc().map(|c| if c == '\u{2019}' { '\'' } else { c }).collect();
    let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_word = label.chars().count() >= 3 && !label.contains(|c: char| c.is_ascii_digit());
    if is_word { label.to_lowercase() } else { label }
}

/// What a label shares with its other spellings.
fn key(label: &str, yes_and_no: bool) -> String {
    yes_and_no
        .then(|| truth(label))
        .flatten()
        .map_or_else(|| fold(label), |answer| answer.to_string())
}

/// One label for each meaning, in byte order: its most frequent spelling.
pub(crate) fn merged(text: &Text, weights: Option<&[f64]>) -> Vec<String> {
    let yes_and_no = are_yes_and_no(text.levels());
    let mut best: BTreeMap<String, (f64, &String)> = BTreeMap::new();
    for (label, total) in text.levels().iter().zip(text.totals(weights)) {
        let entry = best.entry(key(label, yes_and_no)).or_insert((total, label));
        if total > entry.0 {
            *entry = (total, label);
        }
    }
    let mut labels: Vec<String> = best.into_values().map(|(_, label)| label.clone()).collect();
    labels.sort_unstable();
    labels
}

/// Puts labels that are all numbers in numeric order, and leaves others as they are.
pub(crate) fn sort_numerically(labels: &mut [String]) {
    let number = |label: &String| cell::number(label, Decimal::Point);
    if labels.iter().all(|label| number(label).is_some()) {
        labels
            .sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal));
    }
}

/// Finds a label among known levels: exactly, or else as another spelling of just one of them.
pub(crate) struct Matcher<'a> {
    exact: HashMap<&'a str, u32>,
    by_key: HashMap<String, Option<u32>>,
    yes_and_no: bool,
    by_value: bool,
}

impl<'a> Matcher<'a> {
    /// With `from_numbers`, the labels to be found were numbers, so 2 may stand for the level `02`.
    pub(crate) fn new(levels: &'a [String], from_numbers: bool) -> Self {
        let was_number =
            |level: &String| level == GAP_LEVEL || value(level).as_ref() == Some(level);
        let mut matcher = Self {
            exact: levels.iter().map(String::as_str).zip(0..).collect(),
            by_key: HashMap::new(),
            yes_and_no: are_yes_and_no(levels),
            by_value: from_numbers || levels.iter().all(was_number),
        };
        for (level, code) in levels.iter().zip(0..) {
            let key = matcher.key(level);
            matcher.by_key.entry(key).and_modify(|only| *only = None).or_insert(Some(code));
        }
        matcher
    }

    pub(crate) fn find(&self, label: &str) -> Option<u32> {
        self.exact.get(label).copied().or_else(|| *self.by_key.get(&self.key(label))?)
    }

    fn key(&self, label: &str) -> String {
        key(
            self.by_value.then(|| value(label)).flatten().as_deref().unwrap_or(label),
            self.yes_and_no,
        )
    }
}

/// The shortest spelling of a number that a float holds exactly.
fn value(label: &str) -> Option<String> {
    let number =
        cell::number(label, Decimal::Point).or_else(|| cell::number(label, Decimal::Comma))?;
    (number.abs() < 1e15).then(|| cell::format(number))
}

pub(crate) fn describe_match((label, level): (&String, &String)) -> String {
    format!("'{label}' as '{level}'")
}

/// The name that a mistyped one most likely meant.
pub(crate) fn nearest(name: &str, names: &[String]) -> Option<String> {
    let name = name.to_lowercase();
    let likeness = |other: &String| {
        let other = other.to_lowercase();
        let contains =
            name.len().min(other.len()) >= 3 && (other.contains(&name) || name.contains(&other));
        strsim::normalized_damerau_levenshtein(&name, &other) + if contains { 0.4 } else { 0.0 }
    };
    let scored =
        names.iter().rev().map(|other| (likeness(other), other)).filter(|&(score, _)| score >= 0.5);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other.clone())
}
