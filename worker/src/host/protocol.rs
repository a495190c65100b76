//! What passes between us and a host.
//!
//! A value is three little-endian 32-bit integers (its tag and two sizes), then its content. A
//! request is a list of any values, whose second size is the request's number. A reply is a list
//! with that number, and then a null with it too, so that nothing else that reaches the pipe can
//! pass for the reply or a part of it. It holds the status, the warnings, and then either what was
//! returned or the message of the failure.

use std::io::{self, Read, Write};

use ndarray::{Array2, ArrayView2};
use serde_json::{Map, Value};
use sim_core::data::MAX_VALUES;

/// The most characters of a failure's message that are kept from its start, and from its end.
const MESSAGE_END: usize = 2000;

#[derive(Clone, Copy)]
enum Tag {
    Null,
    Boolean,
    Integer,
    Number,
    Text,
    List,
    Table,
    Matrix,
}

/// The items of a request, as bytes.
pub(super) struct Request {
    pub bytes: Vec<u8>,
    items: usize,
}

impl Request {
    /// A list that starts with `action`.
    pub fn new(action: &str) -> Self {
        Self { bytes: Vec::new(), items: 0 }.value(&action.into())
    }

    /// Writes it as the request with this `number`.
    pub fn send(&self, number: usize, output: &mut impl Write) -> io::Result<()> {
        output.write_all(&head(Tag::List, self.items, number))?;
        output.write_all(&self.bytes)
    }

    pub fn value(mut self, value: &Value) -> Self {
        self.write(value);
        self.counted()
    }

    pub fn table(mut self, table: &Map<String, Value>) -> Self {
        self.write_table(table);
        self.counted()
    }

    /// A table of columns. An empty one is left out.
    pub fn columns(mut self, columns: &[(&str, Vec<f64>)]) -> Self {
        let columns = columns.iter().filter(|(_, values)| !values.is_empty());
        self.head(Tag::Table, columns.clone().count(), 0);
        for (name, values) in columns {
            self.write_text(Tag::Text, name);
            self.head(Tag::Matrix, values.len(), 1);
            self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        }
        self.counted()
    }

    pub fn matrix(mut self, x: ArrayView2<f64>) -> Self {
        self.head(Tag::Matrix, x.nrows(), x.ncols());
        let x = x.as_standard_layout();
        self.bytes.extend_from_slice(bytemuck::cast_slice(x.as_slice().expect("standard layout")));
        self.counted()
    }

    fn counted(mut self) -> Self {
        self.items += 1;
        self
    }

    fn head(&mut self, tag: Tag, rows: usize, columns: usize) {
        self.bytes.extend(head(tag, rows, columns));
    }

    fn write(&mut self, value: &Value) {
        match value {
            Value::Null => self.head(Tag::Null, 0, 0),
            Value::Bool(flag) => self.head(Tag::Boolean, usize::from(*flag), 0),
            Value::Number(number) if number.is_f64() => {
                self.head(Tag::Number, 0, 0);
                self.bytes.extend(number.as_f64().unwrap_or_default().to_le_bytes());
            }
            Value::Number(number) => self.write_text(Tag::Integer, &number.to_string()),
            Value::String(text) => self.write_text(Tag::Text, text),
            Value::Array(items) => {
                self.head(Tag::List, items.len(), 0);
                items.iter().for_each(|item| self.write(item));
            }
            Value::Object(table) => self.write_table(table),
        }
    }

    fn write_text(&mut self, tag: Tag, text: &str) {
        self.head(tag, text.len(), 0);
        self.bytes.extend(text.as_bytes());
    }

    fn write_table(&mut self, table: &Map<String, Value>) {
        self.head(Tag::Table, table.len(), 0);
        for (key, value) in table {
            self.write_text(Tag::Text, key);
            self.write(value);
        }
    }
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Ok,
    Failed,
    /// It failed for want of memory or another resource, which earlier calls may have used up.
    Exhausted,
}

/// A host's answer.
#[derive(Debug)]
pub(super) struct Reply {
    pub status: Status,
    /// One a line.
    pub warnings: String,
    /// The message of a failure, or else the text that was returned, if any.
    pub text: String,
    /// The texts that were returned after the first.
    pub more_texts: Vec<String>,
    /// The matrices that were returned.
    pub matrices: Vec<Array2<f64>>,
}

