//! Files as users save them, and the values that they must give.

mod columns;
mod formats;
mod properties;
mod text;
mod written;

use std::io::Write;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Options, Table, TableError};

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

/// `settings` as a study file would give them; the target is `y` unless they say otherwise.
fn options(settings: Value) -> Options {
    let mut settings = settings.as_object().unwrap().clone();
    settings.entry("target").or_insert("y".into());
    sim_core::method::parse("file", &settings).unwrap()
}

fn load_with(content: impl AsRef<[u8]>, settings: Value) -> Result<Table, TableError> {
    Table::load(file(content).path(), &options(settings))
}

#[track_caller]
fn load(content: impl AsRef<[u8]>) -> Table {
    load_with(content, json!({})).unwrap()
}

/// The message, after the line and the column, with 0 for one that does not apply.
#[track_caller]
fn refusal(content: impl AsRef<[u8]>, settings: Value) -> String {
    let error = load_with(content, settings).unwrap_err();
    format!("{}:{} {}", error.line.unwrap_or(0), error.column.unwrap_or(0), error.message)
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, settings: Value, start: &str) {
    let refusal = refusal(content, settings);
    assert!(refusal.starts_with(start), "{refusal}");
}

impl Table {
    /// Equal for tables with the same features, values and classes.
    fn content(&self) -> String {
        format!("{:?} {:?} {:?}", self.data.features, self.data.x.as_slice(), self.data.y)
    }
}

fn names(table: &Table) -> Vec<&str> {
    table.data.features.iter().map(|feature| feature.name.as_str()).collect()
}

fn column(table: &Table, feature: usize) -> Vec<f64> {
    table.data.x.column(feature).to_vec()
}

/// A table with the header `a,x,y`, whose first column is made from each row's position.
fn with_column(rows: usize, cell: impl Fn(usize) -> String) -> String {
    let row = |row| format!("{},0.{},{}\n", cell(row), row % 7, usize::from(row % 4 == 0));
    format!("a,x,y\n{}", String::from_iter((0..rows).map(row)))
}

/// Every kind of cell, in the plainest CSV.
const CLEAN: &str =
    "size,cost,colour,y\n1.5,1200,red,no\n-2,,blue,yes\n0.25,30,red,no\n4,45000.5,,no\n";
