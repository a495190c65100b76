//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, TempPath};

use crate::StoreError;
use crate::error::At;

const DRAFT_PREFIX: &str = ".skewlab-draft-";
/// A draft that has not grown for this long was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(6 * 3600);

/// A hidden file beside its destination. Dropping it removes it.
pub struct Draft {
    out: BufWriter<File>,
    path: TempPath,
}

impl Draft {
    /// A draft with the permissions of any new file.
    pub fn beside(destination: &Path) -> Result<Self, StoreError> {
        Self::with_mode(destination, 0o666)
    }

    /// A draft with at most the permissions `mode`, from its first moment.
    pub fn with_mode(destination: &Path, mode: u32) -> Result<Self, StoreError> {
        let create = |path: &Path| {
            File::options().read(true).write(true).create_new(true).mode(mode).open(path)
        };
        let made = Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(destination), create);
        let made = made.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => io::Error::new(cause.kind(), "its folder does not exist"),
            _ => cause,
        });
        let (file, path) = made.at("write", destination)?.into_parts();
        Ok(Self { out: BufWriter::with_capacity(1 << 16, file), path })
    }

    /// Adds `content`, then does as [`Self::commit`].
    pub fn commit_with(mut self, content: &str, destination: &Path) -> Result<(), StoreError> {
        self.write_all(content.as_bytes()).at("write", destination)?;
        self.commit(destination)
    }

    /// Fills in the checksum that its content has left blank.
    pub(crate) fn seal(&mut self) -> io::Result<()> {
        self.out.flush()?;
        crate::seal::seal(self.out.get_ref())
    }

    /// Puts it in place, so that it survives a loss of power.
    pub fn commit(mut self, destination: &Path) -> Result<(), StoreError> {
        self.out.flush().and_then(|()| self.out.get_ref().sync_all()).at("write", destination)?;
        self.commit_unsynced(destination)?;
        // Some network file systems cannot sync a folder; their renames are synchronous anyway.
        let _ = File::open(folder_of(destination)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Puts it in place, without waiting for the disk.
    pub fn commit_unsynced(mut self, destination: &Path) -> Result<(), StoreError> {
        self.out.flush().at("write", destination)?;
        self.path.persist(destination).at("write", destination)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// What cannot be removed does no harm.
pub(crate) fn remove_abandoned_drafts(folder: &Path) {
    for path in list(folder).unwrap_or_default() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(DRAFT_PREFIX) && is_older(&path, ABANDONED) {
            let _ = fs::remove_file(&path);
        }
    }
}

pub(crate) fn is_older(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// `None` if another process has removed the file, which is always allowed.
pub(crate) fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if is_gone(&cause) => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}

/// The files in a folder, sorted; none if there is no such folder.
pub(crate) fn list(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let entries = unless_gone(fs::read_dir(folder)).at("list", folder)?.into_iter().flatten();
    let paths: io::Result<Vec<_>> = entries.map(|entry| Ok(entry?.path())).collect();
    let mut paths = paths.at("list", folder)?;
    paths.sort();
    Ok(paths)
}
