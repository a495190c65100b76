//! One row of a file as text, before anything is made of it.

use std::ops::Range;

use super::error::Fault;

/// The fields of one row, trimmed and without their quotes, in the file's encoding.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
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
pub(super) trait Records {
    /// Fills `record` with the next row that is not blank; false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault>;
}

/// How many of a file's first rows are enough to tell its layout, when they hold `bytes`.
pub(super) fn is_enough(rows: usize, bytes: usize) -> bool {
    rows >= 200 || (rows >= 8 && bytes >= 1 << 15)
}

/// The commonest of `counts`, the larger of a tie, and how often it occurs.
pub(super) fn mode(counts: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(usize::eq).map(|run| (run[0], run.len())).max_by_key(|&(_, times)| times)
}
