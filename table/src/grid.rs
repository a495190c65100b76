//! A file's cells, before any column has a role.

use arrow_array::RecordBatch;
use foldhash::HashMap;
use sim_core::data::{MAX_FEATURES, MAX_ROWS, MAX_VALUES};
use sim_core::method::nearest;
use wording::counted;

use crate::cell::{Cell, Words, folded, normalised};
use crate::description::Format;
use crate::error::{ReadError, listed, quoted};
use crate::number::Decimal;
use crate::options::ColumnRef;

/// Distinct values in order, each with its number of rows.
pub(crate) type Counts = Vec<(Cell, usize)>;

pub(crate) struct Grid {
    pub format: Format,
    pub has_header: bool,
    pub columns: Vec<Header>,
    /// Row-major.
    pub cells: Vec<Cell>,
    /// Where each row starts in the file.
    pub lines: Vec<usize>,
    /// The number of rows before those of a test file.
    pub training_rows: usize,
    /// Where each column lies in a file that was transposed; else empty.
    pub column_lines: Vec<usize>,
    pub words: Words,
    pub warnings: Vec<String>,
    /// Empty unless it was asked for.
    pub verbatim: Verbatim,
    /// The columns of a Parquet file in their own types, if `verbatim` was asked for.
    pub typed: Option<RecordBatch>,
}

/// Every cell as it was written, row-major.
#[derive(Default)]
pub(crate) struct Verbatim {
    text: String,
    ends: Vec<usize>,
}

impl Verbatim {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }
}

/// What a file says about one column.
pub(crate) struct Header {
    /// Not empty, and like no other column's.
    pub name: String,
    /// The name in the file, which may be empty or repeated.
    pub given: String,
    /// The decimal mark of its numbers, where it is known.
    pub decimal: Option<Decimal>,
    /// Whether the file declares it categorical.
    pub is_nominal: bool,
    /// Whether the file gives it a type for text.
    pub is_text: bool,
    pub purpose: Purpose,
    /// Why its numbers cannot be trusted, which matters only if it is used.
    pub unreadable: Option<ReadError>,
}

/// What a file says that a column is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Unstated,
    Input,
    NotInput,
    /// It names the rows.
    Index,
}

impl Header {
    pub fn is_named(&self) -> bool {
        !self.given.is_empty()
    }
}

impl Grid {
    pub fn verbatim(&self, row: usize, column: usize) -> &str {
        let (Verbatim { text, ends }, cell) = (&self.verbatim, row * self.columns.len() + column);
        let start = cell.checked_sub(1).map_or(0, |before| ends[before]);
        &text[start..ends[cell]]
    }

    /// Whether `column` is among the first columns, which the header leaves unnamed.
    pub fn is_row_names(&self, column: usize) -> bool {
        self.has_header && !self.columns[..=column].iter().rev().any(Header::is_named)
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell {
        self.cells[row * self.columns.len() + column]
    }

    pub fn quoted(&self, cell: Cell) -> String {
        quoted(&self.words.text(cell))
    }

    /// An error in the first of `rows` whose cell in `column` passes `test`.
    pub fn error_at(
        &self,
        (rows, column): (&[usize], usize),
        test: impl Fn(Cell) -> bool,
        message: impl FnOnce(String) -> String,
    ) -> ReadError {
        let row = rows.iter().copied().find(|&row| test(self.cell(row, column))).unwrap_or(0);
        let name = quoted(&self.columns[column].name);
        let subject = format!("{name} holds {}", self.quoted(self.cell(row, column)));
        let error = self.on_row(row, ReadError::new(message(subject)));
        // A test file may have its columns in another order.
        if row < self.training_rows { error.column(column) } else { error }
    }

    pub fn on_row(&self, row: usize, error: ReadError) -> ReadError {
        let error = error.line(self.lines[row]);
        if row < self.training_rows { error } else { error.in_test_file() }
    }

    /// Turns an error's place in the grid into its place in the file.
    pub fn locate(&self, error: ReadError) -> ReadError {
        if self.column_lines.is_empty() { error } else { error.transposed(&self.column_lines) }
    }

    /// The values of `column` in `rows` that are not missing, in order, each with its count.
    pub fn distinct(&self, rows: &[usize], column: usize) -> Counts {
        self.distinct_in(rows, &[column]).swap_remove(column)
    }

    /// As [`Self::distinct`] for each of `columns`, in one pass. Other columns get no values.
    pub fn distinct_in(&self, rows: &[usize], columns: &[usize]) -> Vec<Counts> {
        let mut counts = vec![HashMap::default(); columns.len()];
        for &row in rows {
            for (counts, &column) in counts.iter_mut().zip(columns) {
                *counts.entry(self.cell(row, column)).or_insert(0) += 1;
            }
        }
        let mut all = vec![Counts::new(); self.columns.len()];
        for (counts, &column) in counts.into_iter().zip(columns) {
            all[column].extend(counts.into_iter().filter(|it| it.0 != Cell::MISSING));
            all[column].sort_unstable_by(|left, right| self.words.order(left.0, right.0));
        }
        all
    }

    /// The position of the column that the option `key` names.
    pub fn position(&self, column: &ColumnRef, key: &'static str) -> Result<usize, ReadError> {
        let names = || self.columns.iter().map(|header| header.name.as_str());
        let width = self.columns.len();
        let numbered = |number: usize| number.checked_sub(1).filter(|&position| position < width);
        let (name, found) = match column {
            ColumnRef::Number(number) => (number.to_string(), numbered(*number)),
            ColumnRef::Name(name) => (normalised(name), None),
        };
        let wanted = folded(&name);
        let found = found
            .or_else(|| names().position(|it| it == name))
            .or_else(|| names().position(|it| folded(it) == wanted))
            .or_else(|| numbered(name.parse().ok()?));
        found.ok_or_else(|| {
            let word = self.words.find(&name).filter(|cell| cell.is_word() && key == "target");
            let starts_a_row = (0..self.lines.len()).any(|row| Some(self.cell(row, 0)) == word);
            let hint = match nearest(&name, names()) {
                _ if starts_a_row => {
                    "a row starts with it, so set `transpose` if the features are in rows"
                        .to_owned()
                }
                _ if !self.has_header || name.parse::<usize>().is_ok() => {
                    let header = if self.has_header { "" } else { " and no header" };
                    format!(
                        "the file has {}{header}, so give a number from 1 to {width}",
                        counted(width, "column")
                    )
                }
                Some(near) => format!("did you mean {}?", quoted(near)),
                None => format!("the columns are {}", listed(names().map(quoted))),
            };
            ReadError::new(format!("there is no column {} for `{key}`; {hint}", quoted(&name)))
                .key(key)
        })
    }
}

/// Refuses a table past the limits of size.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), ReadError> {
    let limits = [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_FEATURES, "columns"),
        (rows.saturating_mul(columns), MAX_VALUES, "cells"),
    ];
    match limits.into_iter().find(|(count, limit, _)| count > limit) {
        Some((_, limit, things)) => {
            Err(ReadError::new(format!("the table passes the limit of {limit} {things}")))
        }
        None => Ok(()),
    }
}
