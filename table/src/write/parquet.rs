//! Parquet, with each column in the type that it had in a Parquet file. Any other is whole numbers,
//! numbers or text: the first that holds all its cells.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{
    ArrayRef, Float64Array, Int64Array, PrimitiveArray, RecordBatch, StringArray, UInt64Array,
    downcast_integer,
};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use arrow_select::concat::concat;
use arrow_select::take::take;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::rows::{Rows, Value};
use crate::number::{self, ticks_a_second};

pub fn write(rows: &dyn Rows, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let names = rows.source().columns.iter().map(|header| header.name.as_str());
    let names = names.chain(rows.added_column());
    let typed = rows.source().typed.as_ref();
    let mut metadata = typed.map(|it| it.schema().metadata().clone()).unwrap_or_default();
    let (mut fields, mut arrays) = (Vec::new(), Vec::new());
    for (column, name) in names.enumerate() {
        let own = typed.and_then(|batch| batch.columns().get(column));
        let array = own
            .and_then(|own| in_own_type(rows, column, own))
            .unwrap_or_else(|| array(rows, column));
        if own.is_some_and(|own| own.data_type() != array.data_type()) {
            // It would tell pandas to convert the column back.
            metadata.clear();
        }
        fields.push(Field::new(name, array.data_type().clone(), true));
        arrays.push(array);
    }
    let schema = Arc::new(Schema::new_with_metadata(fields, metadata));
    let batch = RecordBatch::try_new(schema, arrays).map_err(io::Error::other)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(out, batch.schema(), Some(properties))?;
    writer.write(&batch)?;
    writer.close()?;
    Ok(())
}

/// The column in the type of `own`, which holds the file's cells; `None` if a new value does not fit.
fn in_own_type(rows: &dyn Rows, column: usize, own: &ArrayRef) -> Option<ArrayRef> {
    let mut added = Vec::new();
    let position = |row| match (rows.origin(row, column), rows.value(row, column)) {
        (Some(origin), _) => Some(origin as u64),
        (None, Value::Number(number, _)) => {
            added.push(number);
            Some((own.len() + added.len() - 1) as u64)
        }
        (None, _) => None,
    };
    let positions: UInt64Array = (0..rows.count()).map(position).collect();
    let all = match added.is_empty() {
        true => Arc::clone(own),
        false => concat(&[own, &numbers_as(own.data_type(), &added)?]).ok()?,
    };
    take(&all, &positions, None).ok()
}

/// Fractions are rounded to the precision of `kind`; a type for whole numbers takes none.
fn numbers_as(kind: &DataType, numbers: &[f64]) -> Option<ArrayRef> {
    macro_rules! array {
        ($type:ty, $convert:expr) => {{
            let array =
                PrimitiveArray::<$type>::from_iter_values(numbers.iter().copied().map($convert));
            Arc::new(array.with_data_type(kind.clone()))
        }};
    }
    macro_rules! whole {
        ($type:ty) => {
            array!($type, |number| number as _)
        };
    }
    macro_rules! scaled {
        ($type:ty, $factor:expr) => {
            array!($type, |number| (number * $factor).round() as _)
        };
    }
    let power = |scale: &i8| libm::pow(10.0, f64::from(*scale));
    if kind.is_integer() && numbers.iter().any(|number| number.fract() != 0.0) {
        return None;
    }
    Some(downcast_integer!(
        kind => (whole),
        DataType::Float64 => array!(Float64Type, |number| number),
        DataType::Float32 => array!(Float32Type, |number| number as f32),
        DataType::Float16 => array!(Float16Type, <Float16Type as ArrowPrimitiveType>::Native::from_f64),
        DataType::Decimal32(_, scale) => scaled!(Decimal32Type, power(scale)),
        DataType::Decimal64(_, scale) => scaled!(Decimal64Type, power(scale)),
        DataType::Decimal128(_, scale) => scaled!(Decimal128Type, power(scale)),
        DataType::Duration(unit @ TimeUnit::Second) => scaled!(DurationSecondType, ticks_a_second(*unit)),
        DataType::Duration(unit @ TimeUnit::Millisecond) => scaled!(DurationMillisecondType, ticks_a_second(*unit)),
        DataType::Duration(unit @ TimeUnit::Microsecond) => scaled!(DurationMicrosecondType, ticks_a_second(*unit)),
        DataType::Duration(unit @ TimeUnit::Nanosecond) => scaled!(DurationNanosecondType, ticks_a_second(*unit)),
        _ => return None,
    ))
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
