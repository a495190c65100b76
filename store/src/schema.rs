//! Joins rows that were written with different columns. A column is known by its name, at the top
//! and inside lists, and one that a file lacks is null there.
//!
//! Releases add columns. They never change the type of one.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, StructArray, new_null_array};
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use study::row::{OPTIMISTIC, PREDICTIONS, PREDICTIONS_KEPT};

/// The first stored column. Those before it in an exported file are labels.
const FIRST_STORED: &str = "replicate";

/// A file's columns without its labels, which the snapshot knows.
pub(crate) fn without_labels(file: &Schema) -> SchemaRef {
    let stored = file.fields().iter().skip_while(|field| field.name() != FIRST_STORED);
    let stored = stored.filter(|field| field.name() != OPTIMISTIC);
    Arc::new(Schema::new(Fields::from_iter(stored.cloned())))
}

/// Stored columns without those that stay in the parts.
pub(crate) fn without_predictions(stored: &Schema) -> SchemaRef {
    let stays =
        |field: &&FieldRef| [PREDICTIONS, PREDICTIONS_KEPT].contains(&field.name().as_str());
    let light = stored.fields().iter().filter(|field| !stays(field));
    Arc::new(Schema::new(Fields::from_iter(light.cloned())))
}

/// The columns of `known`, followed by those that only `other` has. The error is the name of a
/// column whose type differs between them, or is none that results have.
pub(crate) fn union(known: &Schema, other: &Schema) -> Result<SchemaRef, String> {
    Ok(Arc::new(Schema::new(union_of_fields(known.fields(), other.fields())?)))
}

fn union_of_fields(known: &Fields, other: &Fields) -> Result<Fields, String> {
    let mut all = known.to_vec();
    for field in other {
        match known.find(field.name()) {
            Some((at, own)) => all[at] = union_of_field(own, field)?,
            None => all.push(union_of_field(field, field)?),
        }
    }
    Ok(all.into())
}

fn union_of_field(known: &Field, other: &Field) -> Result<FieldRef, String> {
    use DataType::{Boolean, Float32, Float64, Int32, Int64, List, Struct, Utf8};
    let data_type = match (known.data_type(), other.data_type()) {
        (List(own), List(items)) => {
            List(union_of_field(own, items).map_err(|_| known.name().clone())?)
        }
        (Struct(own), Struct(fields)) => Struct(union_of_fields(own, fields)?),
        (own @ (Boolean | Float32 | Float64 | Int32 | Int64 | Utf8), other) if own == other => {
            own.clone()
        }
        _ => return Err(known.name().clone()),
    };
    Ok(Arc::new(Field::new(known.name(), data_type, true)))
}

/// The columns of `batch` in which some row has a value.
pub(crate) fn in_use(batch: &RecordBatch) -> Schema {
    Schema::new(fields_in_use(batch.schema_ref().fields(), batch.columns()))
}

fn fields_in_use(fields: &Fields, columns: &[ArrayRef]) -> Fields {
    let used = fields.iter().zip(columns).filter(|(_, it)| it.null_count() < it.len());
    used.map(|(field, values)| Field::new(field.name(), type_in_use(values), true)).collect()
}

fn type_in_use(values: &ArrayRef) -> DataType {
    match values.data_type() {
        DataType::List(_) => {
            DataType::new_list(type_in_use(values.as_list::<i32>().values()), true)
        }
        DataType::Struct(fields) => {
            let used = fields_in_use(fields, values.as_struct().columns());
            // Parquet cannot hold a struct without fields.
            DataType::Struct(if used.is_empty() { fields.clone() } else { used })
        }
        other => other.clone(),
    }
}

/// `batch` in the columns of `schema`. Those that both have must be of one type, as [`union`] checks.
pub(crate) fn conform(batch: &RecordBatch, schema: &SchemaRef) -> RecordBatch {
    if batch.schema_ref() == schema {
        return batch.clone();
    }
    conform_fields(&batch.clone().into(), schema.fields()).into()
}

fn conform_fields(values: &StructArray, fields: &Fields) -> StructArray {
    let columns = fields.iter().map(|field| match values.column_by_name(field.name()) {
        Some(column) => conform_column(column, field.data_type()),
        None => new_null_array(field.data_type(), values.len()),
    });
    StructArray::new(fields.clone(), columns.collect(), values.nulls().cloned())
}

fn conform_column(values: &ArrayRef, data_type: &DataType) -> ArrayRef {
    match data_type {
        DataType::List(item) => {
            let (_, offsets, items, nulls) = values.as_list::<i32>().clone().into_parts();
            let items = conform_column(&items, item.data_type());
            Arc::new(ListArray::new(Arc::clone(item), offsets, items, nulls))
        }
        DataType::Struct(fields) => Arc::new(conform_fields(values.as_struct(), fields)),
        _ => Arc::clone(values),
    }
}
