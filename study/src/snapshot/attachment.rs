//! The files that travel with a snapshot, named by their content.
//!
//! A table is one line of JSON, a byte a row for its class, and its numbers row by row as
//! little-endian doubles.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sim_core::data::MAX_VALUES;
use sim_core::generate::Subsample;
use sim_core::{Dataset, Feature, Source};

use super::{Snapshot, SourceRecord};
use crate::{Code, Id, Study};

const VALUES_A_WRITE: usize = 8192;

/// Something that recomputing a study needs besides its snapshot.
#[derive(Clone, Debug)]
pub enum Attachment {
    /// A data file's parsed content.
    Table(Arc<Dataset>),
    /// The files of an external method.
    Code(Arc<Code>),
}

#[derive(Serialize, Deserialize)]
struct Header {
    rows: usize,
    features: Arc<[Feature]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<u32>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    test_rows: Option<usize>,
}

fn header(table: &Dataset) -> Value {
    let (rows, features, groups) =
        (table.y.len(), Arc::clone(&table.features), table.groups.clone());
    let test_rows = Some(table.test_rows).filter(|&count| count > 0);
    super::plain(&Header { rows, features, groups, test_rows })
}

/// The id of a whole table. Groups and test rows count only where it has them.
fn content_id(values: Id, header: &Value) -> Id {
    let mut parts = vec![json!(values), header["features"].clone()];
    parts.extend(["groups", "test_rows"].into_iter().filter_map(|key| header.get(key).cloned()));
    Id::of(parts.into())
}

impl Attachment {
    /// Writes its stored form.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Table(table) => {
                writeln!(out, "{}", header(table)).and_then(|()| write_values(table, out))
            }
            Self::Code(code) => code.write(out),
        }
    }
}

impl Study {
    /// Its attachments, by name.
    pub fn attachments(&self) -> BTreeMap<Id, Attachment> {
        let scenarios = self.scenarios().iter().zip(&self.snapshot().scenarios);
        let tables =
            scenarios.filter_map(|(scenario, record)| match (&scenario.source, &record.source) {
                (
                    Source::Table(table) | Source::Subsample(table, _),
                    SourceRecord::Table { content, .. },
                ) => Some((*content, Attachment::Table(Arc::clone(table)))),
                _ => None,
            });
        let code = self.code.iter().map(|(id, code)| (*id, Attachment::Code(Arc::clone(code))));
        tables.chain(code).collect()
    }
}

impl Snapshot {
    /// The names of its attachments, each once.
    pub fn attachments(&self) -> std::collections::BTreeSet<Id> {
        let names = self.scenarios.iter().filter_map(|scenario| match scenario.source {
            SourceRecord::Table { content, .. } => Some(content),
            SourceRecord::Generated(_) => None,
        });
        names.chain(self.code.iter().copied()).collect()
    }

    /// Reads the stored form of the attachment `id` through, and fails if it has another content.
    pub fn check_attachment(&self, id: Id, mut stored: impl BufRead) -> io::Result<()> {
        if self.code.contains(&id) {
            return Code::read(id, stored).map(drop);
        }
        let (mut line, mut hasher) = (String::new(), blake3::Hasher::new());
        stored.read_line(&mut line)?;
        let header: Value = serde_json::from_str(&line)?;
        let values = Id::from(hasher.update_reader(stored)?.finalize());
        let row_bytes = 1 + 8 * header["features"].as_array().map_or(0, Vec::len) as u64;
        let intact =
            content_id(values, &header) == id && header["rows"] == hasher.count() / row_bytes;
        intact.then_some(()).ok_or_else(|| io::Error::other("its content has changed"))
    }
}

/// A table's identity: its features' names and levels, its values, classes, groups and test rows.
/// Neither its file's format nor what was left out of the file counts.
pub fn table_id(table: &Dataset) -> Id {
    ids(table).0
}

pub(super) fn describe(table: &Dataset, subsample: Option<Subsample>) -> SourceRecord {
    let (content, values) = ids(table);
    SourceRecord::Table { content, values, subsample }
}

/// The id of all of a table, and that of its numbers and classes alone.
fn ids(table: &Dataset) -> (Id, Id) {
    let mut hasher = blake3::Hasher::new();
    write_values(table, &mut hasher).expect("hashing cannot fail");
    let values = Id::from(hasher.finalize());
    (content_id(values, &header(table)), values)
}

fn write_values(table: &Dataset, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&table.y.iter().map(|&class| u8::from(class)).collect::<Vec<_>>())?;
    let x = table.x.as_standard_layout();
    // Missing values and zeros have several bit patterns, which must not tell tables apart.
    let bytes = |&value: &f64| if value.is_nan() { f64::NAN } else { value + 0.0 }.to_le_bytes();
    for values in x.as_slice().expect("standard layout").chunks(VALUES_A_WRITE) {
        out.write_all(values.iter().map(bytes).collect::<Vec<_>>().as_flattened())?;
    }
    Ok(())
}

pub(super) fn read_table(mut stored: impl BufRead) -> io::Result<Dataset> {
    let mut line = String::new();
    stored.read_line(&mut line)?;
    let Header { rows, features, groups, test_rows } = serde_json::from_str(&line)?;
    let count = rows.saturating_mul(features.len().max(1));
    if count > MAX_VALUES {
        return Err(io::Error::other("its size is past the limit"));
    }
    let mut classes = vec![0; rows];
    stored.read_exact(&mut classes)?;
    let (mut values, mut row) = (Vec::with_capacity(count), vec![[0; 8]; features.len()]);
    for _ in 0..rows {
        stored.read_exact(row.as_flattened_mut())?;
        values.extend(row.iter().copied().map(f64::from_le_bytes));
    }
    let x = Array2::from_shape_vec((rows, features.len()), values).expect("whole rows were read");
    let table = Dataset::new(x, classes.into_iter().map(|class| class != 0).collect(), features);
    let table = table.and_then(|table| table.with_test_rows(test_rows.unwrap_or(0)));
    match groups {
        Some(groups) => table.and_then(|table| table.with_groups(groups)),
        None => table,
    }
    .map_err(io::Error::other)
}
