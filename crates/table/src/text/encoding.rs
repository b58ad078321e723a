//! The encoding of a file, as csv-nose names it.

use std::io::{self, Read};

use encoding_rs::Encoding;

use crate::{Error, Source};

const PIECE: u64 = 1 << 16;
const SAMPLE: usize = 1 << 20;

pub(super) fn detect(source: &Source) -> Result<&'static Encoding, Error> {
    let name = csv_nose::detect_encoding(&sample(source)?).name;
    let is_binary = source.head(PIECE)?.contains(&0);
    Encoding::for_label(name.as_bytes())
        .filter(|encoding| !(is_binary && encoding.is_ascii_compatible()))
        .ok_or(Error::NotText)
}

/// The first pieces of the file that are not plain ASCII, since its first accent may be on its last line.
fn sample(source: &Source) -> io::Result<Vec<u8>> {
    let (mut reader, mut sample) = (source.reader()?, Vec::new());
    while sample.len() < SAMPLE {
        let kept = sample.len();
        if reader.by_ref().take(PIECE).read_to_end(&mut sample)? == 0 {
            return Ok(sample);
        } else if sample[kept..].is_ascii() {
            sample.truncate(kept);
        }
    }
    // Half a character would not be valid in any encoding.
    sample.truncate(sample.iter().rposition(u8::is_ascii).map_or(SAMPLE, |last| last + 1));
    Ok(sample)
}
