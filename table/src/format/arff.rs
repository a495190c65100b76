//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

use foldhash::HashSet;

use super::split::{BadQuote, Dialect};
use super::text::{Lines, Text};
use crate::cell::is_missing;
use crate::error::{Fault, quoted};
use crate::grid::{Heading, check_size};
use crate::layout::Layout;
use crate::number;
use crate::record::{Record, Records};

const COMMAS: Dialect = Dialect { separator: b',', is_arff: true };
const SPACES: Dialect = Dialect { separator: b' ', is_arff: true };

pub fn is_arff(text: &Text) -> Result<bool, Fault> {
    let mut line = Vec::new();
    next_line(&mut text.lines()?, &mut line)?;
    let keyword = word(&line).0.to_ascii_lowercase();
    Ok(keyword == b"@relation" || keyword == b"@attribute")
}

/// A file whose header has been read.
pub struct Arff {
    lines: Lines,
    line: Vec<u8>,
    attributes: Vec<Attribute>,
}

pub fn open(text: &Text) -> Result<Arff, Fault> {
    let (mut lines, mut line, mut attributes) = (text.lines()?, Vec::new(), Vec::new());
    while next_line(&mut lines, &mut line)? {
        let (keyword, rest) = word(&line);
        let read = match &keyword.to_ascii_lowercase()[..] {
            b"@relation" | b"@input" | b"@inputs" | b"@output" | b"@outputs" => Ok(()),
            b"@attribute" => Attribute::read(rest).and_then(|attribute| {
                attributes.push(attribute);
                check_size(1, attributes.len())
            }),
            b"@data" if attributes.is_empty() => {
                Err(Fault::new("no `@attribute` comes before `@data`"))
            }
            b"@data" => return Ok(Arff { lines, line, attributes }),
            _ => {
                Err(Fault::new(format!("expected `@attribute` or `@data`, not {}", shown(keyword))))
            }
        };
        read.map_err(|fault| fault.line(lines.number))?;
    }
    Err(Fault::new("the file ends before `@data`"))
}

impl Arff {
    pub fn layout(self) -> Layout {
        let heading = |it: Attribute| Heading { is_nominal: it.is_nominal(), name: it.name };
        let headings = self.attributes.into_iter().map(heading).collect();
        Layout { headings, has_header: true, first_line: 0, warning: None }
    }

    fn split(&self, record: &mut Record) -> Result<(), Fault> {
        if let Some(entries) = self.line.trim_ascii_start().strip_prefix(b"{") {
            self.split_sparse(entries, record)?;
        } else {
            let dialect = if self.line.contains(&b',') { COMMAS } else { SPACES };
            dialect.split(&self.line, record).map_err(|quote| {
                let (BadQuote::Open(column) | BadQuote::Early(column)) = quote;
                Fault::new("the quotes of this value do not match").column(column)
            })?;
        }
        let mut values = self.attributes.iter().zip(record.fields()).enumerate();
        match values.find(|(_, (attribute, value))| !attribute.allows(value)) {
            Some((column, (attribute, value))) if record.len() == self.attributes.len() => {
                let (name, value) = (shown(&attribute.name), shown(value));
                Err(Fault::new(format!(
                    "{name} holds {value}, which its `@attribute` line does not list"
                ))
                .column(column))
            }
            _ => Ok(()),
        }
    }

    /// Reads `1 x, 4 y}`, where an attribute that is left out has 0 or its first level.
    fn split_sparse(&self, mut entries: &[u8], record: &mut Record) -> Result<(), Fault> {
        let fault = || {
            let last = self.attributes.len() - 1;
            Fault::new(format!(
                "a sparse row is `{{index value, ...}}`, with indices that rise from 0 to at most {last}"
            ))
        };
        let fill_to = |record: &mut Record, end: usize| {
            self.attributes[record.len()..end].iter().for_each(|it| record.push(&it.omitted));
        };
        record.clear();
        loop {
            entries = entries.trim_ascii_start();
            if let Some(rest) = entries.strip_prefix(b"}") {
                fill_to(record, self.attributes.len());
                return if is_blank(rest) { Ok(()) } else { Err(fault()) };
            }
            let (index, rest) = word(entries);
            let index = str::from_utf8(index).ok().and_then(|digits| digits.parse().ok());
            let index = index.filter(|it| (record.len()..self.attributes.len()).contains(it));
            fill_to(record, index.ok_or_else(fault)?);
            let (value, rest) = token(rest, b",}").ok_or_else(fault)?;
            record.push(&value);
            entries = rest.strip_prefix(b",").unwrap_or(rest);
        }
    }
}

