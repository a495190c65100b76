//! Splits a line into fields. One splitter serves CSV, ARFF and files aligned with spaces, which
//! differ only in their [`Dialect`].

use std::ops::Range;

use crate::record::Record;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub separator: u8,
    /// ARFF's rules: either kind of quote, backslash escapes, and `%` starts a comment.
    pub is_arff: bool,
}

/// A field whose quotes are wrong, by its position.
pub enum BadQuote {
    /// Not closed on this line, which is right if the field goes on in the next.
    Open(usize),
    /// Closed before the end of the field.
    Early(usize),
}

impl Dialect {
    /// Sets the fields of `record` to those of `line`.
    pub fn split(self, line: &[u8], record: &mut Record) -> Result<(), BadQuote> {
        record.clear();
        let is_plain =
            memchr::memchr2(b'"', b'\'', line).is_none() && !(self.is_arff && line.contains(&b'%'));
        if is_plain {
            record.bytes.extend_from_slice(line);
            self.split_plain(line, &mut record.spans);
            return Ok(());
        }
        let mut rest = line;
        loop {
            rest = self.skip_padding(rest);
            rest = match rest.first() {
                None if self.separator == b' ' => return Ok(()),
                Some(b'%') if self.separator == b' ' && self.is_arff => return Ok(()),
                Some(&quote) if quote == b'"' || (quote == b'\'' && self.is_arff) => {
                    self.quoted(quote, &rest[1..], record)?
                }
                _ => self.bare(rest, record),
            };
            match rest.first() {
                Some(&byte) if self.separates(byte) => rest = &rest[1..],
                _ => return Ok(()),
            }
        }
    }

    fn split_plain(self, line: &[u8], spans: &mut Vec<Range<usize>>) {
        let mut start = 0;
        let mut push = |end: usize| spans.push(std::mem::replace(&mut start, end + 1)..end);
        let other = if self.separator == b' ' { b'\t' } else { self.separator };
        // Fields are short, so a mask of 32 bytes at a time beats a search for each separator.
        let (blocks, tail) = line.as_chunks::<32>();
        let mut last = [b'0'; 32];
        last[..tail.len()].copy_from_slice(tail);
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let is_separator =
                |it: usize| u32::from(block[it] == self.separator || block[it] == other);
            let mut mask = (0..32).fold(0, |mask, it| mask | is_separator(it) << it);
            while mask != 0 {
                push(index * 32 + mask.trailing_zeros() as usize);
                mask &= mask - 1;
            }
        }
        push(line.len());
        if line.iter().fold(false, |any, &byte| any | ((byte <= b' ') & !self.separates(byte))) {
            for span in spans.iter_mut() {
                span.start = span.end - line[span.clone()].trim_ascii_start().len();
                span.end = span.start + line[span.clone()].trim_ascii_end().len();
            }
        }
        if self.separator == b' ' {
            spans.retain(|span| !span.is_empty());
        }
    }

    fn separates(self, byte: u8) -> bool {
        (byte == self.separator) | ((self.separator == b' ') & (byte == b'\t'))
    }

    fn skip_padding(self, text: &[u8]) -> &[u8] {
        let is_padding = |&&byte: &&u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        &text[text.iter().take_while(is_padding).count()..]
    }

    fn ends_field(self, byte: u8) -> bool {
        self.separates(byte) || (self.is_arff && byte == b'%')
    }

    /// Takes a field without quotes from the start of `text`, and gives the rest.
    fn bare<'a>(self, text: &'a [u8], record: &mut Record) -> &'a [u8] {
        let end = text.iter().position(|&byte| self.ends_field(byte)).unwrap_or(text.len());
        // Tables converted from ARFF keep its quotes.
        match text[..end].trim_ascii() {
            [b'\'', field @ .., b'\''] | field => record.push(field),
        }
        &text[end..]
    }

    /// Takes a field from `text`, which follows its opening `quote`, and gives the rest.
    fn quoted<'a>(
        self,
        quote: u8,
        text: &'a [u8],
        record: &mut Record,
    ) -> Result<&'a [u8], BadQuote> {
        let start = record.bytes.len();
        let rest =
            self.unquote(quote, text, &mut record.bytes).ok_or(BadQuote::Open(record.len()))?;
        let rest = self.after_quote(rest).ok_or(BadQuote::Early(record.len()))?;
        let field = &record.bytes[start..];
        let start = start + field.len() - field.trim_ascii_start().len();
        record.spans.push(start..start + field.trim_ascii().len());
        Ok(rest)
    }

    /// Appends `text` up to its closing `quote` to `field`, and gives what follows the quote.
    pub fn unquote<'a>(
        self,
        quote: u8,
        mut text: &'a [u8],
        field: &mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        loop {
            let (byte, rest) = match text {
                [] => return None,
                [b'\\', b'n', rest @ ..] if self.is_arff => (b'\n', rest),
                [b'\\', b't', rest @ ..] if self.is_arff => (b'\t', rest),
                [b'\\', byte, rest @ ..] if self.is_arff => (*byte, rest),
                // R's `write.table` escapes a quote in this way.
                [b'\\', b'"', rest @ ..] if self.separator == b' ' => (b'"', rest),
                [first, second, rest @ ..] if [*first, *second] == [quote; 2] => (quote, rest),
                [byte, rest @ ..] if *byte == quote => return Some(rest),
                [byte, rest @ ..] => (*byte, rest),
            };
            field.push(byte);
            text = rest;
        }
    }

    /// `text` from the end of the field, if nothing but padding comes first.
    fn after_quote(self, text: &[u8]) -> Option<&[u8]> {
        let text = if self.separator == b' ' { text } else { self.skip_padding(text) };
        text.first().is_none_or(|&byte| self.ends_field(byte)).then_some(text)
    }
}
