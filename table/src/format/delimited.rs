//! CSV, TSV and text aligned with spaces.

use super::split::{BadQuote, Dialect};
use super::text::{Lines, Text};
use crate::error::Fault;
use crate::record::{Record, Records, is_enough, mode};
use crate::{Options, number};

/// In order of preference: the later ones occur more often inside fields.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

/// The most lines of one row, past which a quote was surely left open.
const MAX_LINES: usize = 1000;

pub struct Delimited {
    lines: Lines,
    dialect: Dialect,
    line: Vec<u8>,
}

pub fn open(text: &Text, separator: u8) -> Result<Delimited, Fault> {
    Ok(Delimited {
        lines: text.lines()?,
        dialect: Dialect { separator, is_arff: false },
        line: Vec::new(),
    })
}

impl Delimited {
    /// Goes on with a row that started on `first_line`; false if nothing can close its field.
    fn append_up_to_a_quote(&mut self, first_line: usize) -> Result<bool, Fault> {
        while self.lines.number - first_line < MAX_LINES {
            self.line.push(b'\n');
            let start = self.line.len();
            let is_read = self.lines.append_to(&mut self.line)?;
            if !is_read || self.line[start..].contains(&b'"') {
                return Ok(is_read);
            }
        }
        Ok(false)
    }
}

impl Records for Delimited {
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        loop {
            self.line.clear();
            if !self.lines.append_to(&mut self.line)? {
                return Ok(false);
            }
            record.line = self.lines.number;
            while let Err(quote) = self.dialect.split(&self.line, record) {
                let (column, message) = match quote {
                    BadQuote::Open(_) if self.append_up_to_a_quote(record.line)? => continue,
                    BadQuote::Open(column) => (column, "a quote opens here and is never closed"),
                    BadQuote::Early(column) => (
                        column,
                        "this field goes on after its closing quote; a quote inside quotes is written twice",
                    ),
                };
                return Err(Fault::new(message).line(record.line).column(column));
            }
            // DOS ended a file with Ctrl-Z.
            if record.reach() > 0 && self.line != b"\x1a" {
                return Ok(true);
            }
        }
    }
}

/// The separator that gives most of the first rows one number of fields.
pub fn separator(text: &Text, options: &Options) -> Result<u8, Fault> {
    if let Some(given) = options.separator {
        let is_usable = given.is_ascii_punctuation() && given != '"' || matches!(given, ' ' | '\t');
        return is_usable.then_some(given as u8).ok_or_else(|| {
            Fault::new("`separator` must be a space, a tab or a punctuation mark").key("separator")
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
    fn run(text: &Text, separator: u8) -> Result<Self, Fault> {
        let (mut rows, mut record) = (open(text, separator)?, Record::default());
        let (mut widths, mut bytes, mut last) = (Vec::new(), 0, Record::default());
        while !is_enough(widths.len(), bytes) {
            match rows.read(&mut record) {
                Ok(false) => break,
                Ok(true) if rows.line.starts_with(b"# ") => continue,
                Ok(true) => widths.push(record.len()),
                // A wrong separator puts quotes in wrong places. The right one reports them later.
                Err(_) => widths.push(0),
            }
            bytes += rows.line.len();
            std::mem::swap(&mut record, &mut last);
        }
        let usual = mode(widths.iter().copied()).filter(|&(width, _)| width > 1);
        let numbers = last.fields().take(100).filter(|field| number::parse(field, None).is_some());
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
