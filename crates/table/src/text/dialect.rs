//! Rewrites the forms of delimited text that the csv crate misreads.
//!
//! It knows neither runs of spaces nor padding before a quote, takes a backslash for an escape either everywhere
//! or nowhere, and lets a stray quote swallow the rows below it in silence.

use std::borrow::Cow;

/// How fields are separated and quoted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub quote: u8,
    /// Whether a quote inside a field may follow a backslash, as well as being doubled.
    pub has_backslashes: bool,
}

/// What follows an opening quote.
pub(super) enum Quoted {
    /// The field is closed by the quote at this position.
    Until(usize),
    /// A quote comes in the middle of the field, so the first was only a character of it.
    Literal,
    Unclosed,
}

pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

impl Dialect {
    /// CSV as the csv crate writes it.
    pub(super) const STANDARD: Self = Self { separator: b',', quote: b'"', has_backslashes: false };

    /// Text from an unknown program.
    pub(super) fn lenient(separator: u8, quote: u8) -> Self {
        Self { separator, quote, has_backslashes: true }
    }

    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.separator != b'\t')
    }

    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || is_line_end(byte) || (byte == b'\t' && self.separator == b' ')
    }

    /// Whether a field may start, or end, next to these bytes, which lead away from it.
    fn is_edge<'a>(self, mut outwards: impl Iterator<Item = &'a u8>) -> bool {
        outwards
            .find(|&&byte| self.ends_field(byte) || !self.is_padding(byte))
            .is_none_or(|&byte| self.ends_field(byte))
    }

    /// Whether the quote at `at` is the first character of a field.
    pub(super) fn opens(self, bytes: &[u8], at: usize) -> bool {
        self.is_edge(bytes[..at].iter().rev())
    }

    /// Follows a quoted field from its opening quote. A quote inside is doubled, or follows a backslash.
    pub(super) fn follow(self, bytes: &[u8], opening: usize) -> Quoted {
        let mut at = opening + 1;
        while let Some(quote) = memchr::memchr(self.quote, &bytes[at..]).map(|offset| at + offset) {
            let is_escaped = self.has_backslashes && bytes[quote - 1] == b'\\';
            at = quote + 1;
            if bytes.get(at) == Some(&self.quote)
                && !(is_escaped && self.is_edge(bytes[at + 1..].iter()))
            {
                at += 1;
            } else if self.is_edge(bytes[at..].iter()) {
                return Quoted::Until(quote);
            } else if !is_escaped {
                return Quoted::Literal;
            }
        }
        Quoted::Unclosed
    }

    /// The same fields, on the same lines, as standard CSV.
    pub(super) fn standardise(self, text: &str) -> Cow<'_, str> {
        let (bytes, quote) = (text.as_bytes(), char::from(self.quote));
        if self.separator != b' ' && !text.contains(quote) {
            return text.into();
        }
        let (mut standard, mut copied) = (String::with_capacity(text.len()), 0);
        for opening in memchr::memchr_iter(self.quote, bytes) {
            if opening < copied || !self.opens(bytes, opening) {
                continue;
            }
            self.push_unquoted(&mut standard, &text[copied..opening]);
            if let Quoted::Until(closing) = self.follow(bytes, opening) {
                while standard
                    .bytes()
                    .last()
                    .is_some_and(|last| self.is_padding(last) && last != self.separator)
                {
                    standard.pop();
                }
                standard.push(quote);
                standard.push_str(&with_doubled_quotes(&text[opening + 1..closing], quote));
                standard.push(quote);
                copied = closing + 1;
            } else {
                // After padding, the csv crate takes a quote for an ordinary character.
                standard.push(if self.separator == b' ' { '\t' } else { ' ' });
                standard.push(quote);
                copied = opening + 1;
            }
        }
        self.push_unquoted(&mut standard, &text[copied..]);
        standard.truncate(standard.trim_end_matches(' ').len());
        standard.into()
    }

    /// Where spaces separate, a run of them becomes one, and none is left at either end of a line.
    fn push_unquoted(self, standard: &mut String, text: &str) {
        if self.separator != b' ' {
            return standard.push_str(text);
        }
        for c in text.chars() {
            match (standard.as_bytes().last(), c) {
                (None | Some(b' ' | b'\n' | b'\r'), ' ' | '\t') => {}
                (Some(b' '), '\n' | '\r') => {
                    standard.pop();
                    standard.push(c);
                }
                (_, '\t') => standard.push(' '),
                _ => standard.push(c),
            }
        }
    }
}

/// The inside of a quoted field, whose quotes may follow backslashes.
fn with_doubled_quotes(inside: &str, quote: char) -> Cow<'_, str> {
    if !inside.bytes().any(|byte| byte == b'\\') {
        return inside.into();
    }
    let doubled = String::from_iter([quote, quote]);
    match inside.replace(&doubled, "").contains(quote) {
        true => inside
            .replace(&String::from_iter(['\\', quote]), quote.encode_utf8(&mut [0; 4]))
            .replace(quote, &doubled)
            .into(),
        false => inside.into(),
    }
}

/// The number of line ends, whichever system wrote them.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count(),
        lines => lines,
    }
}
