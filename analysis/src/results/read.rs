//! From an exported Parquet file to [`Results`]. Only the columns that are wanted are decoded.

use std::error::Error;
use std::fs::File;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, ListArray, RecordBatch, StringArray, StructArray,
};
use foldhash::HashMap;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use study::row::OK;
use study::snapshot::{DIGEST_KEY, METADATA_KEY};
use study::{Id, MAX_CELLS, Snapshot};

use super::factor::Factor;
use super::{Cell, Results, Rows, Shared, data_set, data_sets};
use crate::Metric;

const ALWAYS: [&str; 5] = ["scenario_id", "pipeline_id", "replicate", "status", "message"];
const BATCH_ROWS: usize = 4096;

type Fault = Box<dyn Error + Send + Sync>;

/// What to read, besides each row's place and status.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// No other metric may be asked of the results.
    pub metrics: Vec<Metric>,
    /// Each split's metrics on real data, which corrected tests need.
    pub folds: bool,
    /// The chosen features and the curves.
    pub selections: bool,
}

impl Results {
    /// Reads `results.parquet`, or a file that `export` wrote.
    pub fn read(file: File, wanted: &Wanted) -> Result<Self, Fault> {
        // The Parquet reader may panic on damaged bytes.
        catch_unwind(|| Self::decode(file, wanted)).unwrap_or_else(|_| Err("it is damaged".into()))
    }

    fn decode(file: File, wanted: &Wanted) -> Result<Self, Fault> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)?;
        let metadata = builder.metadata().file_metadata().key_value_metadata();
        let entry = |key| metadata?.iter().find(|entry| entry.key == key)?.value.clone();
        let snapshot =
            entry(METADATA_KEY).ok_or("it does not hold a study, as skewlab's own files do")?;
        let mut reader = Reader::new(Snapshot::from_json(&snapshot)?, wanted)?;
        let digest = entry(DIGEST_KEY);

        let schema = builder.parquet_schema();
        let leaves =
            (0..schema.num_columns()).filter(|&it| reader.needs(schema.column(it).path().parts()));
        let mask = ProjectionMask::leaves(schema, leaves);
        for batch in builder.with_projection(mask).with_batch_size(BATCH_ROWS).build()? {
            reader.take(&batch?)?;
        }
        Ok(reader.finish(digest))
    }
}

/// Gathers results from batches of rows, which come in the order of an export.
pub struct Reader {
    snapshot: Snapshot,
    wanted: Wanted,
    rows: Vec<Rows>,
    scenarios: HashMap<String, usize>,
    pipelines: HashMap<String, usize>,
}

impl Reader {
    /// For the rows of this study.
    pub fn new(snapshot: Snapshot, wanted: &Wanted) -> Result<Self, Fault> {
        let cells = snapshot.scenarios.len().saturating_mul(snapshot.pipelines.len());
        if !(1..=MAX_CELLS).contains(&cells) {
            return Err(format!("it has {cells} cells, and analysis takes 1 to {MAX_CELLS}").into());
        }
        let positions = |ids: Vec<Id>| ids.iter().map(Id::to_string).zip(0..).collect();
        let has_files = snapshot.scenarios.iter().any(|it| data_set(it).is_some());
        let mut wanted = Wanted { folds: wanted.folds && has_files, ..wanted.clone() };
        if let Some(precision) = &snapshot.precision {
            wanted.metrics.push(precision.metric.parse()?);
        }
        Ok(Self {
            wanted,
            rows: vec![Rows::default(); cells],
            scenarios: positions(snapshot.scenarios.iter().map(|it| it.id).collect()),
            pipelines: positions(snapshot.pipelines.iter().map(|it| it.id).collect()),
            snapshot,
        })
    }

