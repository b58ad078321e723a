//! One measured figure, its target, and the row of figures for one workload.

use std::fmt;

use report::text::{count, significant};
use serde::{Deserialize, Serialize};

/// A value with its unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Figure {
    Text(String),
    Count(usize),
    Number(f64),
    Seconds(f64),
    Megabytes(f64),
    Ratio(f64),
    /// A bound, from work that was stopped at its time limit.
    AtLeast(Box<Figure>),
}

/// What is asked of a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Demand {
    Minimum(f64),
    Maximum(f64),
    /// A target that is not a number, and whether it was met.
    Condition(bool),
    /// Whether the check passed without which the row's ratio means nothing.
    Verified(bool),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cell {
    pub(super) name: String,
    #[serde(flatten)]
    figure: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    demand: Option<Demand>,
}

/// One workload's figures, in the order of their columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Row(pub(super) Vec<Cell>);

impl Figure {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn at_least(self) -> Self {
        Self::AtLeast(Box::new(self))
    }

    fn value(&self) -> Option<f64> {
        match *self {
            Self::Text(_) | Self::Count(_) => None,
            Self::Number(x) | Self::Seconds(x) | Self::Megabytes(x) | Self::Ratio(x) => Some(x),
            Self::AtLeast(ref figure) => figure.value(),
        }
    }

    /// Another value in the same unit.
    fn like(&self, value: f64) -> Self {
        match self {
            Self::Seconds(_) => Self::Seconds(value),
            Self::Megabytes(_) => Self::Megabytes(value),
            Self::Ratio(_) => Self::Ratio(value),
            Self::AtLeast(figure) => figure.like(value),
            _ => Self::Number(value),
        }
    }
}

impl Cell {
    fn meets_demand(&self) -> Option<bool> {
        let is_bound = matches!(self.figure, Figure::AtLeast(_));
        let value = self.figure.value();
        Some(match *self.demand.as_ref()? {
            Demand::Minimum(least) => value.is_some_and(|value| value >= least),
            Demand::Maximum(most) => value.is_some_and(|value| value <= most) && !is_bound,
            Demand::Condition(met) | Demand::Verified(met) => met,
        })
    }
}

impl Row {
    pub(super) fn with(self, name: &str, figure: Figure) -> Self {
        self.push(name, figure, None)
    }

    pub(super) fn with_minimum(self, name: &str, figure: Figure, least: f64) -> Self {
        self.push(name, figure, Some(Demand::Minimum(least)))
    }

    pub(super) fn with_maximum(self, name: &str, figure: Figure, most: f64) -> Self {
        self.push(name, figure, Some(Demand::Maximum(most)))
    }

    pub(super) fn with_condition(self, name: &str, met: bool) -> Self {
        self.push(name, Figure::text(yes_or_no(met)), Some(Demand::Condition(met)))
    }

    /// Adds the outcome of a check, and the evidence for it.
    pub(super) fn with_check(self, name: &str, (passed, evidence): (bool, String)) -> Self {
        let text = format!("{} ({evidence})", yes_or_no(passed));
        self.push(name, Figure::Text(text), Some(Demand::Verified(passed)))
    }

    fn push(mut self, name: &str, figure: Figure, demand: Option<Demand>) -> Self {
        // JSON has no way to save such a number.
        let is_undefined = figure.value().is_some_and(|value| !value.is_finite());
        let figure = if is_undefined { Figure::text("undefined") } else { figure };
        self.0.push(Cell { name: name.into(), figure, demand });
        self
    }

    pub(super) fn get(&self, name: &str) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.name == name)
    }

    pub(super) fn value(&self, name: &str) -> Option<f64> {
        self.get(name)?.figure.value()
    }

    pub(super) fn is_verified(&self) -> bool {
        self.0.iter().all(|cell| cell.demand != Some(Demand::Verified(false)))
    }

    /// Whether every target was met and every check passed, if the row has any.
    pub(super) fn meets_targets(&self) -> Option<bool> {
        self.0.iter().filter_map(Cell::meets_demand).reduce(|all, met| all && met)
    }
}

fn yes_or_no(yes: bool) -> &'static str {
    if yes { "yes" } else { "no" }
}

/// Three significant digits, or a whole number with its thousands marked.
fn rounded(value: f64) -> String {
    if (999.5..1e9).contains(&value) {
        count(value.round() as usize)
    } else {
        significant(value, 3)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) => f.write_str(text),
            Self::Count(number) => f.write_str(&count(number)),
            Self::Number(number) => f.write_str(&rounded(number)),
            Self::Seconds(seconds) if seconds < 1.0 => write!(f, "{} ms", rounded(seconds * 1e3)),
            Self::Seconds(seconds) => write!(f, "{} s", rounded(seconds)),
            Self::Megabytes(megabytes) => write!(f, "{} MB", count(megabytes.round() as usize)),
            Self::Ratio(ratio) => write!(f, "{}×", rounded(ratio)),
            Self::AtLeast(ref figure) => write!(f, "at least {figure}"),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure = &self.figure;
        match self.demand {
            _ if self.meets_demand() != Some(false) => write!(f, "{figure}"),
            Some(Demand::Minimum(target) | Demand::Maximum(target)) => {
                write!(f, "**{figure}** (target {})", figure.like(target))
            }
            _ => write!(f, "**{figure}**"),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells: Vec<_> = self.0.iter().map(|cell| format!("{}: {cell}", cell.name)).collect();
        f.write_str(&cells.join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::Figure::*;
    use super::*;

    #[test]
    fn figures_have_three_digits_or_marked_thousands() {
        let shown =
            [Seconds(0.003_14), Seconds(12.04), Ratio(2.0), Number(999.7), Count(1_002_003)];
        assert_eq!(
            shown.map(|x| x.to_string()),
            ["3.14 ms", "12.0 s", "2.00×", "1,000", "1,002,003"]
        );
    }

    #[test]
    fn a_missed_target_is_shown_beside_its_figure() {
        let row = Row::default().with_minimum("ratio", Ratio(1.5), 2.0);
        assert_eq!(row.to_string(), "ratio: **1.50×** (target 2.00×)");
        assert_eq!(row.meets_targets(), Some(false));
    }

    #[test]
    fn a_lower_bound_can_meet_a_minimum_but_never_a_maximum() {
        let bound = || Seconds(5.0).at_least();
        assert_eq!(Row::default().with_minimum("x", bound(), 2.0).meets_targets(), Some(true));
        assert_eq!(Row::default().with_maximum("x", bound(), 9.0).meets_targets(), Some(false));
    }

    #[test]
    fn an_undefined_figure_meets_no_target_and_survives_saving() -> serde_json::Result<()> {
        let row = Row::default().with_minimum("ratio", Ratio(f64::NAN), 2.0);
        assert_eq!(row.meets_targets(), Some(false));
        assert_eq!(serde_json::from_str::<Row>(&serde_json::to_string(&row)?)?, row);
        Ok(())
    }

    #[test]
    fn an_unverified_ratio_meets_no_target() {
        let row = Row::default().with_minimum("ratio", Ratio(9.0), 2.0);
        let row = row.with_check("same", (false, "far apart".into()));
        assert_eq!((row.is_verified(), row.meets_targets()), (false, Some(false)));
    }
}
