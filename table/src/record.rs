//! One row of a file, before anything is made of its fields.

use std::borrow::Cow;
use std::ops::Range;

use crate::cell::{folded, is_missing};
use crate::error::ReadError;
use crate::number;

/// The most rows that are looked at to tell a file's layout.
pub(crate) const FIRST_ROWS: usize = 200;

/// One field of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field<'a> {
    /// Trimmed, and without its quotes. It may spell a number.
    Text(&'a str),
    /// A number in a format that stores numbers as such.
    Number(f64),
}

impl<'a> Field<'a> {
    pub const EMPTY: Self = Self::Text("");

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(value) => number::shortest(value).into(),
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub fn is_number(self) -> bool {
        match self {
            Self::Text(text) => number::parse(text).is_some(),
            Self::Number(_) => true,
        }
    }

    /// Whether it is neither a number nor missing.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Text(text) if !self.is_number() && !is_missing(text))
    }
}

#[derive(Clone, Debug)]
enum StoredField {
    /// Where it lies in the record's text.
    Text(Range<usize>),
    Number(f64),
}

/// The fields of one row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    text: String,
    fields: Vec<StoredField>,
}

impl Record {
    pub fn at(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.fields.clear();
    }

    pub fn push(&mut self, field: Field) {
        match field {
            Field::Text(text) => self.push_text(text),
            Field::Number(value) => self.fields.push(StoredField::Number(value)),
        }
    }

    pub fn push_text(&mut self, text: &str) {
        let start = self.text.len();
        self.text.push_str(text.trim_ascii());
        self.fields.push(StoredField::Text(start..self.text.len()));
    }

    /// Adds empty fields until it has at least `width`.
    pub fn pad_to(&mut self, width: usize) {
        self.fields.resize(width.max(self.len()), StoredField::Text(0..0));
    }

    pub fn remove_first(&mut self, count: usize) {
        self.fields.drain(..count);
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// About as many bytes as it takes in a text file.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.len()
    }

    /// Empty past the last field.
    pub fn field(&self, position: usize) -> Field<'_> {
        match self.fields.get(position) {
            Some(StoredField::Text(span)) => Field::Text(&self.text[span.clone()]),
            Some(&StoredField::Number(value)) => Field::Number(value),
            None => Field::EMPTY,
        }
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Field<'_>> + ExactSizeIterator {
        (0..self.len()).map(|position| self.field(position))
    }

    /// Whether a field is the word `name`, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        let name = folded(name);
        self.fields().any(|field| !field.is_number() && folded(&field.text()) == name)
    }

    /// The number of fields that are not empty.
    pub fn filled(&self) -> usize {
        self.fields().filter(|field| !field.is_empty()).count()
    }

    /// The number of fields up to the last that is not empty.
    pub fn used_width(&self) -> usize {
        self.fields().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it starts with `#` and a space.
    pub fn is_comment(&self) -> bool {
        matches!(self.field(0), Field::Text(text) if text == "#" || text.starts_with("# "))
    }
}

/// A file's rows, one after another.
pub(crate) trait Records {
    /// Fills `record` with the next row that is not blank; false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError>;
}

impl Records for std::slice::Iter<'_, Record> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        Ok(self.next().map(|next| record.clone_from(next)).is_some())
    }
}

/// Whether a file's first `rows`, which hold `bytes`, are enough to tell its layout.
pub(crate) fn is_enough(rows: usize, bytes: usize) -> bool {
    rows >= FIRST_ROWS || (rows >= 8 && bytes >= 1 << 15)
}

/// The commonest of `counts`, the larger of a tie, and how often it occurs.
pub(crate) fn mode(counts: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(usize::eq).map(|run| (run[0], run.len())).max_by_key(|&(_, times)| times)
}
