//! The model file: a magic string, the format's version, the payload's length and its SHA-256 (integers are
//! little-endian), then the model as MessagePack with named fields, which keeps every float exact.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Model;
use crate::Error;

const MAGIC: [u8; 8] = *b"\x89bifocal";
const VERSION: u32 = 1;

/// Why a file cannot be opened as a model.
#[derive(Debug, thiserror::Error)]
pub enum FileFault {
    /// The system cannot read it.
    #[error("{0}")]
    Unreadable(io::Error),
    /// It is some other kind of file.
    #[error("it is not a bifocal model; write one with fit --save")]
    NotAModel,
    /// A later release wrote it.
    #[error(
        "it has format version {version}, but this release reads up to {VERSION}; upgrade bifocal"
    )]
    Newer {
        /// The file's format version.
        version: u32,
    },
    /// It ends too soon.
    #[error("it is cut short; copy or save it again")]
    Truncated,
    /// It has changed since it was written.
    #[error("it is damaged; copy or save it again")]
    Damaged,
}

impl From<io::Error> for FileFault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof {
            Self::Truncated
        } else {
            Self::Unreadable(error)
        }
    }
}

impl Model {
    /// Writes the model to `path`, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(table::write_atomically(path.as_ref(), &[], |out| {
            write_frame(&rmp_serde::to_vec_named(self).map_err(io::Error::other)?, out)
        })?)
    }

    /// Opens a saved model. It predicts exactly as it did before it was saved.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let model = File::open(path).map_err(FileFault::from).and_then(Self::read);
        model.map_err(|fault| Error::ModelFile { path: path.to_owned(), fault })
    }

    pub(crate) fn read(input: impl Read) -> Result<Self, FileFault> {
        let model = rmp_serde::from_slice(&read_frame(input)?).ok();
        model.filter(Self::is_consistent).ok_or(FileFault::Damaged)
    }
}

pub(crate) fn write_frame(payload: &[u8], mut out: impl Write) -> io::Result<()> {
    let (length, checksum) = ((payload.len() as u64).to_le_bytes(), Sha256::digest(payload));
    [&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum, payload]
        .into_iter()
        .try_for_each(|part| out.write_all(part))
}

fn read_frame(mut input: impl Read) -> Result<Vec<u8>, FileFault> {
    let mut magic = Vec::new();
    input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut magic)?;
    if !MAGIC.starts_with(&magic) {
        return Err(FileFault::NotAModel);
    }
    match u32::from_le_bytes(read_array(&mut input)?) {
        VERSION => {}
        0 => return Err(FileFault::Damaged),
        version => return Err(FileFault::Newer { version }),
    }
    let length = u64::from_le_bytes(read_array(&mut input)?);
    let checksum: [u8; 32] = read_array(&mut input)?;
    // The length is not trusted with an allocation. One byte more than it promises shows trailing data.
    let mut payload = Vec::new();
    input.take(length.saturating_add(1)).read_to_end(&mut payload)?;
    match (payload.len() as u64, Sha256::digest(&payload)[..] == checksum) {
        (found, true) if found == length => Ok(payload),
        (found, false) if found < length => Err(FileFault::Truncated),
        _ => Err(FileFault::Damaged),
    }
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}
