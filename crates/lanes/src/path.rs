//! The vector paths that this processor has, and the jump to a kernel's copy for one of them.

use std::sync::LazyLock;

use fearless_simd::Fallback;

/// A vector path that this processor can run. Older instruction sets take the scalar path, which
/// the compiler vectorises as far as it can: a copy of every kernel for each would not repay its size.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// AVX2 with fused multiply-add.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// Arm's NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// Plain arithmetic.
    Scalar(Fallback),
}

/// Evaluates `$body`, compiled for the path `$level`, with that path's token bound to `$simd`.
/// Everything that `$body` calls on vectors must be `#[inline(always)]`.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::Level::Avx512(token) => $crate::dispatch!(@on token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Level::Avx2(token) => $crate::dispatch!(@on token, $simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Level::Neon(token) => $crate::dispatch!(@on token, $simd => $body),
            $crate::Level::Scalar(token) => $crate::dispatch!(@on token, $simd => $body),
        }
    };
    (@on $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        $crate::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}

/// Every path that this processor can run, with its name, fastest first.
pub fn paths() -> Vec<(&'static str, Level)> {
    let detected = fearless_simd::Level::new();
    let vector_paths = cfg_select! {
        target_arch = "x86_64" => {
            [("avx512", detected.as_avx512().map(Level::Avx512)), ("avx2", detected.as_avx2().map(Level::Avx2))]
        }
        target_arch = "aarch64" => { [("neon", detected.as_neon().map(Level::Neon))] }
        _ => { [] }
    };
    let present =
        vector_paths.into_iter().filter_map(|(name, level): (_, Option<_>)| Some((name, level?)));
    present.chain([("scalar", Level::Scalar(Fallback::new()))]).collect()
}

/// The path in force: the fastest, or the one of [`paths`] that `BIFOCAL_SIMD` names.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("BIFOCAL_SIMD").unwrap_or_default();
        let paths = paths();
        paths.iter().find(|(name, _)| *name == wanted).unwrap_or(&paths[0]).1
    });
    *LEVEL
}
