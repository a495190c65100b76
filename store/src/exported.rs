//! Reads `results.parquet`, or any Parquet file that `export` wrote, for analysis.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use arrow_array::RecordBatch;
use study::{Slot, Snapshot};

use crate::keys::{KEY_COLUMNS, Locator};
use crate::part::{DIGEST_KEY, Part, ReadError};
use crate::{At, Damage, StoreError, stored_batch};

const PARQUET_START: &[u8] = b"PAR1";

/// An intact file of labelled rows, sorted by cell and replicate.
pub struct Exported {
    part: Part,
    snapshot: Snapshot,
}

impl Exported {
    /// Opens a file, and checks it against its checksum.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let mut start = Vec::new();
        let file = File::open(path).at("read results from", path)?;
        file.take(PARQUET_START.len() as u64).read_to_end(&mut start).at("read", path)?;
        let is_other = |part: Part| !part.is_export();
        if start != PARQUET_START || Part::open_unchecked(path).is_ok_and(is_other) {
            return Err(StoreError::NotExported(path.to_owned()));
        }
        let part = Part::open(path).map_err(|error| error_of(path, error))?;
        let snapshot = part.parse_snapshot().ok_or_else(|| StoreError::NotExported(path.into()))?;
        let snapshot =
            snapshot.map_err(|cause| StoreError::Snapshot { path: path.into(), cause })?;
        Ok(Self { part, snapshot })
    }

    /// Its study.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The digest of its rows.
    pub fn digest(&self) -> Option<&str> {
        self.part.note(DIGEST_KEY)
    }

    /// Visits its rows and their positions, in the study's stored columns. It decodes those that
    /// `wanted` accepts by their path of names, such as `folds`, `list`, `item`, `f1`.
    pub fn read(
        &self,
        wanted: impl Fn(&[String]) -> bool,
        mut visit: impl FnMut(&RecordBatch, &[Slot]),
    ) -> Result<(), StoreError> {
        let (path, locator) = (&self.part.path, Locator::new(&self.snapshot));
        let schema = stored_batch(&self.snapshot, &[]).schema();
        let wanted = |names: &[String]| KEY_COLUMNS.contains(&names[0].as_str()) || wanted(names);
        let mut last = None;
        let read = self.part.read(&schema, wanted, |batch| {
            let slots: Option<Vec<Slot>> = locator.locate(&batch).map(|it| Some(it?.0)).collect();
            let ascend = |slots: &Vec<Slot>| last.iter().chain(slots).is_sorted_by(|a, b| a < b);
            let slots = slots.filter(ascend).ok_or_else(|| {
                let cause = "its rows are doubled, out of order or of another study".to_owned();
                Damage { path: path.clone(), cause }
            })?;
            last = slots.last().copied();
            visit(&batch, &slots);
            Ok(())
        });
        read.map_err(|error| error_of(path, error))
    }
}

fn error_of(path: &Path, error: ReadError) -> StoreError {
    match error {
        ReadError::Gone => {
            let cause = io::ErrorKind::NotFound.into();
            StoreError::Io { action: "read", path: path.to_owned(), cause }
        }
        ReadError::Damaged(damage) => damage.into(),
        ReadError::Fatal(error) => error,
    }
}
