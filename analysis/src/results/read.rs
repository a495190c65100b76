//! From batches of rows to [`Results`].

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, Float64Array, Int64Array, ListArray, RecordBatch};
use sim_core::metrics::{Confusion, MetricColumn};
use study::row::{COUNT_FIELDS, OK};
use study::{MAX_CELLS, Slot, Snapshot};

use super::cell::Cell;
use super::factor::Factor;
use super::pooled;
use super::rows::Rows;
use super::set::{Results, Shared, data_set, data_sets, samples};
use crate::{Metric, Refusal};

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

impl Wanted {
    /// Whether the column with this path of names must be decoded.
    pub(super) fn needs(&self, path: &[String], snapshot: &Snapshot) -> bool {
        let is_metric = |name: &str| self.metrics.iter().any(|it| it.name(snapshot) == name);
        match (path[0].as_str(), path[path.len() - 1].as_str()) {
            ("selected" | "curve", _) => self.selections,
            ("folds", leaf) => {
                let is_size = matches!(leaf, "n_train" | "n_test") || COUNT_FIELDS.contains(&leaf);
                self.folds && (is_size || is_metric(leaf))
            }
            (name, _) => name == "message" || is_metric(name),
        }
    }
}

/// Gathers results from batches of rows, which come in the order of an export.
pub struct Reader {
    snapshot: Snapshot,
    wanted: Wanted,
    /// For each wanted metric, its formula if folds can pool it.
    formulas: Vec<Option<MetricColumn>>,
    rows: Vec<Rows>,
}

impl Reader {
    /// For the rows of this study.
    pub fn new(snapshot: Snapshot, wanted: &Wanted) -> Result<Self, Refusal> {
        let cells = snapshot.scenarios.len().saturating_mul(snapshot.pipelines.len());
        if !(1..=MAX_CELLS).contains(&cells) {
            return Err(Refusal(format!(
                "the study has {cells} cells, and analysis takes 1 to {MAX_CELLS}"
            )));
        }
        let has_files = snapshot.scenarios.iter().any(|it| data_set(it).is_some());
        let mut wanted = Wanted { folds: wanted.folds && has_files, ..wanted.clone() };
        if let Some(precision) = &snapshot.precision {
            wanted.metrics.push(Metric::named(&precision.metric, &snapshot)?);
        }
        let formulas = wanted.metrics.iter().map(|it| it.formula_of_counts(&snapshot)).collect();
        Ok(Self { wanted, formulas, rows: vec![Rows::default(); cells], snapshot })
    }

    /// What it was asked for, and what that needs.
    pub(super) fn wanted(&self) -> &Wanted {
        &self.wanted
    }

    /// Takes in rows that have the study's stored columns, and are at `slots`.
    pub fn take(&mut self, batch: &RecordBatch, slots: &[Slot]) {
        let pipelines = self.snapshot.pipelines.len();
        let cells = Vec::from_iter(slots.iter().map(|it| it.scenario * pipelines + it.pipeline));
        self.take_keys(batch, &cells, slots);
        for (position, metric) in self.wanted.metrics.iter().enumerate() {
            let values = batch[metric.name(&self.snapshot)].as_primitive();
            for (row, &cell) in cells.iter().enumerate() {
                let lists = &mut self.rows[cell].values;
                lists.resize_with(self.wanted.metrics.len(), Vec::new);
                lists[position].push(number(values, row));
            }
        }
        if self.wanted.folds {
            self.take_folds(batch["folds"].as_list(), &cells);
        }
        if self.wanted.selections {
            self.take_selected(batch["selected"].as_list(), &cells);
            self.take_curves(batch["curve"].as_list(), &cells);
        }
    }

    fn take_keys(&mut self, batch: &RecordBatch, cells: &[usize], slots: &[Slot]) {
        let [statuses, messages] = ["status", "message"].map(|it| batch[it].as_string::<i32>());
        for (row, &cell) in cells.iter().enumerate() {
            let rows = &mut self.rows[cell];
            rows.replicates.push(slots[row].replicate as u32);
            let (count, example) = match statuses.value(row) == OK {
                true if messages.is_null(row) => continue,
                true => (&mut rows.fallbacks, &mut rows.fallback),
                false => (&mut rows.failed, &mut rows.failure),
            };
            *count += 1;
            example.get_or_insert_with(|| messages.value(row).to_owned());
        }
    }

