//! Sorts more rows than memory holds.
//!
//! Rows are computed replicate by replicate and exported cell by cell. They are sorted in runs,
//! which go to a nameless temporary file in small chunks, and the runs are then merged.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::interleave::interleave_record_batch;

use crate::schema::conform;
use crate::spill::{Extent, Spill};
use crate::{At, StoreError};

/// The bytes that are sorted at once.
const RUN_BYTES: usize = 48 << 20;
/// Merging holds one chunk of each run.
const CHUNKS_A_RUN: usize = 192;
/// A batch of output is about this many chunks.
const CHUNKS_A_BATCH: usize = 16;

/// A place in the temporary file: the rows' keys, then the rows as an Arrow stream.
struct Chunk {
    extent: Extent,
    rows: usize,
}

pub(crate) struct Sorter {
    run_bytes: usize,
    folder: PathBuf,
    spill: Spill,
    /// The columns that rows come out with.
    schema: SchemaRef,
    runs: Vec<VecDeque<Chunk>>,
    /// The next run's batches, each with the bytes of one of its rows.
    batches: Vec<(RecordBatch, usize)>,
    /// The next run's rows: a key, a batch and a row in it.
    entries: Vec<(u64, usize, usize)>,
    bytes: usize,
}

/// The chunk of a run that is being merged.
struct Head {
    batch: RecordBatch,
    keys: Vec<u64>,
    next: usize,
    row_bytes: usize,
    /// Where `batch` is among the sources of the next output, once that takes a row from it.
    source: Option<usize>,
}

impl Sorter {
    /// What does not fit in memory goes to `folder`.
    pub fn new(schema: SchemaRef, folder: &Path) -> Self {
        Self::with_run_bytes(schema, folder, RUN_BYTES)
    }

