//! The results directory.
//!
//! ```text
//! study.json        the snapshot
//! attachments/      the data that it names
//! parts/            immutable Parquet files; a row is done once it is in one
//! writers/          a note from each live run
//! resamplings.json  rows before and after resampling, for the report of two-dimensional data
//! damaged/          files that could not be read
//! results.parquet   only while the study is complete
//! ```
//!
//! Any number of processes may read and write at once, with no locks. Every file appears by
//! rename, and none is removed before its rows are in another.

mod compact;
mod csv;
mod demand;
mod digest;
mod draft;
mod error;
mod export;
mod gather;
mod keys;
mod labeller;
mod ledger;
mod merge;
mod part;
mod parts;
mod presence;
mod publish;
mod sorter;
mod stored;
mod survey;
mod writer;

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use study::snapshot::SnapshotError;
use study::{Id, Snapshot, Study};

pub use digest::{Digest, fingerprints};
pub use draft::Draft;
pub use error::{At, StoreError};
pub use export::Format;
pub use gather::{Gathered, Rows};
pub use labeller::Labeller;
pub use ledger::Ledger;
pub use part::Damage;
pub use presence::{Activity, OldestRow, WorkerInfo, process_name};
pub use publish::Publication;
pub use stored::{stored_batch, stored_schema};
pub use survey::{FailureKind, Survey};
pub use writer::Writer;

use draft::unless_gone;
use part::Part;

const SNAPSHOT: &str = "study.json";
const RESULTS: &str = "results.parquet";
const RESAMPLINGS: &str = "resamplings.json";
const JOIN: &str = "join.toml";
const ATTACHMENTS: &str = "attachments";
const PARTS: &str = "parts";
const WRITERS: &str = "writers";
const DAMAGED: &str = "damaged";

/// A results directory, and the study that it held when it was opened.
#[derive(Clone, Debug)]
pub struct Store {
    directory: PathBuf,
    snapshot: Arc<Snapshot>,
}

impl Store {
    /// Opens a results directory. It changes nothing there, and builds no method.
    pub fn open(directory: &Path) -> Result<Self, StoreError> {
        let stored = if directory.is_dir() { read_snapshot(directory) } else { Ok(None) };
        let snapshot = match stored {
            Ok(Some(snapshot)) => snapshot,
            // After a purge, the results may be all that is left.
            Ok(None) | Err(StoreError::Snapshot { cause: SnapshotError::Malformed(_), .. }) => {
                let published = Part::open(&directory.join(RESULTS)).ok();
                match published.and_then(|results| results.snapshot()) {
                    Some(snapshot) => snapshot,
                    None => stored?.ok_or_else(|| StoreError::NotResults(directory.to_owned()))?,
                }
            }
            Err(error) => return Err(error),
        };
        Ok(Self { directory: directory.to_owned(), snapshot: Arc::new(snapshot) })
    }

    /// Makes `study` the directory's study, and the directory if there is none. Gives the
    /// snapshot that it held before, too. Rows of earlier studies stay.
    pub fn adopt(directory: &Path, study: &Study) -> Result<(Self, Option<Self>), StoreError> {
        let (store, earlier) = Self::prepare(directory, study.snapshot())?;
        for (id, attachment) in study.attachments() {
            let path = store.attachment_path(id);
            let mut wanted = blake3::Hasher::new();
            attachment.write(&mut wanted).at("write", &path)?;
            let found = File::open(&path).and_then(|file| part::checksum(&file));
            if found.ok() != Some(wanted.finalize().into()) {
                let mut draft = Draft::beside(&path)?;
                attachment.write(&mut draft).at("write", &path)?;
                draft.commit(&path)?;
            }
        }
        store.write_snapshot()?;
        Ok((store, earlier))
    }

    /// The directory's path, as it was given.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Its study, as plain data.
    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// Its study, ready to compute.
    pub fn study(&self) -> Result<Study, StoreError> {
        Ok(self.snapshot.rebuild(|id| self.attachment(id))?)
    }

    /// Reads one of the snapshot's attachments.
    pub fn attachment(&self, id: Id) -> io::Result<BufReader<File>> {
        File::open(self.attachment_path(id)).map(BufReader::new)
    }

