//! Finding a file: in the user's folder, then in the cache, then at its address.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::download;
use super::manifest::{self, Entry};
use crate::files::{read_if_present, save};

/// Where the data sets are looked for.
#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Store {
    /// A folder of data sets, laid out as in data/manifest.json
    #[arg(long, env = "BIFOCAL_DATA", value_name = "DIR")]
    pub(crate) data: Option<PathBuf>,
    /// Where downloads are kept [default: target/datasets]
    #[arg(long, value_name = "DIR")]
    pub(crate) cache: Option<PathBuf>,
    /// Never download
    #[arg(long)]
    pub(crate) offline: bool,
}

/// The error for a file of which no copy is to be had, as opposed to a damaged one.
#[derive(Debug)]
pub(crate) struct Unavailable {
    path: String,
    why: String,
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, why } = self;
        write!(f, "there is no copy of {path} ({why}); put it in a folder and pass --data DIR")
    }
}

impl std::error::Error for Unavailable {}

impl Store {
    /// The verified bytes of a file of the manifest.
    pub(super) fn listed(&self, path: &str) -> Result<Vec<u8>> {
        let entry = manifest::entries()?.into_iter().find(|entry| entry.path == path);
        self.fetch(&entry.with_context(|| format!("{path} is not in the manifest"))?)
    }

    /// The bytes of a file that only the user can supply.
    pub(super) fn supplied(&self, path: &str) -> Result<Vec<u8>> {
        let absent = || Unavailable { path: path.into(), why: "it is never downloaded".into() };
        Ok(self.in_data_folder(path)?.ok_or_else(absent)?.1)
    }

    pub(super) fn fetch(&self, entry: &Entry) -> Result<Vec<u8>> {
        if let Some((file, bytes)) = self.in_data_folder(&entry.path)? {
            entry.verify(&bytes, file.display())?;
            return Ok(bytes);
        }
        let cache = self.cache.clone().unwrap_or_else(|| crate::root().join("target/datasets"));
        let cached = cache.join(&entry.path);
        // The cache is ours, so a damaged copy there is simply replaced.
        if let Some(bytes) = read_if_present(&cached)?
            && entry.verify(&bytes, cached.display()).is_ok()
        {
            return Ok(bytes);
        }
        let bytes = self.download(entry)?;
        save(&cached, &bytes)?;
        Ok(bytes)
    }

    fn in_data_folder(&self, path: &str) -> Result<Option<(PathBuf, Vec<u8>)>> {
        let Some(folder) = &self.data else { return Ok(None) };
        ensure!(folder.is_dir(), "the data folder {} does not exist", folder.display());
        let file = folder.join(path);
        Ok(read_if_present(&file)?.map(|bytes| (file, bytes)))
    }

    fn download(&self, entry: &Entry) -> Result<Vec<u8>> {
        let Entry { path, address, member, .. } = entry;
        let unavailable = |why| Unavailable { path: path.clone(), why };
        if self.offline {
            return Err(unavailable("--offline forbids downloading it".into()).into());
        }
        eprintln!("downloading {address}");
        let mut bytes =
            download::get(address).map_err(|cause| unavailable(format!("{address}: {cause}")))?;
        if let Some(member) = member {
            bytes = download::unzip(&bytes, member).with_context(|| address.clone())?;
        }
        entry.verify(&bytes, address)?;
        Ok(bytes)
    }
}
