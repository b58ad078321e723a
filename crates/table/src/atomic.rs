//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::Error;

/// The temporary files being written; `None` once an interrupt has removed them.
static PENDING: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn pending() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary files of unfinished writes and refuses new ones. An interrupt handler calls it before exiting.
pub fn remove_pending_files() {
    let mut pending = pending();
    for path in pending.take().into_iter().flatten() {
        // Nothing more can be done for a file that will not go.
        let _ = fs::remove_file(path);
    }
}

/// Checks, before any long work, that `path` is in a folder that exists and is none of the `inputs`.
pub fn check_destination(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    let cannot_write = |cause| Error::Write { path: path.to_owned(), cause };
    if inputs.iter().any(|input| is_same_file(path, input)) {
        return Err(Error::WouldOverwriteInput { path: path.to_owned() });
    }
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => {
            Err(cannot_write(io::Error::other("it is not an ordinary file")))
        }
        Ok(found) if found.permissions().readonly() => {
            Err(cannot_write(io::Error::other("it is read-only")))
        }
        _ => fs::read_dir(folder_of(path)).map(drop).map_err(cannot_write),
    }
}

/// Has `fill` write a temporary file beside `path`, then renames it into place. It refuses to land on any of the
/// `inputs`. On failure the old file stays as it was and nothing else is left behind.
pub fn write_atomically(
    path: &Path,
    inputs: &[&Path],
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<(), Error> {
    check_destination(path, inputs)?;
    // Writing through a link keeps the link.
    let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let write = || {
        let file = create_beside(&destination)?;
        let temporary = file.path().to_owned();
        let outcome = fill_and_rename(file, &destination, fill);
        pending().iter_mut().for_each(|paths| paths.retain(|path| *path != temporary));
        outcome
    };
    write().map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

fn create_beside(destination: &Path) -> io::Result<NamedTempFile> {
    let mut pending = pending();
    let paths = pending.as_mut().ok_or(io::ErrorKind::Interrupted)?;
    // Made by hand so that a new file has the usual permissions, not a temporary file's private ones.
    let file = tempfile::Builder::new()
        .make_in(folder_of(destination), |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(destination) {
        file.as_file().set_permissions(old.permissions())?;
    }
    paths.push(file.path().to_owned());
    Ok(file)
}

fn fill_and_rename(
    file: NamedTempFile,
    destination: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, file.as_file());
    fill(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    file.persist(destination)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn is_same_file(path: &Path, input: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
    identity(path).is_some_and(|file| Some(file) == identity(input))
}

#[cfg(not(unix))]
fn is_same_file(path: &Path, input: &Path) -> bool {
    fs::canonicalize(path)
        .is_ok_and(|file| fs::canonicalize(input).is_ok_and(|input| file == input))
}
