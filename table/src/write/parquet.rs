//! Parquet, with each column as whole numbers, numbers or text: the first that holds all its cells.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::rows::{Rows, Value};
use crate::number;

pub fn write(rows: &dyn Rows, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let names = rows.source().columns.iter().map(|header| header.name.as_str());
    let names = names.chain(rows.added_column());
    let columns = names.enumerate().map(|(column, name)| (name, array(rows, column), true));
    let batch = RecordBatch::try_from_iter_with_nullable(columns).map_err(io::Error::other)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(out, batch.schema(), Some(properties))?;
    writer.write(&batch)?;
    writer.close()?;
    Ok(())
}

fn array(rows: &dyn Rows, column: usize) -> ArrayRef {
    let values = || (0..rows.count()).map(|row| rows.value(row, column));
    let numbers = values().map(|value| match value {
        Value::Missing(_) => Some(None),
        Value::Number(number, _) => Some(Some(number)),
        Value::Text(_) => None,
    });
    let Some(numbers) = numbers.collect::<Option<Float64Array>>() else {
        let texts = values().map(|value| match value {
            Value::Missing(_) => None,
            Value::Number(_, Some(text)) | Value::Text(text) => Some(text),
            Value::Number(number, None) => Some(number::name(number).into()),
        });
        return Arc::new(texts.collect::<StringArray>());
    };
    match numbers.iter().flatten().all(|number| number.fract() == 0.0 && number.abs() < 1e15) {
        true => Arc::new(
            numbers.iter().map(|it| it.map(|number| number as i64)).collect::<Int64Array>(),
        ),
        false => Arc::new(numbers),
    }
}
