//! Splits standard CSV into records with the csv crate.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::dialect::{Dialect, is_line_end};

/// The csv crate's records, and the blank lines that it passes over.
pub(super) struct Records<'a> {
    bytes: &'a [u8],
    reader: Reader<&'a [u8]>,
    /// The byte at which the next record starts.
    pub at: usize,
}

impl<'a> Records<'a> {
    /// `text` comes from [`Dialect::standardise`].
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(dialect.separator)
            .quote(dialect.quote)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self { bytes: text.as_bytes(), reader, at: 0 }
    }

    /// Reads the next record, untrimmed, and says whether there was one. A blank line has no fields.
    pub(super) fn read(&mut self, record: &mut StringRecord) -> bool {
        let Some(&first) = self.bytes.get(self.at) else { return false };
        if is_line_end(first) {
            record.clear();
            self.at += 1;
        } else {
            self.reader.read_record(record).expect("the text is in memory and is UTF-8");
            self.at = self.reader.position().byte() as usize;
        }
        self.at += usize::from(self.bytes[self.at - 1..].starts_with(b"\r\n"));
        true
    }
}

impl Iterator for Records<'_> {
    /// The trimmed fields.
    type Item = Vec<String>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut record = StringRecord::new();
        self.read(&mut record).then(|| record.iter().map(|field| field.trim().into()).collect())
    }
}
