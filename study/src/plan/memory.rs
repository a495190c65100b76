//! Estimates a study's memory from the copies of its data that a job holds.

use std::collections::HashMap;
use std::sync::Arc;

use sim_core::{Dataset, Source};

use crate::Study;

/// The program, the scheduler and the rows that wait to be written.
const PROGRAM_BYTES: usize = 100_000_000;
/// A job's data as drawn, as split and as prepared.
const COPIES_OF_THE_DATA: usize = 3;
/// A training fold, and the layouts that models make of it.
const COPIES_OF_A_FOLD: usize = 2;

/// The memory that running a study needs, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// For a process, however many threads it has.
    pub shared: usize,
    /// For each thread, on the study's largest job.
    pub each_thread: usize,
}

impl Memory {
    /// The estimate for `study`. Users' own methods need their interpreter's memory besides.
    pub fn of(study: &Study) -> Self {
        let pipelines = || study.pipelines().iter().map(|it| &it.pipeline);
        let inner = pipelines().filter_map(|it| it.inner_folds(study.evaluation())).max();
        let resamples = pipelines().any(|it| it.resampler.name() != "none");
        let mut tables = HashMap::new();
        let mut largest = 0;
        for (scenario, record) in study.scenarios().iter().zip(&study.snapshot().scenarios) {
            let (shape, mut columns) = (record.shape, record.shape.features);
            if let Source::Table(table) | Source::Subsample(table, _) = &scenario.source {
                let entry = tables.entry(Arc::as_ptr(table));
                let (_, coded) = *entry.or_insert_with(|| (table.x.len(), coded_columns(table)));
                columns = coded * shape.features / table.features.len();
            }
            let majority = shape.positives.max(shape.rows - shape.positives);
            let fold = if resamples { 2 * majority } else { shape.rows };
            // Together, k inner folds and the whole hold each training row k times.
            let rows =
                COPIES_OF_THE_DATA * shape.rows + COPIES_OF_A_FOLD * fold * inner.unwrap_or(1);
            largest = largest.max(rows * columns);
        }
        let held: usize = tables.values().map(|(values, _)| values).sum();
        Self {
            shared: PROGRAM_BYTES + held * size_of::<f64>(),
            each_thread: largest * size_of::<f64>(),
        }
    }

    /// For a process of `threads` threads.
    pub fn total(self, threads: usize) -> usize {
        self.shared + threads * self.each_thread
    }
}

/// The number of columns after one-hot coding.
fn coded_columns(table: &Dataset) -> usize {
    table.features.iter().map(|it| it.levels.as_ref().map_or(1, Vec::len)).sum()
}
