//! The names of the columns, and the place where the rows begin.

use std::collections::HashSet;

use encode::{Layout, Note};

use super::dialect::count_lines;
use super::record::Record;
use super::top::Top;
use crate::{Error, Options, names};

pub(super) struct Heading<'a> {
    pub names: Vec<String>,
    /// The columns that, if they hold no value, only come from a trailing separator or a sheet's margin.
    pub may_be_margins: Vec<bool>,
    /// Whether the names come from the file.
    pub is_written: bool,
    /// The rows among the first records.
    pub rows: &'a [Record],
    /// The byte at which the rows begin.
    pub start: usize,
    pub notes: Vec<Note>,
}

impl<'a> Heading<'a> {
    pub(super) fn find(head: &str, top: &'a Top, options: &Options) -> Result<Self, Error> {
        let (first, is_written) = top.locate(options);
        let line = count_lines(&head.as_bytes()[..top.records[first].start]) + 1;
        let is_written = is_written.ok_or(Error::AmbiguousHeader { line })?;
        let mut notes = Vec::new();
        if first > 0 {
            let message = format!(
                "The table starts at line {line}, and the text above it was skipped; --skip sets the number of lines."
            );
            notes.push(Note::new("lines_skipped", message));
        }
        if !is_written {
            let names = by_position(top, options, &mut notes)?;
            let may_be_margins = (1..=names.len())
                .map(|position| position == top.width && options.like.is_none())
                .collect();
            let (rows, start) = (&top.records[first..], top.records[first].start);
            return Ok(Self { names, may_be_margins, is_written, rows, start, notes });
        }
        let has_units = options.header.is_none() && top.holds_units(first + 1);
        if has_units {
            let message = "The line below the header holds units or dashes, not values, and was skipped; --header reads it as a row.";
            notes.push(Note::new("lines_skipped", message));
        }
        let last = first + usize::from(has_units);
        let (written, rows) = (written_names(top, first), &top.records[last + 1..]);
        let may_be_margins = written.iter().map(String::is_empty).collect();
        Ok(Self {
            names: names::distinct(&written, line)?,
            may_be_margins,
            is_written,
            rows,
            start: top.records[last].end,
            notes,
        })
    }
}

/// The names as written, less a comment mark, and with an empty one for row names that R's headers leave out.
fn written_names(top: &Top, header: usize) -> Vec<String> {
    let mut names: Vec<String> = top.records[header].fields.clone();
    if names.len() > top.width && names[0] == "#" {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.contains(' ')) {
        names[0] = name.to_owned();
    }
    while names.len() > top.width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    // Otherwise a header that has lost a name would shift every column in silence.
    let (mut seen, rows) = (HashSet::new(), &top.records[header + 1..]);
    let is_row_name = |(row, number): (&Record, usize)| {
        let name = &row.fields[0];
        row.is_quoted || *name == number.to_string() || name.starts_with(char::is_alphabetic)
    };
    let are_row_names =
        rows.iter().zip(1..).all(is_row_name) && rows.iter().all(|row| seen.insert(&row.fields[0]));
    if names.len() + 1 == top.width && !top.ends_empty() && are_row_names {
        names.insert(0, String::new());
    }
    names
}

fn by_position(top: &Top, options: &Options, notes: &mut Vec<Note>) -> Result<Vec<String>, Error> {
    let (names, naming) = match &options.like {
        Some(like) => (training_names(top, like)?, "take the training file's names"),
        None => (
            (1..=top.width).map(|position| format!("x{position}")).collect(),
            "are named x1, x2, ...",
        ),
    };
    let message = format!(
        "The first row is data, so the columns {naming} by position; --header reads it as names."
    );
    notes.push(Note::new("no_header", message));
    Ok(names)
}

/// The training file's names, without the target if the file is one column short.
fn training_names(top: &Top, like: &Layout) -> Result<Vec<String>, Error> {
    let found = top.width - usize::from(top.ends_empty() && top.width > like.names.len());
    let is_present =
        |name: &&String| found == like.names.len() || Some(*name) != like.target.as_ref();
    let names: Vec<String> = like.names.iter().filter(is_present).cloned().collect();
    if names.len() == found {
        Ok(names)
    } else {
        Err(Error::UnlikeTraining { found, expected: like.names.len() })
    }
}
