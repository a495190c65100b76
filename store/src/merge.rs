//! Joins directories of one study.

use std::collections::BTreeSet;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use study::Id;

use crate::compact::Compactor;
use crate::error::stopped_if;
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
        if let Some(other) = all().find(|other| !widest.snapshot.contains(&other.snapshot)) {
            return Err(StoreError::Different(widest.directory.clone(), other.directory.clone()));
        }
        let (merged, _) = Self::prepare(directory, &widest.snapshot)?;
        let mut damaged = Vec::from_iter(sources.iter().filter_map(Self::snapshot_damage));
        for id in merged.snapshot.attachments() {
            let path = merged.attachment_path(id);
            if path.exists() && merged.attachment_damage(id).is_none() {
                continue;
            }
            let intact = |store: &Self| {
                let damage = store.attachment_damage(id).map(|damage| damaged.push(damage));
                store.attachment(id).ok().filter(|_| damage.is_none())
            };
            if let Some(mut found) = all().find_map(intact) {
                let mut draft = Draft::beside(&path)?;
                io::copy(&mut found, &mut draft).at("write", &path)?;
                draft.commit(&path)?;
            }
        }
        merged.write_snapshot()?;

        let (writer, mut known) = (unique_name(), BTreeSet::<Id>::new());
        // A damaged part does not stand in for a source's sound copy of it.
        merged.each_part(&mut Vec::new(), |part| {
            known.extend(name_of(&part.path).map(|(_, checksum)| checksum));
            Ok(())
        })?;
        let mut copy = |part: &Part| {
            stopped_if(stop)?;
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
