//! Why a data file cannot be used, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// A data file that cannot be read or written as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, miette::Diagnostic)]
pub struct TableError {
    /// The file.
    pub path: PathBuf,
    /// The line of a text file, or the row of a sheet or a Parquet file, from 1.
    pub line: Option<usize>,
    /// The column's number from 1.
    pub column: Option<usize>,
    /// The option at fault, so that a caller can point at its line in a study file.
    pub key: Option<&'static str>,
    /// The cause, and what to do about it.
    pub message: String,
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        for (place, number) in [("line", self.line), ("column", self.column)] {
            if let Some(number) = number {
                write!(formatter, ", {place} {number}")?;
            }
        }
        write!(formatter, ": {}", self.message)
    }
}

/// A [`TableError`] before its file is named.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadError {
    line: Option<usize>,
    column: Option<usize>,
    key: Option<&'static str>,
    message: String,
    is_in_test_file: bool,
}

impl ReadError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// `position` counts from 0.
    pub fn column(self, position: usize) -> Self {
        Self { column: Some(position + 1), ..self }
    }

    pub fn key(self, key: &'static str) -> Self {
        Self { key: self.key.or(Some(key)), ..self }
    }

    /// The error is in the file of test rows.
    pub fn in_test_file(self) -> Self {
        Self { is_in_test_file: true, ..self }
    }

    pub fn is_in_test_file(&self) -> bool {
        self.is_in_test_file
    }

    /// Its place in a file whose columns were read as rows, and whose `lines` as columns.
    pub fn transposed(self, lines: &[usize]) -> Self {
        let line = self.column.and_then(|column| lines.get(column - 1).copied());
        Self { line, column: self.line, ..self }
    }

    pub fn in_file(self, path: &Path) -> TableError {
        let Self { line, column, key, message, .. } = self;
        TableError { path: path.to_owned(), line, column, key, message }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<sim_core::Invalid> for ReadError {
    fn from(invalid: sim_core::Invalid) -> Self {
        Self::new(invalid.message)
    }
}

/// A user's text as a message shows it: in backticks, short, and with no control character.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut shown = String::from('`');
    for letter in text.chars().take(LONGEST) {
        match letter.is_control() {
            true => shown.extend(letter.escape_default()),
            false => shown.push(letter),
        }
    }
    shown + if text.chars().nth(LONGEST).is_some() { "...`" } else { "`" }
}

/// The first few of `items`, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let more = items.len().saturating_sub(MOST);
    let shown = items.take(MOST).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
