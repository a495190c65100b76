//! `study.json`: the snapshot, with a last key that holds the file's checksum.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use serde::de::IgnoredAny;
use study::Snapshot;
use study::snapshot::SnapshotError;

use crate::draft::unless_gone;
use crate::layout::{RESULTS, SNAPSHOT};
use crate::part::Part;
use crate::{At, Damage, Draft, StoreError, seal};

const BEFORE_CHECKSUM: &str = r#","checksum":""#;
const AFTER_CHECKSUM: &str = r#""}"#;

/// All that release 0.1.0 wrote, which had no checksum.
const KEYS_WITHOUT_CHECKSUM: [&str; 11] = [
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
    let (path, json) = (directory.join(SNAPSHOT), snapshot.to_json());
    let members = json.strip_suffix('}').expect("a JSON object");
    let mut draft = Draft::beside(&path)?;
    write!(draft, "{members}{BEFORE_CHECKSUM}{}{AFTER_CHECKSUM}", seal::BLANK)
        .at("write", &path)?;
    draft.seal().at("write", &path)?;
    draft.commit(&path)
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
    let intact = match text.trim_end().strip_suffix(AFTER_CHECKSUM).and_then(checksum_at_end) {
        Some(checksum) => {
            seal::is_intact(Cursor::new(bytes.trim_ascii_end()), checksum).at("read", &path)?
        }
        None => is_intact_without_checksum(&text, &snapshot, directory),
    };
    intact.then_some(Some(snapshot)).ok_or_else(|| damaged("it has been altered".to_owned()))
}

fn checksum_at_end(text: &str) -> Option<&str> {
    let (before, checksum) = text.split_at_checked(text.len().checked_sub(seal::BLANK.len())?)?;
    before.ends_with(BEFORE_CHECKSUM).then_some(checksum)
}

/// Its ids must follow from its content, and the copy in the published results must be the same.
fn is_intact_without_checksum(text: &str, snapshot: &Snapshot, directory: &Path) -> bool {
    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).unwrap_or_default();
    let results = directory.join(RESULTS);
    let copy = Part::open_unchecked(&results).ok().and_then(|results| results.snapshot());
    let contradicts = |copy: Snapshot| {
        copy != *snapshot && copy.ids().eq(snapshot.ids()) && Part::open(&results).is_ok()
    };
    keys.keys().all(|key| KEYS_WITHOUT_CHECKSUM.contains(&key.as_str()))
        && snapshot.has_matching_ids()
        && !copy.is_some_and(contradicts)
}
