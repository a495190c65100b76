//! Refuses columns whose cells would be misread.

use foldhash::HashMap;
use wording::counted;

use crate::cell::Cell;
use crate::dates::Dates;
use crate::error::{ReadError, quoted};
use crate::grid::{Counts, Grid, Purpose};
use crate::number;
use crate::summary::Summary;

/// One column's cells in the rows of the two classes.
pub struct Values<'a> {
    pub grid: &'a Grid,
    pub rows: &'a [usize],
    pub column: usize,
    pub summary: Summary,
    /// Its distinct values, unless it is plainly numeric and has more than two.
    pub counts: &'a Counts,
}

impl Values<'_> {
    fn error(
        &self,
        test: impl Fn(Cell) -> bool,
        message: impl FnOnce(String) -> String,
    ) -> ReadError {
        self.grid.error_at((self.rows, self.column), test, message)
    }

    /// Refuses values beside the table: notes, or fields pushed over by a stray separator.
    pub fn check_named(&self) -> Result<(), ReadError> {
        let (grid, column) = (self.grid, self.column);
        if !grid.has_header
            || grid.columns[column].purpose == Purpose::Index
            || grid.columns[column].is_named()
            || grid.is_row_names(column)
        {
            return Ok(());
        }
        Err(self.error(|cell| cell != Cell::MISSING, |it| format!("{it}, but the header gives this column no name; name it, or list it under `drop` or `keep`")))
    }

    pub fn check_finite(&self) -> Result<(), ReadError> {
        if self.summary.least.is_finite() && self.summary.most.is_finite() {
            return Ok(());
        }
        Err(self.error(
            |cell| cell.value().is_infinite(),
            |it| format!("{it}, an infinite value; correct it, or list it under `missing`"),
        ))
    }

    /// Refuses to make categories of what are really numbers.
    pub fn check_words(&self) -> Result<(), ReadError> {
        if self.summary.words == 0 {
            return Ok(());
        }
        let counts = self.counts;
        let (numbers, words) =
            counts.split_at(counts.partition_point(|(cell, _)| cell.is_number()));
        if self.summary.numbers >= self.summary.words || numbers.len() > words.len() {
            let numbers = counted(self.summary.numbers, "number");
            return Err(self.error(Cell::is_word, |it| {
                format!("{it} among {numbers}; correct it, list it under `missing`, or list the column under `categorical` or `drop`")
            }));
        }
        let texts = words.iter().map(|&(word, _)| self.grid.words.text(word));
        let mut units: Vec<_> = texts.filter_map(|text| unit(&text)).collect();
        units.sort_unstable();
        let commonest = units.chunk_by(String::eq).max_by_key(|run| run.len()).unwrap_or_default();
        // A few such values, as `36 months` and `60 months`, serve well as categories.
        if commonest.len() > 5 && commonest.len() * 2 > words.len() {
            let advice = match commonest[0].as_str() {
                "( )" | " -" => "perhaps a negative number; write those with a minus in front",
                _ => "a number with a unit; take the units out of the cells",
            };
            return Err(self.error(Cell::is_word, |it| {
                format!("{it}, {advice}, or list the column under `categorical` or `drop`")
            }));
        }
        Ok(())
    }

    /// Whether its words are codes such as `AB 3826`, and its numbers codes without letters.
    pub fn are_codes(&self) -> bool {
        let words = self.counts.iter().filter_map(|it| self.grid.words.word(it.0));
        let is_code = |word: &&str| {
            word.starts_with(char::is_alphabetic) && word.contains(|it: char| it.is_ascii_digit())
        };
        let codes = words.clone().filter(is_code).count();
        self.summary.is_whole && codes >= 3 && codes * 2 > words.count()
    }

    pub fn check_two_valued(&self) -> Result<(), ReadError> {
        if self.counts.len() <= 2 {
            return Ok(());
        }
        let error = self.error(Cell::is_word, |it| {
            format!("{it} and more than two values, so it cannot be `numeric`")
        });
        Err(error.key("numeric"))
    }

    /// The day of each of its `dates`.
    pub fn days(&self, dates: Dates) -> Result<HashMap<Cell, f64>, ReadError> {
        self.grid.columns[self.column].unreadable.clone().map_or(Ok(()), Err)?;
        if dates.are_ambiguous {
            return Err(self.error(Cell::is_word, |it| {
                format!("{it}, and no date shows whether the day or the month comes first; write them as 2024-12-31")
            }));
        }
        let day = |(&(cell, _), day): (&(Cell, usize), Option<f64>)| {
            let stray = || {
                self.error(
                    |it| it == cell,
                    |it| format!("{it} among dates; correct it, or list it under `missing`"),
                )
            };
            Ok((cell, day.ok_or_else(stray)?))
        };
        self.counts.iter().zip(dates.days).map(day).collect()
    }

    /// Looks for a value such as -999 that lies far from the others, and so stands for "missing".
    /// That is refused; one that may well be real, such as 99, gets a remark with `{}` for the name.
    pub fn sentinel(&self) -> Option<Result<String, ReadError>> {
        let Summary { least, most, at_ends, .. } = self.summary;
        let is_nines = |value: f64| {
            (1..=9).any(|digits| value.abs().trunc() + 1.0 == f64::from(10_u32.pow(digits)))
        };
        let is_round =
            |value: f64| value.fract() == 0.0 || value.abs() > 999.0 && at_ends != [1, 1];
        let ends = [(least, least < 0.0), (most, most > 9.0 && at_ends[1] > 1)];
        let ends =
            ends.into_iter().filter(|&(end, may_be)| may_be && is_nines(end) && is_round(end));
        let ends: Vec<f64> = ends.map(|it| it.0).collect();
        ends.first()?;
        let values = self.rows.iter().map(|&row| self.grid.cell(row, self.column).value());
        let others = values.filter(|value| !ends.contains(value));
        let (low, high) = others.fold((most, least), |(low, high), it| (low.min(it), high.max(it)));
        let is_far = |&end: &f64| {
            (end < 0.0 && low >= 0.0) || (low - end).max(end - high) > 2.0 * (high - low)
        };
        let sentinel = ends.into_iter().find(is_far).filter(|_| low < high)?;
        let name = quoted(&self.grid.columns[self.column].name).replace('`', "\"");
        Some(match sentinel <= -99.0 || sentinel >= 999.0 {
            true => Err(self.error(|cell| cell.value() == sentinel, |it| {
                format!("{it}, far from its other values; if that means \"missing\", set `missing = [{sentinel}]` or `missing = {{ {name} = [{sentinel}] }}`, and else list the column under `keep`")
            })),
            false => Ok(format!("{sentinel} lies far from the other values of {{}}; list it under `missing` if it means that, or the column under `keep`")),
        })
    }

    pub fn check_spellings(&self) -> Result<(), ReadError> {
        let counts = self.counts;
        let pairs = self.grid.words.look_alikes(counts.iter().map(|&(level, _)| level));
        let Some(mut pair) = pairs.first().copied() else { return Ok(()) };
        pair.sort_by_key(|level| counts.iter().find(|(other, _)| other == level).map(|it| it.1));
        let usual = self.grid.quoted(pair[1]);
        Err(self.error(
            |cell| cell == pair[0],
            |it| format!("{it} here and {usual} elsewhere; write them alike, or list the column under `categorical` if they differ"),
        ))
    }
}

/// What stands beside the number in `12 kg`, `5%`, `$1,200` or `12 USD`.
fn unit(text: &str) -> Option<String> {
    let start = text.find(|it: char| it.is_ascii_digit())?;
    let is_part = |it: char| it.is_ascii_digit() || matches!(it, '.' | ',' | ' ' | '\u{a0}');
    let end = text[start..].find(|it| !is_part(it)).map_or(text.len(), |length| start + length);
    let (before, after) = (text[..start].trim_matches(['-', '+', ' ']), &text[end..]);
    number::parse(text[start..end].trim())?;
    // Letters before digits make a code, such as `P001`.
    let is_code = before.contains(char::is_alphabetic) || before.contains(['#', '_']);
    let is_date = after.matches(|it: char| it.is_ascii_digit()).count() > 1;
    (!is_code && !is_date).then(|| format!("{before} {after}"))
}
