//! Turns fields into cells, row by row.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use foldhash::{HashMap, HashSet};
use sim_core::generate::{MAX_FEATURES, MAX_ROWS, MAX_VALUES};
use wording::counted;

use super::marks::Marks;
use super::{Grid, Header, Verbatim};
use crate::cell::{Cell, Words, is_missing, normal};
use crate::error::{Fault, quoted};
use crate::number::{self, Spelling};
use crate::record::Record;
use crate::{Decimal, Format, Options};

/// The most bytes of distinct text in a file.
const MAX_TEXT: usize = 1 << 30;

/// A column as its file introduces it.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub name: Vec<u8>,
    pub is_nominal: bool,
}

pub struct Builder {
    format: Format,
    headings: Vec<Heading>,
    /// Each column's decimal mark, where it is settled.
    pub decimals: Vec<Option<Decimal>>,
    marks: Vec<Marks>,
    words: RawWords,
    verbatim: Option<Verbatim>,
    pub cells: Vec<Cell>,
    pub lines: Vec<usize>,
    pub warnings: Vec<String>,
}

/// Words stay bytes until the end, when all of them tell the encoding.
#[derive(Default)]
struct RawWords {
    cells: HashMap<Box<[u8]>, Cell>,
    bytes: usize,
}

impl RawWords {
    /// The number that `field` spells, or else its cell as a word. Kept apart, it leaves the usual
    /// number the registers.
    #[inline(never)]
    fn number_or_word(&mut self, field: &[u8]) -> Result<(f64, Spelling), Cell> {
        // A word that is known need not fail as a number again.
        let may_be_known = field.first().is_some_and(u8::is_ascii_alphabetic);
        if may_be_known && let Some(&cell) = self.cells.get(field) {
            return Err(cell);
        }
        number::parse(field, None)
            .ok_or_else(|| self.cells.get(field).copied().unwrap_or_else(|| self.add(field)))
    }

    fn add(&mut self, field: &[u8]) -> Cell {
        if is_missing(field) {
            return Cell::MISSING;
        }
        let cell = Cell::word(self.cells.len());
        self.bytes += field.len();
        self.cells.insert(field.into(), cell);
        cell
    }
}

#[inline(always)]
fn read(
    field: &[u8],
    row: usize,
    decimal: Option<Decimal>,
    marks: &mut Marks,
    words: &mut RawWords,
) -> Cell {
    match number::short(field).map_or_else(|| words.number_or_word(field), Ok) {
        Ok((value, spelling)) => {
            marks.add(spelling, row);
            Cell::parsed(number::settle(value, spelling, decimal))
        }
        Err(word) => word,
    }
}

/// Refuses a table past the limits of size.
pub fn check_size(rows: usize, columns: usize) -> Result<(), Fault> {
    let limits = [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_FEATURES, "columns"),
        (rows.saturating_mul(columns), MAX_VALUES, "cells"),
    ];
    match limits.into_iter().find(|(count, limit, _)| count > limit) {
        Some((_, limit, things)) => {
            Err(Fault::new(format!("the table passes the limit of {limit} {things}")))
        }
        None => Ok(()),
    }
}

