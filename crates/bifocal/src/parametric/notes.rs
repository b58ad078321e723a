//! The wording of notes that name terms.

use glm_irls::Aliased;

use super::Training;
use crate::Note;

/// A note names at most this many terms.
const MOST_LISTED: usize = 8;

impl Training<'_> {
    pub(super) fn aliasing_note(&self, aliased: &[Aliased], consequence: &str) -> Option<Note> {
        let sentence = |Aliased { column, with }: &Aliased| match listed(
            with.iter().map(|&other| &self.terms[other]),
        ) {
            others if others.is_empty() => {
                format!("{} is constant, {consequence}.", self.terms[*column])
            }
            others => format!("{} is aliased with {others}, {consequence}.", self.terms[*column]),
        };
        let (explained, rest) = aliased.split_at(aliased.len().min(MOST_LISTED));
        let rest = (!rest.is_empty()).then(|| {
            format!(
                "The same goes for {}.",
                listed(rest.iter().map(|aliased| &self.terms[aliased.column]))
            )
        });
        (!aliased.is_empty()).then(|| {
            Note::new(
                "aliased",
                explained.iter().map(sentence).chain(rest).collect::<Vec<_>>().join(" "),
            )
        })
    }
}

/// The first few names, and a count of the rest.
pub(super) fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<&str> = names.map(String::as_str).collect();
    match names[..] {
        [] | [_] => names.concat(),
        [ref first @ .., last] if names.len() <= MOST_LISTED => {
            format!("{} and {last}", first.join(", "))
        }
        _ => format!("{} and {} more", names[..MOST_LISTED].join(", "), names.len() - MOST_LISTED),
    }
}
