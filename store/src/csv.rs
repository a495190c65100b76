//! Exported rows as CSV.

use std::io::{self, Write};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Schema};
use serde::ser::{Serialize, Serializer};
use wording::guard_formula;

pub(crate) struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    pub fn new(out: W, schema: &Schema) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        let names = schema.fields().iter().map(|field| guard_formula(field.name()));
        writer.write_record(names.map(|name| name.into_owned()))?;
        Ok(Self(writer))
    }

    pub fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        let mut cell = Vec::new();
        for row in 0..batch.num_rows() {
            for column in batch.columns() {
                cell.clear();
                match column.as_string_opt::<i32>() {
                    _ if column.is_null(row) => {}
                    Some(texts) => cell.extend(guard_formula(texts.value(row)).bytes()),
                    None => serde_json::to_writer(&mut cell, &Entry(column, row))?,
                }
                self.0.write_field(&cell)?;
            }
            self.0.write_record(None::<&[u8]>)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// One entry of an array, as JSON.
struct Entry<'a>(&'a dyn Array, usize);

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(values, index) = *self;
        match values.data_type() {
            _ if values.is_null(index) => out.serialize_none(),
            DataType::Float64 => {
                out.serialize_f64(values.as_primitive::<Float64Type>().value(index))
            }
            DataType::Int64 => out.serialize_i64(values.as_primitive::<Int64Type>().value(index)),
            DataType::Float32 => {
                out.serialize_f32(values.as_primitive::<Float32Type>().value(index))
            }
            DataType::Int32 => out.serialize_i32(values.as_primitive::<Int32Type>().value(index)),
            DataType::Boolean => out.serialize_bool(values.as_boolean().value(index)),
            DataType::Utf8 => out.serialize_str(values.as_string::<i32>().value(index)),
            DataType::Struct(fields) => {
                let entries = values.as_struct().columns().iter().map(|it| Entry(it, index));
                out.collect_map(fields.iter().map(|field| field.name()).zip(entries))
            }
            _ => {
                let items = values.as_list::<i32>().value(index);
                out.collect_seq((0..items.len()).map(|item| Entry(&items, item)))
            }
        }
    }
}
