//! The instruction set that kernels dispatch to.

use std::sync::LazyLock;

use fearless_simd::Level;

use crate::Invalid;

/// The environment variable that picks a lower instruction set, by its name in [`levels`].
const SIMD_VARIABLE: &str = "SKEWLAB_SIMD";
/// Its values. A CPU that lacks the set uses its widest, so one setting serves a mixed cluster.
const NAMES: [&str; 4] = ["avx512", "avx2", "sse2", "native"];

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let wanted = std::env::var(SIMD_VARIABLE).unwrap_or_default();
    let levels = levels();
    *levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[0])
});

/// Refuses a value of the environment variable `SKEWLAB_SIMD` that names no instruction set.
pub fn check_simd_variable() -> Result<(), Invalid> {
    let value = std::env::var_os(SIMD_VARIABLE).unwrap_or_default();
    if value.is_empty() || NAMES.iter().any(|name| value == *name) {
        return Ok(());
    }
    let message = format!(
        "the environment variable {SIMD_VARIABLE} is {value:?}; set it to one of {}, or unset it",
        NAMES.join(", ")
    );
    Err(Invalid::at(SIMD_VARIABLE, message))
}

/// The instruction sets that this CPU has, the widest first, by their names in `SKEWLAB_SIMD`.
pub fn instruction_sets() -> Vec<&'static str> {
    levels().into_iter().map(|(name, _)| name).collect()
}

/// The instruction sets that this CPU has, by name, the widest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse2", Some(Level::baseline())),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The instruction set in use.
pub fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = UNDER_TEST.get() {
        return level;
    }
    CHOSEN.1
}

/// The name of the instruction set in use.
pub fn level_name() -> &'static str {
    CHOSEN.0
}

#[cfg(test)]
thread_local! {
    static UNDER_TEST: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// What `work` gives, after asserting that every instruction set gives the same.
#[cfg(test)]
#[track_caller]
pub(crate) fn same_on_every_level<T: PartialEq + std::fmt::Debug>(work: impl Fn() -> T) -> T {
    let expected = work();
    for (name, level) in levels() {
        UNDER_TEST.set(Some(level));
        let found = work();
        UNDER_TEST.set(None);
        assert_eq!(found, expected, "with {name}");
    }
    expected
}