impl Builder {
    pub fn new(format: Format, headings: Vec<Heading>, options: &Options, verbatim: bool) -> Self {
        let width = headings.len();
        Self {
            format,
            headings,
            decimals: vec![options.decimal; width],
            marks: vec![Marks::default(); width],
            words: RawWords::default(),
            verbatim: verbatim.then(Verbatim::default),
            cells: Vec::new(),
            lines: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn push(&mut self, record: &Record) -> Result<(), Fault> {
        let width = self.headings.len();
        let is_short = record.len() < width && !matches!(self.format, Format::Sheet(_));
        if is_short || record.reach() > width {
            let found = if is_short { record.len() } else { record.reach() };
            let start = quoted(&String::from_utf8_lossy(record.field(0)));
            let message = format!(
                "this row, which starts with {start}, has {} and the table has {}",
                counted(found, "field"),
                counted(width, "column")
            );
            return Err(Fault::new(message).line(record.line).column(found.min(width)));
        }
        let row = self.lines.len();
        check_size(row + 1, width).map_err(|fault| fault.line(record.line))?;
        self.lines.push(record.line);
        let columns = self.decimals.iter().zip(&mut self.marks);
        self.cells.extend(
            record.fields().zip(columns).map(|(field, (&decimal, marks))| {
                read(field, row, decimal, marks, &mut self.words)
            }),
        );
        self.cells.resize((row + 1) * width, Cell::MISSING);
        if let Some(Verbatim { bytes, ends }) = &mut self.verbatim {
            for column in 0..width {
                bytes.extend_from_slice(record.field(column));
                ends.push(bytes.len());
            }
        }
        self.check_text().map_err(|fault| fault.line(record.line))
    }

    pub fn check_text(&self) -> Result<(), Fault> {
        match self.words.bytes > MAX_TEXT {
            true => Err(Fault::new("the table passes the limit of 1 GiB of distinct text")),
            false => Ok(()),
        }
    }

    pub fn cell(&mut self, field: &[u8], row: usize, column: usize) -> Cell {
        read(field, row, self.decimals[column], &mut self.marks[column], &mut self.words)
    }

    /// Makes room for about this many rows, since growing would copy the cells.
    pub fn expect(&mut self, rows: usize) {
        // The guess may be too large to grant, and then the cells grow as they must.
        _ = self.cells.try_reserve_exact(rows.saturating_mul(self.headings.len()).min(MAX_VALUES));
    }

    /// Settles each column's decimal mark. If that changes a value, it empties the builder and
    /// returns true: the rows must be pushed again.
    pub fn must_start_again(&mut self) -> bool {
        let in_file = Marks::shown_in(&self.marks);
        let mut again = false;
        for (decimal, marks) in
            self.decimals.iter_mut().zip(&self.marks).filter(|it| it.0.is_none())
        {
            *decimal = marks.settle(in_file, &self.format);
            again |= decimal.is_some_and(|decimal| marks.first_open(decimal.other()).is_some());
        }
        if again {
            self.cells.clear();
            self.lines.clear();
            self.verbatim.iter_mut().for_each(|it| *it = Verbatim::default());
        }
        again
    }

    fn doubt(&self, column: usize) -> Option<Fault> {
        let marks = [Decimal::Comma, Decimal::Point].into_iter();
        let open = |mark: Decimal| Some((mark, self.marks[column].first_open(mark)?));
        let (mark, row) = marks.filter(|_| self.decimals[column].is_none()).find_map(open)?;
        let value = self.cells[row * self.headings.len() + column].value();
        let written = format!("{value:.3}").replace('.', &char::from(mark.byte()).to_string());
        let message = format!(
            "`{written}` may be {value} or {}; set `decimal` to the file's decimal mark, \".\" or \",\"",
            (value * 1000.0).round()
        );
        Some(Fault::new(message).line(self.lines[row]).column(column))
    }

    pub fn finish(mut self, has_header: bool, options: &Options) -> Result<Grid, Fault> {
        if self.lines.is_empty() {
            return Err(Fault::new("the file has no rows of data"));
        }
        let mut raw: Vec<&[u8]> = vec![&[]; self.words.cells.len()];
        for (word, cell) in &self.words.cells {
            cell.position().into_iter().for_each(|position| raw[position] = word);
        }
        let names = self.headings.iter().map(|heading| heading.name.as_slice());
        let encoding = encoding_of(names.chain(raw.iter().copied()));
        let decode = |bytes| encoding.decode_without_bom_handling(bytes).0;

        let mut words = Words::default();
        let decoded: Vec<_> = raw.iter().map(|word| words.add(&decode(word))).collect();
        let missing: HashSet<_> =
            options.missing.iter().filter_map(|it| words.find(&it.0)).collect();
        let mut taken = HashSet::default();
        let header = |(column, heading): (usize, &Heading)| {
            let given = normal(&encoding.decode_without_bom_handling(&heading.name).0);
            let mut name =
                if given.is_empty() { format!("V{}", column + 1) } else { given.clone() };
            while !taken.insert(name.clone()) {
                name = format!("{name}.{}", column + 1);
            }
            Header {
                name,
                given,
                decimal: self.decimals[column],
                is_nominal: heading.is_nominal,
                doubt: self.doubt(column),
            }
        };
        let columns = self.headings.iter().enumerate().map(header).collect();
        let is_settled =
            missing.is_empty() && (0..raw.len()).all(|it| decoded[it] == Cell::word(it));
        for cell in self.cells.iter_mut().take_while(|_| !is_settled) {
            if let Some(position) = cell.position() {
                *cell = decoded[position];
            }
            if !missing.is_empty() && missing.contains(cell) {
                *cell = Cell::MISSING;
            }
        }
        let Self { format, cells, lines, warnings, .. } = self;
        let verbatim = self.verbatim.unwrap_or_default();
        Ok(Grid { format, has_header, columns, cells, lines, words, warnings, verbatim, encoding })
    }
}

fn encoding_of<'a>(texts: impl Iterator<Item = &'a [u8]>) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for text in texts.filter(|text| !text.is_ascii()) {
        detector.feed(text, false);
        detector.feed(b" ", false);
    }
    detector.guess(None, Utf8Detection::Allow)
}
