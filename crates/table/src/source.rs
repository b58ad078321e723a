//! Where a table's bytes come from, and which format they are in.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Error, Options, Table, parquet, sheet, text};

/// Larger files are read piece by piece, so that the text and the numbers are never in memory together.
const STREAM_ABOVE: u64 = 1 << 20;
/// The most that is ever held in memory as bytes: standard input, unpacked gzip or text in another encoding.
const MAX_BYTES: u64 = 8 << 30;

/// The bytes of a table, which can be read more than once.
#[derive(Debug)]
pub struct Source(Store);

#[derive(Debug)]
enum Store {
    /// A path and the file's size.
    File(PathBuf, u64),
    Memory(Vec<u8>),
}

impl Source {
    /// The file at `path`, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let cannot_read = |cause| Error::Open { path: path.to_owned(), cause };
        if path == Path::new("-") {
            return read_all(io::stdin().lock(), 0).map(Self::bytes).map_err(cannot_read);
        }
        let file = File::open(path).map_err(cannot_read)?;
        let metadata = file.metadata().map_err(cannot_read)?;
        if metadata.is_file() && metadata.len() > STREAM_ABOVE {
            return Ok(Self(Store::File(path.to_owned(), metadata.len())));
        }
        read_all(file, metadata.len()).map(Self::bytes).map_err(cannot_read)
    }

    /// The content of a file.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Store::Memory(bytes.into()))
    }

    /// Reads the table. The decisions made are in [`Table::notes`].
    pub fn read(&self, options: &Options) -> Result<Table, Error> {
        if !self.head(2)?.starts_with(b"\x1f\x8b") {
            return self.read_unpacked(options);
        }
        let unpacked = read_all(flate2::read::MultiGzDecoder::new(self.reader()?), self.size());
        Self::bytes(unpacked.map_err(|cause| Error::damaged("gzip", cause))?).read_unpacked(options)
    }

    /// The SHA-256 of the bytes, in hexadecimal, as `sha256sum` prints it.
    pub fn sha256(&self) -> Result<String, Error> {
        let (mut hash, mut reader, mut buffer) = (Sha256::new(), self.reader()?, vec![0; 1 << 16]);
        while let count @ 1.. = reader.read(&mut buffer)? {
            hash.update(&buffer[..count]);
        }
        Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    fn read_unpacked(&self, options: &Options) -> Result<Table, Error> {
        match self.head(5)?.as_slice() {
            [b'P', b'A', b'R', b'1', ..0x20] => parquet::read(self.to_vec()?, options),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                sheet::read(&self.to_vec()?, options)
            }
            _ => text::read(self, options),
        }
    }

    pub(crate) fn reader(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match &self.0 {
            Store::File(path, _) => Box::new(File::open(path)?),
            Store::Memory(bytes) => Box::new(bytes.as_slice()),
        })
    }

    /// The number of bytes.
    pub(crate) fn size(&self) -> u64 {
        match &self.0 {
            Store::File(_, size) => *size,
            Store::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn to_vec(&self) -> io::Result<Vec<u8>> {
        read_all(self.reader()?, self.size())
    }

    pub(crate) fn head(&self, bytes: u64) -> io::Result<Vec<u8>> {
        read_all(self.reader()?.take(bytes), bytes)
    }
}

/// Room for the `expected` bytes is taken at once, since growing touches fresh memory twice.
fn read_all(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve(expected.min(MAX_BYTES) as usize + 1)?;
    if reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        let message =
            format!("it holds more than {} GiB; save it as a plain UTF-8 file", MAX_BYTES >> 30);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}
