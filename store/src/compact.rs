//! Keeps the number of parts small, since clusters count files.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::draft::unless_gone;
use crate::part::name_of;
use crate::parts::{NewPart, visit_file};
use crate::{At, Store, StoreError};

/// The small parts that a writer keeps in a crowded directory, and in one with room.
const FEWEST: usize = 3;
const MOST: usize = 32;
/// A directory with more parts than this is crowded.
const CROWDED: usize = 150;
/// A part of this many bytes is left as it is.
const FULL_BYTES: u64 = 256 << 20;

struct Owned {
    path: PathBuf,
    bytes: u64,
    /// The bytes of smaller parts that have been rewritten since it was made.
    rent: u64,
}

/// Joins one writer's small parts.
pub(crate) struct Compactor {
    store: Store,
    writer: String,
    parts: Vec<Owned>,
}

impl Compactor {
    pub fn new(store: Store, writer: String) -> Self {
        Self { store, writer, parts: Vec::new() }
    }

    pub fn own(&mut self, (path, bytes): (PathBuf, u64)) {
        if bytes < FULL_BYTES {
            self.parts.push(Owned { path, bytes, rent: 0 });
        }
    }

    /// Takes over the small parts of writers that are gone. Renaming lets only one taker win.
    pub fn adopt_orphans(&mut self) -> Result<(), StoreError> {
        self.store.sweep();
        for path in self.store.part_paths()? {
            let Some((writer, checksum)) = name_of(&path) else { continue };
            if writer == self.writer || self.store.note_path(writer).exists() {
                continue;
            }
            let bytes = fs::metadata(&path).map_or(FULL_BYTES, |metadata| metadata.len());
            let own = self.store.part_path(&self.writer, checksum);
            if bytes < FULL_BYTES
                && unless_gone(fs::rename(&path, &own)).at("move", &path)?.is_some()
            {
                self.parts.retain(|part| part.path != own);
                self.own((own, bytes));
            }
        }
        Ok(())
    }

    /// Joins parts until there are few enough, or until `stop` is set.
    pub fn compact(&mut self, stop: &AtomicBool) -> Result<(), StoreError> {
        if self.parts.len() <= FEWEST {
            return Ok(());
        }
        let allowed = if self.store.part_paths()?.len() > CROWDED { FEWEST } else { MOST };
        while self.parts.len() > allowed {
            let chosen = self.choose(allowed);
            self.join(&chosen, stop)?;
        }
        Ok(())
    }

    /// The smallest parts. A larger one joins them once leaving it out has cost as much as
    /// rewriting it, which keeps the total of rewritten bytes near the least possible.
    fn choose(&mut self, allowed: usize) -> Vec<Owned> {
        self.parts.sort_by_key(|part| part.bytes);
        let (mut count, mut bytes) = (0, 0);
        for part in &self.parts {
            let needed = self.parts.len() - count >= allowed;
            if count >= 2 && (bytes >= FULL_BYTES || !needed && part.rent + bytes < part.bytes) {
                break;
            }
            (count, bytes) = (count + 1, bytes + part.bytes);
        }
        let chosen = self.parts.drain(..count).collect();
        self.parts.iter_mut().for_each(|part| part.rent += bytes);
        chosen
    }

    fn join(&mut self, chosen: &[Owned], stop: &AtomicBool) -> Result<(), StoreError> {
        let (mut joined, mut copied) = (NewPart::new(&self.store)?, Vec::new());
        for Owned { path, .. } in chosen {
            // A damaged part stays where it is, for the next survey or export to report.
            visit_file(path, &mut Vec::new(), |part| {
                part.check()?;
                part.rows(|batch| match stop.load(Ordering::Relaxed) {
                    true => Err(StoreError::Stopped),
                    false => joined.write(&batch),
                })?;
                copied.push(path);
                Ok(())
            })?;
        }
        let joined = joined.commit(&self.writer)?;
        // Joining a single part can give the same bytes, and so the same name.
        for path in copied.into_iter().filter(|path| **path != joined.0) {
            unless_gone(fs::remove_file(path)).at("remove", path)?;
        }
        self.own(joined);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::stored_batch;
    use study::Row;

    use super::*;

    fn save(store: &Store, writer: &str, index: usize) -> (PathBuf, u64) {
        let row = Row::failure(store.snapshot.grid().slot(index), "none".to_owned());
        let mut part = NewPart::new(store).unwrap();
        part.write(&stored_batch(&store.snapshot, &[row])).unwrap();
        part.commit(writer).unwrap()
    }

    fn store(folder: &tempfile::TempDir) -> Store {
        let path = folder.path().join("study.toml");
        let text =
            "replicates = 100\ndata = [{ kind = 'outliers' }]\nmethods = [{ model = 'logit' }]";
        fs::write(&path, text).unwrap();
        Store::adopt(folder.path(), &study::load(&path, None).unwrap()).unwrap().0
    }

    #[test]
    fn parts_of_dead_writers_are_joined_and_those_of_live_ones_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        store.announce("live", &Default::default()).unwrap();
        let (live, _) = save(&store, "live", 0);
        (1..=MOST + 1).for_each(|index| _ = save(&store, &format!("dead{index}"), index));
        let mut compactor = Compactor::new(store.clone(), "new".to_owned());
        compactor.adopt_orphans().unwrap();
        compactor.compact(&AtomicBool::new(false)).unwrap();
        assert!(live.exists());
        assert_eq!(store.part_paths().unwrap().len(), 2);
        assert_eq!(store.survey().unwrap().ledger.rows_done(), MOST + 2);
    }

    #[test]
    fn a_reader_misses_no_row_of_parts_that_are_joined_under_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(&folder);
        let mut compactor = Compactor::new(store.clone(), "writer".to_owned());
        (0..=MOST).for_each(|index| compactor.own(save(&store, "writer", index)));
        let locator = crate::keys::Locator::new(&store.snapshot);
        let mut ledger = crate::Ledger::new(store.snapshot.grid());
        let visit = |part: &_| {
            compactor.compact(&AtomicBool::new(false))?;
            locator.record(part, &mut ledger).map(drop)
        };
        store.each_part(&mut Vec::new(), visit).unwrap();
        assert_eq!((store.part_paths().unwrap().len(), ledger.rows_done()), (1, MOST + 1));
    }
}
