//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

use foldhash::HashSet;

use super::text::{Lines, Text};
use super::tokens::{Dialect, QuoteError};
use crate::cell::{MISSING, folded, is_missing};
use crate::error::{ReadError, quoted};
use crate::grid::{Purpose, check_size};
use crate::layout::{Heading, Layout};
use crate::number;
use crate::record::{Record, Records, is_enough};

const COMMAS: Dialect = Dialect { has_commas: true, is_arff: true };
const SPACES: Dialect = Dialect { has_commas: false, is_arff: true };

/// Whether one of the first lines declares a relation or an attribute.
pub fn is_arff(text: &Text) -> Result<bool, ReadError> {
    let (mut lines, mut line, mut seen, mut bytes) = (text.lines()?, String::new(), 0, 0);
    while !is_enough(seen, bytes) && next_line(&mut lines, &mut line)? {
        if ["@relation", "@attribute"].iter().any(|it| it.eq_ignore_ascii_case(word(&line).0)) {
            return Ok(true);
        }
        (seen, bytes) = (seen + 1, bytes + line.len());
    }
    Ok(false)
}

/// A file whose header has been read.
pub struct Arff {
    lines: Lines,
    line: String,
    attributes: Vec<Attribute>,
    /// The names under KEEL's `@inputs` and `@outputs`, in any letter case.
    inputs: HashSet<String>,
    outputs: HashSet<String>,
}

pub fn open(text: &Text) -> Result<Arff, ReadError> {
    let (mut lines, mut line, mut attributes) = (text.lines()?, String::new(), Vec::new());
    let (mut inputs, mut outputs) = (HashSet::default(), HashSet::default());
    while next_line(&mut lines, &mut line)? {
        let (keyword, rest) = word(&line);
        let read = match &keyword.to_ascii_lowercase()[..] {
            "@relation" => Ok(()),
            "@input" | "@inputs" => add_names(rest, &mut inputs),
            "@output" | "@outputs" => add_names(rest, &mut outputs),
            "@attribute" => Attribute::read(rest).and_then(|attribute| {
                attributes.push(attribute);
                check_size(1, attributes.len())
            }),
            "@data" if attributes.is_empty() => {
                Err(ReadError::new("no `@attribute` comes before `@data`"))
            }
            "@data" => return Ok(Arff { lines, line, attributes, inputs, outputs }),
            _ => Err(ReadError::new(format!(
                "expected `@attribute` or `@data`, not {}; a comment starts with `%`",
                quoted(keyword)
            ))),
        };
        read.map_err(|error| error.line(lines.number))?;
    }
    Err(ReadError::new("the file ends before `@data`"))
}

fn add_names(list: &str, names: &mut HashSet<String>) -> Result<(), ReadError> {
    let list = levels(&format!("{}}}", list.split(" %").next().unwrap_or(list)));
    let list = list.ok_or_else(|| ReadError::new("the quotes of these names do not match"))?;
    names.extend(list.iter().map(|name| folded(name)));
    Ok(())
}

impl Arff {
    pub fn layout(self) -> Layout {
        let names: HashSet<String> = self.attributes.iter().map(|it| folded(&it.name)).collect();
        // Some published files misspell an input, and then the list says nothing of the others.
        let lists_inputs = !self.inputs.is_empty() && self.inputs.is_subset(&names);
        let purpose = |name: &String| match self.inputs.contains(name) {
            true => Purpose::Input,
            false if lists_inputs || self.outputs.contains(name) => Purpose::NotInput,
            false => Purpose::Unstated,
        };
        let heading = |attribute: &Attribute| {
            let is_level = |mark: &&str| {
                !["", "?", "<null>"].contains(mark) && attribute.levels.contains(*mark)
            };
            Heading {
                name: attribute.name.clone(),
                is_nominal: attribute.is_nominal(),
                is_text: attribute.is_text,
                purpose: purpose(&folded(&attribute.name)),
                levels_like_missing: MISSING.into_iter().filter(is_level).collect(),
            }
        };
        Layout::declared(self.attributes.iter().map(heading).collect())
    }

    fn split(&self, record: &mut Record) -> Result<(), ReadError> {
        if let Some(entries) = self.line.trim_ascii_start().strip_prefix('{') {
            self.split_sparse(entries, record)?;
        } else {
            let dialect = if self.line.contains(',') { COMMAS } else { SPACES };
            dialect.split(&self.line, record).map_err(|quote| {
                let (QuoteError::Unclosed(column) | QuoteError::ClosedEarly(column)) = quote;
                ReadError::new("the quotes of this value do not match").column(column)
            })?;
        }
        let mut values = self.attributes.iter().zip(record.fields()).enumerate();
        match values.find(|(_, (attribute, value))| !attribute.allows(&value.text())) {
            Some((column, (attribute, value))) if record.len() == self.attributes.len() => {
                let (name, value) = (quoted(&attribute.name), quoted(&value.text()));
                Err(ReadError::new(format!(
                    "{name} holds {value}, which its `@attribute` line does not list"
                ))
                .column(column))
            }
            _ => Ok(()),
        }
    }

