//! Where results are read from: a directory, finished or not, or an exported Parquet file.

use std::path::Path;

use store::{Exported, Store, StoreError};
use study::Snapshot;

use super::read::{Reader, Wanted};
use super::set::Results;
use crate::Refusal;

/// Results whose study is known, and whose rows have yet to be read.
pub enum Source {
    /// A results directory.
    Directory(Store),
    /// `results.parquet`, or a file that `export` wrote.
    File(Box<Exported>),
}

/// Why results could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Their files cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// They cannot be analysed as was asked.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

impl Source {
    /// Opens a directory or a file.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        match path.is_dir() {
            true => Store::open(path).map(Self::Directory),
            false => Exported::open(path).map(|file| Self::File(Box::new(file))),
        }
    }

    /// The study that the rows belong to.
    pub fn snapshot(&self) -> &Snapshot {
        match self {
            Self::Directory(store) => store.snapshot(),
            Self::File(file) => file.snapshot(),
        }
    }

    /// The results, and a sentence on each damaged file that was left out and each conflict.
    pub fn read(&self, wanted: &Wanted) -> Result<(Results, Vec<String>), ReadError> {
        let store = match self {
            Self::File(file) => return Ok((read_file(file, wanted)?, Vec::new())),
            Self::Directory(store) => store,
        };
        // That is far quicker than joining the parts.
        if let Some(file) = store.published() {
            return Ok((read_file(&file, wanted)?, Vec::new()));
        }
        let mut reader = Reader::new(self.snapshot().clone(), wanted)?;
        let gathered = store.read(|_| true, |rows| reader.take(&rows.batch, &rows.slots))?;
        let damaged = gathered.damaged.iter().map(|damage| format!("{damage}, and is left out"));
        let warnings = damaged.chain(gathered.conflicts).collect();
        Ok((reader.finish(Some(gathered.digest.to_string())), warnings))
    }
}

fn read_file(file: &Exported, wanted: &Wanted) -> Result<Results, ReadError> {
    let mut reader = Reader::new(file.snapshot().clone(), wanted)?;
    let wanted = reader.wanted().clone();
    file.read(
        |path| wanted.needs(path, file.snapshot()),
        |batch, slots| reader.take(batch, slots),
    )?;
    Ok(reader.finish(file.digest().map(str::to_owned)))
}
