//! The vector paths that this processor has.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// Every path that this processor can run, with its name, fastest first.
pub fn paths() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let vector_paths = cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => {
            [
                ("avx512", best.as_avx512().map(Simd::level)),
                ("avx2", best.as_avx2().map(Simd::level)),
                ("sse4.2", best.as_sse4_2().map(Simd::level)),
                ("sse2", best.as_sse2().map(Simd::level)),
            ]
        }
        target_arch = "aarch64" => { [("neon", best.as_neon().map(Simd::level))] }
        _ => { [("native", Some(best))] }
    };
    let present = vector_paths.into_iter().filter_map(|(name, level)| Some((name, level?)));
    present.chain([("scalar", Level::fallback())]).collect()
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
