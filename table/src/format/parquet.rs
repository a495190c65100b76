//! Parquet, in one file or in a folder of parts.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use serde_json::Value;

use super::arrow::reader;
use super::parts::{self, Part};
use crate::builder::Builder;
use crate::cell::MISSING;
use crate::description::Format;
use crate::error::{ReadError, quoted};
use crate::grid::{Grid, Purpose, check_size};
use crate::layout::Heading;
use crate::number::Decimal;
use crate::options::Options;
use crate::record::{Field, Record};

/// Few enough that a batch's cells stay in cache while its columns are laid into rows.
const BATCH_ROWS: usize = 1024;

fn damaged(error: impl std::fmt::Display) -> ReadError {
    ReadError::new(format!("this Parquet file cannot be read: {error}"))
}

/// A part whose footer has been read.
struct Opened {
    part: Part,
    /// The types that its writer declares.
    declared: SchemaRef,
    footer: ArrowReaderMetadata,
}

impl Opened {
    fn new(part: Part) -> Result<Self, ReadError> {
        let file = File::open(&part.path)?;
        // R's nanoparquet adds an Arrow schema that is not aligned. Parquet's own is enough.
        let without_arrow = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let own = ArrowReaderMetadata::load(&file, without_arrow).map_err(damaged)?;
        let with = |options| ArrowReaderMetadata::try_new(Arc::clone(own.metadata()), options);
        let mut footer = with(ArrowReaderOptions::new()).unwrap_or_else(|_| own.clone());
        let declared = Arc::clone(footer.schema());
        // The library panics on a dictionary of booleans, so those are read as plain values.
        let plain = |field: &FieldRef| match field.data_type() {
            DataType::Dictionary(_, values) if **values == DataType::Boolean => {
                Arc::new((**field).clone().with_data_type(DataType::Boolean))
            }
            _ => Arc::clone(field),
        };
        let fields: Vec<_> = declared.fields().iter().map(plain).collect();
        if fields[..] != declared.fields()[..] {
            let schema = Arc::new(Schema::new_with_metadata(fields, declared.metadata().clone()));
            footer = with(ArrowReaderOptions::new().with_schema(schema)).map_err(damaged)?;
        }
        Ok(Self { part, declared, footer })
    }

    fn rows(&self) -> Result<usize, ReadError> {
        usize::try_from(self.footer.metadata().file_metadata().num_rows()).map_err(damaged)
    }

    /// The names and types of its columns, which all parts must share.
    fn columns(&self) -> Vec<(&String, Option<&DataType>)> {
        let own = self.footer.schema().fields().iter().map(|it| (it.name(), Some(it.data_type())));
        own.chain(self.part.partitions.iter().map(|it| (&it.0, None))).collect()
    }

    fn headings(&self) -> Vec<Heading> {
        let pandas = self.declared.metadata().get("pandas");
        let pandas: Value = pandas.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        let index = pandas["index_columns"].as_array().map_or(&[][..], Vec::as_slice);
        let heading = |field: &FieldRef| {
            let is_nominal = matches!(field.data_type(), DataType::Dictionary(..));
            let is_index = index.iter().any(|name| name == field.name());
            Heading {
                name: field.name().clone(),
                is_nominal,
                is_text: field.data_type().is_string(),
                purpose: if is_index { Purpose::Index } else { Purpose::Unstated },
                levels_like_missing: MISSING
                    .into_iter()
                    .filter(|it| is_nominal && !it.is_empty())
                    .collect(),
            }
        };
        let partition =
            |(name, _): &(String, String)| Heading { name: name.clone(), ..Heading::default() };
        self.declared
            .fields()
            .iter()
            .map(heading)
            .chain(self.part.partitions.iter().map(partition))
            .collect()
    }

    /// Calls `visit` with each batch of its rows.
    fn read(
        &self,
        mut visit: impl FnMut(RecordBatch) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        // At once, since the reader would make several system calls for each column.
        let bytes = Bytes::from(std::fs::read(&self.part.path)?);
        let file = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, self.footer.clone());
        let mut batches = file.with_batch_size(BATCH_ROWS).build().map_err(damaged)?;
        batches.try_for_each(|batch| visit(batch.map_err(damaged)?))
    }
}

pub fn read(path: &Path, options: &Options, verbatim: bool) -> Result<Grid, ReadError> {
    let parts: Vec<Opened> =
        parts::of(path)?.into_iter().map(Opened::new).collect::<Result<_, _>>()?;
    let first = parts.first().ok_or_else(|| ReadError::new("this folder holds no Parquet part"))?;
    if let Some(other) = parts.iter().find(|other| other.columns() != first.columns()) {
        let [first, other] = [first, other].map(|it| it.part.path.display());
        return Err(ReadError::new(format!("{other} has other columns or types than {first}")));
    }
    let (schema, headings) = (first.footer.schema(), first.headings());
    let rows = parts
        .iter()
        .try_fold(0, |all: usize, it| it.rows().map(|rows| all.saturating_add(rows)))?;
    check_size(rows, headings.len())?;
    let mut builder = Builder::new(Format::Parquet, headings, options, verbatim);
    builder.expect(rows);
    for (column, field) in schema.fields().iter().enumerate() {
        if !field.data_type().is_string() && !matches!(field.data_type(), DataType::Dictionary(..))
        {
            builder.decimals[column] = Some(Decimal::Point);
        }
    }
    let batches = loop {
        let (mut record, mut batches) = (Record::default(), Vec::new());
        for opened in &parts {
            opened.read(|batch| {
                push_rows(&batch, &opened.part, &mut record, &mut builder)?;
                batches.extend(verbatim.then_some(batch));
                Ok(())
            })?;
        }
        if !builder.must_start_again() {
            break batches;
        }
    };
    let mut grid = builder.finish(true)?;
    if verbatim {
        let nullable = schema.fields().iter().map(|field| (**field).clone().with_nullable(true));
        let schema = Schema::new_with_metadata(Vec::from_iter(nullable), schema.metadata().clone());
        grid.typed = Some(
            arrow_select::concat::concat_batches(&Arc::new(schema), &batches).map_err(damaged)?,
        );
    }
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

/// `record` is the row before the batch.
fn push_rows(
    batch: &RecordBatch,
    part: &Part,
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
        part.partitions.iter().for_each(|(_, value)| record.push_text(value));
        builder.push(record)?;
    }
    Ok(())
}
