//! From the keys of stored rows to their positions in a study.

use std::collections::HashMap;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use study::row::OK;
use study::{Id, Slot, Snapshot};

use crate::Ledger;
use crate::part::{Fault, Part};

pub(crate) const KEY_COLUMNS: [&str; 4] = ["scenario_id", "pipeline_id", "replicate", "status"];

/// Finds stored rows in one study.
pub(crate) struct Locator {
    scenarios: HashMap<String, usize>,
    pipelines: HashMap<String, usize>,
    replicates: usize,
}

/// What a file adds to a ledger.
#[derive(Default)]
pub(crate) struct Contribution {
    pub has_news: bool,
    pub has_unwanted: bool,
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

    /// Notes a file's rows in `ledger`.
    pub fn record(&self, part: &Part, ledger: &mut Ledger) -> Result<Contribution, Fault> {
        let mut contribution = Contribution::default();
        part.columns(&KEY_COLUMNS, |batch| {
            for row in self.locate(&batch) {
                match row.filter(|&(slot, _)| ledger.wants(slot)) {
                    Some((slot, failed)) => contribution.has_news |= ledger.record(slot, failed),
                    None => contribution.has_unwanted = true,
                }
            }
            Ok(())
        })?;
        Ok(contribution)
    }
}
