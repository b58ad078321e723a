//! Readers that panic on a damaged file.

use std::panic::{self, UnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// `None` if `read` panics, perhaps on threads of its own. That is bad input, so its report is not printed.
pub(crate) fn without_panic<T>(read: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    static READERS: AtomicUsize = AtomicUsize::new(0);
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if READERS.load(SeqCst) == 0 {
                report(info);
            }
        }));
    });
    READERS.fetch_add(1, SeqCst);
    let outcome = panic::catch_unwind(read);
    READERS.fetch_sub(1, SeqCst);
    outcome.ok()
}
