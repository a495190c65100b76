//! Hashes of rows' values, for telling whether two computations agree bit for bit.

use std::fmt;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, ListArray, RecordBatch, StringArray};
use arrow_schema::DataType;
use study::Id;

/// The stored columns that may differ between correct runs.
const LEFT_OUT: [&str; 2] = ["seconds", "message"];

/// A hash of a set of rows, whatever their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(u128);

impl Extend<Id> for Digest {
    fn extend<T: IntoIterator<Item = Id>>(&mut self, fingerprints: T) {
        self.0 = fingerprints.into_iter().fold(self.0, |sum, row| sum.wrapping_add(row.0));
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Id(self.0).fmt(formatter)
    }
}

/// A hash of the key and the values of each row of a batch in the stored schema.
pub fn fingerprints(batch: &RecordBatch) -> Vec<Id> {
    let fields = batch.schema_ref().fields().iter().zip(batch.columns());
    let kept = fields.filter(|(field, _)| !LEFT_OUT.contains(&field.name().as_str()));
    let row = Column::Fields(kept.map(|(_, values)| Column::new(values)).collect());
    let mut bytes = Vec::new();
    let hashes = (0..batch.num_rows()).map(|index| {
        bytes.clear();
        row.encode(index, &mut bytes);
        blake3::hash(&bytes).into()
    });
    hashes.collect()
}

/// A column whose type has been looked up once.
enum Column<'a> {
    Number(&'a Float64Array),
    Count(&'a Int64Array),
    Text(&'a StringArray),
    List(&'a ListArray, Box<Self>),
    Fields(Vec<Self>),
}

impl<'a> Column<'a> {
    fn new(values: &'a ArrayRef) -> Self {
        match values.data_type() {
            DataType::Float64 => Self::Number(values.as_primitive()),
            DataType::Int64 => Self::Count(values.as_primitive()),
            DataType::Utf8 => Self::Text(values.as_string()),
            DataType::List(_) => {
                Self::List(values.as_list(), Box::new(Self::new(values.as_list::<i32>().values())))
            }
            _ => Self::Fields(values.as_struct().columns().iter().map(Self::new).collect()),
        }
    }

    /// Appends one entry, such that different entries never give the same bytes.
    fn encode(&self, index: usize, out: &mut Vec<u8>) {
        let present = |word: u64, out: &mut Vec<u8>| {
            out.push(1);
            out.extend(word.to_le_bytes());
        };
        match self {
            Self::Number(values) if values.is_valid(index) => {
                present(values.value(index).to_bits(), out);
            }
            Self::Count(values) if values.is_valid(index) => {
                present(values.value(index) as u64, out);
            }
            Self::Text(values) if values.is_valid(index) => {
                present(values.value(index).len() as u64, out);
                out.extend(values.value(index).as_bytes());
            }
            Self::List(lists, items) if lists.is_valid(index) => {
                let [start, end] = [index, index + 1].map(|at| lists.value_offsets()[at] as usize);
                present((end - start) as u64, out);
                (start..end).for_each(|item| items.encode(item, out));
            }
            Self::Fields(fields) => fields.iter().for_each(|field| field.encode(index, out)),
            _ => out.push(0),
        }
    }
}
