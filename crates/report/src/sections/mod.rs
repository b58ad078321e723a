//! The words and tables of each kind of result.

mod audit;
mod checks;
mod comparison;
mod diagnosis;
mod estimates;
mod exploration;
mod fit;
mod predictions;
mod scores;
mod verdict;

pub(crate) use audit::AUDIT_FIGURES;
pub(crate) use comparison::{comparison, standing};
pub(crate) use diagnosis::diagnosis;
pub(crate) use exploration::exploration;
pub(crate) use fit::fit;
pub(crate) use predictions::predictions;

use crate::text::shortest;

/// The headers of an interval's two ends: "2.5%" and "97.5%".
fn bound_headers(level: f64) -> [String; 2] {
    [1.0 - level, 1.0 + level].map(|twice| format!("{}%", shortest(50.0 * twice, 7)))
}

/// An interval's coverage: "95%".
pub(crate) fn coverage(level: f64) -> String {
    format!("{}%", shortest(100.0 * level, 7))
}

/// A network's hidden layers, as `--hidden` takes them.
fn layout(hidden: &[usize]) -> String {
    hidden.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
}
