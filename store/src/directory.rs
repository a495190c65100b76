//! Opening a results directory, and putting a study in it.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use study::{Id, Snapshot, Study};

use crate::draft::unless_gone;
use crate::exported::Exported;
use crate::layout::{ATTACHMENTS, CREDENTIALS, DAMAGED, JOIN, PARTS, RESULTS, SNAPSHOT};
use crate::part;
use crate::{At, Damage, Draft, StoreError, guard, presence, snapshot_file};

/// A results directory, and the study that it held when it was opened.
#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) directory: PathBuf,
    pub(crate) snapshot: Arc<Snapshot>,
}

impl Store {
    /// Opens a results directory. It changes nothing there, and builds no method.
    pub fn open(directory: &Path) -> Result<Self, StoreError> {
        let stored = if directory.is_dir() { snapshot_file::read(directory) } else { Ok(None) };
        let snapshot = match stored {
            Ok(Some(snapshot)) => snapshot,
            // After a purge, the results may be all that is left.
            Ok(None) | Err(StoreError::Damaged(_)) => {
                let results = directory.join(RESULTS);
                match (Exported::open(&results), stored) {
                    (Ok(results), _) => results.snapshot().clone(),
                    (_, Err(error)) | (Err(error @ StoreError::Damaged(_)), _) => {
                        return Err(error);
                    }
                    _ => return Err(StoreError::NotResults(directory.to_owned())),
                }
            }
            Err(error) => return Err(error),
        };
        Ok(Self { directory: directory.to_owned(), snapshot: Arc::new(snapshot) })
    }

    /// Makes `study` the directory's study, and the directory if there is none. Gives the
    /// snapshot that it held before, too. Rows of earlier studies stay.
    pub fn adopt(directory: &Path, study: &Study) -> Result<(Self, Option<Self>), StoreError> {
        let (store, earlier) = Self::prepare(directory, study.shared_snapshot())?;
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

    /// Its study with this release's versions of its methods, ready to compute.
    pub fn renewed_study(&self) -> Result<Study, StoreError> {
        Ok(self.snapshot.renew(|id| self.attachment(id))?)
    }

    /// Reads one of the snapshot's attachments.
    pub fn attachment(&self, id: Id) -> io::Result<BufReader<File>> {
        File::open(self.attachment_path(id)).map(BufReader::new)
    }

    /// Where the results of a complete study stand.
    pub fn results_path(&self) -> PathBuf {
        self.directory.join(RESULTS)
    }

    /// Its `results.parquet`, if that is intact and of its study. Otherwise [`Self::read`] gives
    /// the rows, more slowly, and says what is damaged.
    pub fn published(&self) -> Option<Exported> {
        let results = Exported::open(&self.results_path()).ok()?;
        (*results.snapshot() == *self.snapshot && self.snapshot_damage().is_none())
            .then_some(results)
    }

    /// Where `serve` tells workers how to reach it.
    pub fn join_path(&self) -> PathBuf {
        self.directory.join(JOIN)
    }

    /// Where `serve` keeps the study's certificates.
    pub fn credentials_path(&self) -> PathBuf {
        self.directory.join(CREDENTIALS)
    }

    /// Refuses to go on if a run would displace a file there that skewlab did not write.
    pub fn check_ownership(&self) -> Result<(), StoreError> {
        guard::check_directory(&self.directory)
    }

    /// Moves a damaged file out of the way. In place of `study.json` it writes a sound one.
    pub fn set_aside(&self, damage: &Damage) -> Result<(), StoreError> {
        self.move_to_damaged(&damage.path)?;
        match damage.path.ends_with(SNAPSHOT) {
            true => snapshot_file::write(&self.directory, &self.snapshot),
            false => Ok(()),
        }
    }

    fn move_to_damaged(&self, path: &Path) -> Result<(), StoreError> {
        if path.ends_with(RESULTS) {
            guard::check_own(&self.directory, RESULTS)?;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let aside = self.folder(DAMAGED)?.join(format!("{}-{name}", presence::unique_name()));
        unless_gone(fs::rename(path, aside)).map(drop).at("move", path)
    }

    /// What is wrong with `study.json`, if anything.
    pub(crate) fn snapshot_damage(&self) -> Option<Damage> {
        match snapshot_file::read(&self.directory) {
            Err(StoreError::Damaged(damage)) => Some(damage),
            _ => None,
        }
    }

    /// The damage in the files that hold no rows, which reading rows does not look at.
    pub fn other_damage(&self) -> Vec<Damage> {
        let attachments = self.snapshot.attachments().into_iter();
        let attachments = attachments.filter_map(|id| self.attachment_damage(id));
        attachments.chain(self.resamplings().err()).collect()
    }

    pub(crate) fn attachment_damage(&self, id: Id) -> Option<Damage> {
        let cause = self.snapshot.check_attachment(id, self.attachment(id).ok()?).err()?;
        Some(Damage { path: self.attachment_path(id), cause: cause.to_string() })
    }

    pub(crate) fn attachment_path(&self, id: Id) -> PathBuf {
        self.directory.join(ATTACHMENTS).join(id.to_string())
    }

    /// A folder to write in. It is made each time, since a purge may have taken it.
    pub(crate) fn folder(&self, name: impl AsRef<Path>) -> Result<PathBuf, StoreError> {
        let folder = self.directory.join(name);
        fs::create_dir_all(&folder).at("create", &folder).map(|()| folder)
    }

    /// Makes the folders for `snapshot`, unless that would harm what is there.
    pub(crate) fn prepare(
        directory: &Path,
        snapshot: &Arc<Snapshot>,
    ) -> Result<(Self, Option<Self>), StoreError> {
        guard::check_directory(directory)?;
        let earlier = match Self::open(directory) {
            Ok(earlier) => Some(earlier),
            Err(StoreError::NotResults(_) | StoreError::Damaged(_)) => None,
            Err(error) => return Err(error),
        };
        fs::create_dir_all(directory).at("create the directory", directory)?;
        let store = Self { directory: directory.to_owned(), snapshot: Arc::clone(snapshot) };
        store.folder(PARTS)?;
        if !snapshot.attachments().is_empty() {
            store.folder(ATTACHMENTS)?;
        }
        Ok((store, earlier))
    }

    pub(crate) fn write_snapshot(&self) -> Result<(), StoreError> {
        match snapshot_file::read(&self.directory) {
            // Damaged results stay for the run's survey, which tells the user of them.
            Ok(Some(found)) if found == *self.snapshot => {
                return self.retire_intact_results(|study| study != Some(&found)).map(drop);
            }
            Err(StoreError::Damaged(damage)) => self.move_to_damaged(&damage.path)?,
            _ => {}
        }
        self.retire_reports(None)?;
        // Before, in case we are killed; and after, in case another run published in between.
        self.retire_stale_results()?;
        // It may say that the earlier study is complete, which would send workers home.
        unless_gone(fs::remove_file(self.join_path())).at("remove", &self.join_path())?;
        snapshot_file::write(&self.directory, &self.snapshot)?;
        self.retire_stale_results()
    }

    /// Whether another run has put another study in the directory since it was opened.
    pub(crate) fn is_replaced(&self) -> bool {
        matches!(snapshot_file::read(&self.directory), Ok(Some(found)) if found != *self.snapshot)
    }
}
