//! Keeps the number of parts small, since clusters count files.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arrow_schema::Schema;

use crate::draft::unless_gone;
use crate::error::stopped_if;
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
        // The joined part has every column that any of them has.
        let (mut schema, mut intact) = (Arc::new(Schema::empty()), Vec::new());
        for Owned { path, .. } in chosen {
            // A damaged part stays where it is, for the next survey or export to report.
            visit_file(path, &mut Vec::new(), |part| {
                stopped_if(stop)?;
                schema = part.widen(&schema)?;
                intact.push(path);
                Ok(())
            })?;
        }
        if intact.is_empty() {
            return Ok(());
        }
        let (mut joined, mut copied) = (NewPart::new(&self.store, schema.clone())?, Vec::new());
        for path in intact {
            visit_file(path, &mut Vec::new(), |part| {
                part.read(
                    &schema,
                    |_| true,
                    |it| stopped_if(stop).and_then(|()| joined.write(&it)),
                )?;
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
    use crate::tests::store;

    fn save(store: &Store, writer: &str, index: usize) -> (PathBuf, u64) {
        let row = Row::failure(store.snapshot.grid().slot(index), "none".to_owned());
        let batch = stored_batch(&store.snapshot, &[row]);
        let mut part = NewPart::new(store, batch.schema()).unwrap();
        part.write(&batch).unwrap();
        part.commit(writer).unwrap()
    }

    #[test]
    fn parts_of_dead_writers_are_joined_and_those_of_live_ones_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let store = store(folder.path(), 1, 100);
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
        let store = store(folder.path(), 1, 100);
        let mut compactor = Compactor::new(store.clone(), "writer".to_owned());
        (0..=MOST).for_each(|index| compactor.own(save(&store, "writer", index)));
        let locator = crate::keys::Locator::new(&store.snapshot);
        let mut ledger = crate::Ledger::new(store.snapshot.grid());
        let visit = |part: &crate::part::Part| {
            compactor.compact(&AtomicBool::new(false))?;
            part.record(&locator, &mut ledger).map(drop)
        };
        store.each_part(&mut Vec::new(), visit).unwrap();
        assert_eq!((store.part_paths().unwrap().len(), ledger.rows_done()), (1, MOST + 1));
    }
}
