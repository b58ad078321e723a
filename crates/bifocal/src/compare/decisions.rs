//! Where a fold's own decisions about the columns differ from the whole table's.

use std::collections::HashSet;

use crate::Note;
use crate::sample::Sample;

/// Which columns some training rows use, and why not the others.
pub(crate) struct Decisions {
    used: Vec<String>,
    reasons: Vec<String>,
}

impl Decisions {
    pub(crate) fn of(sample: &Sample) -> Self {
        let notes = sample.rows.encoded.notes.iter();
        let reasons = notes.filter(|note| matches!(&*note.kind, "column_set_aside" | "screened"));
        Self {
            used: sample
                .encoding
                .variables()
                .iter()
                .map(|variable| variable.name.clone())
                .collect(),
            reasons: reasons.map(|note| note.message.clone()).collect(),
        }
    }

    /// What was decided here and not for the `whole` table, in sentences.
    fn beyond(&self, whole: &Self) -> Vec<String> {
        let new = self.reasons.iter().filter(|reason| !whole.reasons.contains(reason));
        let mut sentences: Vec<String> = new.cloned().collect();
        let usual: HashSet<&String> = whole.used.iter().collect();
        let added = self.used.iter().filter(|name| !usual.contains(name));
        let added: Vec<String> = added.map(|name| format!("'{name}'")).collect();
        sentences.extend((!added.is_empty()).then(|| format!("Used {}.", added.join(", "))));
        sentences
    }
}

/// Says how many folds decided otherwise than the whole table, and how the first of them did.
pub(super) fn note<'a>(
    whole: &Sample,
    folds: impl ExactSizeIterator<Item = &'a Decisions>,
) -> Option<Note> {
    let (whole, count) = (Decisions::of(whole), folds.len());
    let mut differing = folds.map(|fold| fold.beyond(&whole)).filter(|said| !said.is_empty());
    let first = differing.next()?.join(" ");
    let message = match count {
        1 => format!("The split's training rows chose other columns than the whole table: {first}"),
        _ => format!(
            "{} of {count} folds chose other columns than the whole table. The first of them: {first}",
            1 + differing.count()
        ),
    };
    Some(Note::new("fold_decisions", message))
}