    fn needs(&self, path: &[String]) -> bool {
        let is_metric = |name: &str| self.wanted.metrics.iter().any(|it| it.name() == name);
        match (path[0].as_str(), path[path.len() - 1].as_str()) {
            ("selected" | "curve", _) => self.wanted.selections,
            ("folds", leaf) => {
                self.wanted.folds && (matches!(leaf, "n_train" | "n_test") || is_metric(leaf))
            }
            (name, _) => ALWAYS.contains(&name) || is_metric(name),
        }
    }

    /// Takes in rows, exported or as stored.
    pub fn take(&mut self, batch: &RecordBatch) -> Result<(), Fault> {
        let batch = &StructArray::from(batch.clone());
        let runs = self.runs(batch)?;
        self.take_keys(batch, &runs)?;
        for (position, metric) in self.wanted.metrics.iter().enumerate() {
            let values = column::<Float64Array>(batch, metric.name())?;
            for (cell, run) in &runs {
                let lists = &mut self.rows[*cell].values;
                lists.resize(self.wanted.metrics.len(), Vec::new());
                lists[position].extend(run.clone().map(|row| number(values, row)));
            }
        }
        if self.wanted.folds {
            self.take_folds(column(batch, "folds")?, &runs)?;
        }
        if self.wanted.selections {
            self.take_selected(column(batch, "selected")?, &runs)?;
            self.take_curves(column(batch, "curve")?, &runs)?;
        }
        Ok(())
    }

    /// The stretches of rows that belong to one cell.
    fn runs(&self, batch: &StructArray) -> Result<Vec<(usize, Range<usize>)>, Fault> {
        let scenarios = column::<StringArray>(batch, "scenario_id")?;
        let pipelines = column::<StringArray>(batch, "pipeline_id")?;
        let ids = |row| (scenarios.value(row), pipelines.value(row));
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        for row in 0..batch.len() {
            match runs.last_mut() {
                Some((_, run)) if ids(run.start) == ids(row) => run.end += 1,
                _ => {
                    let cell = self.scenarios.get(ids(row).0).zip(self.pipelines.get(ids(row).1));
                    let (scenario, pipeline) = cell.ok_or("it has rows of another study")?;
                    runs.push((scenario * self.pipelines.len() + pipeline, row..row + 1));
                }
            }
        }
        Ok(runs)
    }

    fn take_keys(&mut self, batch: &StructArray, runs: &Runs) -> Result<(), Fault> {
        let replicates = column::<Int64Array>(batch, "replicate")?;
        let statuses = column::<StringArray>(batch, "status")?;
        let messages = column::<StringArray>(batch, "message")?;
        for (cell, row) in each_row(runs) {
            let (rows, replicate) = (&mut self.rows[cell], replicates.value(row));
            let next = rows.replicates.last().map_or(0, |&last| i64::from(last) + 1);
            if !(next..self.snapshot.replicates as i64).contains(&replicate) {
                return Err("its rows are doubled or out of order; export them again".into());
            }
            rows.replicates.push(replicate as u32);
            let (count, example) = match statuses.value(row) == OK {
                true if messages.is_null(row) => continue,
                true => (&mut rows.fallbacks, &mut rows.fallback),
                false => (&mut rows.failed, &mut rows.failure),
            };
            *count += 1;
            example.get_or_insert_with(|| messages.value(row).to_owned());
        }
        Ok(())
    }

    fn take_folds(&mut self, lists: &ListArray, runs: &Runs) -> Result<(), Fault> {
        let folds = typed::<StructArray>(lists.values(), "folds")?;
        let sizes = [column::<Int64Array>(folds, "n_train")?, column(folds, "n_test")?];
        let metrics = self.wanted.metrics.iter().map(|metric| {
            folds.column_by_name(metric.name()).and_then(|values| values.as_primitive_opt())
        });
        let metrics: Vec<Option<&Float64Array>> = metrics.collect();
        let count = self.snapshot.splits();
        for (cell, row) in each_row(runs) {
            if data_set(&self.snapshot.scenarios[cell / self.pipelines.len()]).is_none() {
                continue;
            }
            let (rows, own) = (&mut self.rows[cell], items(lists, row));
            rows.folds.resize(metrics.len(), Vec::new());
            for (kept, values) in rows.folds.iter_mut().zip(&metrics) {
                let Some(values) = values else { continue };
                let own = own.clone().map(|fold| number(values, fold));
                kept.extend(own.chain(std::iter::repeat(f64::NAN)).take(count));
            }
            for (total, sizes) in rows.split_sizes.iter_mut().zip(sizes) {
                *total += own.clone().map(|fold| sizes.value(fold) as usize).sum::<usize>();
            }
        }
        Ok(())
    }

