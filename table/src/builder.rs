//! Turns fields into cells, row by row.

use foldhash::HashSet;
use sim_core::data::MAX_VALUES;
use wording::counted;

use crate::cell::{Cell, Words, normalised};
use crate::description::Format;
use crate::error::{ReadError, quoted};
use crate::grid::{Grid, Header, Verbatim, check_size};
use crate::layout::Heading;
use crate::marks::Marks;
use crate::number::{self, Decimal, Spelling};
use crate::options::Options;
use crate::record::{Field, Record};

/// The most bytes of distinct text in a file.
const MAX_TEXT: usize = 1 << 30;

pub struct Builder {
    format: Format,
    headings: Vec<Heading>,
    /// Each column's decimal mark, where it is settled.
    pub decimals: Vec<Option<Decimal>>,
    marks: Vec<Marks>,
    words: Words,
    verbatim: Option<Verbatim>,
    cells: Vec<Cell>,
    lines: Vec<usize>,
    pub warnings: Vec<String>,
}

impl Builder {
    pub fn new(format: Format, headings: Vec<Heading>, options: &Options, verbatim: bool) -> Self {
        let width = headings.len();
        Self {
            format,
            headings,
            decimals: vec![options.decimal; width],
            marks: vec![Marks::default(); width],
            words: Words::default(),
            verbatim: verbatim.then(Verbatim::default),
            cells: Vec::new(),
            lines: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn push(&mut self, record: &Record) -> Result<(), ReadError> {
        let width = self.headings.len();
        let is_short = record.len() < width && !matches!(self.format, Format::Sheet(_));
        if is_short || record.used_width() > width {
            let found = if is_short { record.len() } else { record.used_width() };
            let start = quoted(&record.field(0).text());
            let message = format!(
                "this row, which starts with {start}, has {} and the table has {}",
                counted(found, "field"),
                counted(width, "column")
            );
            return Err(ReadError::new(message).line(record.line).column(found.min(width)));
        }
        let row = self.lines.len();
        check_size(row + 1, width).map_err(|error| error.line(record.line))?;
        self.lines.push(record.line);
        for column in 0..width {
            let cell = self.cell(record.field(column), row, column);
            self.cells.push(cell);
            if let Some(verbatim) = &mut self.verbatim {
                verbatim.push(&record.field(column).text());
            }
        }
        if self.words.bytes > MAX_TEXT {
            let message = "the table passes the limit of 1 GiB of distinct text";
            return Err(ReadError::new(message).line(record.line));
        }
        Ok(())
    }

    fn cell(&mut self, field: Field, row: usize, column: usize) -> Cell {
        let decimal = self.decimals[column];
        let (value, spelling) = match field {
            Field::Number(value) if decimal.is_some() => return Cell::number(value),
            Field::Number(value) if value.fract() == 0.0 => (value, Spelling::Plain),
            // A sheet's numbers speak for those that were typed into it as text.
            Field::Number(value) => (value, Spelling::Shows(Decimal::Point)),
            Field::Text(text) if self.headings[column].levels_like_missing.contains(&text) => {
                return self.words.add_level(text);
            }
            Field::Text(text) => match number::parse(text) {
                Some(number) => number,
                None => return self.words.add(text),
            },
        };
        self.marks[column].add(spelling, row);
        Cell::number(number::settle(value, spelling, decimal))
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
            again |=
                decimal.is_some_and(|decimal| marks.first_ambiguous(decimal.other()).is_some());
        }
        if again {
            self.cells.clear();
            self.lines.clear();
            self.verbatim.iter_mut().for_each(|it| *it = Verbatim::default());
        }
        again
    }

    /// The error for a column whose decimal mark nothing settles.
    fn ambiguity(&self, column: usize) -> Option<ReadError> {
        let marks = [Decimal::Comma, Decimal::Point].into_iter();
        let open = |mark: Decimal| Some((mark, self.marks[column].first_ambiguous(mark)?));
        let (mark, row) = marks.filter(|_| self.decimals[column].is_none()).find_map(open)?;
        let value = self.cells[row * self.headings.len() + column].value();
        let written = format!("{value:.3}").replace('.', &mark.sign().to_string());
        let message = format!(
            "`{written}` may be {value} or {}; set `decimal` to the file's decimal mark, \".\" or \",\"",
            (value * 1000.0).round()
        );
        Some(ReadError::new(message).line(self.lines[row]).column(column))
    }

    pub fn finish(self, has_header: bool) -> Result<Grid, ReadError> {
        if self.lines.is_empty() {
            return Err(ReadError::new("the file has no rows of data"));
        }
        let mut taken = HashSet::default();
        let header = |(column, heading): (usize, &Heading)| {
            let given = normalised(&heading.name);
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
                is_text: heading.is_text,
                purpose: heading.purpose,
                unreadable: self.ambiguity(column),
            }
        };
        let columns = self.headings.iter().enumerate().map(header).collect();
        let Self { format, cells, lines, words, warnings, .. } = self;
        let verbatim = self.verbatim.unwrap_or_default();
        let (training_rows, column_lines) = (lines.len(), Vec::new());
        Ok(Grid {
            format,
            has_header,
            columns,
            cells,
            lines,
            training_rows,
            column_lines,
            words,
            warnings,
            verbatim,
            typed: None,
        })
    }
}
