//! The finished rows as one labelled file.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use crate::csv::CsvWriter;
use crate::draft::folder_of;
use crate::gather::Reading;
use crate::part::{CHECKSUM_KEY, DIGEST_KEY, STUDY_KEY};
use crate::parts::{ROW_GROUP_BYTES, visit_file};
use crate::{At, Draft, Gathered, Labeller, OutputFile, Store, StoreError, guard, seal};

/// A kind of exported file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// As `results.parquet`.
    Parquet,
    /// With lists as JSON text.
    Csv,
}

pub(crate) fn export_properties() -> WriterProperties {
    // Snappy is the one codec that every build of every reader has.
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    properties.set_max_row_group_bytes(Some(ROW_GROUP_BYTES)).build()
}

impl Store {
    /// Writes the study's finished rows to `path`, which appears only when it is whole. It replaces
    /// an earlier Parquet export only if the directory holds all of that file's rows.
    pub fn export(
        &self,
        path: &Path,
        format: Format,
        stop: &AtomicBool,
    ) -> Result<Gathered, StoreError> {
        guard::check_output(path, |earlier| self.holds_rows_of(earlier))?;
        let mut file = OutputFile::unchecked(path)?;
        let gathered = self.write_rows(&mut file.draft, path, format, stop)?;
        file.commit().map(|()| gathered)
    }

    fn holds_rows_of(&self, export: &Path) -> Result<bool, StoreError> {
        let is_own = export.canonicalize().ok() == self.results_path().canonicalize().ok();
        let mut holds = false;
        visit_file(export, &mut Vec::new(), |file| {
            holds = !is_own && self.repeats(file, true)?;
            Ok(())
        })?;
        Ok(holds)
    }

    /// Fills `draft`, which is to become `path`.
    pub(crate) fn write_rows(
        &self,
        draft: &mut Draft,
        path: &Path,
        format: Format,
        stop: &AtomicBool,
    ) -> Result<Gathered, StoreError> {
        let reading =
            Reading { scratch: folder_of(path), thorough: false, wanted: &|_| true, stop };
        let (rows, labeller) = (self.sort(reading)?, Labeller::new(&self.snapshot));
        let schema = labeller.schema(rows.schema());
        match format {
            Format::Csv => {
                let mut out = CsvWriter::new(draft, &schema).at("write", path)?;
                let gathered = rows.gather(|rows| {
                    out.write(&labeller.label(&rows.batch, &rows.slots)).at("write", path)
                })?;
                out.finish().at("write", path).map(|()| gathered)
            }
            Format::Parquet => {
                let out = ArrowWriter::try_new(&mut *draft, schema, Some(export_properties()));
                let mut out = out.at("write", path)?;
                let gathered = rows.gather(|rows| {
                    out.write(&labeller.label(&rows.batch, &rows.slots)).at("write", path)
                })?;
                for (key, value) in [
                    (STUDY_KEY, self.snapshot.to_json()),
                    (DIGEST_KEY, gathered.digest.to_string()),
                    (CHECKSUM_KEY, seal::BLANK.to_owned()),
                ] {
                    out.append_key_value_metadata(KeyValue::new(key.to_owned(), value));
                }
                out.close().at("write", path)?;
                draft.seal().at("write", path).map(|()| gathered)
            }
        }
    }
}