    fn take_selected(&mut self, lists: &ListArray, runs: &Runs) -> Result<(), Fault> {
        let splits = typed::<ListArray>(lists.values(), "selected")?;
        let names = typed::<StringArray>(splits.values(), "selected")?;
        for (cell, row) in each_row(runs) {
            for split in items(lists, row) {
                self.rows[cell].add_selection(items(splits, split).map(|name| names.value(name)));
            }
        }
        Ok(())
    }

    fn take_curves(&mut self, lists: &ListArray, runs: &Runs) -> Result<(), Fault> {
        let splits = typed::<ListArray>(lists.values(), "curve")?;
        let points = typed::<StructArray>(splits.values(), "curve")?;
        let (sizes, scores) = (column::<Int64Array>(points, "size")?, column(points, "f1")?);
        let mut own = Vec::new();
        for (cell, row) in each_row(runs) {
            let points = items(lists, row).flat_map(|split| items(splits, split));
            own.clear();
            own.extend(points.map(|point| (sizes.value(point) as usize, number(scores, point))));
            self.rows[cell].add_curves(&mut own);
        }
        Ok(())
    }

    /// The results, with the digest of their rows if it is known.
    pub fn finish(self, digest: Option<String>) -> Results {
        let (factors, pipelines) = (Factor::all(&self.snapshot).into(), self.pipelines.len());
        let cell = |index| Cell { scenario: index / pipelines, pipeline: index % pipelines };
        let cells = (0..self.rows.len()).map(cell).collect();
        let Self { snapshot, wanted: Wanted { metrics, .. }, rows, .. } = self;
        let replicates = rows.chunks(pipelines).map(|cells| replicates(&snapshot, cells)).collect();
        let data_sets = data_sets(&snapshot);
        let shared = Arc::new(Shared { snapshot, digest, metrics, rows, replicates, data_sets });
        Results { shared, factors, cells }
    }
}

/// How many replicates the scenario of these cells wants.
fn replicates(snapshot: &Snapshot, cells: &[Rows]) -> usize {
    let Some(precision) = &snapshot.precision else { return snapshot.replicates };
    let prefixes: Vec<&[f64]> = cells.iter().map(Rows::deciding_values).collect();
    precision.demand(snapshot.replicates, &prefixes).replicates
}

type Runs = [(usize, Range<usize>)];

/// Each row's cell and position.
fn each_row(runs: &Runs) -> impl Iterator<Item = (usize, usize)> {
    runs.iter().flat_map(|(cell, run)| run.clone().map(|row| (*cell, row)))
}

fn items(lists: &ListArray, row: usize) -> Range<usize> {
    lists.value_offsets()[row] as usize..lists.value_offsets()[row + 1] as usize
}

fn number(values: &Float64Array, row: usize) -> f64 {
    if values.is_null(row) { f64::NAN } else { values.value(row) }
}

fn column<'a, A: 'static>(table: &'a StructArray, name: &str) -> Result<&'a A, Fault> {
    typed(table.column_by_name(name).ok_or_else(|| format!("it has no column `{name}`"))?, name)
}

fn typed<'a, A: 'static>(array: &'a ArrayRef, name: &str) -> Result<&'a A, Fault> {
    let changed = || format!("the type of its column `{name}` has been changed").into();
    array.as_any().downcast_ref().ok_or_else(changed)
}
