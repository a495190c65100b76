//! Text that several crates write alike: counts in messages, and cells that stay text.

mod formula;

pub use formula::{guard_formula, unguard};

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
