//! Brings a stored study up to this release's versions of its methods.

use std::io::{self, BufRead};

use sim_core::method::Versions;

use super::{RebuildError, Snapshot, Tables};
use crate::{Id, Study};

impl Snapshot {
    /// As [`Self::rebuild`], but with new keys wherever a version has risen since it was stored.
    /// What a later release wrote is refused.
    pub fn renew<R: BufRead>(
        &self,
        open: impl FnMut(Id) -> io::Result<R>,
    ) -> Result<Study, RebuildError> {
        let (study, mut expected) = (self.study_of_today(&mut Tables::new(), open)?, self.clone());
        for (stored, current) in expected.scenarios.iter_mut().zip(&study.snapshot().scenarios) {
            if is_later(&current.versions, &stored.versions) {
                (stored.id, stored.versions) = (current.id, current.versions.clone());
            }
        }
        for (stored, current) in expected.pipelines.iter_mut().zip(&study.snapshot().pipelines) {
            if is_later(&current.versions, &stored.versions) {
                stored.clone_from(current);
            }
        }
        expected.require_same_keys(study.snapshot()).map(|()| study)
    }
}

fn is_later(current: &Versions, stored: &Versions) -> bool {
    current != stored && stored.iter().all(|(stage, version)| current.get(stage) >= Some(version))
}
