//! Splits the lines that are not CSV: those of ARFF, and those that are aligned with spaces.

use crate::record::Record;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// Whether commas separate the fields, and not runs of spaces and tabs.
    pub has_commas: bool,
    /// ARFF's rules: either kind of quote, backslash escapes, and `%` starts a comment.
    pub is_arff: bool,
}

/// A field whose quotes are wrong, by its position.
pub enum QuoteError {
    /// Not closed on this line, which is right if the field goes on in the next.
    Unclosed(usize),
    /// Closed before the end of the field.
    ClosedEarly(usize),
}

const PADDING: [char; 2] = [' ', '\t'];

impl Dialect {
    /// Sets the fields of `record` to those of `line`.
    pub fn split(self, line: &str, record: &mut Record) -> Result<(), QuoteError> {
        record.clear();
        let mut rest = line;
        loop {
            rest = rest.trim_start_matches(PADDING);
            rest = match rest.chars().next() {
                None if !self.has_commas => return Ok(()),
                Some('%') if !self.has_commas && self.is_arff => return Ok(()),
                Some(quote) if quote == '"' || (quote == '\'' && self.is_arff) => {
                    self.quoted(quote, &rest[1..], record)?
                }
                _ => {
                    let end = rest.find(|it| self.ends_field(it)).unwrap_or(rest.len());
                    record.push_text(without_single_quotes(&rest[..end]));
                    &rest[end..]
                }
            };
            match rest.strip_prefix(|it| self.separates(it)) {
                Some(next) => rest = next,
                None => return Ok(()),
            }
        }
    }

    fn separates(self, letter: char) -> bool {
        if self.has_commas { letter == ',' } else { PADDING.contains(&letter) }
    }

    fn ends_field(self, letter: char) -> bool {
        self.separates(letter) || (self.is_arff && letter == '%')
    }

    /// Takes a field from `text`, which follows its opening `quote`, and gives the rest.
    fn quoted<'a>(
        self,
        quote: char,
        text: &'a str,
        record: &mut Record,
    ) -> Result<&'a str, QuoteError> {
        let (field, rest) = self.unquote(quote, text).ok_or(QuoteError::Unclosed(record.len()))?;
        let rest = if self.has_commas { rest.trim_start_matches(PADDING) } else { rest };
        if rest.starts_with(|it| !self.ends_field(it)) {
            return Err(QuoteError::ClosedEarly(record.len()));
        }
        record.push_text(&field);
        Ok(rest)
    }

    /// `text` up to its closing `quote`, and what follows the quote.
    pub fn unquote(self, quote: char, text: &str) -> Option<(String, &str)> {
        let (mut field, mut letters) = (String::new(), text.chars());
        loop {
            let letter = letters.next()?;
            let escaped = match (letter, letters.clone().next()) {
                ('\\', Some('n')) if self.is_arff => '\n',
                ('\\', Some('t')) if self.is_arff => '\t',
                // R's `write.table` escapes a quote in this way too.
                ('\\', Some(next)) if self.is_arff || next == '"' => next,
                (_, Some(next)) if [letter, next] == [quote; 2] => quote,
                _ if letter == quote => return Some((field, letters.as_str())),
                _ => {
                    field.push(letter);
                    continue;
                }
            };
            field.push(escaped);
            letters.next();
        }
    }
}

/// Tables that were converted from ARFF keep its single quotes.
pub fn without_single_quotes(field: &str) -> &str {
    let field = field.trim_ascii();
    field.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(field)
}
