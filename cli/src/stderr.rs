//! Messages to stderr.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes a line of progress, or a message.
pub fn note(message: impl Display) {
    // With stderr gone there is nowhere left to complain.
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}
