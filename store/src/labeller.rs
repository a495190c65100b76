//! Adds the snapshot's labels to stored rows.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, UInt32Array};
use arrow_schema::SchemaRef;
use arrow_select::take::take;
use serde_json::Value;
use study::row::{OPTIMISTIC, SCENARIO_COLUMNS};
use study::{Slot, Snapshot};

use crate::schema::{conform, without_labels};
use crate::stored::{counts, numbers, structure, texts};

/// Turns stored rows into exported rows.
#[derive(Clone, Debug)]
pub struct Labeller {
    /// One entry a scenario in each column.
    scenarios: Vec<(String, ArrayRef)>,
    /// One entry a pipeline in each column.
    labels: Vec<(&'static str, ArrayRef)>,
    optimistic: ArrayRef,
}

impl Labeller {
    /// The labeller of one study.
    pub fn new(snapshot: &Snapshot) -> Self {
        let Snapshot { scenarios, pipelines, .. } = snapshot;
        let shapes = || scenarios.iter().map(|scenario| scenario.shape);
        let informative = shapes().map(|shape| shape.informative.map(|count| count as i64));
        let fixed = [
            texts(scenarios.iter().map(|scenario| Some(&scenario.name))),
            counts(shapes().map(|shape| shape.rows)),
            counts(shapes().map(|shape| shape.features)),
            Arc::new(Int64Array::from_iter(informative)),
            numbers(shapes().map(|shape| Some(shape.ir))),
        ];
        let mut columns: Vec<_> =
            SCENARIO_COLUMNS.map(str::to_owned).into_iter().zip(fixed).collect();
        for name in scenarios.iter().flat_map(|scenario| scenario.columns.keys()) {
            if columns.iter().all(|(known, _)| known != name) {
                let values = scenarios.iter().map(|scenario| scenario.columns.get(name));
                columns.push((name.clone(), plainest(values)));
            }
        }
        for column in snapshot.evaluation_columns() {
            let values = scenarios.iter().map(|scenario| column.values.get(scenario.evaluation));
            columns.push((column.name.clone(), plainest(values)));
        }
        let label = |name| (name, texts(pipelines.iter().map(|it| Some(it.labels.get(name)))));
        let optimistic = pipelines.iter().map(|pipeline| Some(pipeline.optimistic));
        Self {
            scenarios: columns,
            labels: snapshot.label_columns().into_iter().map(label).collect(),
            optimistic: Arc::new(BooleanArray::from_iter(optimistic)),
        }
    }

    /// The names of the scenario's columns, each with one entry a scenario.
    pub fn scenario_columns(&self) -> &[(String, ArrayRef)] {
        &self.scenarios
    }

    /// The columns of exported rows that have these stored columns.
    pub(crate) fn schema(&self, stored: SchemaRef) -> SchemaRef {
        self.label(&RecordBatch::new_empty(stored), &[]).schema()
    }

    /// Whether the labels that `exported` has are those of the rows of `slots`.
    pub(crate) fn agrees_with(&self, exported: &RecordBatch, slots: &[Slot]) -> bool {
        let expected =
            self.label(&conform(exported, &without_labels(exported.schema_ref())), slots);
        let mut columns = exported.schema_ref().fields().iter().zip(exported.columns());
        columns.all(|(field, values)| expected.column_by_name(field.name()) == Some(values))
    }

    /// The exported form of `stored`, whose rows are those of `slots`.
    pub fn label(&self, stored: &RecordBatch, slots: &[Slot]) -> RecordBatch {
        let mut columns = self.label_columns(slots);
        for (field, values) in stored.schema_ref().fields().iter().zip(stored.columns()) {
            if field.name() == "seconds" {
                columns.push((OPTIMISTIC, self.optimistic(slots)));
            }
            columns.push((field.name(), Arc::clone(values)));
        }
        structure(columns).into()
    }

    /// The columns that name the scenario and the pipeline of each of `slots`.
    pub(crate) fn label_columns(&self, slots: &[Slot]) -> Vec<(&str, ArrayRef)> {
        let scenarios = (self.scenarios.iter())
            .map(|(name, values)| (name.as_str(), spread(values, slots, |slot| slot.scenario)));
        let pipelines = (self.labels.iter())
            .map(|(name, values)| (*name, spread(values, slots, |slot| slot.pipeline)));
        scenarios.chain(pipelines).collect()
    }

    /// The `optimistic` column of `slots`.
    pub(crate) fn optimistic(&self, slots: &[Slot]) -> ArrayRef {
        spread(&self.optimistic, slots, |slot| slot.pipeline)
    }
}

/// For each of `slots`, the entry of `values` at its `position`.
fn spread(values: &ArrayRef, slots: &[Slot], position: fn(&Slot) -> usize) -> ArrayRef {
    let positions = UInt32Array::from_iter_values(slots.iter().map(|slot| position(slot) as u32));
    take(values, &positions, None).expect("slots of this study")
}

/// The values in the plainest type that holds them all.
fn plainest<'a>(values: impl Iterator<Item = Option<&'a Value>> + Clone) -> ArrayRef {
    let values = values.map(|value| value.filter(|value| !value.is_null()));
    let all = |is: fn(&Value) -> bool| values.clone().flatten().all(is);
    if all(Value::is_i64) {
        Arc::new(Int64Array::from_iter(values.map(|value| value?.as_i64())))
    } else if all(Value::is_number) {
        numbers(values.map(|value| value?.as_f64()))
    } else if all(Value::is_boolean) {
        Arc::new(BooleanArray::from_iter(values.map(|value| value?.as_bool())))
    } else {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        texts(values.map(|value| value.map(text)))
    }
}
