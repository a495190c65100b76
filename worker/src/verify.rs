//! Checks a results directory: every file against its checksum, and some rows by recomputing them.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::hash::{BuildHasher, RandomState};

use rayon::ThreadPool;
use rayon::prelude::*;
use store::{Gathered, Store, StoreError};
use study::snapshot::{RebuildError, SourceRecord, Tables};
use study::{Id, Slot, Snapshot};

use crate::recompute::{RecomputeError, StoredCode, compute, rebuild_cell};

const DIFFERENCES_NAMED: usize = 10;

/// What [`verify`] found.
#[derive(Debug, Default)]
pub struct Verification {
    /// The digest, the counts of rows, damaged files and conflicts.
    pub stored: Gathered,
    /// The number of recomputed rows that equal the stored ones, bit for bit.
    pub equal: usize,
    /// The recomputed rows that do not.
    pub differing: BTreeSet<Slot>,
    /// The number of rows that could not be in the sample, since they need [`StoredCode`].
    pub rows_left_out: usize,
    /// The methods that those need.
    pub calls_left_out: BTreeSet<String>,
    /// Why this release does not recompute some rows of the sample. That is no fault of theirs.
    pub changes: BTreeSet<String>,
    /// A sentence on everything that is wrong. The directory passes if there is none.
    pub faults: Vec<String>,
}

/// A row, and the fingerprint of its stored values.
type Sampled = (Slot, Id);

/// Reads all of `store`, and recomputes `sample_size` of its rows on `threads`, drawn anew each time.
pub fn verify(
    store: &Store,
    sample_size: usize,
    code: StoredCode,
    threads: &ThreadPool,
) -> Result<Verification, StoreError> {
    let (mut found, calls) = (Verification::default(), Calls::of(store.snapshot()));
    let sample = found.read_and_sample(store, &calls, sample_size, code)?;
    found.stored.damaged.extend(store.other_damage());
    let advice = |damage| format!("{damage}; running the study file again repairs it");
    found.faults.extend(found.stored.damaged.iter().map(advice));
    found.faults.extend(found.stored.conflicts.iter().cloned());

    let lost = store.rows_with_lost_predictions()?;
    found.faults.extend((lost > 0).then(|| {
        format!(
            "the predictions of {lost} of the rows are lost; running the study again restores them"
        )
    }));

    let mut faults = BTreeSet::new();
    for rows in by_table(store.snapshot(), sample).values() {
        faults.extend(found.recompute(store, rows, code, threads));
    }
    let suspects = found.differing.iter().map(|&slot| Vec::from_iter(calls.at(slot).cloned()));
    faults.extend(suspects.filter(|calls| !calls.is_empty()).map(|calls| {
        let calls = calls.join("` or `");
        format!("`{calls}` is not deterministic: it must take all its randomness from its `seed`")
    }));
    found.faults.extend(faults);
    found.faults.extend(found.differing.iter().take(DIFFERENCES_NAMED).map(|&slot| {
        format!("recomputing gives other values for {}", store.snapshot().describe(slot))
    }));
    Ok(found)
}

impl Verification {
    /// The sample is of successful rows only: a failed one may have failed by killing its process.
    fn read_and_sample(
        &mut self,
        store: &Store,
        calls: &Calls,
        size: usize,
        code: StoredCode,
    ) -> Result<BTreeSet<Sampled>, StoreError> {
        let (random, mut drawn) = (RandomState::new(), BinaryHeap::new());
        // Users' own methods are the likeliest to differ, so each gets a row.
        let (mut by_call, mut left_out) = (BTreeMap::new(), BTreeSet::new());
        self.stored = store.read(
            |_| true,
            |rows| {
                for index in (0..rows.slots.len()).filter(|&index| size > 0 && rows.is_ok(index)) {
                    let slot = rows.slots[index];
                    if code == StoredCode::LeaveOut && calls.at(slot).next().is_some() {
                        self.rows_left_out += 1;
                        left_out.extend(calls.at(slot));
                        continue;
                    }
                    let candidate = (random.hash_one(slot), (slot, rows.fingerprints[index]));
                    for call in calls.at(slot) {
                        let kept = by_call.entry(call).or_insert(candidate);
                        *kept = candidate.min(*kept);
                    }
                    drawn.push(candidate);
                    if drawn.len() > size {
                        drawn.pop();
                    }
                }
            },
        )?;
        self.calls_left_out = left_out.into_iter().cloned().collect();
        Ok(drawn.into_iter().chain(by_call.into_values()).map(|(_, row)| row).collect())
    }

    /// Recomputes sorted rows, which share one copy of their table. Gives what stood in the way.
    fn recompute(
        &mut self,
        store: &Store,
        rows: &[Sampled],
        code: StoredCode,
        threads: &ThreadPool,
    ) -> Vec<String> {
        let (mut tables, mut cells, mut faults) = (Tables::new(), Vec::new(), Vec::new());
        let cell_of = |(slot, _): &Sampled| (slot.scenario, slot.pipeline);
        for rows in rows.chunk_by(|left, right| cell_of(left) == cell_of(right)) {
            match rebuild_cell(store, rows[0].0, code, &mut tables) {
                Ok(cell) => cells.push((cell, rows)),
                Err(RecomputeError::Rebuild(change @ RebuildError::Changed { .. })) => {
                    self.changes.insert(change.to_string());
                }
                Err(error) => faults.push(error.to_string()),
            }
        }
        let rows = cells.iter().flat_map(|(cell, rows)| rows.iter().map(move |row| (cell, row)));
        let rows: Vec<_> = rows.collect();
        let differing: Vec<Slot> = threads.install(|| {
            let differs = rows.par_iter().filter_map(|&(cell, &(slot, stored))| {
                (compute(store.snapshot(), cell, slot).1 != stored).then_some(slot)
            });
            differs.collect()
        });
        self.equal += rows.len() - differing.len();
        self.differing.extend(differing);
        faults
    }
}

/// The rows of each table, and those of generated data, so that one table is in memory at a time.
fn by_table(snapshot: &Snapshot, sample: BTreeSet<Sampled>) -> BTreeMap<Option<Id>, Vec<Sampled>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in sample {
        let table = match snapshot.scenarios[row.0.scenario].source {
            SourceRecord::Table { content, .. } => Some(content),
            SourceRecord::Generated(_) => None,
        };
        groups.entry(table).or_default().push(row);
    }
    groups
}

/// The `call` of each external method.
struct Calls {
    of_metrics: Vec<String>,
    by_scenario: Vec<Option<String>>,
    by_pipeline: Vec<Vec<String>>,
}

impl Calls {
    fn of(snapshot @ Snapshot { scenarios, pipelines, .. }: &Snapshot) -> Self {
        Self {
            of_metrics: snapshot.external_metrics().into_iter().map(|it| it.1.call).collect(),
            by_scenario: scenarios.iter().map(|it| it.external().map(|it| it.1.call)).collect(),
            by_pipeline: (pipelines.iter())
                .map(|it| it.externals().map(|it| it.1.call).collect())
                .collect(),
        }
    }

    fn at(&self, slot: Slot) -> impl Iterator<Item = &String> {
        let methods =
            self.by_scenario[slot.scenario].iter().chain(&self.by_pipeline[slot.pipeline]);
        methods.chain(&self.of_metrics)
    }
}
