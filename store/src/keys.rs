//! From the keys of stored rows to their positions in a study.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_schema::{DataType, Field, Fields, Schema, SchemaRef};
use study::row::OK;
use study::{Id, Slot, Snapshot};

pub(crate) const KEY_COLUMNS: [&str; 4] = ["scenario_id", "pipeline_id", "replicate", "status"];

/// The [`KEY_COLUMNS`], and perhaps one more.
pub(crate) fn key_schema(more: Option<(&str, DataType)>) -> SchemaRef {
    let types = [DataType::Utf8, DataType::Utf8, DataType::Int64, DataType::Utf8];
    let columns = KEY_COLUMNS.into_iter().zip(types).chain(more);
    let fields = columns.map(|(name, data_type)| Field::new(name, data_type, true));
    Arc::new(Schema::new(Fields::from_iter(fields)))
}

/// Finds stored rows in one study.
pub(crate) struct Locator {
    scenarios: HashMap<String, usize>,
    pipelines: HashMap<String, usize>,
    replicates: usize,
}

impl Locator {
    pub fn new(snapshot: &Snapshot) -> Self {
        fn positions(ids: impl Iterator<Item = Id>) -> HashMap<String, usize> {
            ids.map(String::from).zip(0..).collect()
        }
        Self {
            scenarios: positions(snapshot.scenarios.iter().map(|record| record.id)),
            pipelines: positions(snapshot.pipelines.iter().map(|record| record.id)),
            replicates: snapshot.replicates,
        }
    }

    /// Each row's slot and whether it failed; `None` for a row that the study does not want.
    pub fn locate(&self, batch: &RecordBatch) -> impl Iterator<Item = Option<(Slot, bool)>> {
        let texts = |name: &str| batch[name].as_string::<i32>();
        let positions = |name, known| {
            // Neighbours mostly share an id, and comparing is cheaper than hashing.
            let mut last = (None, None);
            texts(name).iter().map(move |id| {
                if id != last.0 {
                    last =
                        (id, id.and_then(|id| HashMap::<String, usize>::get(known, id).copied()));
                }
                last.1
            })
        };
        let cells = positions("scenario_id", &self.scenarios)
            .zip(positions("pipeline_id", &self.pipelines));
        let rest = batch["replicate"].as_primitive::<Int64Type>().iter().zip(texts("status"));
        cells.zip(rest).map(|((scenario, pipeline), (replicate, status))| {
            let replicate = usize::try_from(replicate?).ok().filter(|&it| it < self.replicates)?;
            Some((Slot { scenario: scenario?, pipeline: pipeline?, replicate }, status? != OK))
        })
    }
}