    /// Where the results of a complete study stand.
    pub fn results_path(&self) -> PathBuf {
        self.directory.join(RESULTS)
    }

    /// Where `serve` tells workers how to reach it.
    pub fn join_path(&self) -> PathBuf {
        self.directory.join(JOIN)
    }

    /// Where a run leaves the rows for the report's scatter plots.
    pub fn resamplings_path(&self) -> PathBuf {
        self.directory.join(RESAMPLINGS)
    }

    /// Puts `json` at [`Self::resamplings_path`].
    pub fn save_resamplings(&self, json: &str) -> Result<(), StoreError> {
        let path = self.resamplings_path();
        Draft::beside(&path)?.commit_with(json, &path)
    }

    /// Whether `path` is where some results directory keeps its study or its results.
    pub fn reserves(path: &Path) -> bool {
        let is_named = path.ends_with(SNAPSHOT) || path.ends_with(RESULTS);
        is_named && Self::open(draft::folder_of(path)).is_ok()
    }

    /// Moves a damaged file out of the way.
    pub fn set_aside(&self, damage: &Damage) -> Result<(), StoreError> {
        let name = damage.path.file_name().unwrap_or_default().to_string_lossy();
        let aside = self.folder(DAMAGED)?.join(format!("{}-{name}", presence::unique_name()));
        unless_gone(fs::rename(&damage.path, aside)).map(drop).at("move", &damage.path)
    }

    fn attachment_path(&self, id: Id) -> PathBuf {
        self.directory.join(ATTACHMENTS).join(id.to_string())
    }

    /// A folder to write in. It is made each time, since a purge may have taken it.
    fn folder(&self, name: &str) -> Result<PathBuf, StoreError> {
        let folder = self.directory.join(name);
        fs::create_dir_all(&folder).at("create", &folder).map(|()| folder)
    }

    /// Makes the folders for `snapshot`, unless that would harm what is there.
    fn prepare(directory: &Path, snapshot: &Snapshot) -> Result<(Self, Option<Self>), StoreError> {
        let earlier = match Self::open(directory) {
            Ok(earlier) => Some(earlier),
            Err(
                StoreError::NotResults(_)
                | StoreError::Snapshot { cause: SnapshotError::Malformed(_), .. },
            ) => {
                let files = [SNAPSHOT, RESULTS].map(|name| directory.join(name));
                // `parts` is made first, so it is looked for last: another run may be starting.
                match files.into_iter().find(|file| file.exists()) {
                    Some(file) if !directory.join(PARTS).is_dir() => {
                        return Err(StoreError::Foreign(file));
                    }
                    _ => None,
                }
            }
            Err(error) => return Err(error),
        };
        fs::create_dir_all(directory).at("create the directory", directory)?;
        let store = Self { directory: directory.to_owned(), snapshot: Arc::new(snapshot.clone()) };
        store.folder(PARTS)?;
        if !snapshot.attachments().is_empty() {
            store.folder(ATTACHMENTS)?;
        }
        Ok((store, earlier))
    }

    fn write_snapshot(&self) -> Result<(), StoreError> {
        if read_snapshot(&self.directory).is_ok_and(|found| found.as_ref() == Some(&self.snapshot))
        {
            return self.retire_stale_results();
        }
        // Before, in case we are killed; and after, in case another run published in between.
        self.retire_stale_results()?;
        // It may say that the earlier study is complete, which would send workers home.
        unless_gone(fs::remove_file(self.join_path())).at("remove", &self.join_path())?;
        let path = self.directory.join(SNAPSHOT);
        Draft::beside(&path)?.commit_with(&self.snapshot.to_json(), &path)?;
        self.retire_stale_results()
    }

    /// Whether another run has put another study in the directory since it was opened.
    fn is_replaced(&self) -> bool {
        matches!(read_snapshot(&self.directory), Ok(Some(found)) if found != *self.snapshot)
    }
}

fn read_snapshot(directory: &Path) -> Result<Option<Snapshot>, StoreError> {
    let path = directory.join(SNAPSHOT);
    let Some(bytes) = unless_gone(fs::read(&path)).at("read", &path)? else { return Ok(None) };
    let snapshot = Snapshot::from_json(&String::from_utf8_lossy(&bytes));
    snapshot.map(Some).map_err(|cause| StoreError::Snapshot { path, cause })
}
