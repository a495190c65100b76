//! `results.parquet`, which stands only while it holds exactly the study's rows.

use std::fs;
use std::sync::atomic::AtomicBool;

use crate::draft::unless_gone;
use crate::keys::Locator;
use crate::layout::{PARTS, RESULTS};
use crate::part::{Part, ReadError};
use crate::parts::visit_file;
use crate::{At, Damage, Draft, Format, Ledger, Store, StoreError, guard};

/// The writer in the name of a part that was once `results.parquet`.
const RETIRED: &str = "results";

/// What came of publishing.
#[derive(Debug)]
pub enum Publication {
    /// The file stands. The sentences name keys whose stored results differ.
    Published(Vec<String>),
    /// Rows are missing, perhaps because these files are damaged.
    Incomplete(Vec<Damage>),
    /// Another run has put another study in the directory.
    Replaced,
}

impl Store {
    /// Writes `results.parquet`, if every row is there.
    pub fn publish(&self, stop: &AtomicBool) -> Result<Publication, StoreError> {
        let path = self.results_path();
        let mut draft = Draft::beside(&path)?;
        let gathered = self.write_rows(&mut draft, &path, Format::Parquet, stop)?;
        if !gathered.is_complete {
            return Ok(Publication::Incomplete(gathered.damaged));
        }
        if self.is_replaced() {
            return Ok(Publication::Replaced);
        }
        guard::check_own(&self.directory, RESULTS)?;
        self.retire_stale_results()?;
        self.retire_reports(Some(&gathered.digest.to_string()))?;
        draft.commit(&path)?;
        if self.is_replaced() {
            Self::open(&self.directory)?.retire_stale_results()?;
            return Ok(Publication::Replaced);
        }
        Ok(Publication::Published(gathered.conflicts))
    }

    /// Takes away a `results.parquet` of any other study. It may be the only copy of its rows, and
    /// then it becomes a part.
    pub(crate) fn retire_stale_results(&self) -> Result<(), StoreError> {
        self.retire_results(|study| study != Some(&self.snapshot))
    }

    /// Takes away `results.parquet` if `is_outdated` says so of its study.
    pub fn retire_results(
        &self,
        is_outdated: impl Fn(Option<&study::Snapshot>) -> bool,
    ) -> Result<(), StoreError> {
        self.retire_intact_results(is_outdated)?.iter().try_for_each(|it| self.set_aside(it))
    }

    /// As [`Self::retire_results`], but a damaged file stays, and is given.
    pub(crate) fn retire_intact_results(
        &self,
        is_outdated: impl Fn(Option<&study::Snapshot>) -> bool,
    ) -> Result<Vec<Damage>, StoreError> {
        let (path, mut damaged) = (self.results_path(), Vec::new());
        let study = Part::open_unchecked(&path).ok().and_then(|results| results.snapshot());
        if !is_outdated(study.as_ref()) {
            return Ok(damaged);
        }
        visit_file(&path, &mut damaged, |results| {
            if self.parts_repeat(results)? {
                unless_gone(fs::remove_file(&path)).at("remove", &path)?;
            } else {
                self.folder(PARTS)?;
                let part = self.part_path(RETIRED, results.checksum()?);
                unless_gone(fs::rename(&path, part)).at("move", &path)?;
            }
            Ok(())
        })?;
        Ok(damaged)
    }

    /// Whether intact parts hold every row of an exported file.
    pub(crate) fn parts_repeat(&self, results: &Part) -> Result<bool, ReadError> {
        self.repeats(results, false)
    }

    /// Whether the parts, with `results.parquet` if that is `counted`, hold every row of `results`.
    pub(crate) fn repeats(&self, results: &Part, counted: bool) -> Result<bool, ReadError> {
        let Some(snapshot) = results.snapshot() else { return Ok(false) };
        let (locator, mut ledger) = (Locator::new(&snapshot), Ledger::new(snapshot.grid()));
        let mut record = |part: &Part| part.record(&locator, &mut ledger).map(drop);
        self.each_part(&mut Vec::new(), &mut record)?;
        if counted {
            visit_file(&self.results_path(), &mut Vec::new(), record)?;
        }
        Ok(!results.record(&locator, &mut ledger)?.has_news)
    }
}
