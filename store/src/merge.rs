//! Joins directories of one study.

use std::collections::BTreeSet;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use study::{Id, Snapshot};

use crate::compact::Compactor;
use crate::part::{Part, name_of};
use crate::parts::visit_file;
use crate::presence::unique_name;
use crate::{At, Damage, Draft, Store, StoreError};

impl Store {
    /// Copies the rows of `sources`, of which there is at least one, into `directory`. Its study
    /// becomes the one among theirs and its own that contains the others. Gives the damaged files
    /// that were left out, too.
    pub fn merge(
        sources: &[Self],
        directory: &Path,
        stop: &AtomicBool,
    ) -> Result<(Self, Vec<Damage>), StoreError> {
        let own = Self::open(directory).ok();
        let all = || sources.iter().chain(&own);
        let widest = all().max_by_key(|store| store.snapshot.grid().rows()).expect("a source");
        if let Some(other) = all().find(|other| !contains(&widest.snapshot, &other.snapshot)) {
            return Err(StoreError::Different(widest.directory.clone(), other.directory.clone()));
        }
        let (merged, _) = Self::prepare(directory, &widest.snapshot)?;
        for id in merged.snapshot.attachments() {
            let path = merged.attachment_path(id);
            let found = all().find_map(|store| store.attachment(id).ok());
            if let Some(mut found) = found.filter(|_| !path.exists()) {
                let mut draft = Draft::beside(&path)?;
                io::copy(&mut found, &mut draft).at("write", &path)?;
                draft.commit(&path)?;
            }
        }
        merged.write_snapshot()?;

        let (writer, mut damaged) = (unique_name(), Vec::new());
        let paths = merged.part_paths()?;
        let mut known: BTreeSet<Id> = paths.iter().filter_map(|it| Some(name_of(it)?.1)).collect();
        let mut copy = |part: &Part| {
            if stop.load(std::sync::atomic::Ordering::Relaxed) {
                return Err(StoreError::Stopped.into());
            }
            part.check()?;
            let checksum = part.checksum()?;
            if known.insert(checksum) {
                let path = merged.part_path(&writer, checksum);
                let (mut draft, mut file) = (Draft::beside(&path)?, &part.file);
                file.rewind().and_then(|()| io::copy(&mut file, &mut draft)).at("write", &path)?;
                draft.commit(&path)?;
            }
            Ok(())
        };
        for source in sources {
            source.each_part(&mut damaged, &mut copy)?;
            visit_file(&source.results_path(), &mut damaged, |results| {
                if source.parts_repeat(results)? { Ok(()) } else { copy(results) }
            })?;
        }
        let mut compactor = Compactor::new(merged.clone(), unique_name());
        compactor.adopt_orphans()?;
        compactor.compact(stop)?;
        Ok((merged, damaged))
    }
}

/// Whether every row of `part` is a row of `whole`.
fn contains(whole: &Snapshot, part: &Snapshot) -> bool {
    let ids = |snapshot: &Snapshot| -> BTreeSet<Id> {
        let scenarios = snapshot.scenarios.iter().map(|record| record.id);
        scenarios.chain(snapshot.pipelines.iter().map(|record| record.id)).collect()
    };
    whole.replicates >= part.replicates && ids(whole).is_superset(&ids(part))
}
