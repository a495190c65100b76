//! What a directory holds, from the keys of the rows of its intact files.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::DataType;
use study::row::PREDICTIONS_KEPT;
use study::{Slot, Study};

use crate::keys::{Locator, key_schema};
use crate::part::{Part, ReadError};
use crate::parts::visit_file;
use crate::{Damage, Ledger, Store, StoreError};

/// Messages often differ only in a number, so there can be as many as rows.
const MOST_FAILURE_KINDS: usize = 10_000;

/// The state of a directory's study.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The rows that are stored.
    pub ledger: Ledger,
    /// Whether `results.parquet` stands and is up to date.
    pub published: bool,
    /// Whether there are stored rows that the study does not want.
    pub has_unwanted: bool,
    /// Files that could not be read.
    pub damaged: Vec<Damage>,
}

/// The failed rows that share a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailureKind {
    /// Their `message`.
    pub message: String,
    /// How many there are.
    pub rows: usize,
    /// The first of them.
    pub example: Slot,
}

impl Store {
    /// Finds which rows are done.
    pub fn survey(&self) -> Result<Survey, StoreError> {
        self.survey_from(self.blank_ledger()?)
    }

    fn survey_from(&self, mut ledger: Ledger) -> Result<Survey, StoreError> {
        let locator = Locator::new(&self.snapshot);
        let (mut published, mut has_unwanted) = (false, false);
        // Only parts hold predictions, so a row that has lost its part is computed again.
        let mut with_predictions = self.snapshot.has_predictions().then(|| ledger.clone());
        let mut damaged = Vec::from_iter(self.snapshot_damage());
        visit_file(&self.results_path(), &mut damaged, |results| {
            results.record(&locator, &mut ledger)?;
            if let Some(ledger) = &mut with_predictions {
                self.record_with_predictions(results, &locator, ledger)?;
            }
            published = ledger.is_complete() && results.snapshot().as_ref() == Some(&self.snapshot);
            Ok(())
        })?;
        self.each_part(&mut damaged, |part| {
            let contribution = part.record(&locator, &mut ledger)?;
            published &= !contribution.has_news;
            has_unwanted |= contribution.has_unwanted;
            if let Some(ledger) = &mut with_predictions {
                self.record_with_predictions(part, &locator, ledger)?;
            }
            Ok(())
        })?;
        let ledger = with_predictions.unwrap_or(ledger);
        published &= ledger.is_complete();
        Ok(Survey { ledger, published, has_unwanted, damaged })
    }

    /// Notes the rows of `part` that it holds whole: with their predictions, if they keep any.
    fn record_with_predictions(
        &self,
        part: &Part,
        locator: &Locator,
        ledger: &mut Ledger,
    ) -> Result<(), ReadError> {
        let record = |batch: RecordBatch| {
            for (row, is_kept) in locator.locate(&batch).zip(batch[PREDICTIONS_KEPT].as_boolean()) {
                if let Some((slot, failed)) = row
                    && ledger.wants(slot)
                    && (is_kept == Some(true) || !self.snapshot.keeps_predictions(slot.scenario))
                {
                    ledger.record(slot, failed);
                }
            }
            Ok(())
        };
        part.read(&key_schema(Some((PREDICTIONS_KEPT, DataType::Boolean))), |_| true, record)
    }

    /// Which rows of `study` are done in `directory`, whichever study that holds, if any. It changes
    /// nothing there. With a precision, every replicate up to the most counts as wanted, but in
    /// the scenarios that have met it.
    pub fn rows_done_of(study: &Study, directory: &Path) -> Result<Ledger, StoreError> {
        match Self::open(directory) {
            Err(StoreError::NotResults(_)) => return Ok(Ledger::new(study.grid())),
            Ok(_) | Err(StoreError::Damaged(_)) => {}
            Err(error) => return Err(error),
        }
        let snapshot = Arc::clone(study.shared_snapshot());
        let store = Self { directory: directory.to_owned(), snapshot };
        Ok(store.survey_from(store.widest_ledger()?)?.ledger)
    }

    /// The failures that `ledger` knows of, the commonest first.
    pub fn failures(&self, ledger: &Ledger) -> Result<Vec<FailureKind>, StoreError> {
        if ledger.rows_failed() == 0 {
            return Ok(Vec::new());
        }
        let locator = Locator::new(&self.snapshot);
        let mut counted = Ledger::new(self.snapshot.grid());
        let mut kinds: HashMap<String, (usize, Slot)> = HashMap::new();
        let mut count = |batch: RecordBatch| {
            for (row, message) in locator.locate(&batch).zip(batch["message"].as_string::<i32>()) {
                let (Some((slot, true)), Some(message)) = (row, message) else { continue };
                if !ledger.is_failed(slot) || !counted.record(slot, true) {
                    continue;
                }
                if let Some((rows, example)) = kinds.get_mut(message) {
                    (*rows, *example) = (*rows + 1, slot.min(*example));
                } else if kinds.len() < MOST_FAILURE_KINDS {
                    kinds.insert(message.to_owned(), (1, slot));
                }
            }
            Ok(())
        };
        let columns = key_schema(Some(("message", DataType::Utf8)));
        let mut visit = |part: &Part| part.read(&columns, |_| true, &mut count);
        let mut damaged = Vec::new();
        if !visit_file(&self.results_path(), &mut damaged, &mut visit)? || !damaged.is_empty() {
            self.each_part(&mut Vec::new(), visit)?;
        }
        let mut kinds: Vec<_> = (kinds.into_iter())
            .map(|(message, (rows, example))| FailureKind { message, rows, example })
            .collect();
        kinds.sort_by_key(|kind| (std::cmp::Reverse(kind.rows), kind.example));
        Ok(kinds)
    }
}
