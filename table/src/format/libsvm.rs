//! The sparse text of LIBSVM and SVMlight: a label, then `index:value` for each value that is not 0.

use super::text::{Lines, Text};
use crate::error::{ReadError, quoted};
use crate::grid::{Purpose, check_size};
use crate::layout::{Heading, Layout};
use crate::number;
use crate::options::{ColumnRef, Options};
use crate::record::{FIRST_ROWS, Field, Record, Records};

/// Whether the first row with more than a label has only pairs after it.
pub fn is_libsvm(text: &Text) -> Result<bool, ReadError> {
    let (mut lines, mut line) = (text.lines()?, String::new());
    while lines.number < FIRST_ROWS && next_line(&mut lines, &mut line)? {
        let mut words = line.split_ascii_whitespace().peekable();
        if words.next().and_then(number::parse).is_none() {
            return Ok(false);
        } else if words.peek().is_some() {
            return Ok(words.all(|word| pair(word).is_some() || word.starts_with("qid:")));
        }
    }
    Ok(false)
}

/// What one pass over a file shows.
#[derive(Clone, Copy)]
pub struct Extent {
    /// 1, unless some row has the index 0.
    first_index: usize,
    last_index: usize,
    pub rows: usize,
}

impl Extent {
    pub fn of(text: &Text) -> Result<Self, ReadError> {
        let (mut lines, mut line) = (text.lines()?, String::new());
        let mut extent = Self { first_index: 1, last_index: 0, rows: 0 };
        while next_line(&mut lines, &mut line)? {
            for (index, _) in line.split_ascii_whitespace().filter_map(pair) {
                extent.first_index = extent.first_index.min(index);
                extent.last_index = extent.last_index.max(index);
            }
            extent.rows += 1;
            check_size(extent.rows, extent.width()).map_err(|error| error.line(lines.number))?;
        }
        Ok(extent)
    }

    fn width(self) -> usize {
        self.last_index.saturating_add(2) - self.first_index
    }

    /// The features are `x1`, `x2` and so on. The label has no name, so it takes the target's.
    pub fn layout(self, options: &Options) -> Layout {
        let label = match &options.target {
            ColumnRef::Name(name) if name.trim_start_matches('x').parse::<usize>().is_err() => name,
            _ => "y",
        };
        let names = (self.first_index..=self.last_index).map(|index| format!("x{index}"));
        let heading = |name| Heading { name, purpose: Purpose::Input, ..Heading::default() };
        Layout::declared([label.to_owned()].into_iter().chain(names).map(heading).collect())
    }
}

pub struct Libsvm {
    lines: Lines,
    line: String,
    extent: Extent,
}

pub fn open(text: &Text, extent: Extent) -> Result<Libsvm, ReadError> {
    Ok(Libsvm { lines: text.lines()?, line: String::new(), extent })
}

impl Records for Libsvm {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        if !next_line(&mut self.lines, &mut self.line)? {
            return Ok(false);
        }
        record.clear();
        record.line = self.lines.number;
        let fill_to = |record: &mut Record, end| {
            (record.len()..end).for_each(|_| record.push(Field::Number(0.0)))
        };
        let mut words = self.line.split_ascii_whitespace();
        record.push_text(words.next().unwrap_or_default());
        for word in words {
            let placed =
                pair(word).map(|(index, value)| (index + 1 - self.extent.first_index, value));
            let Some((column, value)) = placed.filter(|it| it.0 >= record.len()) else {
                let message =
                    format!("expected `index:value` with indices that rise, not {}", quoted(word));
                return Err(ReadError::new(message).line(record.line));
            };
            fill_to(record, column);
            record.push(Field::Number(value));
        }
        fill_to(record, self.extent.width());
        Ok(true)
    }
}

fn pair(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, fast_float2::parse(value).ok()?))
}

/// The next line that holds a row, without its comment.
fn next_line(lines: &mut Lines, line: &mut String) -> Result<bool, ReadError> {
    loop {
        line.clear();
        let is_read = lines.append_to(line)?;
        line.truncate(line.find('#').unwrap_or(line.len()));
        if !is_read || !line.trim_ascii().is_empty() {
            return Ok(is_read);
        }
    }
}
