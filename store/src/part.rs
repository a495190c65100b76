//! One Parquet file of rows: a part, or an exported file, which has a part's columns and labels.
//! Every reader of results goes through here.
//!
//! A part is called `<writer>.<checksum>.parquet`. An exported file has its checksum inside.

use std::fs::File;
use std::io::{self, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::file::metadata::KeyValue;
use study::snapshot::SnapshotError;
use study::{Id, Snapshot};

use crate::draft::is_gone;
use crate::error::{Damage, StoreError};
use crate::keys::{KEY_COLUMNS, Locator, key_schema};
use crate::ledger::Ledger;
use crate::schema::{conform, union, without_labels};
use crate::{Digest, Labeller, fingerprints, seal, stored_batch};

/// The key of the snapshot in an exported file's metadata.
pub(crate) const STUDY_KEY: &str = "skewlab.study";
/// The key of the digest of its rows.
pub(crate) const DIGEST_KEY: &str = "skewlab.digest";
/// The key of the checksum of its bytes.
pub(crate) const CHECKSUM_KEY: &str = "skewlab.checksum";

const VALUES_A_BATCH: i64 = 200_000;

/// Why a file's rows were not all read.
pub(crate) enum ReadError {
    /// Another process has removed it, so its rows are in a newer file.
    Gone,
    Damaged(Damage),
    Fatal(StoreError),
}

impl From<StoreError> for ReadError {
    fn from(error: StoreError) -> Self {
        Self::Fatal(error)
    }
}

/// What a file adds to a ledger.
#[derive(Default)]
pub(crate) struct Contribution {
    pub has_news: bool,
    pub has_unwanted: bool,
}

/// An open file of rows.
pub(crate) struct Part {
    pub path: PathBuf,
    pub file: File,
    metadata: ArrowReaderMetadata,
}

impl Part {
    /// Opens it, and checks all its bytes.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let part = Self::open_unchecked(path)?;
        let intact = match (name_of(path), part.note(CHECKSUM_KEY)) {
            (Some((_, expected)), _) => part.checksum()? == expected,
            (None, Some(checksum)) => {
                seal::is_intact(&part.file, checksum).map_err(|cause| system_error(path, cause))?
            }
            (None, None) => part.is_intact_without_checksum()?,
        };
        if !intact {
            return Err(damaged(path, "its checksum does not match"));
        }
        match part.has_keys() {
            true => Ok(part),
            false => Err(damaged(path, "its rows have no keys")),
        }
    }

    /// Reads its footer alone, for a look at what kind of file it is.
    pub fn open_unchecked(path: &Path) -> Result<Self, ReadError> {
        let file = File::open(path).map_err(|cause| system_error(path, cause))?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let metadata = decode(path, &file, || ArrowReaderMetadata::load(&file, options))?;
        Ok(Self { path: path.to_owned(), file, metadata })
    }

    /// The study of an exported file.
    pub fn snapshot(&self) -> Option<Snapshot> {
        self.parse_snapshot()?.ok()
    }

    pub fn parse_snapshot(&self) -> Option<Result<Snapshot, SnapshotError>> {
        self.note(STUDY_KEY).map(Snapshot::from_json)
    }

    /// Whether it is an exported file, intact or not.
    pub fn is_export(&self) -> bool {
        self.notes().iter().any(|note| note.key.starts_with("skewlab."))
    }

    /// Whether some other program wrote it, as far as a file that may be damaged can tell.
    pub fn is_foreign(&self) -> bool {
        let writer = self.metadata.metadata().file_metadata().created_by();
        !self.is_export() && writer.is_some_and(|name| !name.starts_with("parquet-rs"))
    }

    pub fn note(&self, key: &str) -> Option<&str> {
        self.notes().iter().find(|note| note.key == key)?.value.as_deref()
    }

    fn notes(&self) -> &[KeyValue] {
        self.metadata.metadata().file_metadata().key_value_metadata().map_or(&[], Vec::as_slice)
    }

    fn has_keys(&self) -> bool {
        let stored = self.schema();
        KEY_COLUMNS.iter().all(|name| stored.index_of(name).is_ok())
    }

    /// Release 0.1.0 wrote no checksum. Its files are checked by the digest of their values, and
    /// by whether their labels and ids follow from their study.
    fn is_intact_without_checksum(&self) -> Result<bool, ReadError> {
        let usual = [ARROW_SCHEMA_META_KEY, STUDY_KEY, DIGEST_KEY];
        let has_usual_notes = self.notes().iter().all(|note| usual.contains(&note.key.as_str()));
        let Some(snapshot) = self.snapshot().filter(Snapshot::has_matching_ids) else {
            return Ok(false);
        };
        let schema = union(&stored_batch(&snapshot, &[]).schema(), &self.schema());
        let (Ok(schema), true) = (schema, has_usual_notes && self.has_keys()) else {
            return Ok(false);
        };
        // pandas goes by the copy of the schema that Arrow keeps among the notes.
        let footer = Arc::clone(self.metadata.metadata());
        let copy = || ArrowReaderMetadata::try_new(footer, ArrowReaderOptions::new());
        if decode(&self.path, &self.file, copy)?.schema().fields()
            != self.metadata.schema().fields()
        {
            return Ok(false);
        }
        let (locator, labeller) = (Locator::new(&snapshot), Labeller::new(&snapshot));
        let (mut digest, mut intact) = (Digest::default(), true);
        self.batches(ProjectionMask::all(), |batch| {
            let stored = conform(&batch, &schema);
            digest.extend(fingerprints(&stored));
            let slots: Option<Vec<_>> = locator.locate(&stored).map(|row| Some(row?.0)).collect();
            intact &= slots.is_some_and(|slots| labeller.agrees_with(&batch, &slots));
            Ok(())
        })?;
        Ok(intact && self.note(DIGEST_KEY) == Some(&digest.to_string()))
    }

    pub fn checksum(&self) -> Result<Id, ReadError> {
        checksum(&self.file).map_err(|cause| system_error(&self.path, cause))
    }

    /// The stored columns that it was written with.
    pub fn schema(&self) -> SchemaRef {
        without_labels(self.metadata.schema())
    }

    /// The columns of `known`, and then those that only this file has.
    pub fn widen(&self, known: &Schema) -> Result<SchemaRef, StoreError> {
        union(known, &self.schema())
            .map_err(|column| StoreError::ColumnType { path: self.path.clone(), column })
    }

    /// Visits its rows, in the columns of `schema`. It decodes those that `wanted` accepts by their
    /// path of names; the others are null, as are those that it lacks.
    pub fn read(
        &self,
        schema: &SchemaRef,
        wanted: impl Fn(&[String]) -> bool,
        mut visit: impl FnMut(RecordBatch) -> Result<(), StoreError>,
    ) -> Result<(), ReadError> {
        self.widen(schema)?;
        let leaves = self.metadata.parquet_schema();
        let decoded = (0..leaves.num_columns()).filter(|&leaf| {
            let column = leaves.column(leaf);
            let path = column.path().parts();
            schema.index_of(&path[0]).is_ok() && wanted(path)
        });
        self.batches(ProjectionMask::leaves(leaves, decoded), |it| visit(conform(&it, schema)))
    }

    /// Notes its rows in `ledger`.
    pub fn record(
        &self,
        locator: &Locator,
        ledger: &mut Ledger,
    ) -> Result<Contribution, ReadError> {
        let mut contribution = Contribution::default();
        self.read(
            &key_schema(None),
            |_| true,
            |batch| {
                for row in locator.locate(&batch) {
                    match row.filter(|&(slot, _)| ledger.wants(slot)) {
                        Some((slot, failed)) => {
                            contribution.has_news |= ledger.record(slot, failed)
                        }
                        None => contribution.has_unwanted = true,
                    }
                }
                Ok(())
            },
        )?;
        Ok(contribution)
    }

    fn batches(
        &self,
        mask: ProjectionMask,
        mut visit: impl FnMut(RecordBatch) -> Result<(), StoreError>,
    ) -> Result<(), ReadError> {
        // A row of wide data holds thousands of values, so batches are sized by values.
        let widths = self.metadata.metadata().row_groups().iter().map(|group| {
            let leaves =
                group.columns().iter().enumerate().filter(|(at, _)| mask.leaf_included(*at));
            let values = leaves.map(|(_, leaf)| leaf.num_values()).fold(0, i64::saturating_add);
            values / group.num_rows().max(1)
        });
        let batch_rows = (VALUES_A_BATCH / widths.max().unwrap_or(1).max(4)).clamp(1, 8192);
        let file = self.file.try_clone().map_err(|cause| system_error(&self.path, cause))?;
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.metadata.clone());
        let builder = builder.with_projection(mask).with_batch_size(batch_rows as usize);
        let mut reader = decode(&self.path, &self.file, || builder.build())?;
        while let Some(batch) = decode(&self.path, &self.file, || reader.next().transpose())? {
            visit(batch)?;
        }
        Ok(())
    }
}

