//! One Parquet file of rows: a part, or `results.parquet`, which has a part's columns and more.
//!
//! A part is called `<writer>.<checksum>.parquet`.

use std::fs::File;
use std::io::{self, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use study::snapshot::{DIGEST_KEY, METADATA_KEY};
use study::{Id, Snapshot};

use crate::draft::is_gone;
use crate::{Digest, StoreError, fingerprints, stored_schema};

const VALUES_A_BATCH: i64 = 200_000;

/// A file of the store whose content is not what was written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} is damaged ({cause})", path.display())]
pub struct Damage {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

/// Why a file's rows were not all read.
pub(crate) enum Fault {
    /// Another process has removed it, so its rows are in a newer file.
    Gone,
    Damaged(Damage),
    Fatal(StoreError),
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Fatal(error)
    }
}

/// An open file of rows.
pub(crate) struct Part {
    pub path: PathBuf,
    pub file: File,
    metadata: ArrowReaderMetadata,
}

impl Part {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let file = File::open(path).map_err(|cause| system_fault(path, cause))?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let metadata = decode(path, &file, || ArrowReaderMetadata::load(&file, options))?;
        let columns = metadata.schema();
        let schema = stored_schema();
        let lacking = schema.fields().iter().find(|field| {
            !columns
                .field_with_name(field.name())
                .is_ok_and(|it| it.data_type() == field.data_type())
        });
        match lacking {
            Some(field) => Err(damaged(path, format!("it has no column `{}`", field.name()))),
            None => Ok(Self { path: path.to_owned(), file, metadata }),
        }
    }

    /// The study of an exported file.
    pub fn snapshot(&self) -> Option<Snapshot> {
        Snapshot::from_json(self.note(METADATA_KEY)?).ok()
    }

    fn note(&self, key: &str) -> Option<&str> {
        let notes = self.metadata.metadata().file_metadata().key_value_metadata()?;
        notes.iter().find(|note| note.key == key)?.value.as_deref()
    }

    /// Reads it whole, and compares it with the checksum in its name or the digest inside it.
    pub fn check(&self) -> Result<(), Fault> {
        let intact = match name_of(&self.path) {
            Some((_, expected)) => self.checksum()? == expected,
            None => {
                let mut digest = Digest::default();
                self.rows(|batch| {
                    digest.extend(fingerprints(&batch));
                    Ok(())
                })?;
                self.note(DIGEST_KEY) == Some(&digest.to_string())
            }
        };
        intact.then_some(()).ok_or_else(|| damaged(&self.path, "its checksum does not match"))
    }

    pub fn checksum(&self) -> Result<Id, Fault> {
        checksum(&self.file).map_err(|cause| system_fault(&self.path, cause))
    }

    /// Visits its rows, in the stored schema.
    pub fn rows(
        &self,
        mut visit: impl FnMut(RecordBatch) -> Result<(), StoreError>,
    ) -> Result<(), Fault> {
        let schema = stored_schema();
        let names: Vec<&str> = schema.fields().iter().map(|field| field.name().as_str()).collect();
        self.columns(&names, |batch| {
            let columns = names.iter().map(|name| batch[*name].clone()).collect();
            visit(RecordBatch::try_new(stored_schema(), columns).expect("checked on opening"))
        })
    }

    /// Visits some columns of the stored schema.
    pub fn columns(
        &self,
        names: &[&str],
        mut visit: impl FnMut(RecordBatch) -> Result<(), StoreError>,
    ) -> Result<(), Fault> {
        let roots = names.iter().filter_map(|name| self.metadata.schema().index_of(name).ok());
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), roots);
        // A row of wide data holds thousands of values, so batches are sized by values.
        let widths = self.metadata.metadata().row_groups().iter().map(|group| {
            let leaves =
                group.columns().iter().enumerate().filter(|(at, _)| mask.leaf_included(*at));
            leaves.map(|(_, leaf)| leaf.num_values()).sum::<i64>() / group.num_rows().max(1)
        });
        let batch_rows = (VALUES_A_BATCH / widths.max().unwrap_or(1).max(4)).clamp(1, 8192);
        let file = self.file.try_clone().map_err(|cause| system_fault(&self.path, cause))?;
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
) -> Result<T, Fault> {
    let cause = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is not valid Parquet".to_owned(),
    };
    // A disk or network that fails to deliver the bytes says nothing about the bytes.
    Err(checksum(file).map_or_else(|cause| system_fault(path, cause), |_| damaged(path, cause)))
}

fn damaged(path: &Path, cause: impl Into<String>) -> Fault {
    Fault::Damaged(Damage { path: path.to_owned(), cause: cause.into() })
}

fn system_fault(path: &Path, cause: io::Error) -> Fault {
    match is_gone(&cause) {
        true => Fault::Gone,
        false => Fault::Fatal(StoreError::Io { action: "read", path: path.to_owned(), cause }),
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
