//! The predictions of a study's rows: checking that they are all there, and exporting them.
//!
//! They stay in the parts. Everywhere else a row has only their hash, by which they are found here.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type};
use arrow_array::{Array, RecordBatch, StructArray};
use parquet::arrow::ArrowWriter;
use study::row::{PREDICTIONS, PREDICTIONS_HASH};
use study::{Id, Prediction, Slot};

use crate::csv::CsvWriter;
use crate::draft::folder_of;
use crate::error::stopped_if;
use crate::export::export_properties;
use crate::gather::{Reading, Sorted};
use crate::keys::{Locator, key_schema};
use crate::spill::Spill;
use crate::stored::{counts, prediction_columns, predictions_hash, structure};
use crate::{At, Format, Gathered, Labeller, OutputFile, Rows, Store, StoreError, stored_batch};

/// Past this, predictions wait on disk to be written in order.
const BYTES_IN_MEMORY: usize = 24 << 20;
/// Each prediction gets its row's labels, so a large row is written in pieces.
const PREDICTIONS_A_BATCH: usize = 1 << 15;

/// What exporting predictions came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictionCounts {
    /// The predictions that were written.
    pub written: usize,
    /// The finished rows whose predictions are in no intact part.
    pub rows_lost: usize,
}

impl Store {
    /// Writes one line to `path` for each prediction of the study's finished rows, in their order.
    pub fn export_predictions(
        &self,
        path: &Path,
        format: Format,
        stop: &AtomicBool,
    ) -> Result<(Gathered, PredictionCounts), StoreError> {
        if !self.snapshot.has_predictions() {
            return Err(StoreError::NoPredictions(self.directory.clone()));
        }
        let mut file = OutputFile::create(path)?;
        let reading =
            Reading { scratch: folder_of(path), thorough: false, wanted: &|_| true, stop };
        let (rows, labeller) = (self.sort(reading)?, Labeller::new(&self.snapshot));
        let schema =
            labelled(&labeller, Slot { scenario: 0, pipeline: 0, replicate: 0 }, &[]).schema();
        let exported = match format {
            Format::Csv => {
                let mut out = CsvWriter::new(&mut file.draft, &schema).at("write", path)?;
                let write = |batch| out.write(&batch).at("write", path);
                let exported = self.predictions_in_order(rows, reading, &labeller, write)?;
                out.finish().at("write", path).map(|()| exported)?
            }
            Format::Parquet => {
                let out = ArrowWriter::try_new(&mut file.draft, schema, Some(export_properties()));
                let mut out = out.at("write", path)?;
                let write = |batch| out.write(&batch).at("write", path);
                let exported = self.predictions_in_order(rows, reading, &labeller, write)?;
                out.close().at("write", path).map(|_| exported)?
            }
        };
        file.commit().map(|()| exported)
    }

    /// The number of finished rows for which no intact part holds predictions with the row's hash.
    pub fn rows_with_lost_predictions(&self) -> Result<usize, StoreError> {
        if !self.snapshot.has_predictions() {
            return Ok(0);
        }
        let mut wanted = HashSet::new();
        self.read(|_| true, |rows| wanted.extend(hashes(rows)))?;
        self.each_rows_predictions(|slot, encoded| {
            wanted.remove(&(slot, predictions_hash(encoded)));
            Ok(())
        })?;
        Ok(wanted.len())
    }

    fn predictions_in_order(
        &self,
        rows: Sorted,
        Reading { scratch, stop, .. }: Reading,
        labeller: &Labeller,
        mut write: impl FnMut(RecordBatch) -> Result<(), StoreError>,
    ) -> Result<(Gathered, PredictionCounts), StoreError> {
        let (mut spill, mut places) = (Spill::new(scratch, BYTES_IN_MEMORY), HashMap::new());
        self.each_rows_predictions(|slot, encoded| {
            let extent = spill.put(encoded).at("sort predictions in", scratch)?;
            places.insert((slot, predictions_hash(encoded)), extent);
            stopped_if(stop)
        })?;
        let mut counts = PredictionCounts::default();
        let gathered = rows.gather(|rows| {
            for (slot, hash) in hashes(rows) {
                let Some(extent) = places.remove(&(slot, hash)) else {
                    counts.rows_lost += 1;
                    continue;
                };
                let encoded = spill.get(extent).at("sort predictions in", scratch)?;
                let predictions = Prediction::decode(&encoded).expect("they were encoded above");
                counts.written += predictions.len();
                for piece in predictions.chunks(PREDICTIONS_A_BATCH) {
                    stopped_if(stop)?;
                    write(labelled(labeller, slot, piece))?;
                }
            }
            Ok(())
        })?;
        Ok((gathered, counts))
    }

    /// Visits the encoded predictions of each copy of each row that has any. Damage is left for
    /// the reading of the rows to report.
    fn each_rows_predictions(
        &self,
        mut visit: impl FnMut(Slot, &[u8]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let stored = stored_batch(&self.snapshot, &[]);
        let columns = key_schema(Some((PREDICTIONS, stored[PREDICTIONS].data_type().clone())));
        let locator = Locator::new(&self.snapshot);
        let mut visit_batch = |batch: RecordBatch| {
            for (row, own) in locator.locate(&batch).zip(batch[PREDICTIONS].as_list::<i32>().iter())
            {
                if let Some(((slot, _), own)) = row.zip(own) {
                    visit(slot, &Prediction::encode(&from_columns(own.as_struct())))?;
                }
            }
            Ok(())
        };
        self.each_part(&mut Vec::new(), |part| part.read(&columns, |_| true, &mut visit_batch))
    }
}

/// The rows that have predictions, with the hash of those.
fn hashes(rows: &Rows) -> impl Iterator<Item = (Slot, Id)> {
    let hashes = rows.slots.iter().zip(rows.batch[PREDICTIONS_HASH].as_string::<i32>());
    hashes.filter_map(|(&slot, hash)| Some((slot, hash?.parse().ok()?)))
}

/// The inverse of [`prediction_columns`].
fn from_columns(columns: &StructArray) -> Vec<Prediction> {
    let [split, row, label, predicted] = ["split", "row", "label", "predicted"]
        .map(|name| columns[name].as_primitive::<Int32Type>());
    let score = columns["score"].as_primitive::<Float64Type>();
    let prediction = |at| Prediction {
        split: split.value(at) as u16,
        row: row.value(at) as u32,
        label: label.value(at) != 0,
        predicted: predicted.value(at) != 0,
        score: score.value(at),
    };
    (0..columns.len()).map(prediction).collect()
}

/// Predictions of the row at `slot`, each with that row's labels.
fn labelled(labeller: &Labeller, slot: Slot, predictions: &[Prediction]) -> RecordBatch {
    let slots = vec![slot; predictions.len()];
    let mut own = vec![("replicate", counts(slots.iter().map(|slot| slot.replicate)))];
    own.extend(prediction_columns(predictions.iter()));
    // A parameter of a user's generator may be called `split` or `score`, say.
    let labels = labeller.label_columns(&slots).into_iter().map(|(name, values)| {
        let is_taken = own.iter().any(|(taken, _)| *taken == name);
        (if is_taken { format!("data.{name}") } else { name.to_owned() }, values)
    });
    let values = own.iter().map(|(name, values)| (name.to_string(), Arc::clone(values)));
    let optimistic = (study::row::OPTIMISTIC.to_owned(), labeller.optimistic(&slots));
    structure(labels.chain(values).chain([optimistic]).collect()).into()
}
