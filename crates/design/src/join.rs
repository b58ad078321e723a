//! Sharing out work that comes in many short rounds.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// About what it costs to wake a thread a few times over.
const PATIENCE: Duration = Duration::from_micros(300);

/// As [`rayon::join`], but the caller stays awake a little longer for the other half. rayon's own
/// wait soon sleeps, and in a round of a millisecond the waking is much of the time.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let running = AtomicBool::new(false);
    let first = || {
        let result = first();
        let mut idle_since = None;
        while running.load(Relaxed)
            && idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE
        {
            if rayon::yield_now() == Some(rayon::Yield::Executed) {
                idle_since = None;
            }
            std::hint::spin_loop();
        }
        result
    };
    let second = || {
        running.store(true, Relaxed);
        let result = second();
        running.store(false, Relaxed);
        result
    };
    rayon::join(first, second)
}
