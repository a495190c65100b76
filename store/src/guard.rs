//! Which files skewlab may replace, move or remove: only those that it wrote, and never results
//! that would then be lost. Every command that writes asks here.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::draft::{folder_of, list};
use crate::layout::{ATTACHMENTS, CREDENTIALS, FILES, JOIN, PARTS, RESULTS, SNAPSHOT, WRITERS};
use crate::part::{Part, name_of};
use crate::{At, StoreError};

/// A file is recognised by this many bytes at each end.
const END_BYTES: u64 = 1 << 14;
/// The extended attribute by which an output is known, since a resampled table looks like any other.
const MARK: &str = "user.skewlab.output";
/// The words in the heading of exported predictions or rows, a summary, a comparison and a job script. They identify such a file
/// where it has no mark, as after a copy or a checkout.
const HEADINGS: [&[&str]; 5] = [
    &["data,n,features,informative,ir,", ",replicate,split,row,label,score,predicted,optimistic\n"],
    &["data,n,features,informative,ir,", ",scenario_id,pipeline_id"],
    &["metric", "mean", "mcse", "lower", "upper"],
    &["metric", "blocks", "wilcoxon"],
    &["#!/bin/bash\n#SBATCH --job-name=skewlab-"],
];
const HEADING_LINES: usize = 6;

/// Refuses `path` as the place of an output that is about to be written. An exported file that
/// stands there may go if `is_redundant` says that its rows are kept elsewhere.
pub(crate) fn check_output(
    path: &Path,
    is_redundant: impl FnOnce(&Path) -> Result<bool, StoreError>,
) -> Result<(), StoreError> {
    if is_reserved(path) {
        return Err(StoreError::Reserved(path.to_owned()));
    }
    let Some(ends) = Ends::of(path)? else { return Ok(()) };
    if Part::open_unchecked(path).is_ok_and(|file| file.is_export()) {
        return is_redundant(path)?.then_some(()).ok_or_else(|| StoreError::Reserved(path.into()));
    }
    match ends.is_marked(path) || ends.is_table() || ends.is_report() {
        true => Ok(()),
        false => Err(StoreError::Foreign(path.to_owned())),
    }
}

/// Refuses a directory in which a run would displace a file that skewlab did not write.
pub(crate) fn check_directory(directory: &Path) -> Result<(), StoreError> {
    FILES.into_iter().try_for_each(|name| check_own(directory, name))
}

/// Refuses the file `name` of a results directory, if it is there and skewlab did not write it.
pub(crate) fn check_own(directory: &Path, name: &str) -> Result<(), StoreError> {
    let path = directory.join(name);
    let Some(ends) = Ends::of(&path)? else { return Ok(()) };
    let results = || Part::open_unchecked(&directory.join(RESULTS)).ok();
    let is_own = match name {
        JOIN | CREDENTIALS => ends.start.contains("authority = ") && ends.start.contains("-BEGIN "),
        RESULTS if results().is_some_and(|it| it.is_foreign()) => false,
        // Among a study's other files, one that cannot be recognised is a damaged one.
        _ => holds_a_run(directory) || results().is_some_and(|it| it.is_export()),
    };
    is_own.then_some(()).ok_or(StoreError::Foreign(path))
}

/// Whether a study has been run in `directory`.
fn holds_a_run(directory: &Path) -> bool {
    let is_snapshot = |ends: Ends| {
        let start = ends.start.strip_prefix(r#"{"format":"#);
        start.is_some_and(|rest| rest.contains(r#","replicates":"#))
    };
    let parts = || list(&directory.join(PARTS)).unwrap_or_default();
    Ends::of(&directory.join(SNAPSHOT)).ok().flatten().is_some_and(is_snapshot)
        || parts().iter().any(|part| name_of(part).is_some())
}

/// Whether `path` is a place that some results directory keeps for itself.
fn is_reserved(path: &Path) -> bool {
    let Ok(folder) = folder_of(path).canonicalize() else { return false };
    let is_inner = [ATTACHMENTS, PARTS, WRITERS].iter().any(|name| folder.ends_with(name));
    FILES.iter().any(|name| path.ends_with(name)) && holds_a_run(&folder)
        || is_inner && holds_a_run(folder_of(&folder))
}

/// Marks a finished output as skewlab's. Some file systems take no marks, which only means that
/// more files are spared.
pub(crate) fn mark(path: &Path) {
    if let Ok(Some(ends)) = Ends::of(path) {
        let flags = rustix::fs::XattrFlags::empty();
        let _ = rustix::fs::setxattr(path, MARK, ends.hash().as_bytes(), flags);
    }
}

/// The text at the two ends of a file.
pub(crate) struct Ends {
    length: u64,
    start: String,
    pub end: String,
}

impl Ends {
    /// `None` unless `path` is a file with something in it to lose.
    pub fn of(path: &Path) -> Result<Option<Self>, StoreError> {
        let found = fs::metadata(path).ok().filter(|it| it.is_file() && it.len() > 0);
        let Some(length) = found.map(|metadata| metadata.len()) else { return Ok(None) };
        let text_from = |mut file: &File, position| {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(position))?;
            file.take(END_BYTES).read_to_end(&mut bytes)?;
            io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let ends = File::open(path).and_then(|file| {
            let (start, end) = (text_from(&file, 0)?, length.saturating_sub(END_BYTES));
            Ok(Self { length, start, end: text_from(&file, end)? })
        });
        crate::draft::unless_gone(ends).at("read", path)
    }

    /// Editing the file changes this, so an edited output is the user's.
    fn hash(&self) -> blake3::Hash {
        blake3::hash(format!("{}{}{}", self.length, self.start, self.end).as_bytes())
    }

    fn is_marked(&self, path: &Path) -> bool {
        let mut mark = [0; blake3::OUT_LEN];
        rustix::fs::getxattr(path, MARK, &mut mark[..]).is_ok() && self.hash() == mark
    }

    fn is_table(&self) -> bool {
        // A Parquet file names its columns at its end.
        let heading = match self.start.starts_with("PAR1") {
            true => self.end.clone(),
            false => self.start.split_inclusive('\n').take(HEADING_LINES).collect(),
        };
        HEADINGS.iter().any(|words| words.iter().all(|word| heading.contains(word)))
    }

    pub fn is_report(&self) -> bool {
        self.start.starts_with("<!DOCTYPE html>")
            && self.end.contains("<footer>Computed by skewlab ")
    }
}
