//! `study.json`: the snapshot.

use std::fs;
use std::path::Path;

use study::Snapshot;
use study::snapshot::SnapshotError;

use crate::draft::unless_gone;
use crate::json_file::{self, Check};
use crate::layout::{RESULTS, SNAPSHOT};
use crate::part::Part;
use crate::{At, Damage, StoreError};

/// The keys that release 0.1.0 wrote.
const FIRST_KEYS: [&str; 11] = [
    "format",
    "version",
    "seed",
    "replicates",
    "precision",
    "evaluation",
    "scenarios",
    "pipelines",
    "code",
    "interpreters",
    "text",
];

pub(crate) fn write(directory: &Path, snapshot: &Snapshot) -> Result<(), StoreError> {
    json_file::write(&directory.join(SNAPSHOT), &snapshot.to_json())
}

/// `None` if there is no such file, and [`StoreError::Damaged`] if it is not as it was written.
pub(crate) fn read(directory: &Path) -> Result<Option<Snapshot>, StoreError> {
    let path = directory.join(SNAPSHOT);
    let Some(bytes) = unless_gone(fs::read(&path)).at("read", &path)? else { return Ok(None) };
    let text = String::from_utf8_lossy(&bytes);
    let damaged = |cause: String| Damage { path: path.clone(), cause }.into();
    let snapshot = Snapshot::from_json(&text).map_err(|cause| match cause {
        SnapshotError::Malformed(_) => damaged(cause.to_string()),
        SnapshotError::Newer(_) => StoreError::Snapshot { path: path.clone(), cause },
    })?;
    let intact = match json_file::check(&bytes, &FIRST_KEYS) {
        Check::Unknown => is_intact_without_checksum(&snapshot, directory),
        check => check == Check::Intact,
    };
    intact.then_some(Some(snapshot)).ok_or_else(|| damaged("it has been altered".to_owned()))
}

/// Its ids must follow from its content, and the copy in the published results must be the same.
fn is_intact_without_checksum(snapshot: &Snapshot, directory: &Path) -> bool {
    let results = directory.join(RESULTS);
    let copy = Part::open_unchecked(&results).ok().and_then(|results| results.snapshot());
    let contradicts = |copy: Snapshot| {
        copy != *snapshot && copy.ids().eq(snapshot.ids()) && Part::open(&results).is_ok()
    };
    snapshot.has_matching_ids() && !copy.is_some_and(contradicts)
}
