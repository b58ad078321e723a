//! What the user is told about a decision, and the phrases that such messages share.

use serde::{Deserialize, Serialize};

/// A decision or a warning that goes into every output format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// A stable name for programs, such as `rows_dropped`.
    pub kind: String,
    /// The note in words.
    pub message: String,
}

impl Note {
    /// A note of the given kind.
    pub fn new(kind: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into() }
    }
}

/// The items joined by commas; a long list ends with a count of the rest.
pub(crate) fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown =
        items.by_ref().take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// As [`list`], with each item in quotes.
pub(crate) fn quoted<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    list(items.into_iter().map(|item| format!("'{item}'")))
}

/// "1 row" or "2 rows".
pub(crate) fn count_rows(count: usize) -> String {
    format!("{count} {}", if count == 1 { "row" } else { "rows" })
}