/// Runs a step of the Parquet reader, which may also panic on damaged bytes.
fn decode<T, E: ToString>(
    path: &Path,
    file: &File,
    step: impl FnOnce() -> Result<T, E>,
) -> Result<T, ReadError> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is not valid Parquet".to_owned(),
    };
    // A disk or network that fails to deliver the bytes says nothing about the bytes.
    Err(checksum(file).map_or_else(|cause| system_error(path, cause), |_| damaged(path, cause)))
}

fn damaged(path: &Path, cause: impl Into<String>) -> ReadError {
    ReadError::Damaged(Damage { path: path.to_owned(), cause: cause.into() })
}

fn system_error(path: &Path, cause: io::Error) -> ReadError {
    match is_gone(&cause) {
        true => ReadError::Gone,
        false => ReadError::Fatal(StoreError::Io { action: "read", path: path.to_owned(), cause }),
    }
}

pub(crate) fn checksum(mut file: &File) -> io::Result<Id> {
    file.rewind()?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().into())
}

/// The writer and the checksum in a part's name.
pub(crate) fn name_of(path: &Path) -> Option<(&str, Id)> {
    let (writer, checksum) =
        path.file_name()?.to_str()?.strip_suffix(".parquet")?.split_once('.')?;
    Some((writer, checksum.parse().ok()?))
}
