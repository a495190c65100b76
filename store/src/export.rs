//! The finished rows as one labelled file.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use study::snapshot::{DIGEST_KEY, METADATA_KEY};

use crate::csv::CsvWriter;
use crate::draft::folder_of;
use crate::gather::Reading;
use crate::parts::ROW_GROUP_BYTES;
use crate::{At, Draft, Gathered, Labeller, PARTS, Store, StoreError};

/// A kind of exported file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// As `results.parquet`.
    Parquet,
    /// With lists as JSON text.
    Csv,
}

impl Store {
    /// Writes the study's finished rows to `path`, which appears only when it is whole.
    pub fn export(
        &self,
        path: &Path,
        format: Format,
        stop: &AtomicBool,
    ) -> Result<Gathered, StoreError> {
        let folder = folder_of(path).canonicalize().at("write", path)?;
        let own = self.directory.canonicalize().at("read", &self.directory)?;
        if folder == own.join(PARTS) || folder == own && path.ends_with(crate::RESULTS) {
            return Err(StoreError::Reserved(path.to_owned()));
        }
        let (draft, gathered) = self.draft_export(path, format, stop)?;
        draft.commit(path).map(|()| gathered)
    }

    pub(crate) fn draft_export(
        &self,
        path: &Path,
        format: Format,
        stop: &AtomicBool,
    ) -> Result<(Draft, Gathered), StoreError> {
        let (mut draft, labeller) = (Draft::beside(path)?, Labeller::new(&self.snapshot));
        let reading =
            Reading { scratch: folder_of(path), thorough: false, wanted: &|_| true, stop };
        let gathered = match format {
            Format::Csv => {
                let mut out = CsvWriter::new(&mut draft, &labeller.schema()).at("write", path)?;
                let gathered = self.gather(reading, |rows| {
                    out.write(&labeller.label(&rows.batch, &rows.slots)).at("write", path)
                })?;
                out.finish().at("write", path).map(|()| gathered)?
            }
            Format::Parquet => {
                // Snappy is the one codec that every build of every reader has.
                let properties = WriterProperties::builder()
                    .set_compression(Compression::SNAPPY)
                    .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
                let out =
                    ArrowWriter::try_new(&mut draft, labeller.schema(), Some(properties.build()));
                let mut out = out.at("write", path)?;
                let gathered = self.gather(reading, |rows| {
                    out.write(&labeller.label(&rows.batch, &rows.slots)).at("write", path)
                })?;
                let (snapshot, digest) = (self.snapshot.to_json(), gathered.digest.to_string());
                out.append_key_value_metadata(KeyValue::new(METADATA_KEY.to_owned(), snapshot));
                out.append_key_value_metadata(KeyValue::new(DIGEST_KEY.to_owned(), digest));
                out.close().at("write", path).map(|_| gathered)?
            }
        };
        Ok((draft, gathered))
    }
}
