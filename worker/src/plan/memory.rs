//! Estimates the memory of a process that runs a study, and how much it may do at once.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use sim_core::{Pipeline, Source};
use study::{Prediction, Study};

use super::job_memory::{JobTree, Levels};

// These were fitted to measured peaks, and `.ci/checks/memory` holds them to those.

/// The program and its allocator.
const PROGRAM_BYTES: usize = 75_000_000;
/// A thread's stack, and the allocator's pages for it.
const THREAD_BYTES: usize = 6_000_000;
/// A scenario or a pipeline: in the study, and in the copies of it that are written and checked.
const DEFINITION_BYTES: usize = 6_000;
/// One candidate of a tuned method, in the study and in the copy of it that is checked.
const CANDIDATE_BYTES: usize = 4_000;
/// A table, and what reading its file holds besides.
const COPIES_OF_A_TABLE: usize = 3;
/// One split of one result, as it is queued, sorted and written.
const RESULT_BYTES: usize = 2_500;
/// One prediction: as a score, in its row, and as that is sent or written.
const PREDICTION_BYTES: usize = 64;
/// Past this, results are spilled to disk.
const MOST_RESULT_BYTES: usize = 250_000_000;
/// The allocator keeps what was freed for a while.
const SLACK: f64 = 1.3;
/// A thread that waits for others takes on more work meanwhile, and so holds several splits: about
/// one more for each doubling of the threads, up to this many.
const MOST_NESTING: usize = 4;

/// The memory that running a study needs, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    shared: usize,
    /// The largest of any job, level by level.
    levels: Levels,
    jobs: usize,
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
        let pipelines = || study.pipelines().iter().map(|it| &it.pipeline);
        let (mut tables, mut seen, mut levels) =
            (HashMap::new(), BTreeSet::new(), Levels::default());
        let (mut trees, mut most_columns, mut splits, mut predictions) = (HashMap::new(), 0, 0, 0);
        for (position, record) in study.snapshot().scenarios.iter().enumerate() {
            let (source, shape) = (&study.scenarios()[position].source, record.shape);
            let evaluation = study.evaluation(position);
            let tree = trees
                .entry(record.evaluation)
                .or_insert_with(|| JobTree::new(pipelines(), evaluation));
            splits += tree.splits();
            predictions = Prediction::count(source, evaluation).max(predictions);
            let drawing = match source {
                Source::Generated(generator) => Some(generator.working_bytes()),
                Source::Table(table) | Source::Subsample(table, _) => {
                    tables.insert(Arc::as_ptr(table), table.x.len() * size_of::<f64>());
                    None
                }
            };
            let columns = source.most_columns();
            most_columns = columns.max(most_columns);
            if seen.insert((
                shape.rows,
                shape.positives,
                shape.features,
                columns,
                drawing,
                record.evaluation,
            )) {
                for (most, level) in levels.iter_mut().zip(tree.levels(source)) {
                    most.bytes = most.bytes.max((SLACK * level.bytes as f64) as usize);
                    most.nodes = most.nodes.max(level.nodes);
                }
            }
        }
        let grid = study.grid();
        levels[0].bytes += predictions * grid.pipelines * PREDICTION_BYTES;
        // Files are read one at a time.
        let reading = (COPIES_OF_A_TABLE - 1) * tables.values().max().unwrap_or(&0);
        // A result may name every column.
        let results = (grid.pipelines * grid.replicates * splits)
            .saturating_mul(RESULT_BYTES + 16 * most_columns + predictions * PREDICTION_BYTES);
        let methods = pipelines().flat_map(Pipeline::methods).filter(|it| it.is_tuned);
        let candidates: usize = methods.map(|it| it.children.len()).sum();
        let shared = PROGRAM_BYTES
            + candidates * CANDIDATE_BYTES
            + (grid.scenarios + grid.pipelines) * DEFINITION_BYTES
            + tables.values().sum::<usize>()
            + reading
            + results.min(MOST_RESULT_BYTES);
        Self { shared, levels, jobs: grid.jobs() }
    }

    /// For a process, however many threads it has.
    pub fn shared(self) -> usize {
        self.shared
    }

    /// For a process of `threads` threads. Those without a job share the data of the others'.
    pub fn total(self, threads: usize) -> usize {
        self.running(threads, threads)
    }

    fn running(self, threads: usize, jobs: usize) -> usize {
        let jobs = jobs.min(self.jobs);
        let nested = threads * (threads.max(2).ilog2() as usize).min(MOST_NESTING);
        let most_at_once = [jobs, nested, nested, nested, threads];
        let held = (self.levels.iter().zip(most_at_once))
            .map(|(level, most)| level.bytes * most.min(jobs * level.nodes));
        self.shared + threads * THREAD_BYTES + held.sum::<usize>()
    }

    /// The most that fits in `bytes`, on up to `threads` threads. It gives up jobs before threads,
    /// since those without a job help with the others', and runs one job even if none fits.
    pub fn capacity(self, threads: usize, bytes: usize) -> Capacity {
        let fits = |&(threads, jobs): &(usize, usize)| self.running(threads, jobs) <= bytes;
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
