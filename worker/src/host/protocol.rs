//! What passes between us and a host.
//!
//! A value is three little-endian 32-bit integers (its tag and two sizes), then its content. A
//! request is a list of any values. A reply is a list of texts and matrices: the failure or an
//! empty text, the warnings, then what was returned.

use std::io::{self, Read};

use ndarray::{Array2, ArrayView2};
use serde_json::{Map, Value};
use sim_core::generate::MAX_VALUES;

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

/// The bytes of a request.
pub(super) struct Request {
    pub bytes: Vec<u8>,
    items: u32,
}

impl Request {
    /// A list that starts with `action`.
    pub fn new(action: &str) -> Self {
        let mut request = Self { bytes: Vec::new(), items: 0 };
        request.head(Tag::List, 0, 0);
        request.value(&action.into())
    }

    pub fn value(mut self, value: &Value) -> Self {
        self.write(value);
        self.counted()
    }

    pub fn table(mut self, table: &Map<String, Value>) -> Self {
        self.write_table(table);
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
        self.bytes[4..8].copy_from_slice(&self.items.to_le_bytes());
        self
    }

    fn head(&mut self, tag: Tag, rows: usize, columns: usize) {
        self.bytes.extend([tag as u32, rows as u32, columns as u32].map(u32::to_le_bytes).concat());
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

/// A host's answer.
#[derive(Debug, Default)]
pub(super) struct Reply {
    /// Empty if the call succeeded.
    pub failure: String,
    /// One a line.
    pub warnings: String,
    /// The text that was returned, if any.
    pub text: String,
    /// The matrices that were returned.
    pub matrices: Vec<Array2<f64>>,
}

impl Reply {
    pub fn read(input: &mut impl Read) -> io::Result<Self> {
        const LIST: usize = Tag::List as usize;
        const TEXT: usize = Tag::Text as usize;
        const MATRIX: usize = Tag::Matrix as usize;
        let garbled = || io::Error::new(io::ErrorKind::InvalidData, "not a reply");
        let [LIST, count, _] = head(input)? else { return Err(garbled()) };
        let mut reply = Self::default();
        for position in 0..count {
            match head(input)? {
                [TEXT, length, _] => {
                    let mut bytes = Vec::new();
                    input.by_ref().take(length as u64).read_to_end(&mut bytes)?;
                    let texts = [&mut reply.failure, &mut reply.warnings, &mut reply.text];
                    *texts[position.min(2)] = String::from_utf8_lossy(&bytes).into_owned();
                }
                [MATRIX, rows, columns] if rows * columns <= MAX_VALUES => {
                    let mut x = Array2::zeros((rows, columns));
                    input.read_exact(bytemuck::cast_slice_mut(x.as_slice_mut().expect("new")))?;
                    reply.matrices.push(x);
                }
                _ => return Err(garbled()),
            }
        }
        Ok(reply)
    }
}

fn head(input: &mut impl Read) -> io::Result<[usize; 3]> {
    let mut words = [[0; 4]; 3];
    input.read_exact(words.as_flattened_mut())?;
    Ok(words.map(|word| u32::from_le_bytes(word) as usize))
}