    fn take_folds(&mut self, lists: &ListArray, cells: &[usize]) {
        let folds = lists.values().as_struct();
        let sizes: [&Int64Array; 2] = ["n_train", "n_test"].map(|name| folds[name].as_primitive());
        let metrics = self.wanted.metrics.iter().map(|metric| {
            folds
                .column_by_name(metric.name(&self.snapshot))
                .and_then(|values| values.as_primitive_opt())
        });
        let metrics: Vec<Option<&Float64Array>> = metrics.collect();
        let counts: [&Int64Array; 4] = COUNT_FIELDS.map(|name| folds[name].as_primitive());
        let counts_of = |fold: usize| {
            let own = counts.map(|it| it.value(fold).max(0) as usize);
            counts[0].is_valid(fold).then(|| Confusion::from(own))
        };
        for (row, &cell) in cells.iter().enumerate() {
            let scenario = cell / self.snapshot.pipelines.len();
            if data_set(&self.snapshot.scenarios[scenario]).is_none() {
                continue;
            }
            let (count, is_pooled) =
                (self.snapshot.splits(scenario), self.snapshot.is_pooled(scenario));
            let (rows, own) = (&mut self.rows[cell], items(lists, row));
            rows.folds.resize(metrics.len(), Vec::new());
            for (at, values) in metrics.iter().enumerate() {
                let Some(values) = values else { continue };
                let values: Vec<f64> =
                    if is_pooled && self.wanted.metrics[at].is_of_counts(&self.snapshot) {
                        let counts: Option<Vec<Confusion>> = own.clone().map(counts_of).collect();
                        let known = self.formulas[at].as_ref().zip(counts);
                        known.map_or_else(Vec::new, |(formula, counts)| {
                            pooled::fold_values(formula, &counts)
                        })
                    } else {
                        own.clone().map(|fold| number(values, fold)).collect()
                    };
                rows.folds[at]
                    .extend(values.into_iter().chain(std::iter::repeat(f64::NAN)).take(count));
            }
            for (total, sizes) in rows.split_sizes.iter_mut().zip(sizes) {
                *total += own.clone().map(|fold| sizes.value(fold) as usize).sum::<usize>();
            }
        }
    }

    fn take_selected(&mut self, lists: &ListArray, cells: &[usize]) {
        let splits = lists.values().as_list();
        let names = splits.values().as_string::<i32>();
        for (row, &cell) in cells.iter().enumerate() {
            for split in items(lists, row) {
                self.rows[cell].add_selection(items(splits, split).map(|name| names.value(name)));
            }
        }
    }

    fn take_curves(&mut self, lists: &ListArray, cells: &[usize]) {
        let splits = lists.values().as_list();
        let points = splits.values().as_struct();
        let (sizes, scores) =
            (points["size"].as_primitive::<Int64Type>(), points["f1"].as_primitive());
        let mut own = Vec::new();
        for (row, &cell) in cells.iter().enumerate() {
            let points = items(lists, row).flat_map(|split| items(splits, split));
            own.clear();
            own.extend(points.map(|point| (sizes.value(point) as usize, number(scores, point))));
            self.rows[cell].add_curves(&mut own);
        }
    }

    /// The results, with the digest of their rows if it is known.
    pub fn finish(self, digest: Option<String>) -> Results {
        let (factors, pipelines) =
            (Factor::all(&self.snapshot).into(), self.snapshot.pipelines.len());
        let cell = |index| Cell { scenario: index / pipelines, pipeline: index % pipelines };
        let cells = (0..self.rows.len()).map(cell).collect();
        let Self { snapshot, wanted: Wanted { metrics, .. }, rows, .. } = self;
        let replicates = rows.chunks(pipelines).map(|cells| replicates(&snapshot, cells)).collect();
        let (data_sets, samples) = (data_sets(&snapshot), samples(&snapshot));
        let shared =
            Arc::new(Shared { snapshot, digest, metrics, rows, replicates, data_sets, samples });
        Results { shared, factors, cells }
    }
}

/// How many replicates the scenario of these cells wants.
fn replicates(snapshot: &Snapshot, cells: &[Rows]) -> usize {
    let Some(precision) = &snapshot.precision else { return snapshot.replicates };
    let prefixes: Vec<&[f64]> = cells.iter().map(Rows::deciding_values).collect();
    precision.demand(snapshot.replicates, &prefixes).replicates
}

fn items(lists: &ListArray, row: usize) -> Range<usize> {
    lists.value_offsets()[row] as usize..lists.value_offsets()[row + 1] as usize
}

fn number(values: &Float64Array, row: usize) -> f64 {
    if values.is_null(row) { f64::NAN } else { values.value(row) }
}
