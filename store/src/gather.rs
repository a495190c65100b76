//! The study's finished rows, in order and one a key, out of all the files that hold them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow_array::cast::AsArray;
use arrow_array::{RecordBatch, UInt64Array};
use arrow_select::take::take_record_batch;
use study::row::OK;
use study::{Id, Slot};

use crate::keys::Locator;
use crate::part::Part;
use crate::parts::visit_file;
use crate::sorter::Sorter;
use crate::{Damage, Digest, Ledger, Store, StoreError, fingerprints};

/// Conflicts past this many are counted, but not named.
const NAMED_CONFLICTS: usize = 10;

/// Some finished rows.
pub struct Rows {
    /// In the stored schema.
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
        // The directory has room for its rows, but need not be ours to write in.
        let writable = tempfile::tempfile_in(&self.directory).is_ok();
        let scratch = if writable { self.directory.clone() } else { std::env::temp_dir() };
        let stop = &AtomicBool::new(false);
        self.gather(Reading { scratch: &scratch, thorough: true, wanted: &wanted, stop }, |rows| {
            visit(rows);
            Ok(())
        })
    }

    pub(crate) fn gather(
        &self,
        reading: Reading,
        mut visit: impl FnMut(&Rows) -> Result<(), StoreError>,
    ) -> Result<Gathered, StoreError> {
        let (mut gathered, mut conflicts) = (Gathered::default(), 0);
        let grid = self.snapshot.grid();
        let mut ledger = self.blank_ledger()?;
        self.sort(reading, &mut ledger, &mut gathered.damaged)?.finish(|batch, keys| {
            reading.go_on()?;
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
                        let row = self.snapshot.describe(grid.slot(keys[best] as usize));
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

    /// Every wanted row of every intact file, keyed by its index in the grid.
    fn sort(
        &self,
        reading: Reading,
        ledger: &mut Ledger,
        damaged: &mut Vec<Damage>,
    ) -> Result<Sorter, StoreError> {
        let (locator, grid) = (Locator::new(&self.snapshot), self.snapshot.grid());
        let mut sorter = Sorter::new(reading.scratch);
        let mut add = |part: &Part, ledger: &mut Ledger| {
            part.check()?;
            part.rows(|batch| {
                reading.go_on()?;
                let keys = locator.locate(&batch).map(|row| {
                    let (slot, failed) = row.filter(|&(slot, _)| ledger.wants(slot))?;
                    ledger.record(slot, failed);
                    (reading.wanted)(slot).then(|| grid.index(slot) as u64)
                });
                sorter.push(&batch, keys)
            })
        };
        self.each_part(damaged, |part| add(part, ledger))?;
        visit_file(&self.results_path(), damaged, |results| {
            match reading.thorough || locator.record(results, ledger)?.has_news {
                true => add(results, ledger),
                false => Ok(()),
            }
        })?;
        Ok(sorter)
    }
}

impl Reading<'_> {
    fn go_on(&self) -> Result<(), StoreError> {
        if self.stop.load(Ordering::Relaxed) { Err(StoreError::Stopped) } else { Ok(()) }
    }
}
