//! One row of a file as text, before anything is made of it.

use std::ops::Range;

use crate::cell::loose;
use crate::error::Fault;
use crate::number;

/// The most rows that are looked at to tell a file's layout.
pub(crate) const FIRST_ROWS: usize = 200;

/// The fields of one row, trimmed and without their quotes, in the file's encoding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    pub bytes: Vec<u8>,
    /// Where each field lies in `bytes`.
    pub spans: Vec<Range<usize>>,
}

impl Record {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    pub fn push(&mut self, field: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(field.trim_ascii());
        self.spans.push(start..self.bytes.len());
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Empty past the last field.
    pub fn field(&self, position: usize) -> &[u8] {
        self.spans.get(position).map_or(&[], |span| &self.bytes[span.clone()])
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    /// Whether a field is the word `name`, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        let name = loose(name);
        let mut words = self.fields().filter(|field| number::parse(field, None).is_none());
        words.any(|word| loose(&String::from_utf8_lossy(word)) == name)
    }

    /// The number of fields that are not empty.
    pub fn filled(&self) -> usize {
        self.spans.iter().filter(|span| !span.is_empty()).count()
    }

    /// The number of fields up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.spans.iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1)
    }
}

/// A file's rows, one after another.
pub(crate) trait Records {
    /// Fills `record` with the next row that is not blank; false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault>;
}

impl Records for std::slice::Iter<'_, Record> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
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
