//! Files as users save them, and the values that they must give.

mod columns;
mod features;
mod formats;
mod leaks;
mod parquet;
mod properties;
mod splits;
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
    Table::load(file(content).path(), None, &options(settings))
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

/// A feature's numbers, also where they are so few that they became levels.
fn column(table: &Table, feature: usize) -> Vec<f64> {
    let number = |&value: &f64| match &table.data.features[feature].levels {
        Some(levels) if !value.is_nan() => levels[value as usize].parse().unwrap(),
        _ => value,
    };
    table.data.x.column(feature).iter().map(number).collect()
}

/// A table with the header `a,x,y`, whose first column is made from each row's position.
fn with_column(rows: usize, cell: impl Fn(usize) -> String) -> String {
    let row = |row| format!("{},0.{},{}\n", cell(row), row % 7, usize::from(row % 4 == 0));
    format!("a,x,y\n{}", String::from_iter((0..rows).map(row)))
}

/// A table with `header`, whose rows are made from their positions.
fn rows(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", String::from_iter((0..count).map(|position| row(position) + "\n")))
}

/// A fraction that is different in each of 1,013 rows, and unrelated to their order.
fn noise(row: usize) -> f64 {
    (row * row * row % 1013 * 37 % 1013) as f64 / 1024.0 + 1.0 / 2048.0
}

#[track_caller]
fn assert_warns(table: &Table, text: &str) {
    let warnings = &table.description.warnings;
    assert!(warnings.iter().any(|warning| warning.contains(text)), "{warnings:?}");
}

/// Every kind of cell, in the plainest CSV.
const CLEAN: &str =
    "size,cost,colour,y\n1.5,1200,red,no\n-2,,blue,yes\n0.25,30,red,no\n4,45000.5,,no\n";
