//! Constants that kernels read in either precision.

use std::sync::OnceLock;

const CACHE_LINE: usize = 64;

/// `f64` values that start on a cache line, with an `f32` copy made on first use.
#[derive(Debug)]
pub struct Mirrored {
    padded: Vec<f64>,
    start: usize,
    narrow: OnceLock<Vec<f32>>,
}

impl Mirrored {
    /// `len` zeros, altered by `fill`.
    pub fn build(len: usize, fill: impl FnOnce(&mut [f64])) -> Self {
        let mut padded = vec![0.0; len + CACHE_LINE / size_of::<f64>()];
        let start = padded.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f64>();
        padded.truncate(start + len);
        fill(&mut padded[start..]);
        Self { padded, start, narrow: OnceLock::new() }
    }

    /// A copy of `values`.
    pub fn new(values: &[f64]) -> Self {
        Self::build(values.len(), |copy| copy.copy_from_slice(values))
    }

    /// The values as given.
    #[inline]
    pub fn wide(&self) -> &[f64] {
        &self.padded[self.start..]
    }

    #[inline]
    pub(crate) fn narrow(&self) -> &[f32] {
        self.narrow.get_or_init(|| self.wide().iter().map(|&x| x as f32).collect())
    }
}

/// Asks for the cache line `ahead` values past the start of `values`, which need not exist.
#[inline(always)]
pub fn prefetch<T>(values: &[T], ahead: usize) {
    let address = values.as_ptr().wrapping_add(ahead);
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            #[expect(unsafe_code, reason = "the portable prefetch hint is not stable")]
            // SAFETY: every x86-64 has SSE, and a prefetch never faults, whatever the address.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
        }
        _ => { _ = address; }
    }
}