impl Records for Arff {
    fn read(&mut self, record: &mut Record) -> Result<bool, Fault> {
        if !next_line(&mut self.lines, &mut self.line)? {
            return Ok(false);
        }
        record.line = self.lines.number;
        self.split(record).map_err(|fault| fault.line(self.lines.number))?;
        Ok(true)
    }
}

struct Attribute {
    name: Vec<u8>,
    /// Empty unless it is nominal.
    levels: HashSet<Vec<u8>>,
    /// Its value in a sparse row that leaves it out.
    omitted: Vec<u8>,
}

impl Attribute {
    /// Reads what follows `@attribute`.
    fn read(text: &[u8]) -> Result<Self, Fault> {
        let (name, kind) = token(text, b" \t{")
            .ok_or_else(|| Fault::new("the quotes of this name do not match"))?;
        let mut attribute = Self { name, levels: HashSet::default(), omitted: b"0".to_vec() };
        if let Some(list) = kind.strip_prefix(b"{") {
            let levels = levels(list)
                .ok_or_else(|| Fault::new("a list of levels is `{a, b, ...}`, on one line"))?;
            attribute.omitted.clone_from(&levels[0]);
            attribute.levels.extend(levels);
            return Ok(attribute);
        }
        // KEEL follows the type with a range.
        let kind = &kind[..kind.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        match &kind.to_ascii_lowercase()[..] {
            b"numeric" | b"real" | b"integer" | b"string" | b"date" => Ok(attribute),
            _ => Err(Fault::new(format!(
                "the type of {} must be numeric, real, integer, string, date or a list of levels, not {}",
                shown(&attribute.name),
                shown(kind)
            ))),
        }
    }

    fn is_nominal(&self) -> bool {
        !self.levels.is_empty()
    }

    fn allows(&self, value: &[u8]) -> bool {
        let number = |text: &[u8]| number::parse(text, None).map(|(number, _)| number);
        !self.is_nominal()
            || self.levels.contains(value)
            || is_missing(value)
            || number(value)
                .is_some_and(|it| self.levels.iter().any(|level| number(level) == Some(it)))
    }
}

/// Reads `a, b}`.
fn levels(mut list: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut levels = Vec::new();
    loop {
        let (level, rest) = token(list, b",}")?;
        levels.push(level);
        match rest.split_first()? {
            (b',', rest) => list = rest,
            (b'}', _) => return Some(levels),
            _ => return None,
        }
    }
}

/// The text in quotes or before one of `ends` at the start of `text`, and what follows it.
fn token<'a>(text: &'a [u8], ends: &[u8]) -> Option<(Vec<u8>, &'a [u8])> {
    let (token, rest) = match text.trim_ascii_start() {
        [quote @ (b'\'' | b'"'), rest @ ..] => {
            let mut token = Vec::new();
            let rest = COMMAS.unquote(*quote, rest, &mut token)?;
            (token.trim_ascii().to_vec(), rest)
        }
        text => {
            let (token, rest) =
                text.split_at(text.iter().take_while(|byte| !ends.contains(byte)).count());
            (token.trim_ascii().to_vec(), rest)
        }
    };
    Some((token, rest.trim_ascii_start()))
}

/// The first word of `text`, and what follows it.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count())
}

fn is_blank(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start().first(), None | Some(b'%' | 0x1a))
}

/// The next line that is neither blank nor a comment.
fn next_line(lines: &mut Lines, line: &mut Vec<u8>) -> Result<bool, Fault> {
    loop {
        line.clear();
        let is_read = lines.append_to(line)?;
        if !is_read || !is_blank(line) {
            return Ok(is_read);
        }
    }
}

fn shown(text: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(text))
}
