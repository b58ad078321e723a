//! Runs work on a chosen number of threads.

use crate::Error;
use crate::spec::check_threads;

/// Runs `work` in a rayon pool of `threads` threads, or for 0 in the current pool.
/// [`Spec::threads`](crate::Spec::threads) does this for the functions that take a specification.
pub fn with_threads<T: Send>(
    threads: usize,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    check_threads(threads)?;
    if threads == 0 {
        work()
    } else {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
    }
}
