//! The notes by which live runs show themselves to `status` and to each other.
//!
//! Nothing depends on them for safety: to take a live run for a dead one costs only work.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::draft::{is_older, list, remove_abandoned_drafts};
use crate::layout::{ATTACHMENTS, PARTS, WRITERS};
use crate::{At, Draft, Store, StoreError};

/// A run whose note is older than this is not shown as running.
const FRESH: Duration = Duration::from_secs(20);
/// A run whose note is older than this is taken for dead. It allows for clocks that disagree.
const DEAD: Duration = Duration::from_secs(120);

/// What one run is doing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// Its host and process id.
    pub name: String,
    /// Its share of the study, as `I/N`.
    pub shard: String,
    /// The rows of that share.
    pub rows_wanted: usize,
    /// Those of them that it has yet to get.
    pub rows_left: usize,
    /// The study's failed rows that it knows of.
    pub rows_failed: usize,
    /// Its recent speed.
    pub rows_per_second: Option<f64>,
    /// When it expects to end.
    pub seconds_left: Option<f64>,
    /// Who computes for it.
    pub workers: Vec<WorkerInfo>,
    /// The row that has been running for longest.
    pub oldest_row: Option<OldestRow>,
}

/// The first unfinished row of a run's oldest job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OldestRow {
    /// Its position in the results.
    pub row: usize,
    /// That position and its columns, in words.
    pub description: String,
    /// How long its job has been running.
    pub seconds: f64,
    /// The number of the job's other unfinished rows, which share work with it.
    pub others: usize,
}

/// One worker of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkerInfo {
    /// Its host and process id.
    pub name: String,
    /// How many jobs it runs at once.
    pub threads: usize,
    /// The rows that it has sent.
    pub rows: usize,
}

/// This machine's name and this process's id, as in `node7:4211`.
pub fn process_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        format!("{}:{}", gethostname::gethostname().to_string_lossy(), std::process::id())
    });
    &NAME
}

/// A name that no other process on any machine will draw.
pub(crate) fn unique_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

impl Store {
    /// What each live run is doing.
    pub fn activities(&self) -> Vec<Activity> {
        let notes = list(&self.directory.join(WRITERS)).unwrap_or_default().into_iter();
        let notes = notes.filter(|note| note.extension().is_some() && !is_older(note, FRESH));
        notes.filter_map(|note| serde_json::from_slice(&fs::read(note).ok()?).ok()).collect()
    }

    pub(crate) fn note_path(&self, writer: &str) -> PathBuf {
        self.directory.join(WRITERS).join(format!("{writer}.json"))
    }

    pub(crate) fn announce(&self, writer: &str, activity: &Activity) -> Result<(), StoreError> {
        self.folder(WRITERS)?;
        let path = self.note_path(writer);
        let mut draft = Draft::beside(&path)?;
        draft.write_all(&serde_json::to_vec(activity).expect("plain data")).at("write", &path)?;
        draft.commit_unsynced(&path)
    }

    /// Removes the notes and drafts of dead runs. What cannot be removed does no harm.
    pub(crate) fn sweep(&self) {
        for folder in ["", PARTS, ATTACHMENTS, WRITERS] {
            remove_abandoned_drafts(&self.directory.join(folder));
        }
        let is_note = |path: &PathBuf| {
            fs::read(path).is_ok_and(|note| serde_json::from_slice::<Activity>(&note).is_ok())
        };
        let notes = list(&self.directory.join(WRITERS)).unwrap_or_default();
        for path in notes.into_iter().filter(|path| is_older(path, DEAD)).filter(is_note) {
            let _ = fs::remove_file(path);
        }
    }
}
