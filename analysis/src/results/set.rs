//! A set of a study's cells, with their rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use study::Snapshot;
use study::snapshot::{ScenarioRecord, SourceRecord};

use super::cell::Cell;
use super::factor::Factor;
use super::rows::Rows;
use crate::Metric;
use crate::stats::{Estimate, Series};
use crate::table::grouped;

/// Some or all of a study's cells. Subsets share the rows.
#[derive(Clone, Debug)]
pub struct Results {
    pub(super) shared: Arc<Shared>,
    pub(super) factors: Arc<[Factor]>,
    /// By scenario, then pipeline; never empty. A cell is here even if it has no rows yet.
    pub(super) cells: Arc<[Cell]>,
}

#[derive(Debug)]
pub(super) struct Shared {
    pub(super) snapshot: Snapshot,
    pub(super) digest: Option<String>,
    pub(super) metrics: Vec<Metric>,
    /// One entry a cell of the whole study.
    pub(super) rows: Vec<Rows>,
    /// How many replicates each scenario wants.
    pub(super) replicates: Vec<usize>,
    /// Each scenario's [`Results::data_set`].
    pub(super) data_sets: Vec<Option<study::Id>>,
}

/// How many rows there are of each kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub wanted: usize,
    /// Failed rows too.
    pub done: usize,
    pub failed: usize,
    pub fallbacks: usize,
}

impl Results {
    /// The study that the rows belong to.
    pub fn snapshot(&self) -> &Snapshot {
        &self.shared.snapshot
    }

    pub(crate) fn digest(&self) -> Option<&str> {
        self.shared.digest.as_deref()
    }

    pub(crate) fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// A cell that stands for all in whatever they share.
    pub(crate) fn first(&self) -> Cell {
        self.cells[0]
    }

    pub(crate) fn scenarios(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|left, right| left.scenario == right.scenario)
    }

    pub(crate) fn scenario(&self, cell: Cell) -> &ScenarioRecord {
        &self.snapshot().scenarios[cell.scenario]
    }

    /// What a real data set's scenarios have in common; `None` for simulated data. Scenarios with
    /// one name are readings of one file, whatever columns or classes each keeps.
    pub(crate) fn data_set(&self, cell: Cell) -> Option<study::Id> {
        self.shared.data_sets[cell.scenario]
    }

    pub(crate) fn rows(&self, cell: Cell) -> &Rows {
        &self.shared.rows[cell.scenario * self.snapshot().pipelines.len() + cell.pipeline]
    }

    fn position(&self, metric: Metric) -> usize {
        let position = self.shared.metrics.iter().position(|&read| read == metric);
        position.expect("only metrics that were read are asked for")
    }

    /// NaN where a row failed or the metric is undefined.
    pub(crate) fn series(&self, cell: Cell, metric: Metric) -> Series<'_> {
        let rows = self.rows(cell);
        let values = rows.values.get(self.position(metric)).map_or(&[][..], Vec::as_slice);
        Series { replicates: &rows.replicates, values }
    }

    /// Each split's value, row by row; empty unless the cell is of real data.
    pub(crate) fn folds(&self, cell: Cell, metric: Metric) -> &[f64] {
        self.rows(cell).folds.get(self.position(metric)).map_or(&[], Vec::as_slice)
    }

    /// Every value of every cell, without NaN.
    pub(crate) fn values(&self, metric: Metric) -> impl Iterator<Item = f64> {
        let values = self.cells.iter().flat_map(move |&cell| self.series(cell, metric).values);
        values.copied().filter(|value| !value.is_nan())
    }

    /// Whether any row has a value of it.
    pub fn has(&self, metric: Metric) -> bool {
        self.values(metric).next().is_some()
    }

    /// The mean of the cells' means, with its Monte Carlo standard error.
    pub(crate) fn mean(&self, metric: Metric) -> Estimate {
        let series = |&cell: &Cell| self.series(cell, metric);
        Estimate::stratified(self.scenarios().map(|cells| cells.iter().map(series)))
    }

    /// Whether the test rows chose the subset in any of its cells.
    pub(crate) fn is_optimistic(&self) -> bool {
        self.cells.iter().any(|&cell| self.is_optimistic_at(cell))
    }

    pub(crate) fn is_optimistic_at(&self, cell: Cell) -> bool {
        self.snapshot().pipelines[cell.pipeline].optimistic
    }

    pub(crate) fn replicates(&self, cell: Cell) -> usize {
        self.shared.replicates[cell.scenario]
    }

    /// A sentence that says so, if cells have had every replicate and still lack the precision.
    pub(crate) fn imprecise(&self) -> Option<String> {
        let (precision, most) = (self.snapshot().precision.as_ref()?, self.snapshot().replicates);
        let values = self.cells.iter().map(|&cell| self.rows(cell).deciding_values());
        let short = values.filter(|it| it.len() == most && !precision.is_reached(it)).count();
        let (short, all) =
            (Some(short).filter(|&it| it > 0).map(grouped)?, grouped(self.cells.len()));
        Some(format!(
            "In {short} of {all} cells, the MCSE of {} is still above {} after all {} replicates.",
            precision.metric,
            precision.mcse,
            grouped(most)
        ))
    }

    pub(crate) fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for &cell in self.cells() {
            let rows = self.rows(cell);
            counts.wanted += self.replicates(cell);
            counts.done += rows.replicates.len();
            counts.failed += rows.failed;
            counts.fallbacks += rows.fallbacks;
        }
        counts
    }

    /// A sentence that says so, if rows are still to come.
    pub(crate) fn unfinished(&self) -> Option<String> {
        let Counts { wanted, done, .. } = self.counts();
        (done < wanted).then(|| {
            format!(
                "The run is unfinished: {} of {} rows are done.",
                grouped(done),
                grouped(wanted)
            )
        })
    }

    /// The cells that `keep` accepts, if any.
    pub(crate) fn only(&self, keep: impl Fn(Cell) -> bool) -> Option<Self> {
        let cells: Vec<Cell> = self.cells.iter().copied().filter(|&cell| keep(cell)).collect();
        (!cells.is_empty()).then(|| self.with_cells(cells))
    }

    pub(crate) fn split_by<K: Ord>(&self, key: impl Fn(Cell) -> K) -> Vec<Self> {
        let mut groups: BTreeMap<K, Vec<Cell>> = BTreeMap::new();
        for &cell in self.cells() {
            groups.entry(key(cell)).or_default().push(cell);
        }
        groups.into_values().map(|cells| self.with_cells(cells)).collect()
    }

    fn with_cells(&self, cells: Vec<Cell>) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            factors: Arc::clone(&self.factors),
            cells: cells.into(),
        }
    }
}

pub(super) fn data_set(scenario: &ScenarioRecord) -> Option<study::Id> {
    match scenario.source {
        SourceRecord::Generated(_) => None,
        SourceRecord::Table { values, .. } => Some(values),
    }
}

/// Format 1 can give several files one name. Their scenarios then agree in every option and still
/// differ in content, and the nth content under each set of options is the nth file.
pub(super) fn data_sets(snapshot: &Snapshot) -> Vec<Option<study::Id>> {
    let (mut contents, mut first_of_file) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    let each = snapshot.scenarios.iter().map(|scenario| {
        let own = data_set(scenario)?;
        let options = study::Id::of(scenario.columns.clone().into());
        let seen = contents.entry((&scenario.name, options)).or_default();
        if !seen.contains(&own) {
            seen.push(own);
        }
        let file = (&scenario.name, seen.iter().position(|&it| it == own));
        Some(*first_of_file.entry(file).or_insert(own))
    });
    each.collect()
}
