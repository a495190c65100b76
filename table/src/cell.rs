//! The value of a cell in eight bytes, so that a table of numbers is read in place.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use wording::unguard;

use crate::number;

/// What means "missing" in any file. `None` and `Na` do not: they are often real values.
pub(crate) const MISSING: [&str; 20] = [
    "", "?", ".", "NA", "na", "N/A", "n/a", "N/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan",
    "NaT", "null", "NULL", "<null>", "\\N", "n.a.",
];

/// A number, or a NaN whose payload is 0 for a missing value or else numbers a word from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell(u64);

impl Cell {
    pub const MISSING: Self = Self(0x7ff8 << 48);

    /// NaN is missing.
    pub fn number(value: f64) -> Self {
        if value.is_nan() { Self::MISSING } else { Self((value + 0.0).to_bits()) }
    }

    pub fn word(position: usize) -> Self {
        Self(Self::MISSING.0 + 1 + position as u64)
    }

    /// NaN unless it is a number.
    pub fn value(self) -> f64 {
        f64::from_bits(self.0)
    }

    pub fn is_number(self) -> bool {
        !self.value().is_nan()
    }

    pub fn is_word(self) -> bool {
        !self.is_number() && self != Self::MISSING
    }

    /// A word's position among the file's words.
    pub fn position(self) -> Option<usize> {
        self.is_word().then(|| (self.0 - Self::MISSING.0 - 1) as usize)
    }
}

pub(crate) fn is_missing(text: &str) -> bool {
    MISSING.contains(&text)
}

/// One spelling for text that every program writes in its own way.
pub(crate) fn normalised(text: &str) -> String {
    let text = text.trim_matches(|it: char| {
        it.is_whitespace() || matches!(it, '\0' | '\u{200b}' | '\u{feff}')
    });
    let text = unguard(text);
    match text {
        "TRUE" | "True" | "FALSE" | "False" => text.to_ascii_lowercase(),
        _ if text.is_ascii() => text.to_owned(),
        _ => text.nfc().collect(),
    }
}

/// What is left of text when the slips of typing are taken away: case, width and a final period.
pub(crate) fn folded(text: &str) -> String {
    text.nfkc().collect::<String>().trim().trim_end_matches('.').to_lowercase()
}

/// The distinct texts of a file that are not numbers.
#[derive(Debug, Default)]
pub(crate) struct Words {
    texts: Vec<String>,
    cells: HashMap<String, Cell>,
    /// Whether a declared level is spelled like a mark for "missing".
    has_marks: bool,
    /// The length of all the texts.
    pub bytes: usize,
}

impl Words {
    /// The cell that holds `text`, which may be a mark for "missing".
    pub fn add(&mut self, text: &str) -> Cell {
        match self.cells.get(text) {
            Some(&cell) if !self.has_marks => cell,
            _ if is_missing(text) || is_missing(&normalised(text)) => Cell::MISSING,
            _ => self.add_level(text),
        }
    }

    /// The cell that holds `text`, even if that usually means "missing".
    pub fn add_level(&mut self, text: &str) -> Cell {
        let text = normalised(text);
        self.find_normalised(&text).unwrap_or_else(|| {
            let cell = Cell::word(self.texts.len());
            self.bytes += text.len();
            self.has_marks |= is_missing(&text);
            self.texts.push(text.clone());
            self.cells.insert(text, cell);
            cell
        })
    }

    /// The cell that would hold `text`, unless it is a word that the file lacks.
    pub fn find(&self, text: &str) -> Option<Cell> {
        let text = normalised(text);
        self.find_normalised(&text).or(is_missing(&text).then_some(Cell::MISSING))
    }

    fn find_normalised(&self, text: &str) -> Option<Cell> {
        let number = number::parse(text).map(|(value, _)| Cell::number(value));
        number.or_else(|| self.cells.get(text).copied())
    }

    /// In the order of their positions.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }

    /// The text of a cell that is a word.
    pub fn word(&self, cell: Cell) -> Option<&str> {
        Some(&self.texts[cell.position()?])
    }

    pub fn text(&self, cell: Cell) -> Cow<'_, str> {
        match cell.position() {
            Some(position) => Cow::from(&self.texts[position]),
            None if cell.is_number() => number::name(cell.value()).into(),
            None => "".into(),
        }
    }

    /// Numbers by value, then words by their characters: an order that no format changes.
    pub fn order(&self, left: Cell, right: Cell) -> std::cmp::Ordering {
        match (left.position(), right.position()) {
            (Some(left), Some(right)) => self.texts[left].cmp(&self.texts[right]),
            _ => left.value().total_cmp(&right.value()),
        }
    }

    /// Two of `cells` that are probably one value, typed in two ways.
    pub fn look_alikes(&self, cells: impl Iterator<Item = Cell>) -> Vec<[Cell; 2]> {
        let mut first = HashMap::default();
        let pairs =
            cells.map(|cell| [*first.entry(folded(&self.text(cell))).or_insert(cell), cell]);
        pairs.filter(|[first, cell]| first != cell).collect()
    }
}
