//! CSV, TSV and text aligned with spaces.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use super::text::{Lines, MAX_LINE, Text};
use super::tokens::{Dialect, QuoteError, without_single_quotes};
use crate::error::ReadError;
use crate::options::Options;
use crate::record::{Record, Records, is_enough, mode};

/// In order of preference: the later ones occur more often inside fields.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

/// The most lines of one row, past which a quote was surely left open.
const MAX_LINES: usize = 1000;

const ALIGNED: Dialect = Dialect { has_commas: false, is_arff: false };

pub struct Delimited {
    lines: Lines,
    separator: u8,
    csv: csv_core::Reader,
    /// The lines of the current row, each with its end.
    row: String,
    field: Vec<u8>,
}

pub fn open(text: &Text, separator: u8) -> Result<Delimited, ReadError> {
    let csv = ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(b'\n')).build();
    Ok(Delimited { lines: text.lines()?, separator, csv, row: String::new(), field: Vec::new() })
}

impl Delimited {
    fn append_line(&mut self) -> Result<bool, ReadError> {
        let is_read = self.lines.append_to(&mut self.row)?;
        self.row.push('\n');
        Ok(is_read)
    }

    /// Goes on with a row that started on `first_line`; false if nothing can close its field.
    fn append_up_to_a_quote(&mut self, first_line: usize) -> Result<bool, ReadError> {
        while self.lines.number - first_line < MAX_LINES && self.row.len() < MAX_LINE {
            let start = self.row.len();
            let is_read = self.append_line()?;
            if !is_read || self.row[start..].contains('"') {
                return Ok(is_read);
            }
        }
        Ok(false)
    }

    fn split(&mut self, record: &mut Record) -> Result<(), QuoteError> {
        if self.separator == b' ' {
            return ALIGNED.split(&self.row[..self.row.len() - 1], record);
        }
        record.clear();
        self.csv.reset();
        self.field.resize(self.row.len(), 0);
        let is_padding = |it: char| it == ' ' || (it == '\t' && self.separator != b'\t');
        let mut rest = self.row.as_str();
        loop {
            rest = rest.trim_start_matches(is_padding);
            let (result, read, length) = self.csv.read_field(rest.as_bytes(), &mut self.field);
            let ReadFieldResult::Field { record_end } = result else {
                return Err(QuoteError::Unclosed(record.len()));
            };
            let written = rest[..read - 1].trim_ascii_end();
            let field = str::from_utf8(&self.field[..length]).expect("whole letters were copied");
            // The library forgives a stray quote, which could then swallow the rows below it.
            let quotes = |text: &str| text.matches('"').count();
            if !written.starts_with('"') {
                record.push_text(without_single_quotes(field));
            } else if written.ends_with('"') && quotes(written) == 2 + 2 * quotes(field) {
                record.push_text(field);
            } else {
                return Err(QuoteError::ClosedEarly(record.len()));
            }
            if record_end {
                return Ok(());
            }
            rest = &rest[read..];
        }
    }
}

impl Records for Delimited {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        loop {
            self.row.clear();
            if !self.append_line()? {
                return Ok(false);
            }
            // DOS ended a file with Ctrl-Z.
            if matches!(self.row.trim_ascii(), "" | "\x1a") {
                continue;
            }
            record.line = self.lines.number;
            while let Err(quote) = self.split(record) {
                let (column, message) = match quote {
                    QuoteError::Unclosed(_) if self.append_up_to_a_quote(record.line)? => continue,
                    QuoteError::Unclosed(column) => {
                        (column, "a quote opens here and is never closed")
                    }
                    QuoteError::ClosedEarly(column) => (
                        column,
                        "this field goes on after its closing quote; a quote inside quotes is written twice",
                    ),
                };
                return Err(ReadError::new(message).line(record.line).column(column));
            }
            if record.used_width() > 0 {
                return Ok(true);
            }
        }
    }
}

/// The separator that gives most of the first rows one number of fields.
pub fn separator(text: &Text, options: &Options) -> Result<u8, ReadError> {
    if let Some(given) = options.separator {
        let is_usable = given.is_ascii_punctuation() && given != '"' || matches!(given, ' ' | '\t');
        return is_usable.then_some(given as u8).ok_or_else(|| {
            ReadError::new("`separator` must be a space, a tab or a punctuation mark")
                .key("separator")
        });
    }
    let mut best: Option<Trial> = None;
    for separator in SEPARATORS {
        let trial = Trial::run(text, separator)?;
        if trial.agreement > 0.0 && best.as_ref().is_none_or(|best| trial.beats(best)) {
            best = Some(trial);
        }
    }
    Ok(best.map_or(b',', |best| best.separator))
}

/// How well one separator splits a file's first rows.
struct Trial {
    separator: u8,
    /// The share of rows that have the usual number of fields; 0 if that is one field.
    agreement: f64,
    /// The share of the last row's fields that are numbers.
    numbers: f64,
}

impl Trial {
    fn run(text: &Text, separator: u8) -> Result<Self, ReadError> {
        let (mut rows, mut record) = (open(text, separator)?, Record::default());
        let (mut widths, mut bytes, mut last) = (Vec::new(), 0, Record::default());
        while !is_enough(widths.len(), bytes) {
            match rows.read(&mut record) {
                Ok(false) => break,
                Ok(true) if rows.row.starts_with("# ") => continue,
                Ok(true) => widths.push(record.len()),
                // A wrong separator puts quotes in wrong places. The right one reports them later.
                Err(_) => widths.push(0),
            }
            bytes += rows.row.len();
            std::mem::swap(&mut record, &mut last);
        }
        let usual = mode(widths.iter().copied()).filter(|&(width, _)| width > 1);
        let numbers = last.fields().take(100).filter(|field| field.is_number());
        Ok(Self {
            separator,
            agreement: usual.map_or(0.0, |(_, rows)| rows as f64 / widths.len() as f64),
            numbers: numbers.count() as f64 / last.len().clamp(1, 100) as f64,
        })
    }

    fn beats(&self, preferred: &Self) -> bool {
        // `1,5 2,5` splits evenly at its commas, too.
        let has_decimal_commas = preferred.separator == b',' && self.numbers > preferred.numbers;
        self.agreement > preferred.agreement
            || (self.agreement == preferred.agreement && has_decimal_commas)
    }
}
