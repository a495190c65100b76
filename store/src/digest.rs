//! Hashes of rows' values, for telling whether two computations agree bit for bit.
//!
//! A hash goes by the names of columns, and not by their order in a file. It takes the columns of
//! release 0.1.0 in a fixed order, and then each other column in which the row has a value, with
//! its name. So a column that is added leaves the hash of a row without it as it was.

use std::fmt;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float32Array, Float64Array, Int32Array, Int64Array, ListArray,
    RecordBatch, StringArray, StructArray,
};
use arrow_schema::DataType;
use study::Id;
use study::row::{PREDICTIONS, PREDICTIONS_KEPT};

/// The columns that may differ between correct copies of one row. The confusion counts only restate
/// the metrics, and a row has them or not by the release that computed it. Predictions count by
/// their hash, which is a column too, since `results.parquet` has only that.
const LEFT_OUT: [&str; 8] =
    ["seconds", "message", "tp", "fp", "fn", "tn", PREDICTIONS, PREDICTIONS_KEPT];

/// The metrics of release 0.1.0. Stored digests depend on this list, so it never changes.
const FIRST_METRICS: [&str; 14] = [
    "f1",
    "precision",
    "recall",
    "mcc",
    "pr_auc",
    "roc_auc",
    "balanced_accuracy",
    "g_mean",
    "brier",
    "n_selected",
    "tpr_fs",
    "tnr_fs",
    "correct_fs",
    "rank_rate",
];

// What an encoded entry starts with.
const NULL: u8 = 0;
const VALUE: u8 = 1;
const NAME: u8 = 2;
const END: u8 = 3;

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

/// A hash of the key and the values of each row of a batch of stored columns.
pub fn fingerprints(batch: &RecordBatch) -> Vec<Id> {
    let values = StructArray::from(batch.clone());
    let last = ["selected", "curve", "folds", "scenario_id", "pipeline_id"];
    let row =
        Column::record(&values, &[&["replicate", "status"], &FIRST_METRICS[..], &last].concat());
    let mut bytes = Vec::new();
    let hashes = (0..batch.num_rows()).map(|index| {
        bytes.clear();
        row.encode(index, &mut bytes);
        blake3::hash(&bytes).into()
    });
    hashes.collect()
}

/// The fields that release 0.1.0 had in the items of one of its columns.
fn first_fields(column: &str) -> Vec<&'static str> {
    match column {
        "curve" => vec!["size", "f1"],
        "folds" => [&["n_train", "n_test"], &FIRST_METRICS[..]].concat(),
        _ => Vec::new(),
    }
}

/// A column whose type has been looked up once.
enum Column<'a> {
    Absent,
    Number(&'a Float64Array),
    ShortNumber(&'a Float32Array),
    Count(&'a Int64Array),
    ShortCount(&'a Int32Array),
    Flag(&'a BooleanArray),
    Text(&'a StringArray),
    List(&'a ListArray, Box<Self>),
    Record {
        first: Vec<Self>,
        /// By name.
        added: Vec<(&'a str, &'a ArrayRef, Self)>,
    },
}

impl<'a> Column<'a> {
    /// `first` is as for [`Self::record`], if its items are records.
    fn new(values: &'a ArrayRef, first: &[&str]) -> Self {
        match values.data_type() {
            DataType::Float64 => Self::Number(values.as_primitive()),
            DataType::Float32 => Self::ShortNumber(values.as_primitive()),
            DataType::Int64 => Self::Count(values.as_primitive()),
            DataType::Int32 => Self::ShortCount(values.as_primitive()),
            DataType::Boolean => Self::Flag(values.as_boolean()),
            DataType::Utf8 => Self::Text(values.as_string()),
            DataType::List(_) => {
                let lists = values.as_list();
                Self::List(lists, Box::new(Self::new(lists.values(), first)))
            }
            _ => Self::record(values.as_struct(), first),
        }
    }

    /// The fields `first` are known by their place in that list, and the others by their names.
    fn record(values: &'a StructArray, first: &[&str]) -> Self {
        let names = values.fields().iter().map(|field| field.name().as_str());
        let mut added: Vec<_> = (names.zip(values.columns()))
            .filter(|(name, _)| !first.contains(name) && !LEFT_OUT.contains(name))
            .map(|(name, column)| (name, column, Self::new(column, &[])))
            .collect();
        added.sort_by_key(|&(name, ..)| name);
        let first = first.iter().map(|name| match values.column_by_name(name) {
            Some(column) => Self::new(column, &first_fields(name)),
            None => Self::Absent,
        });
        Self::Record { first: first.collect(), added }
    }

    /// Appends one entry, such that different entries never give the same bytes.
    fn encode(&self, index: usize, out: &mut Vec<u8>) {
        let present = |word: u64, out: &mut Vec<u8>| {
            out.push(VALUE);
            out.extend(word.to_le_bytes());
        };
        match self {
            Self::Number(it) if it.is_valid(index) => present(it.value(index).to_bits(), out),
            Self::ShortNumber(it) if it.is_valid(index) => {
                present(it.value(index).to_bits().into(), out);
            }
            Self::Count(it) if it.is_valid(index) => present(it.value(index) as u64, out),
            Self::ShortCount(it) if it.is_valid(index) => present(it.value(index) as u64, out),
            Self::Flag(it) if it.is_valid(index) => present(it.value(index).into(), out),
            Self::Text(texts) if texts.is_valid(index) => {
                present(texts.value(index).len() as u64, out);
                out.extend(texts.value(index).as_bytes());
            }
            Self::List(lists, items) if lists.is_valid(index) => {
                let [start, end] = [index, index + 1].map(|at| lists.value_offsets()[at] as usize);
                present((end - start) as u64, out);
                (start..end).for_each(|item| items.encode(item, out));
            }
            Self::Record { first, added } => {
                first.iter().for_each(|field| field.encode(index, out));
                for (name, _, field) in added.iter().filter(|(_, it, _)| it.is_valid(index)) {
                    out.push(NAME);
                    present(name.len() as u64, out);
                    out.extend(name.as_bytes());
                    field.encode(index, out);
                }
                // Without fields of a fixed number, nothing else shows where it ends.
                out.extend(first.is_empty().then_some(END));
            }
            _ => out.push(NULL),
        }
    }
}
