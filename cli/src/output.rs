//! Data to stdout and messages to stderr. Unlike `println!`, neither panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::error::{Error, Result};
pub use crate::stderr::note;

/// Writes a line of data. A reader that has left, as `head` does, is no error.
pub fn print(data: impl Display) -> Result {
    print_if_read(data).map(drop)
}

/// As [`print()`], and false if the reader has left.
pub fn print_if_read(data: impl Display) -> Result<bool> {
    match writeln!(io::stdout().lock(), "{data}") {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::failure(format!("cannot write the output: {cause}"))),
    }
}