    fn with_run_bytes(schema: SchemaRef, folder: &Path, run_bytes: usize) -> Self {
        Self {
            run_bytes,
            folder: folder.to_owned(),
            spill: Spill::new(folder, run_bytes / 2),
            schema,
            runs: Vec::new(),
            batches: Vec::new(),
            entries: Vec::new(),
            bytes: 0,
        }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    /// Takes on more columns, which are null in the rows so far.
    pub fn widen(&mut self, schema: SchemaRef) {
        if schema != self.schema {
            self.batches.iter_mut().for_each(|(batch, _)| *batch = conform(batch, &schema));
            self.schema = schema;
        }
    }

    /// Adds the rows of `batch` that have a key.
    pub fn push(
        &mut self,
        batch: &RecordBatch,
        keys: impl Iterator<Item = Option<u64>>,
    ) -> Result<(), StoreError> {
        let (before, source) = (self.entries.len(), self.batches.len());
        self.entries.extend(keys.zip(0..).filter_map(|(key, row)| Some((key?, source, row))));
        if self.entries.len() > before {
            let bytes = batch.get_array_memory_size();
            self.batches.push((conform(batch, &self.schema), bytes / batch.num_rows()));
            self.bytes += bytes;
        }
        match self.bytes >= self.run_bytes {
            true => self.end_run().at("sort rows in", &self.folder),
            false => Ok(()),
        }
    }

    /// Visits the rows in batches, by ascending key. Rows of one key are in one batch.
    pub fn finish(
        mut self,
        mut visit: impl FnMut(RecordBatch, &[u64]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let folder = self.folder.clone();
        self.end_run().at("sort rows in", &folder)?;
        let heads = (0..self.runs.len()).map(|run| self.next_chunk(run));
        let mut heads: Vec<_> = heads.collect::<Result<_, _>>().at("sort rows in", &folder)?;
        let first =
            |(head, run): (&Option<Head>, usize)| Some(Reverse((head.as_ref()?.keys[0], run)));
        let mut queue: BinaryHeap<_> = heads.iter().zip(0..).filter_map(first).collect();
        let (mut sources, mut picks, mut keys, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some(Reverse((key, run))) = queue.pop() {
            let head = heads[run].as_mut().expect("a queued run has a head");
            let source = *head.source.get_or_insert_with(|| {
                sources.push(head.batch.clone());
                sources.len() - 1
            });
            picks.push((source, head.next));
            keys.push(key);
            bytes += head.row_bytes;
            head.next += 1;
            if head.next == head.keys.len() {
                heads[run] = self.next_chunk(run).at("sort rows in", &folder)?;
            }
            queue.extend(heads[run].as_ref().map(|head| Reverse((head.keys[head.next], run))));
            let full = bytes >= self.run_bytes / CHUNKS_A_RUN * CHUNKS_A_BATCH;
            if queue.peek().is_none_or(|Reverse((next, _))| full && *next != key) {
                let batch = interleave_record_batch(&sources.iter().collect::<Vec<_>>(), &picks);
                visit(batch.at("sort rows in", &folder)?, &keys)?;
                (sources, picks, keys, bytes) = Default::default();
                heads.iter_mut().flatten().for_each(|head| head.source = None);
            }
        }
        Ok(())
    }

    fn end_run(&mut self) -> Result<(), ArrowError> {
        let (batches, row_bytes): (Vec<_>, Vec<_>) = self.batches.drain(..).unzip();
        let batches: Vec<&RecordBatch> = batches.iter().collect();
        self.entries.sort_unstable();
        let (mut run, mut bytes) = (VecDeque::new(), 0);
        let ends_chunk = |&(_, source, _): &(u64, usize, usize)| {
            bytes += row_bytes[source];
            bytes >= self.run_bytes / CHUNKS_A_RUN && std::mem::take(&mut bytes) > 0
        };
        for entries in self.entries.split_inclusive(ends_chunk) {
            let picks: Vec<_> = entries.iter().map(|&(_, source, row)| (source, row)).collect();
            let batch = interleave_record_batch(&batches, &picks)?;
            let keys: Vec<u8> = entries.iter().flat_map(|(key, ..)| key.to_le_bytes()).collect();
            let mut stream = StreamWriter::try_new(keys, batch.schema_ref())?;
            stream.write(&batch)?;
            let extent = self.spill.put(&stream.into_inner()?)?;
            run.push_back(Chunk { extent, rows: entries.len() });
        }
        self.runs.push(run);
        self.entries.clear();
        self.bytes = 0;
        Ok(())
    }

    fn next_chunk(&mut self, run: usize) -> Result<Option<Head>, ArrowError> {
        let Some(Chunk { extent, rows }) = self.runs[run].pop_front() else { return Ok(None) };
        let content = self.spill.get(extent)?;
        let (keys, stream) = content.split_at(rows * size_of::<u64>());
        let keys = keys.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let batch = StreamReader::try_new(Cursor::new(stream), None)?.next().transpose()?;
        let (batch, row_bytes) = (batch.map(|it| conform(&it, &self.schema)), content.len() / rows);
        Ok(batch.map(|batch| Head { batch, keys, next: 0, row_bytes, source: None }))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::cast::AsArray;
    use arrow_array::types::UInt64Type;
    use arrow_array::{ArrayRef, UInt64Array};
    use arrow_schema::{DataType, Field, Schema};

    use super::*;

    #[test]
    fn rows_of_many_runs_come_out_sorted_with_equal_keys_together() {
        let folder = tempfile::tempdir().unwrap();
        let schema = Arc::new(Schema::new(vec![Field::new("value", DataType::UInt64, true)]));
        let mut sorter = Sorter::with_run_bytes(schema, folder.path(), 60_000);
        let values: Vec<u64> = (0..30_000).map(|it| it * 7919 % 10_007).collect();
        for values in values.chunks(1000) {
            let column: ArrayRef = Arc::new(UInt64Array::from(values.to_vec()));
            let batch = RecordBatch::try_from_iter([("value", column)]).unwrap();
            sorter.push(&batch, values.iter().map(|&it| (it % 5 > 0).then_some(it))).unwrap();
        }
        assert!(sorter.runs.len() > 2);
        let mut sorted = Vec::new();
        let visit = |batch: RecordBatch, keys: &[u64]| {
            assert_eq!(batch["value"].as_primitive::<UInt64Type>().values(), keys);
            assert_ne!(sorted.last(), keys.first());
            sorted.extend_from_slice(keys);
            Ok(())
        };
        sorter.finish(visit).unwrap();
        let mut expected: Vec<u64> = values.into_iter().filter(|it| it % 5 > 0).collect();
        expected.sort_unstable();
        assert_eq!(sorted, expected);
    }
}
