//! Turns fields into cells, row by row.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use foldhash::{HashMap, HashSet};
use sim_core::generate::{MAX_FEATURES, MAX_ROWS, MAX_VALUES};

use super::{Grid, Header};
use crate::table::cell::{Cell, Words, is_missing, normal};
use crate::table::error::{Fault, counted, quoted};
use crate::table::number::{self, Spelling};
use crate::table::record::Record;
use crate::table::{Decimal, Format, Options};

/// The most bytes of distinct text in a file.
const MAX_TEXT: usize = 1 << 30;

/// A column as its file introduces it.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub name: Vec<u8>,
    pub is_nominal: bool,
}

/// What a column's numbers say about its decimal mark. Both arrays are by [`Decimal`].
#[derive(Clone, Default)]
struct Marks {
    shown: [bool; 2],
    /// The row of the first open spelling.
    open: [Option<usize>; 2],
}

pub struct Builder {
    format: Format,
    headings: Vec<Heading>,
    /// Each column's decimal mark, where it is settled.
    decimals: Vec<Option<Decimal>>,
    marks: Vec<Marks>,
    /// Words stay bytes until the end, when all of them tell the encoding.
    words: HashMap<Box<[u8]>, Cell>,
    text_bytes: usize,
    pub cells: Vec<Cell>,
    pub lines: Vec<usize>,
    pub warnings: Vec<String>,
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
    pub fn new(format: Format, headings: Vec<Heading>, options: &Options) -> Self {
        let width = headings.len();
        Self {
            format,
            headings,
            decimals: vec![options.decimal; width],
            marks: vec![Marks::default(); width],
            words: HashMap::default(),
            text_bytes: 0,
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
        self.cells.reserve(width);
        for column in 0..width {
            let cell = self.cell(record.field(column), row, column);
            self.cells.push(cell);
        }
        self.check_text().map_err(|fault| fault.line(record.line))
    }

    pub fn check_text(&self) -> Result<(), Fault> {
        match self.text_bytes > MAX_TEXT {
            true => Err(Fault::new("the table passes the limit of 1 GiB of distinct text")),
            false => Ok(()),
        }
    }

    #[inline]
    pub fn cell(&mut self, field: &[u8], row: usize, column: usize) -> Cell {
        let Some((value, spelling)) = number::parse(field, self.decimals[column]) else {
            return self.word(field);
        };
        match spelling {
            Spelling::Plain => {}
            Spelling::Shows(mark) => self.marks[column].shown[mark as usize] = true,
            Spelling::Open(mark) => _ = self.marks[column].open[mark as usize].get_or_insert(row),
        }
        Cell::number(value)
    }

    fn word(&mut self, field: &[u8]) -> Cell {
        if let Some(&cell) = self.words.get(field) {
            return cell;
        }
        let cell = if is_missing(field) { Cell::MISSING } else { Cell::word(self.words.len()) };
        self.text_bytes += field.len();
        self.words.insert(field.into(), cell);
        cell
    }

    /// Settles each column's decimal mark. If that changes a value, it empties the builder and
    /// returns true: the rows must be pushed again.
    pub fn must_start_again(&mut self) -> bool {
        let in_file = self.shown_in_file();
        let mut again = false;
        for column in 0..self.headings.len() {
            if self.decimals[column].is_none() {
                self.decimals[column] = self.settle(&self.marks[column], in_file);
                let open = |mark: Decimal| self.marks[column].open[mark.other() as usize];
                again |= self.decimals[column].and_then(open).is_some();
            }
        }
        if again {
            self.cells.clear();
            self.lines.clear();
        }
        again
    }

    fn shown_in_file(&self) -> [bool; 2] {
        [0, 1].map(|mark| self.marks.iter().any(|column| column.shown[mark]))
    }

    /// A column's own numbers count first, then those of the others, then the separator's custom.
    fn settle(&self, marks: &Marks, in_file: [bool; 2]) -> Option<Decimal> {
        let has_open_comma = marks.open[Decimal::Comma as usize].is_some();
        let Format::Delimited(separator) = self.format else {
            // Here a point is the format's own mark, and says nothing of a comma typed as text.
            return (!has_open_comma).then_some(Decimal::Point);
        };
        match if marks.shown == [false; 2] { in_file } else { marks.shown } {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            _ => (separator != ';' && !has_open_comma && marks.shown != [true; 2])
                .then_some(Decimal::Point),
        }
    }

    fn doubt(&self, column: usize) -> Option<Fault> {
        let marks = [Decimal::Comma, Decimal::Point].into_iter();
        let open = |mark: Decimal| Some((mark, self.marks[column].open[mark as usize]?));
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
        let mut raw: Vec<&[u8]> = vec![&[]; self.words.len()];
        for (word, cell) in &self.words {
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
                is_named: !given.is_empty(),
                is_nominal: heading.is_nominal,
                doubt: self.doubt(column),
            }
        };
        let columns = self.headings.iter().enumerate().map(header).collect();
        for cell in &mut self.cells {
            if let Some(position) = cell.position() {
                *cell = decoded[position];
            }
            if !missing.is_empty() && missing.contains(cell) {
                *cell = Cell::MISSING;
            }
        }
        let Self { format, cells, lines, warnings, .. } = self;
        Ok(Grid { format, has_header, columns, cells, lines, words, warnings })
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
