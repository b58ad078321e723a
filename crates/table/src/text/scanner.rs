//! Splits delimited text into fields.
//!
//! General CSV readers cannot take runs of spaces or padding before a quote, and need a second pass for numbers.

use std::borrow::Cow;

use encode::Decimal;

use crate::typing;

/// How fields are separated and quoted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    pub quote: u8,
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
    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.separator != b'\t')
    }

    #[inline]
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
            let is_escaped = bytes[quote - 1] == b'\\';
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
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    dialect: Dialect,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, at: 0 }
    }

    pub(super) fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    pub(super) fn skip_padding(&mut self) {
        while self.rest().first().is_some_and(|&byte| self.dialect.is_padding(byte)) {
            self.at += 1;
        }
    }

    /// Whether the line from here holds no value, and if so whether it at least marks out empty fields.
    pub(super) fn empty_line(&self) -> Option<bool> {
        let mut has_fields = false;
        let mut bytes = self.rest().iter().take_while(|&&byte| !is_line_end(byte));
        while let Some(&byte) = bytes.next() {
            let is_mark = byte == self.dialect.separator
                || (byte == self.dialect.quote && bytes.next() == Some(&byte));
            if !self.dialect.is_padding(byte) {
                is_mark.then_some(())?;
                has_fields = true;
            }
        }
        Some(has_fields)
    }

    /// The field here, trimmed and unquoted. The scanner stops before the separator.
    pub(super) fn field(&mut self) -> Cow<'a, str> {
        self.skip_padding();
        let start = self.at;
        if self.rest().first() == Some(&self.dialect.quote)
            && let Quoted::Until(end) = self.dialect.follow(self.text.as_bytes(), start)
        {
            self.at = end + 1;
            return unescape(self.text[start + 1..end].trim(), self.dialect.quote as char);
        }
        self.at += self
            .rest()
            .iter()
            .position(|&byte| self.dialect.ends_field(byte))
            .unwrap_or(self.rest().len());
        self.text[start..self.at].trim().into()
    }

    /// The field here if it is a plain, finite number, quoted or not; otherwise the scanner stays.
    #[inline]
    pub(super) fn plain_number(&mut self, decimal: Decimal) -> Option<f64> {
        self.skip_padding();
        let is_quoted = self.rest().first() == Some(&self.dialect.quote);
        let rest = &self.rest()[usize::from(is_quoted)..];
        let (value, length) = match decimal {
            Decimal::Point => fast_float2::parse_partial::<f64, _>(rest).ok()?,
            Decimal::Comma if is_quoted || self.dialect.separator != b',' => {
                with_decimal_comma(rest)?
            }
            Decimal::Comma => return None,
        };
        let after = if is_quoted {
            rest[length..].strip_prefix(&[self.dialect.quote])?
        } else {
            &rest[length..]
        };
        let is_whole_field = after.first().is_none_or(|&byte| self.dialect.ends_field(byte));
        (is_whole_field && value.is_finite() && !typing::is_code(&rest[..length], value)).then(
            || {
                self.at = self.text.len() - after.len();
                value
            },
        )
    }

    /// Steps over what ends a field, and says whether the record has another.
    #[inline]
    pub(super) fn next_field(&mut self) -> bool {
        self.skip_padding();
        match self.rest() {
            [] => return false,
            [b'\r', b'\n', ..] => self.at += 2,
            [b'\n' | b'\r', ..] => self.at += 1,
            _ => {
                self.at += usize::from(self.dialect.separator != b' ');
                return true;
            }
        }
        false
    }

    /// The fields from here to the end of the record.
    pub(super) fn record(&mut self) -> Vec<Cow<'a, str>> {
        let mut fields = vec![self.field()];
        while self.next_field() {
            fields.push(self.field());
        }
        fields
    }
}

/// The number that these bytes start with, and its length, once the two marks have changed places.
fn with_decimal_comma(bytes: &[u8]) -> Option<(f64, usize)> {
    let swapped = bytes.first_chunk::<32>()?.map(|byte| match byte {
        b',' => b'.',
        b'.' => b',',
        other => other,
    });
    fast_float2::parse_partial(swapped).ok().filter(|&(_, length)| length < swapped.len())
}

fn unescape(inside: &str, quote: char) -> Cow<'_, str> {
    if !inside.contains(quote) {
        return inside.into();
    }
    let doubled = String::from_iter([quote, quote]);
    let escape = if inside.replace(&doubled, "").contains(quote) {
        String::from_iter(['\\', quote])
    } else {
        doubled
    };
    inside.replace(&escape, quote.encode_utf8(&mut [0; 4])).into()
}

/// The number of line ends, whichever system wrote them.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count(),
        lines => lines,
    }
}
