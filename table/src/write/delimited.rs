//! CSV and TSV, in UTF-8.

use std::io::{self, Write};

use wording::guard_formula;

use super::rows::{Rows, Value};
use crate::number::{self, Decimal};

pub fn write(rows: &dyn Rows, separator: u8, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    let mut end_line = |line: &mut Vec<u8>| {
        line.pop();
        line.push(b'\n');
        out.write_all(line).map(|()| line.clear())
    };
    if let Some(names) = rows.header() {
        names.iter().for_each(|name| push_text(&mut line, name, separator));
        end_line(&mut line)?;
    }
    // Beside commas as separators, only a decimal point is understood everywhere.
    let keeps_spelling = |column: usize| {
        let decimal = rows.source().columns.get(column).and_then(|header| header.decimal);
        (separator != b',' || decimal != Some(Decimal::Comma), decimal)
    };
    let spellings: Vec<_> = (0..rows.width()).map(keeps_spelling).collect();
    for row in 0..rows.count() {
        for (column, &(is_kept, decimal)) in spellings.iter().enumerate() {
            match rows.value(row, column) {
                Value::Number(_, Some(text)) if is_kept => push(&mut line, &text, separator),
                Value::Number(value, _) => {
                    let mut number = number::shortest(value);
                    if is_kept && decimal == Some(Decimal::Comma) {
                        number = number.replace('.', ",");
                    }
                    line.extend_from_slice(number.as_bytes());
                    line.push(separator);
                }
                Value::Missing(text) | Value::Text(text) => push_text(&mut line, &text, separator),
            }
        }
        end_line(&mut line)?;
    }
    Ok(())
}

fn push_text(line: &mut Vec<u8>, text: &str, separator: u8) {
    push(line, &guard_formula(text), separator);
}

fn push(line: &mut Vec<u8>, text: &str, separator: u8) {
    // A spreadsheet may split at another separator than ours, and find a formula behind it.
    let is_special = |byte| matches!(byte, b'"' | b'\'' | b'\n' | b'\r' | b';' | b'\t' | b',');
    let needs_quotes = |byte| match byte {
        b',' if separator != b',' => number::parse(text).is_none(),
        _ => is_special(byte),
    };
    if text.bytes().any(needs_quotes) {
        line.push(b'"');
        line.extend(text.replace('"', "\"\"").bytes());
        line.push(b'"');
    } else {
        line.extend_from_slice(text.as_bytes());
    }
    line.push(separator);
}
