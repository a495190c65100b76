//! Parquet files, whose numbers go into the grid without becoming text.

use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Decimal256Type, Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, RecordBatch, downcast_integer_array, downcast_temporal_array};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

use crate::builder::Builder;
use crate::description::Format;
use crate::error::{ReadError, quoted};
use crate::grid::{Grid, check_size};
use crate::layout::Heading;
use crate::number::Decimal;
use crate::options::Options;
use crate::record::{Field, Record};

/// Few enough that a batch's cells stay in cache while its columns are laid into rows.
const BATCH_ROWS: usize = 1024;

fn damaged(error: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("this Parquet file cannot be read: {error}"))
}

pub fn read(path: &Path, options: &Options, verbatim: bool) -> Result<Grid, ReadError> {
    let footer =
        ArrowReaderMetadata::load(&File::open(path)?, Default::default()).map_err(damaged)?;
    let schema = footer.schema();
    let rows = usize::try_from(footer.metadata().file_metadata().num_rows()).map_err(damaged)?;
    check_size(rows, schema.fields().len())?;
    let headings = schema.fields().iter().map(|field| Heading {
        name: field.name().clone(),
        is_nominal: matches!(field.data_type(), DataType::Dictionary(..)),
    });
    let mut builder = Builder::new(Format::Parquet, headings.collect(), options, verbatim);
    builder.expect(rows);
    for (column, field) in schema.fields().iter().enumerate() {
        if !is_text(field.data_type()) {
            builder.decimals[column] = Some(Decimal::Point);
        }
    }
    // At once, since the reader would make several system calls for each column.
    let bytes = Bytes::from(std::fs::read(path)?);
    loop {
        let file =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), footer.clone());
        let mut record = Record::default();
        for batch in file.with_batch_size(BATCH_ROWS).build().map_err(damaged)? {
            push_rows(&batch.map_err(damaged)?, &mut record, &mut builder)?;
        }
        if !builder.must_start_again() {
            break;
        }
    }
    let mut grid = builder.finish(true, options)?;
    for (column, field) in schema.fields().iter().enumerate() {
        if reader(&arrow_array::new_empty_array(field.data_type())).is_none() {
            let (name, kind) = (quoted(field.name()), field.data_type());
            let message = format!(
                "{name} has the type {kind}, which is neither a number nor text; list it under `drop`"
            );
            grid.columns[column].unreadable = Some(ReadError::new(message).column(column));
        }
    }
    Ok(grid)
}

fn is_text(kind: &DataType) -> bool {
    matches!(
        kind,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View | DataType::Dictionary(..)
    )
}

/// `record` is the row before the batch.
fn push_rows(
    batch: &RecordBatch,
    record: &mut Record,
    builder: &mut Builder,
) -> Result<(), ReadError> {
    let columns: Vec<_> = batch.columns().iter().map(|array| reader(array)).collect();
    for row in 0..batch.num_rows() {
        record.clear();
        record.line += 1;
        for column in &columns {
            match column {
                Some(push) => push(row, record),
                None => record.push(Field::EMPTY),
            }
        }
        builder.push(record)?;
    }
    Ok(())
}

/// Adds the value at a position to a record.
type Reader<'a> = Box<dyn Fn(usize, &mut Record) + 'a>;

/// `None` for a type whose values are not single numbers, dates or texts.
fn reader(array: &dyn Array) -> Option<Reader<'_>> {
    fn texts<'a, T: AsRef<str>>(text_at: impl Fn(usize) -> T + 'a) -> Reader<'a> {
        Box::new(move |row, record| record.push_text(text_at(row).as_ref()))
    }
    fn numbers<'a>(value_at: impl Fn(usize) -> f64 + 'a) -> Reader<'a> {
        Box::new(move |row, record| record.push(Field::Number(value_at(row))))
    }
    let push: Reader = downcast_integer_array!(
        array => Box::new(|row, record| match array.value(row) as f64 {
            value if value.abs() < 1e15 => record.push(Field::Number(value)),
            // A long identifier is written again with all its digits.
            _ => record.push_text(&array.value(row).to_string()),
        }),
        DataType::Float64 => numbers(|row| array.as_primitive::<Float64Type>().value(row)),
        DataType::Float32 => numbers(|row| array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float16 => numbers(|row| array.as_primitive::<Float16Type>().value(row).into()),
        DataType::Decimal128(..) => texts(|row| array.as_primitive::<Decimal128Type>().value_as_string(row)),
        DataType::Decimal256(..) => texts(|row| array.as_primitive::<Decimal256Type>().value_as_string(row)),
        DataType::Boolean => texts(|row| if array.as_boolean().value(row) { "TRUE" } else { "FALSE" }),
        DataType::Utf8 => texts(|row| array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => texts(|row| array.as_string::<i64>().value(row)),
        DataType::Utf8View => texts(|row| array.as_string_view().value(row)),
        DataType::Null => texts(|_| ""),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let level = reader(dictionary.values())?;
            // A dictionary without values has only nulls, and no keys to normalise.
            let keys = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            Box::new(move |row, record| level(keys[row], record))
        }
        _ => downcast_temporal_array!(
            array => texts(|row| match (array.value_as_datetime(row), array.value_as_time(row)) {
                (Some(moment), _) => moment.to_string().trim_end_matches(" 00:00:00").to_owned(),
                (None, time) => time.map(|time| time.to_string()).unwrap_or_default(),
            }),
            _ => return None,
        ),
    );
    Some(Box::new(move |row, record| match array.is_valid(row) {
        true => push(row, record),
        false => record.push(Field::EMPTY),
    }))
}
