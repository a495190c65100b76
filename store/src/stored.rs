//! Rows as Arrow columns, without labels.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, ListArray, RecordBatch,
    StringArray, StructArray,
};
use arrow_buffer::OffsetBufferBuilder;
use arrow_schema::Field;
use study::row::{
    COUNT_FIELDS, FAILED, OK, PREDICTIONS, PREDICTIONS_HASH, PREDICTIONS_KEPT, Split,
};
use study::{Id, Prediction, Row, Slot, Snapshot};

type Column<'a> = (&'a str, ArrayRef);

/// Rows of the study of `snapshot`, as the store's parts hold them: a key and its values.
pub fn stored_batch(snapshot: &Snapshot, rows: &[Row]) -> RecordBatch {
    let ids =
        |slot: Slot| [snapshot.scenarios[slot.scenario].id, snapshot.pipelines[slot.pipeline].id];
    let by_row = |column: &dyn Fn(&[&Split]) -> ArrayRef, has_it: fn(&Split) -> bool| {
        let splits = rows
            .iter()
            .map(|row| if row.splits.iter().any(has_it) { row.splits.as_slice() } else { &[] });
        let values = column(&splits.clone().flatten().collect::<Vec<_>>());
        list(values, splits.map(|splits| (splits.len(), !splits.is_empty())))
    };
    let id = |which: usize| texts(rows.iter().map(|row| Some(ids(row.slot)[which].to_string())));
    let mut columns = vec![
        ("replicate", counts(rows.iter().map(|row| row.slot.replicate))),
        ("status", texts(rows.iter().map(|row| Some(if row.failed() { FAILED } else { OK })))),
        ("message", texts(rows.iter().map(|row| row.message.as_ref()))),
    ];
    columns.extend(metrics(snapshot, rows.iter().map(|row| &row.metrics[..])));
    columns.extend([
        ("selected", by_row(&selected, |split| split.selected.is_some())),
        ("curve", by_row(&curves, |split| !split.curve.is_empty())),
        ("chosen", by_row(&chosen, |split| split.chosen.is_some())),
        ("folds", by_row(&|splits| folds(snapshot, splits), |_| true)),
    ]);
    if snapshot.has_predictions() {
        columns.extend(predictions(rows));
    }
    columns.extend([
        ("seconds", numbers(rows.iter().map(|row| Some(row.seconds)))),
        ("scenario_id", id(0)),
        ("pipeline_id", id(1)),
    ]);
    structure(columns).into()
}

fn metrics<'a, 'v>(
    snapshot: &'a Snapshot,
    entries: impl Iterator<Item = &'v [Option<f64>]> + Clone,
) -> Vec<Column<'a>> {
    let column = |at: usize| numbers(entries.clone().map(|values| *values.get(at)?));
    snapshot
        .all_metrics()
        .enumerate()
        .map(|(at, metric)| (metric.name.as_str(), column(at)))
        .collect()
}

fn predictions(rows: &[Row]) -> [Column<'static>; 3] {
    let each = || rows.iter().map(|row| &row.predictions[..]);
    let hash = |own: &[Prediction]| {
        (!own.is_empty()).then(|| predictions_hash(&Prediction::encode(own)).to_string())
    };
    let all = Arc::new(structure(prediction_columns(each().flatten())));
    [
        (PREDICTIONS_HASH, texts(each().map(hash))),
        (PREDICTIONS_KEPT, flags(each().map(|_| true))),
        (PREDICTIONS, list(all, each().map(|own| (own.len(), !own.is_empty())))),
    ]
}

/// What stands for a row's encoded predictions.
pub(crate) fn predictions_hash(encoded: &[u8]) -> Id {
    blake3::hash(encoded).into()
}

pub(crate) fn prediction_columns<'a>(
    all: impl Iterator<Item = &'a Prediction> + Clone,
) -> Vec<Column<'static>> {
    let positions = |of: fn(&Prediction) -> i32| -> ArrayRef {
        Arc::new(Int32Array::from_iter_values(all.clone().map(of)))
    };
    vec![
        ("split", positions(|it| it.split.into())),
        ("row", positions(|it| it.row as i32)),
        ("label", positions(|it| it.label.into())),
        ("score", numbers(all.clone().map(|it| Some(it.score)))),
        ("predicted", positions(|it| it.predicted.into())),
    ]
}

fn flags(values: impl Iterator<Item = bool>) -> ArrayRef {
    Arc::new(BooleanArray::from_iter(values.map(Some)))
}

fn chosen(splits: &[&Split]) -> ArrayRef {
    texts(splits.iter().map(|split| split.chosen.as_ref()))
}

fn selected(splits: &[&Split]) -> ArrayRef {
    let chosen = || splits.iter().map(|split| split.selected.as_deref().unwrap_or_default());
    list(texts(chosen().flatten().map(Some)), chosen().map(|names| (names.len(), true)))
}

fn curves(splits: &[&Split]) -> ArrayRef {
    let points = || splits.iter().flat_map(|split| &split.curve);
    let points = structure(vec![
        ("size", counts(points().map(|point| point.size))),
        ("f1", numbers(points().map(|point| Some(point.f1)))),
    ]);
    list(Arc::new(points), splits.iter().map(|split| (split.curve.len(), true)))
}

fn folds(snapshot: &Snapshot, splits: &[&Split]) -> ArrayRef {
    let mut columns = vec![
        ("n_train", counts(splits.iter().map(|split| split.n_train))),
        ("n_test", counts(splits.iter().map(|split| split.n_test))),
    ];
    columns.extend(metrics(snapshot, splits.iter().map(|split| &split.metrics[..])));
    for (at, name) in COUNT_FIELDS.into_iter().enumerate() {
        let counts = splits.iter().map(|split| Some(split.counts?.counts()[at] as i64));
        columns.push((name, Arc::new(Int64Array::from_iter(counts))));
    }
    Arc::new(structure(columns))
}

/// Cuts `values` into lists, each given by its length and by whether it is present or null.
fn list(values: ArrayRef, lists: impl ExactSizeIterator<Item = (usize, bool)>) -> ArrayRef {
    let mut offsets = OffsetBufferBuilder::new(lists.len());
    let present = lists.map(|(length, present)| {
        offsets.push_length(length);
        present
    });
    let present: Vec<bool> = present.collect();
    let item = Arc::new(Field::new_list_field(values.data_type().clone(), true));
    Arc::new(ListArray::new(item, offsets.finish(), values, Some(present.into())))
}

pub(crate) fn structure(columns: Vec<(impl Into<String>, ArrayRef)>) -> StructArray {
    let fields = columns.into_iter().map(|(name, values)| {
        (Arc::new(Field::new(name, values.data_type().clone(), true)), values)
    });
    fields.collect::<Vec<_>>().into()
}

pub(crate) fn counts(values: impl Iterator<Item = usize>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.map(|value| value as i64)))
}

pub(crate) fn numbers(values: impl Iterator<Item = Option<f64>>) -> ArrayRef {
    Arc::new(Float64Array::from_iter(values))
}

pub(crate) fn texts(values: impl Iterator<Item = Option<impl AsRef<str>>>) -> ArrayRef {
    Arc::new(StringArray::from_iter(values))
}
