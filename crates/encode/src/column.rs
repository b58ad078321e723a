//! One named column of numbers or text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use design::pick;

use crate::cell;

/// A named column. Cloning shares its values.
#[derive(Clone, Debug)]
pub struct Column {
    /// The name, unique in its table.
    pub name: String,
    /// The value in each row.
    pub values: Values,
    /// n if the whole column holds each of 1..n (or 0..n-1) once, which a fold's rows no longer show; else 0.
    pub(crate) rows_counted: usize,
}

/// The values of a column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Numbers, with NaN for a gap. Infinities are kept, and refused only where they would be used.
    Numbers(Arc<Vec<f64>>),
    /// Labels.
    Text(Text),
}

/// Labels, stored as codes into their distinct values.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    codes: Arc<Vec<u32>>,
    levels: Arc<Vec<String>>,
}

impl Text {
    /// The code of a gap.
    pub const GAP: u32 = u32::MAX;

    /// Text from codes into `levels`, in any order. Equal levels are merged and unused ones removed.
    /// A code with no level is a gap.
    pub fn new(mut codes: Vec<u32>, mut levels: Vec<String>) -> Self {
        let mut used = vec![false; levels.len()];
        for &code in &codes {
            if let Some(used) = used.get_mut(code as usize) {
                *used = true;
            }
        }
        let mut order: Vec<usize> = (0..levels.len()).filter(|&level| used[level]).collect();
        order.sort_unstable_by_key(|&level| &levels[level]);
        let (mut sorted, mut recode) = (Vec::new(), vec![Self::GAP; levels.len()]);
        for level in order {
            if sorted.last() != Some(&levels[level]) {
                sorted.push(std::mem::take(&mut levels[level]));
            }
            recode[level] = sorted.len() as u32 - 1;
        }
        codes
            .iter_mut()
            .for_each(|code| *code = recode.get(*code as usize).copied().unwrap_or(Self::GAP));
        Self { codes: Arc::new(codes), levels: Arc::new(sorted) }
    }

    /// Each row's index into [`Text::levels`], or [`Text::GAP`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The labels that occur, in byte order.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The label in a row, unless it is a gap.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.levels.get(self.codes[row] as usize).map(String::as_str)
    }

    /// For each row, its level's entry in `by_level`, or else `gap`.
    pub fn spread<T: Copy>(&self, by_level: &[T], gap: T) -> Vec<T> {
        self.codes.iter().map(|&code| by_level.get(code as usize).copied().unwrap_or(gap)).collect()
    }

    /// The number of observations at each level.
    pub(crate) fn totals(&self, weights: Option<&[f64]>) -> Vec<f64> {
        let mut totals = vec![0.0; self.levels.len()];
        for (row, &code) in self.codes.iter().enumerate().filter(|&(_, &code)| code != Self::GAP) {
            totals[code as usize] += weights.map_or(1.0, |weights| weights[row]);
        }
        totals
    }

    fn intern<K: std::hash::Hash + Eq>(
        keys: impl Iterator<Item = Option<K>>,
        label: impl Fn(&K) -> String,
    ) -> Self {
        let (mut known, mut levels) = (HashMap::new(), Vec::new());
        let mut code = |key| {
            *known.entry(key).or_insert_with_key(|key| {
                levels.push(label(key));
                levels.len() as u32 - 1
            })
        };
        let codes = keys.map(|key| key.map_or(Self::GAP, &mut code)).collect();
        Self::new(codes, levels)
    }
}

impl Column {
    /// A column of the given values.
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        let rows_counted = match &values {
            Values::Numbers(numbers) if counts_rows(numbers) => numbers.len(),
            _ => 0,
        };
        Self { name: name.into(), values, rows_counted }
    }

    /// A column of numbers, with NaN for a gap.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self::new(name, Values::Numbers(Arc::new(values)))
    }

    /// A column of labels, with the empty string for a gap.
    pub fn text<S: AsRef<str>>(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = S>,
    ) -> Self {
        let labels: Vec<S> = labels.into_iter().collect();
        let keys =
            labels.iter().map(|label| Some(label.as_ref()).filter(|label| !label.is_empty()));
        Self::new(name, Values::Text(Text::intern(keys, |&label| label.to_owned())))
    }

    /// Whether its name is one that pandas, R, Spark or a reader gives a column that has none.
    pub fn is_unnamed(&self) -> bool {
        self.name.to_lowercase().starts_with("unnamed")
            || matches!(self.name.as_str(), "" | "#" | "...1" | "__index_level_0__" | "_c0")
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Text(text) => text.codes.len(),
        }
    }

    /// The values, if they are numbers.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(numbers) => Some(numbers),
            Values::Text(_) => None,
        }
    }

    /// The values as labels; a number is written in its shortest form.
    pub fn labels(&self) -> Cow<'_, Text> {
        match &self.values {
            Values::Text(text) => Cow::Borrowed(text),
            Values::Numbers(numbers) => {
                let keys = numbers.iter().map(|x| (!x.is_nan()).then(|| x.to_bits()));
                Cow::Owned(Text::intern(keys, |&bits| cell::format(f64::from_bits(bits))))
            }
        }
    }

    /// One value as text; empty for a gap.
    pub fn cell(&self, row: usize) -> Cow<'_, str> {
        match &self.values {
            Values::Text(text) => text.get(row).unwrap_or_default().into(),
            Values::Numbers(numbers) if numbers[row].is_nan() => "".into(),
            Values::Numbers(numbers) => cell::format(numbers[row]).into(),
        }
    }

    /// Whether a row has no value.
    pub fn is_gap(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(numbers) => numbers[row].is_nan(),
            Values::Text(text) => text.codes[row] == Text::GAP,
        }
    }

    /// The number of rows with no value.
    pub fn gaps(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
            Values::Text(text) => text.codes.iter().filter(|&&code| code == Text::GAP).count(),
        }
    }

    /// Whether all the values that are present are equal.
    pub(crate) fn is_constant(&self) -> bool {
        match &self.values {
            Values::Text(text) => text.levels.len() < 2,
            Values::Numbers(numbers) => {
                let mut present = numbers.iter().filter(|x| !x.is_nan());
                present.next().is_none_or(|first| present.all(|x| x == first))
            }
        }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Numbers(numbers) => Values::Numbers(Arc::new(pick(numbers, rows))),
            Values::Text(text) => {
                Values::Text(Text::new(pick(&text.codes, rows), text.levels.to_vec()))
            }
        };
        Self { name: self.name.clone(), values, rows_counted: self.rows_counted }
    }
}

fn counts_rows(numbers: &[f64]) -> bool {
    let rows = numbers.len();
    let mut seen = vec![false; rows + 1];
    let is_new = |&x: &f64| {
        x >= 0.0
            && x <= rows as f64
            && x.fract() == 0.0
            && !std::mem::replace(&mut seen[x as usize], true)
    };
    numbers.iter().all(is_new) && !(seen[0] && seen[rows])
}
