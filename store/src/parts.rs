//! The folder of parts: visiting it while others change it, and adding to it.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use study::Id;

use crate::draft::list;
use crate::layout::PARTS;
use crate::part::{Part, ReadError, name_of};
use crate::{At, Damage, Draft, Store, StoreError};

/// A Parquet writer holds a whole row group in memory.
pub(crate) const ROW_GROUP_BYTES: usize = 16 << 20;

impl Store {
    pub(crate) fn part_paths(&self) -> Result<Vec<PathBuf>, StoreError> {
        let mut paths = list(&self.directory.join(PARTS))?;
        paths.retain(|path| name_of(path).is_some());
        Ok(paths)
    }

    pub(crate) fn part_path(&self, writer: &str, checksum: Id) -> PathBuf {
        self.directory.join(PARTS).join(format!("{writer}.{checksum}.parquet"))
    }

    /// Visits parts that together hold every row that was stored before the call. A row may come
    /// more than once.
    pub(crate) fn each_part(
        &self,
        damaged: &mut Vec<Damage>,
        mut visit: impl FnMut(&Part) -> Result<(), ReadError>,
    ) -> Result<(), StoreError> {
        let (mut seen, mut calm_listings) = (BTreeSet::new(), 0);
        // One listing can miss both a part that is being replaced and its replacement.
        while calm_listings < 2 {
            calm_listings += 1;
            for path in self.part_paths()? {
                if seen.insert(path.clone()) && !visit_file(&path, damaged, &mut visit)? {
                    calm_listings = 0;
                }
            }
        }
        Ok(())
    }
}

/// Visits one file if it is intact, and otherwise notes the damage. False if the file is gone.
pub(crate) fn visit_file(
    path: &Path,
    damaged: &mut Vec<Damage>,
    visit: impl FnOnce(&Part) -> Result<(), ReadError>,
) -> Result<bool, StoreError> {
    match Part::open(path).and_then(|part| visit(&part)) {
        Ok(()) => {}
        Err(ReadError::Damaged(damage)) => damaged.push(damage),
        Err(ReadError::Gone) => return Ok(false),
        Err(ReadError::Fatal(error)) => return Err(error),
    }
    Ok(true)
}

struct Hashing {
    draft: Draft,
    hasher: blake3::Hasher,
}

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes).inspect(|&count| _ = self.hasher.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

/// A part that is being written.
pub(crate) struct NewPart<'a> {
    store: &'a Store,
    folder: PathBuf,
    out: ArrowWriter<Hashing>,
}

impl<'a> NewPart<'a> {
    pub fn new(store: &'a Store, schema: SchemaRef) -> Result<Self, StoreError> {
        let folder = store.folder(PARTS)?;
        let draft = Draft::beside(&folder.join("a new part"))?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::None)
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
        let hashing = Hashing { draft, hasher: blake3::Hasher::new() };
        let out = ArrowWriter::try_new(hashing, schema, Some(properties.build()));
        Ok(Self { store, out: out.at("save rows in", &folder)?, folder })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), StoreError> {
        self.out.write(batch).at("save rows in", &self.folder)
    }

    /// Gives its path and its size in bytes.
    pub fn commit(self, writer: &str) -> Result<(PathBuf, u64), StoreError> {
        let Hashing { draft, hasher } = self.out.into_inner().at("save rows in", &self.folder)?;
        let path = self.store.part_path(writer, hasher.finalize().into());
        draft.commit(&path).map(|()| (path, hasher.count()))
    }
}
