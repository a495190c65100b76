//! A set of a study's cells, with their rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use study::Snapshot;
use study::snapshot::{ScenarioRecord, SourceRecord};

use super::cell::Cell;
use super::factor::Factor;
use super::rows::Rows;
use crate::Metric;
use crate::stats::{Estimate, Series, median_error};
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
    /// Each scenario's [`Results::sample`].
    pub(super) samples: Vec<usize>,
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

    /// What the evaluations of one source have in common: a replicate draws the same rows for all.
    pub(crate) fn sample(&self, cell: Cell) -> usize {
        self.shared.samples[cell.scenario]
    }

    /// Its cells by [`Self::sample`]. Those of different samples vary independently.
    pub(crate) fn samples(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|&left, &right| self.sample(left) == self.sample(right))
    }

    /// Whether every replicate of the cell tests on the same rows, those of `test_path`.
    pub(crate) fn has_fixed_test_at(&self, cell: Cell) -> bool {
        self.scenario(cell).given_test_rows > 0
    }

    pub(crate) fn has_fixed_test(&self) -> bool {
        self.cells.iter().any(|&cell| self.has_fixed_test_at(cell))
    }

    /// A sentence that says so, if replicates share their test rows.
    pub(crate) fn fixed_test(&self) -> Option<String> {
        let note = "With `test_path` every replicate tests on the same rows, so the spread and the \
                    MCSE are those of random choices in training alone. They are no sampling \
                    error, and give no interval or test.";
        self.has_fixed_test().then(|| note.to_owned())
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

    /// Each split's value, or pseudo-value if it is pooled, row by row; empty unless the cell is of real data.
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
        Estimate::stratified(self.samples().map(|cells| cells.iter().map(series)))
    }

    /// The Monte Carlo standard error of the median of its values, which are given `sorted`.
    pub(crate) fn median_error(&self, metric: Metric, sorted: &[f64]) -> f64 {
        let series = |cells: &[Cell]| cells.iter().map(|&cell| self.series(cell, metric)).collect();
        median_error(&Vec::from_iter(self.samples().map(series)), sorted)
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

/// For each scenario, the first that has its source. The evaluations of a source come together.
pub(super) fn samples(snapshot: &Snapshot) -> Vec<usize> {
    let same = |earlier: &ScenarioRecord, later: &ScenarioRecord| {
        earlier.evaluation < later.evaluation && earlier.source == later.source
    };
    let mut firsts = Vec::with_capacity(snapshot.scenarios.len());
    for scenarios in snapshot.scenarios.chunk_by(same) {
        firsts.extend(std::iter::repeat_n(firsts.len(), scenarios.len()));
    }
    firsts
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