impl Reply {
    /// Reads the reply to the request with this `number`. Anything else is `InvalidData`.
    pub fn read(number: usize, input: &mut impl Read) -> io::Result<Self> {
        const LIST: usize = Tag::List as usize;
        const TEXT: usize = Tag::Text as usize;
        const MATRIX: usize = Tag::Matrix as usize;
        let garbled = || io::Error::from(io::ErrorKind::InvalidData);
        let count = match read_head(input)? {
            [LIST, count, found] if found == number => count,
            _ => return Err(garbled()),
        };
        let (mut texts, mut matrices) = (Vec::new(), Vec::new());
        for _ in 0..count {
            match read_head(input)? {
                [TEXT, length, _] => {
                    let mut bytes = Vec::new();
                    input.by_ref().take(length as u64).read_to_end(&mut bytes)?;
                    texts.push(String::from_utf8_lossy(&bytes).into_owned());
                }
                [MATRIX, rows, columns] if rows * columns <= MAX_VALUES => {
                    let mut x = Array2::zeros((rows, columns));
                    input.read_exact(bytemuck::cast_slice_mut(x.as_slice_mut().expect("new")))?;
                    matrices.push(x);
                }
                _ => return Err(garbled()),
            }
        }
        if read_head(input)? != [Tag::Null as usize, 0, number] {
            return Err(garbled());
        }
        let mut texts = texts.into_iter();
        let [status, warnings, text] = std::array::from_fn(|_| texts.next().unwrap_or_default());
        let (status, text) = match status.as_str() {
            "ok" => (Status::Ok, text),
            "failed" => (Status::Failed, shorten(text)),
            "exhausted" => (Status::Exhausted, shorten(text)),
            _ => return Err(garbled()),
        };
        Ok(Self { status, warnings, text, more_texts: texts.collect(), matrices })
    }
}

/// Leaves out the middle of a long message: it starts with its cause, and ends with its place.
fn shorten(message: String) -> String {
    let left_out = message.chars().count().saturating_sub(2 * MESSAGE_END);
    if left_out == 0 {
        return message;
    }
    let start: String = message.chars().take(MESSAGE_END).collect();
    let end: String = message.chars().skip(MESSAGE_END + left_out).collect();
    format!("{start}\n[{left_out} characters left out]\n{end}")
}

fn head(tag: Tag, rows: usize, columns: usize) -> Vec<u8> {
    [tag as u32, rows as u32, columns as u32].map(u32::to_le_bytes).concat()
}

fn read_head(input: &mut impl Read) -> io::Result<[usize; 3]> {
    let mut words = [[0; 4]; 3];
    input.read_exact(words.as_flattened_mut())?;
    Ok(words.map(|word| u32::from_le_bytes(word) as usize))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// A reply has the form of a request, with the number once more after it.
    fn reply(number: usize, items: &Request) -> Vec<u8> {
        let mut bytes = Vec::new();
        items.send(number, &mut bytes).unwrap();
        bytes.extend(head(Tag::Null, 0, number));
        bytes
    }

    #[test]
    fn only_the_whole_reply_to_the_same_request_is_taken() {
        let x = array![[1.0, 2.0], [3.0, 4.0]];
        let mut bytes = reply(7, &Request::new("ok").value(&"".into()).matrix(x.view()));
        assert_eq!(Reply::read(7, &mut &bytes[..]).unwrap().matrices, [x]);
        let error = |number, bytes: &[u8]| Reply::read(number, &mut &*bytes).unwrap_err().kind();
        assert_eq!(error(8, &bytes), io::ErrorKind::InvalidData);
        let among_the_values = bytes.len() - 20;
        bytes.insert(among_the_values, b'!');
        assert_eq!(error(7, &bytes), io::ErrorKind::InvalidData);
    }

    #[test]
    fn a_long_message_keeps_its_start_and_its_end() {
        let message = format!("cause {} place", "é".repeat(100_000));
        let bytes = reply(1, &Request::new("failed").value(&"".into()).value(&message.into()));
        let text = Reply::read(1, &mut &bytes[..]).unwrap().text;
        assert!(text.starts_with("cause é") && text.ends_with("é place"));
        assert!(text.contains("[96012 characters left out]") && text.chars().count() < 4100);
    }
}
