//! Estimates a study's memory from the copies of its data that a job holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use sim_core::Source;
use study::Study;

/// The program, the scheduler and the rows that wait to be written.
const PROGRAM_BYTES: usize = 100_000_000;
/// A job's data as drawn and as prepared, and what the allocator has yet to give back.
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
    /// The part of that which threads share when they work on one job.
    each_job: usize,
    /// The most threads on one job that hold the rest each for itself.
    branches: usize,
}

/// How much a process may do at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The threads that it starts.
    pub threads: usize,
    /// The jobs that they work on.
    pub jobs: usize,
    /// What to tell the user if there is less memory than the threads asked for could use.
    pub shortage: Option<String>,
}

impl Memory {
    /// The estimate for `study`. Users' own methods need their interpreter's memory besides.
    pub fn of(study: &Study) -> Self {
        // For each reducer, the most training sets that a pipeline holds, and whether any resamples.
        let mut reducers = BTreeMap::new();
        let mut branches = BTreeSet::new();
        for pipeline in study.pipelines().iter().map(|it| &it.pipeline) {
            let entry = reducers.entry(pipeline.reducer.identity());
            let (_, sets, resamples) = entry.or_insert((&pipeline.reducer, 1, false));
            // Together, k inner folds and the whole hold each training row k times.
            *sets = pipeline.inner_folds(study.evaluation()).unwrap_or(1).max(*sets);
            *resamples |= pipeline.resampler.name() != "none";
            branches.insert((pipeline.reducer.identity(), pipeline.resampler.identity()));
        }
        let splits = study.evaluation().folds.unwrap_or(1);
        let mut tables = HashMap::new();
        let (mut data, mut largest) = (0, 0);
        for (scenario, record) in study.scenarios().iter().zip(&study.snapshot().scenarios) {
            let (shape, columns) = (record.shape, scenario.source.most_columns());
            if let Source::Table(table) | Source::Subsample(table, _) = &scenario.source {
                tables.insert(Arc::as_ptr(table), table.x.len());
            }
            let majority = shape.positives.max(shape.rows - shape.positives);
            let branch = reducers.values().map(|&(reducer, sets, resamples)| {
                let footprint = reducer.footprint(shape.rows, columns);
                let rows = if resamples { 2 * majority } else { shape.rows };
                footprint
                    .bytes
                    .max(COPIES_OF_A_FOLD * sets * rows * footprint.columns * size_of::<f64>())
            });
            let copy = shape.rows * columns * size_of::<f64>();
            data = data.max(copy);
            largest = largest.max(COPIES_OF_THE_DATA * copy + branch.max().unwrap_or(0));
        }
        let held: usize = tables.values().sum();
        Self {
            shared: PROGRAM_BYTES + held * size_of::<f64>(),
            each_thread: largest,
            // Under cross-validation each thread splits and prepares the data anew.
            each_job: if splits == 1 { COPIES_OF_THE_DATA * data } else { data },
            branches: splits * branches.len(),
        }
    }

    /// For a process of `threads` threads.
    pub fn total(self, threads: usize) -> usize {
        self.shared + threads * self.each_thread
    }

    /// The most that fits in `bytes`, on up to `threads` threads. It gives up jobs before threads,
    /// since those without a job help with the others', and runs one job even if none fits.
    pub fn capacity(self, threads: usize, bytes: usize) -> Capacity {
        let fits = |&(threads, jobs): &(usize, usize)| {
            let holders = threads.min(jobs * self.branches);
            self.shared + jobs * self.each_job + holders * (self.each_thread - self.each_job)
                <= bytes
        };
        let fewer_jobs = (1..=threads).rev().map(|jobs| (threads, jobs));
        let fewer_threads = (1..threads).rev().map(|threads| (threads, 1));
        let (started, jobs) = fewer_jobs.chain(fewer_threads).find(fits).unwrap_or((1, 1));
        let shortage = (self.total(threads) > bytes).then(|| {
            format!(
                "the study may need {} MB and this process has {} MB, so it works on \
                 {jobs} of its jobs at a time, with {started} of {threads} threads",
                self.total(threads).div_ceil(1_000_000),
                bytes / 1_000_000
            )
        });
        Capacity { threads: started, jobs, shortage }
    }
}
