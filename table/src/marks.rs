//! Tells each column's decimal mark from the way its numbers are written.

use crate::description::Format;
use crate::number::{Decimal, Spelling};

/// What one column's numbers show: the first row with each spelling.
#[derive(Clone)]
pub struct Marks([usize; 5]);

const NEVER: usize = usize::MAX;

impl Default for Marks {
    fn default() -> Self {
        Self([NEVER; 5])
    }
}

fn slot(spelling: Spelling) -> usize {
    match spelling {
        Spelling::Shows(mark) => mark as usize,
        Spelling::Ambiguous(mark) => 2 + mark as usize,
        Spelling::Plain => 4,
    }
}

impl Marks {
    pub fn add(&mut self, spelling: Spelling, row: usize) {
        self.0[slot(spelling)] = self.0[slot(spelling)].min(row);
    }

    fn first(&self, spelling: Spelling) -> Option<usize> {
        Some(self.0[slot(spelling)]).filter(|&row| row != NEVER)
    }

    /// The first row in which `mark` may be decimal or set off thousands.
    pub fn first_ambiguous(&self, mark: Decimal) -> Option<usize> {
        self.first(Spelling::Ambiguous(mark))
    }

    /// Whether any of `columns` shows a decimal point, and a decimal comma.
    pub fn shown_in(columns: &[Self]) -> [bool; 2] {
        Decimal::BOTH
            .map(|mark| columns.iter().any(|column| column.first(Spelling::Shows(mark)).is_some()))
    }

    /// A column's own numbers count first, then those of the others, then the separator's custom.
    pub fn settle(&self, in_file: [bool; 2], format: &Format) -> Option<Decimal> {
        let own = Self::shown_in(std::slice::from_ref(self));
        let mut shown = if own == [false; 2] { in_file } else { own };
        let has_ambiguous_comma = self.first_ambiguous(Decimal::Comma).is_some();
        if has_ambiguous_comma && !matches!(format, Format::Delimited(_)) {
            // Here a point is the format's own mark, and says nothing about numbers typed as text.
            shown[Decimal::Point as usize] = false;
        }
        let point_is_usual = match format {
            Format::Delimited(',') => true,
            Format::Delimited(';') => false,
            // Beside `800`, and with no `0.5` anywhere, `1.234` may well be whole too.
            _ => self.first(Spelling::Plain).is_none(),
        };
        match shown {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            [true, true] if *format != Format::Delimited(',') || own == [true; 2] => None,
            _ => (point_is_usual && !has_ambiguous_comma).then_some(Decimal::Point),
        }
    }
}
