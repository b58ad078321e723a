//! Cuts a stream into blocks of whole records, which can be parsed in parallel.

use std::io::{self, Read};

use super::dialect::{Dialect, Quoted};

const BLOCK: usize = 1 << 18;
/// So much is held back from each block, so that the last one always has the file's last rows.
const HELD_BACK: usize = 1 << 12;

pub(super) struct Block {
    pub bytes: Vec<u8>,
    pub is_last: bool,
}

pub(super) struct Blocks<R> {
    reader: R,
    dialect: Dialect,
    /// The start of the next block; `None` after the last.
    carried: Option<Vec<u8>>,
}

impl<R: Read> Blocks<R> {
    pub(super) fn new(reader: R, dialect: Dialect) -> Self {
        Self { reader, dialect, carried: Some(Vec::new()) }
    }

    fn fill(&mut self, mut bytes: Vec<u8>) -> io::Result<Block> {
        loop {
            let wanted = bytes.len().max(BLOCK);
            bytes.reserve(wanted);
            if self.reader.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted {
                return Ok(Block { bytes, is_last: true });
            }
            if let Some(end) = last_record_end(&bytes, bytes.len() - HELD_BACK, self.dialect) {
                self.carried = Some(bytes.split_off(end));
                return Ok(Block { bytes, is_last: false });
            }
        }
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.carried.take().map(|start| self.fill(start))
    }
}

/// The position after the last line end before `limit` that is outside quotes.
fn last_record_end(bytes: &[u8], limit: usize, dialect: Dialect) -> Option<usize> {
    let (mut at, mut found) = (0, None);
    while at < limit {
        let quote =
            memchr::memchr(dialect.quote, &bytes[at..limit]).map_or(limit, |offset| at + offset);
        found =
            memchr::memrchr2(b'\n', b'\r', &bytes[at..quote]).map(|offset| at + offset).or(found);
        at = match (quote < limit && dialect.opens(bytes, quote))
            .then(|| dialect.follow(bytes, quote))
        {
            Some(Quoted::Until(closing)) => closing + 1,
            Some(Quoted::Unclosed) => break,
            Some(Quoted::Literal) | None => quote + 1,
        };
    }
    found.map(|end| end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}
