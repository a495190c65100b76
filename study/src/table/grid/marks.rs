//! Tells each column's decimal mark from the way its numbers are written.

use crate::table::number::Spelling;
use crate::table::{Decimal, Format};

/// What one column's numbers show. Both arrays are by [`Decimal`].
#[derive(Clone, Default)]
pub struct Marks {
    has_plain: bool,
    shown: [bool; 2],
    first_open: [Option<usize>; 2],
}

impl Marks {
    #[inline]
    pub fn add(&mut self, spelling: Spelling, row: usize) {
        match spelling {
            Spelling::Plain => self.has_plain = true,
            Spelling::Shows(mark) => self.shown[mark as usize] = true,
            Spelling::Open(mark) => _ = self.first_open[mark as usize].get_or_insert(row),
        }
    }

    /// The first row in which `mark` may be decimal or set off thousands.
    pub fn first_open(&self, mark: Decimal) -> Option<usize> {
        self.first_open[mark as usize]
    }

    pub fn shown_in(columns: &[Self]) -> [bool; 2] {
        [0, 1].map(|mark| columns.iter().any(|column| column.shown[mark]))
    }

    /// A column's own numbers count first, then those of the others, then the separator's custom.
    pub fn settle(&self, in_file: [bool; 2], format: &Format) -> Option<Decimal> {
        let mut shown = if self.shown == [false; 2] { in_file } else { self.shown };
        let has_open_comma = self.first_open(Decimal::Comma).is_some();
        if has_open_comma && !matches!(format, Format::Delimited(_)) {
            // Here a point is the format's own mark, and says nothing about numbers typed as text.
            shown[Decimal::Point as usize] = false;
        }
        let point_is_usual = match format {
            Format::Delimited(',') => true,
            Format::Delimited(';') => false,
            // Beside `800`, and with no `0.5` anywhere, `1.234` may well be whole too.
            _ => !self.has_plain,
        };
        match shown {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            [true, true] if *format != Format::Delimited(',') || self.shown == [true; 2] => None,
            _ => (point_is_usual && !has_open_comma).then_some(Decimal::Point),
        }
    }
}
