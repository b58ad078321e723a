//! The names of a file's columns.

use std::collections::HashMap;

use crate::Error;

/// Distinct names on one line each, with `unnamed_3` for a third column that has none.
pub(crate) fn distinct(written: &[String], line: usize) -> Result<Vec<String>, Error> {
    let name = |(written, position): (&String, usize)| match written.trim() {
        "" => format!("unnamed_{position}"),
        name => name.lines().collect::<Vec<_>>().join(" "),
    };
    let names: Vec<String> = written.iter().zip(1..).map(name).collect();
    let mut positions = HashMap::new();
    for (name, second) in names.iter().zip(1..) {
        if let Some(first) = positions.insert(name, second) {
            return Err(Error::DuplicateName { name: name.clone(), first, second, line });
        }
    }
    Ok(names)
}
