//! What a writer is given.

use std::borrow::Cow;

use crate::grid::Grid;

/// One cell to write.
pub(crate) enum Value<'a> {
    /// With its spelling in the file, for a format that spells it.
    Missing(Cow<'a, str>),
    /// With its spelling, if it comes from a text file.
    Number(f64, Option<Cow<'a, str>>),
    Text(Cow<'a, str>),
}

/// Rows in the columns of a file, and perhaps one more.
pub(crate) trait Rows {
    fn source(&self) -> &Grid;

    fn added_column(&self) -> Option<&str>;

    fn count(&self) -> usize;

    fn value(&self, row: usize, column: usize) -> Value<'_>;

    /// The row of the file whose cell this is a copy of, if any.
    fn origin(&self, row: usize, column: usize) -> Option<usize>;

    fn width(&self) -> usize {
        self.source().columns.len() + usize::from(self.added_column().is_some())
    }

    /// The names as the file gave them, if it gave any.
    fn header(&self) -> Option<Vec<&str>> {
        let names = self.source().columns.iter().map(|header| header.given.as_str());
        self.source().has_header.then(|| names.chain(self.added_column()).collect())
    }
}
