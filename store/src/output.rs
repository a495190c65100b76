//! Files that a command writes where the user asks.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::draft::{folder_of, remove_abandoned_drafts};
use crate::{At, Draft, StoreError, guard};

/// A file that appears whole or not at all, and replaces nothing but an earlier output.
pub struct OutputFile {
    path: PathBuf,
    pub(crate) draft: Draft,
}

impl OutputFile {
    /// Refuses a place that holds results, or a file that skewlab did not write.
    pub fn check(path: &Path) -> Result<(), StoreError> {
        guard::check_output(path, |_| Ok(false))
    }

    /// Starts the file, unless [`Self::check`] refuses its place.
    pub fn create(path: &Path) -> Result<Self, StoreError> {
        Self::check(path)?;
        Self::unchecked(path)
    }

    pub(crate) fn unchecked(path: &Path) -> Result<Self, StoreError> {
        // Renaming onto a link would replace the link, and not the file that it stands for.
        let target = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
        let path = target.unwrap_or_else(|| path.to_owned());
        remove_abandoned_drafts(folder_of(&path));
        Ok(Self { draft: Draft::beside(&path)?, path })
    }

    /// Puts it in place.
    pub fn commit(self) -> Result<(), StoreError> {
        self.draft.commit(&self.path)?;
        guard::mark(&self.path);
        Ok(())
    }

    /// Writes `content` to `path`, which may also be a device or a pipe, such as `/dev/stdout`.
    pub fn save(path: &Path, content: &[u8]) -> Result<(), StoreError> {
        if path.ends_with("dev/stdout") || fs::metadata(path).is_ok_and(|it| !it.is_file()) {
            let stream = File::options().append(true).open(path);
            return stream.and_then(|mut it| it.write_all(content)).at("write", path);
        }
        let mut file = Self::create(path)?;
        file.write_all(content).at("write", path)?;
        file.commit()
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}
