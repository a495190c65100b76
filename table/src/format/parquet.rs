//! Parquet files, whose numbers go into the grid without becoming text.

use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Decimal256Type, Float16Type, Float32Type, Float64Type};
use arrow_array::{
    Array, ArrowPrimitiveType, PrimitiveArray, RecordBatch, downcast_integer_array,
    downcast_temporal_array,
};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

use crate::cell::Cell;
use crate::error::{Fault, quoted};
use crate::grid::{Builder, Grid, Heading, check_size};
use crate::record::Record;
use crate::{Decimal, Format, Options, number};

/// Few enough that a batch's cells stay in cache while its columns are laid into rows.
const BATCH_ROWS: usize = 1024;

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::new(format!("this Parquet file cannot be read: {error}"))
}

pub fn read(path: &Path, options: &Options, verbatim: bool) -> Result<Grid, Fault> {
    let footer =
        ArrowReaderMetadata::load(&File::open(path)?, Default::default()).map_err(damaged)?;
    let schema = footer.schema();
    let rows = usize::try_from(footer.metadata().file_metadata().num_rows()).map_err(damaged)?;
    check_size(rows, schema.fields().len())?;
    let headings = schema.fields().iter().map(|field| Heading {
        name: field.name().as_bytes().to_vec(),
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
        for batch in file.with_batch_size(BATCH_ROWS).build().map_err(damaged)? {
            let batch = batch.map_err(damaged)?;
            if verbatim {
                push_rows(&batch, &mut builder)
            } else {
                push_columns(&batch, &mut builder)
            }?;
        }
        if !builder.must_start_again() {
            break;
        }
    }
    let mut grid = builder.finish(true, options)?;
    for (column, field) in schema.fields().iter().enumerate() {
        if text_of(&arrow_array::new_empty_array(field.data_type())).is_none() {
            let (name, kind) = (quoted(field.name()), field.data_type());
            let message = format!(
                "{name} has the type {kind}, which is neither a number nor text; list it under `drop`"
            );
            grid.columns[column].doubt = Some(Fault::new(message).column(column));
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

fn push_columns(batch: &RecordBatch, builder: &mut Builder) -> Result<(), Fault> {
    let (first, width) = (builder.lines.len(), batch.num_columns());
    let end = first + batch.num_rows();
    check_size(end, width)?;
    builder.lines.extend(first + 1..=end);
    builder.cells.resize(end * width, Cell::MISSING);
    let mut text = String::new();
    for (column, array) in batch.columns().iter().enumerate() {
        let cells = builder.cells[first * width + column..].iter_mut().step_by(width);
        downcast_integer_array!(
            array => lay(array, cells, |value| value as f64),
            DataType::Float64 => lay(array.as_primitive::<Float64Type>(), cells, |value| value),
            DataType::Float32 => lay(array.as_primitive::<Float32Type>(), cells, f64::from),
            _ => {
                let Some(write) = text_of(array) else { continue };
                for row in first..end {
                    text.clear();
                    write(row - first, &mut text);
                    builder.cells[row * width + column] = builder.cell(text.as_bytes(), row, column);
                }
            }
        );
    }
    builder.check_text()
}

fn lay<'a, T: ArrowPrimitiveType>(
    array: &PrimitiveArray<T>,
    cells: impl Iterator<Item = &'a mut Cell>,
    widen: impl Fn(T::Native) -> f64,
) {
    let pairs = cells.zip(array.values());
    match array.nulls() {
        None => pairs.for_each(|(cell, &value)| *cell = Cell::number(widen(value))),
        Some(valid) => pairs
            .zip(valid)
            .filter(|it| it.1)
            .for_each(|((cell, &value), _)| *cell = Cell::number(widen(value))),
    }
}

fn push_rows(batch: &RecordBatch, builder: &mut Builder) -> Result<(), Fault> {
    let columns: Vec<_> = batch.columns().iter().map(|array| text_of(array)).collect();
    let (mut record, mut text) = (Record::default(), String::new());
    for row in 0..batch.num_rows() {
        record.clear();
        record.line = builder.lines.len() + 1;
        for write in &columns {
            text.clear();
            write.iter().for_each(|write| write(row, &mut text));
            record.push(text.as_bytes());
        }
        builder.push(&record)?;
    }
    Ok(())
}

/// Appends the value at a position as a CSV file would hold it; nothing for a null.
type Writer<'a> = Box<dyn Fn(usize, &mut String) + 'a>;

/// `None` for a type whose values are not single numbers, dates or texts.
fn text_of(array: &dyn Array) -> Option<Writer<'_>> {
    fn with<'a, T: AsRef<str>>(text_at: impl Fn(usize) -> T + 'a) -> Writer<'a> {
        Box::new(move |row, text| text.push_str(text_at(row).as_ref()))
    }
    fn floats<'a>(value_at: impl Fn(usize) -> f64 + 'a) -> Writer<'a> {
        Box::new(move |row, text| number::write(value_at(row), text))
    }
    let write: Writer = downcast_integer_array!(
        array => with(|row| array.value(row).to_string()),
        DataType::Float64 => floats(|row| array.as_primitive::<Float64Type>().value(row)),
        DataType::Float32 => floats(|row| array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float16 => floats(|row| array.as_primitive::<Float16Type>().value(row).into()),
        DataType::Decimal128(..) => with(|row| array.as_primitive::<Decimal128Type>().value_as_string(row)),
        DataType::Decimal256(..) => with(|row| array.as_primitive::<Decimal256Type>().value_as_string(row)),
        DataType::Boolean => with(|row| if array.as_boolean().value(row) { "TRUE" } else { "FALSE" }),
        DataType::Utf8 => with(|row| array.as_string::<i32>().value(row)),
        DataType::LargeUtf8 => with(|row| array.as_string::<i64>().value(row)),
        DataType::Utf8View => with(|row| array.as_string_view().value(row)),
        DataType::Null => with(|_| ""),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let level = text_of(dictionary.values())?;
            // A dictionary without values has only nulls, and no keys to normalise.
            let keys = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            Box::new(move |row, text| level(keys[row], text))
        }
        _ => downcast_temporal_array!(
            array => with(|row| match (array.value_as_datetime(row), array.value_as_time(row)) {
                (Some(moment), _) => moment.to_string().trim_end_matches(" 00:00:00").to_owned(),
                (None, time) => time.map(|time| time.to_string()).unwrap_or_default(),
            }),
            _ => return None,
        ),
    );
    Some(Box::new(move |row, text| {
        if array.is_valid(row) {
            write(row, text);
        }
    }))
}
