//! Tables for programs, with every digit.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use wording::guard_formula;

use super::{Table, Value};

const IN_MEMORY: &str = "columns of one length are written to memory";

impl Table {
    /// Comma-separated, with an apostrophe before text that a spreadsheet would run.
    pub fn csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = self
            .columns
            .iter()
            .map(|it| inert(format!("{} {}", it.group, it.name).trim_matches(' ')));
        writer.write_record(names).expect(IN_MEMORY);
        for row in 0..self.rows() {
            let fields = self.columns.iter().map(|column| match &column.values[row] {
                Value::Text(text) => inert(text),
                value => value.exact(),
            });
            writer.write_record(fields).expect(IN_MEMORY);
        }
        writer.into_inner().expect(IN_MEMORY)
    }

    /// The bytes of a Parquet file.
    pub fn parquet(&self) -> Vec<u8> {
        let columns = self.columns.iter().map(|it| (&it.name, array(&it.values), true));
        let batch = RecordBatch::try_from_iter_with_nullable(columns).expect(IN_MEMORY);
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).expect(IN_MEMORY);
        writer.write(&batch).expect(IN_MEMORY);
        writer.into_inner().expect(IN_MEMORY)
    }
}

fn inert(text: &str) -> String {
    guard_formula(text).into_owned()
}

fn array(values: &[Value]) -> ArrayRef {
    let present = || values.iter().map(|value| Some(value).filter(|it| **it != Value::Null));
    match present().flatten().next() {
        Some(Value::Text(_)) => {
            Arc::new(StringArray::from_iter(present().map(|it| it.map(Value::exact))))
        }
        Some(Value::Flag(_)) => {
            Arc::new(BooleanArray::from_iter(present().map(|it| Some(*it? == Value::Flag(true)))))
        }
        Some(Value::Count(_)) => {
            Arc::new(Int64Array::from_iter(values.iter().map(|it| Some(it.number()? as i64))))
        }
        _ => Arc::new(Float64Array::from_iter(values.iter().map(Value::number))),
    }
}
