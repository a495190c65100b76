//! Finds the row that kills workers, by running ever less at a time.

use std::collections::BTreeMap;

use study::{Job, Slot};

/// One crash may be chance, such as a neighbour's use of memory. Two are a pattern.
const PATTERN: u32 = 2;

/// How a job must be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handling {
    Usual,
    /// As a worker's only job.
    Alone,
    /// As a worker's only job, one row at a time.
    RowByRow,
}

/// The crashes that jobs and rows were present at.
#[derive(Default)]
pub(super) struct Blame {
    jobs: BTreeMap<usize, u32>,
    rows: BTreeMap<Slot, u32>,
}

impl Blame {
    pub fn handling(&self, job: usize) -> Handling {
        match self.jobs.get(&job).copied().unwrap_or(0) {
            ..PATTERN => Handling::Usual,
            PATTERN => Handling::Alone,
            _ => Handling::RowByRow,
        }
    }

    /// Counts a crash of the worker that held `jobs`, and names the culprit once that is certain.
    pub fn crash<'a>(
        &mut self,
        jobs: impl Iterator<Item = (usize, &'a Job)>,
        isolated: bool,
    ) -> Option<Slot> {
        let mut culprit = None;
        for (index, job) in jobs {
            *self.jobs.entry(index).or_default() += 1;
            if let (true, &[slot]) = (isolated, job.slots().collect::<Vec<_>>().as_slice()) {
                let crashes = self.rows.entry(slot).or_default();
                *crashes += 1;
                culprit = (*crashes >= PATTERN).then_some(slot);
            }
        }
        culprit
    }
}
