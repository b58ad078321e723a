//! A table for people, built a column at a time.

use crate::text::{count, separated, significant};

/// What stands for a value that is undefined.
const UNDEFINED: &str = "-";
const DIGITS: usize = 4;

pub(crate) struct Grid {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: usize,
}

pub(crate) struct Column {
    pub(crate) header: String,
    /// Numbers align on the right.
    pub(crate) numeric: bool,
    pub(crate) cells: Vec<String>,
}

/// A grid with one row for each item. A column that no item has a value for is left out.
pub(crate) struct Rows<'a, T> {
    items: &'a [T],
    columns: Vec<Column>,
}

impl<'a, T> Rows<'a, T> {
    pub(crate) fn of(items: &'a [T]) -> Self {
        Self { items, columns: Vec::new() }
    }

    /// A column of words; a missing one is blank.
    pub(crate) fn text<V: Into<Option<String>>>(
        self,
        header: impl Into<String>,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        self.column(header.into(), false, |item| cell(item).into())
    }

    /// A column of figures that are already written out.
    pub(crate) fn figures<V: Into<Option<String>>>(
        self,
        header: impl Into<String>,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        self.column(header.into(), true, |item| cell(item).into())
    }

    /// A column of measurements.
    pub(crate) fn numbers<V: Into<Option<f64>>>(
        self,
        header: impl Into<String>,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        self.figures(header, |item| cell(item).into().filter(|value| !value.is_nan()).map(number))
    }

    /// A column of whole numbers.
    pub(crate) fn counts<V: Into<Option<f64>>>(
        self,
        header: impl Into<String>,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        self.figures(header, |item| cell(item).into().map(whole))
    }

    fn column(
        mut self,
        header: String,
        numeric: bool,
        cell: impl Fn(&'a T) -> Option<String>,
    ) -> Self {
        let cells: Vec<_> = self.items.iter().map(cell).collect();
        if cells.iter().any(Option::is_some) {
            let gap = if numeric { UNDEFINED } else { "" };
            let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| gap.into())).collect();
            self.columns.push(Column { header, numeric, cells });
        }
        self
    }
}

impl<T> From<Rows<'_, T>> for Grid {
    fn from(rows: Rows<'_, T>) -> Self {
        Self { rows: rows.items.len(), columns: rows.columns }
    }
}

/// A measurement, as every table and sentence shows it.
pub(crate) fn number(value: f64) -> String {
    significant(value, DIGITS)
}

/// A count that weights or estimation made a float. It rounds down, so that 399.6 never reads as 400.
pub(crate) fn whole(value: f64) -> String {
    count(value as usize)
}

/// A p-value; one too small for a float is not zero.
pub(crate) fn p_value(p: f64) -> String {
    if p == 0.0 { "<1e-300".into() } else { significant(p, 3) }
}

/// A figure with its interval: "2.31 (1.20 to 4.45)".
pub(crate) fn with_interval(value: f64, bounds: Option<(f64, f64)>) -> String {
    // A narrow interval gets the digits that tell its ends apart.
    let narrowness = bounds.map_or(0.0, |(lower, upper)| (value / (upper - lower)).abs().log10());
    let extra = if narrowness.is_finite() { narrowness.clamp(0.0, 6.0) as usize } else { 0 };
    let short = |value| separated(&significant(value, 3 + extra));
    match bounds {
        Some((lower, upper)) => format!("{} ({} to {})", short(value), short(lower), short(upper)),
        None => short(value),
    }
}

#[test]
fn a_large_ratio_has_its_thousands_separated() {
    assert_eq!(with_interval(12_345.6, Some((0.5, 2_345_678.0))), "12,346 (0.500 to 2,345,678)");
}