    /// Reads `1 x, 4 y}`, where an attribute that is left out has 0 or its first level.
    fn split_sparse(&self, mut entries: &str, record: &mut Record) -> Result<(), ReadError> {
        let error = || {
            let last = self.attributes.len() - 1;
            ReadError::new(format!(
                "a sparse row is `{{index value, ...}}`, with indices that rise from 0 to at most {last}"
            ))
        };
        let fill_to = |record: &mut Record, end: usize| {
            self.attributes[record.len()..end].iter().for_each(|it| record.push_text(&it.omitted));
        };
        record.clear();
        loop {
            entries = entries.trim_ascii_start();
            if let Some(rest) = entries.strip_prefix('}') {
                fill_to(record, self.attributes.len());
                return if is_blank(rest) { Ok(()) } else { Err(error()) };
            }
            let (index, rest) = word(entries);
            let index = index.parse().ok();
            let index = index.filter(|it| (record.len()..self.attributes.len()).contains(it));
            fill_to(record, index.ok_or_else(error)?);
            let (value, rest) = token(rest, &[',', '}']).ok_or_else(error)?;
            record.push_text(&value);
            entries = rest.strip_prefix(',').unwrap_or(rest);
        }
    }
}

impl Records for Arff {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        if !next_line(&mut self.lines, &mut self.line)? {
            return Ok(false);
        }
        record.line = self.lines.number;
        self.split(record).map_err(|error| error.line(self.lines.number))?;
        Ok(true)
    }
}

struct Attribute {
    name: String,
    /// Empty unless it is nominal.
    levels: HashSet<String>,
    is_text: bool,
    /// Its value in a sparse row that leaves it out.
    omitted: String,
}

impl Attribute {
    /// Reads what follows `@attribute`.
    fn read(text: &str) -> Result<Self, ReadError> {
        let (name, kind) = token(text, &[' ', '\t', '{'])
            .ok_or_else(|| ReadError::new("the quotes of this name do not match"))?;
        let mut attribute =
            Self { name, levels: HashSet::default(), is_text: false, omitted: "0".to_owned() };
        if let Some(list) = kind.strip_prefix('{') {
            let levels = levels(list)
                .ok_or_else(|| ReadError::new("a list of levels is `{a, b, ...}`, on one line"))?;
            attribute.omitted.clone_from(&levels[0]);
            attribute.levels.extend(levels);
            // `{very low}` may be one level, too.
            attribute.levels.extend(token(list, &[',', '}']).map(|first| first.0));
            return Ok(attribute);
        }
        // KEEL follows the type with a range.
        let kind = &kind[..kind.bytes().take_while(u8::is_ascii_alphabetic).count()];
        match &kind.to_ascii_lowercase()[..] {
            "numeric" | "real" | "integer" | "date" => Ok(attribute),
            "string" => Ok(Self { is_text: true, ..attribute }),
            _ => Err(ReadError::new(format!(
                "the type of {} must be numeric, real, integer, string, date or a list of levels, not {}",
                quoted(&attribute.name),
                quoted(kind)
            ))),
        }
    }

    fn is_nominal(&self) -> bool {
        !self.levels.is_empty()
    }

    fn allows(&self, value: &str) -> bool {
        let number = |text: &str| number::parse(text).map(|(number, _)| number);
        !self.is_nominal()
            || self.levels.contains(value)
            || is_missing(value)
            || number(value)
                .is_some_and(|it| self.levels.iter().any(|level| number(level) == Some(it)))
    }
}

/// Reads `a, b}`, or `a b}`.
fn levels(mut list: &str) -> Option<Vec<String>> {
    let has_commas = token(list, &[',', '}'])?.1.starts_with(',');
    let ends: &[char] = if has_commas { &[',', '}'] } else { &[' ', '\t', ',', '}'] };
    let mut levels = Vec::new();
    loop {
        let (level, rest) = token(list, ends)?;
        levels.push(level);
        match rest.chars().next()? {
            '}' => return Some(levels),
            ',' => list = &rest[1..],
            _ if has_commas => return None,
            _ => list = rest,
        }
    }
}

/// The text in quotes or before one of `ends` at the start of `text`, and what follows it.
fn token<'a>(text: &'a str, ends: &[char]) -> Option<(String, &'a str)> {
    let text = text.trim_ascii_start();
    let (token, rest) = match text.chars().next() {
        Some(quote @ ('\'' | '"')) => COMMAS.unquote(quote, &text[1..])?,
        _ => {
            let (token, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
            (token.to_owned(), rest)
        }
    };
    Some((token.trim_ascii().to_owned(), rest.trim_ascii_start()))
}

/// The first word of `text`, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    text.split_at(text.find(|it: char| it.is_ascii_whitespace()).unwrap_or(text.len()))
}

fn is_blank(text: &str) -> bool {
    matches!(text.trim_ascii_start().chars().next(), None | Some('%' | '\x1a'))
}

/// The next line that is neither blank nor a comment.
fn next_line(lines: &mut Lines, line: &mut String) -> Result<bool, ReadError> {
    loop {
        line.clear();
        let is_read = lines.append_to(line)?;
        if !is_read || !is_blank(line) {
            return Ok(is_read);
        }
    }
}
