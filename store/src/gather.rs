//! The study's finished rows, in order and one a key, out of all the files that hold them.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use arrow_array::cast::AsArray;
use arrow_array::{BooleanArray, RecordBatch, UInt64Array};
use arrow_schema::SchemaRef;
use arrow_select::filter::filter_record_batch;
use arrow_select::take::take_record_batch;
use study::row::OK;
use study::{Id, Slot, Snapshot};

use crate::error::stopped_if;
use crate::keys::Locator;
use crate::part::{Part, ReadError};
use crate::parts::visit_file;
use crate::schema::{in_use, union, without_predictions};
use crate::sorter::Sorter;
use crate::{Damage, Digest, Ledger, Store, StoreError, fingerprints, stored_batch};

/// Conflicts past this many are counted, but not named.
const NAMED_CONFLICTS: usize = 10;

/// Some finished rows.
pub struct Rows {
    /// In the study's stored columns but for predictions, and any others in which its rows have values.
    pub batch: RecordBatch,
    /// The position of each.
    pub slots: Vec<Slot>,
    /// The hash of each.
    pub fingerprints: Vec<Id>,
}

impl Rows {
    /// Whether the row at `index` has values.
    pub fn is_ok(&self, index: usize) -> bool {
        self.batch["status"].as_string::<i32>().value(index) == OK
    }
}

/// What reading every row found.
#[derive(Clone, Debug, Default)]
pub struct Gathered {
    /// The number of finished rows.
    pub rows: usize,
    /// The number of rows that the study wants, as far as is known.
    pub rows_total: usize,
    /// Whether they are all there.
    pub is_complete: bool,
    /// Their digest.
    pub digest: Digest,
    /// Files that were left out.
    pub damaged: Vec<Damage>,
    /// Sentences about keys that have two successful rows with different values.
    pub conflicts: Vec<String>,
}

/// How to read.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    /// Where rows that do not fit in memory are sorted.
    pub scratch: &'a Path,
    /// Whether to read `results.parquet` even if the parts hold all its rows.
    pub thorough: bool,
    pub wanted: &'a dyn Fn(Slot) -> bool,
    pub stop: &'a AtomicBool,
}

impl Store {
    /// Checks every file, and visits the finished rows that are `wanted`, in order.
    pub fn read(
        &self,
        wanted: impl Fn(Slot) -> bool,
        mut visit: impl FnMut(&Rows),
    ) -> Result<Gathered, StoreError> {
        let stop = &AtomicBool::new(false);
        let reading = Reading { scratch: &self.directory, thorough: true, wanted: &wanted, stop };
        self.sort(reading)?.gather(|rows| {
            visit(rows);
            Ok(())
        })
    }

    /// Every wanted row of every intact file, keyed by its index in the grid.
    pub(crate) fn sort<'a>(&'a self, reading: Reading<'a>) -> Result<Sorted<'a>, StoreError> {
        let (snapshot, locator) = (&*self.snapshot, Locator::new(&self.snapshot));
        let sorter = Sorter::new(
            without_predictions(&stored_batch(snapshot, &[]).schema()),
            reading.scratch,
        );
        let ledger = self.blank_ledger()?;
        let mut rows = Sorted { snapshot, reading, sorter, ledger, damaged: Vec::new() };
        let mut damaged = Vec::from_iter(self.snapshot_damage());
        self.each_part(&mut damaged, |part| rows.add(part, &locator))?;
        visit_file(&self.results_path(), &mut damaged, |results| {
            match reading.thorough || results.record(&locator, &mut rows.ledger)?.has_news {
                true => rows.add(results, &locator),
                false => Ok(()),
            }
        })?;
        Ok(Sorted { damaged, ..rows })
    }
}

/// A study's rows, with every copy of each.
pub(crate) struct Sorted<'a> {
    snapshot: &'a Snapshot,
    reading: Reading<'a>,
    sorter: Sorter,
    ledger: Ledger,
    damaged: Vec<Damage>,
}

impl Sorted<'_> {
    /// The columns of its rows.
    pub fn schema(&self) -> SchemaRef {
        self.sorter.schema()
    }

    fn add(&mut self, part: &Part, locator: &Locator) -> Result<(), ReadError> {
        let (grid, columns) = (self.snapshot.grid(), part.widen(&self.schema())?);
        let columns = without_predictions(&columns);
        part.read(
            &columns,
            |_| true,
            |batch| {
                stopped_if(self.reading.stop)?;
                let keys = locator.locate(&batch).map(|row| {
                    let (slot, failed) = row.filter(|&(slot, _)| self.ledger.wants(slot))?;
                    self.ledger.record(slot, failed);
                    (self.reading.wanted)(slot).then(|| grid.index(slot) as u64)
                });
                let keys: Vec<Option<u64>> = keys.collect();
                if columns != self.schema() {
                    // A column that only other studies' rows fill is no part of these results.
                    let own = BooleanArray::from_iter(keys.iter().map(|key| Some(key.is_some())));
                    let own = filter_record_batch(&batch, &own).expect("a flag for each row");
                    let wider = union(&self.schema(), &in_use(&own));
                    self.sorter.widen(wider.expect("some of the columns that were joined above"));
                }
                self.sorter.push(&batch, keys.into_iter())
            },
        )
    }

    /// Visits one copy of each row, in order.
    pub fn gather(
        self,
        mut visit: impl FnMut(&Rows) -> Result<(), StoreError>,
    ) -> Result<Gathered, StoreError> {
        let Self { snapshot, reading, sorter, ledger, damaged } = self;
        let (mut gathered, mut conflicts) = (Gathered { damaged, ..Gathered::default() }, 0);
        let grid = snapshot.grid();
        sorter.finish(|batch, keys| {
            stopped_if(reading.stop)?;
            let hashes = fingerprints(&batch);
            let all = Rows { batch, slots: Vec::new(), fingerprints: hashes };
            let (mut chosen, mut start) = (Vec::new(), 0);
            for same_key in keys.chunk_by(u64::eq) {
                let copies = start..start + same_key.len();
                start = copies.end;
                // The choice must not depend on the order of the files.
                let rank = |&index: &usize| (!all.is_ok(index), all.fingerprints[index]);
                let best = copies.clone().min_by_key(rank).expect("a chunk is never empty");
                if copies.map(|index| rank(&index)).any(|it| !it.0 && it != rank(&best)) {
                    conflicts += 1;
                    if conflicts <= NAMED_CONFLICTS {
                        let row = snapshot.describe(grid.slot(keys[best] as usize));
                        gathered.conflicts.push(format!("two stored results differ for {row}"));
                    }
                }
                chosen.push(best);
            }
            let positions = UInt64Array::from_iter_values(chosen.iter().map(|&it| it as u64));
            let rows = Rows {
                slots: chosen.iter().map(|&index| grid.slot(keys[index] as usize)).collect(),
                fingerprints: chosen.iter().map(|&index| all.fingerprints[index]).collect(),
                batch: match chosen.len() == keys.len() {
                    true => all.batch,
                    false => take_record_batch(&all.batch, &positions).expect("its own rows"),
                },
            };
            gathered.rows += chosen.len();
            gathered.digest.extend(rows.fingerprints.iter().copied());
            visit(&rows)
        })?;
        gathered.rows_total = ledger.rows_total();
        gathered.is_complete = ledger.is_complete() && gathered.rows == ledger.rows_total();
        if conflicts > NAMED_CONFLICTS {
            let more = conflicts - NAMED_CONFLICTS;
            gathered.conflicts.push(format!("stored results differ for {more} more rows"));
        }
        Ok(gathered)
    }
}
