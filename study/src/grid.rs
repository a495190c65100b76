//! The positions of a study's rows and jobs. Nothing is listed, so any grid costs no memory.
//!
//! A position holds only within one snapshot. On disk a row goes by its key: the ids of its
//! scenario and pipeline, and its replicate.

use std::fmt;
use std::str::FromStr;

use crate::Id;

/// The most scenarios in a study.
pub const MAX_SCENARIOS: usize = 100_000;
/// The most pipelines in a study.
pub const MAX_PIPELINES: usize = 10_000;
/// The most scenarios times pipelines in a study.
pub const MAX_CELLS: usize = 10_000_000;
/// The most rows in a study.
pub const MAX_ROWS: usize = 200_000_000;

/// The sizes of a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The number of scenarios.
    pub scenarios: usize,
    /// The number of pipelines.
    pub pipelines: usize,
    /// The number of replicates.
    pub replicates: usize,
}

/// The position of one row. Slots sort as exported rows do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// A position among the study's scenarios.
    pub scenario: usize,
    /// A position among the study's pipelines.
    pub pipeline: usize,
    /// From 0.
    pub replicate: usize,
}

/// Rows of one scenario and replicate, which share work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// A position among the study's scenarios.
    pub scenario: usize,
    /// From 0.
    pub replicate: usize,
    /// Positions among the study's pipelines, ascending.
    pub pipelines: Vec<usize>,
    /// Whether it also gives the scenario's [`Scatter`](crate::scatter::Scatter).
    pub scatter: bool,
}

impl Job {
    /// Its rows.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let Self { scenario, replicate, .. } = *self;
        self.pipelines.iter().map(move |&pipeline| Slot { scenario, pipeline, replicate })
    }
}

/// A row that a worker has begun. The rows of a job share work, so they begin together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunningRow {
    /// The first unfinished row of its job.
    pub slot: Slot,
    /// How long ago the job began.
    pub seconds: f64,
    /// The number of the job's other unfinished rows.
    pub others: usize,
}

impl Grid {
    /// The number of jobs.
    pub fn jobs(self) -> usize {
        self.scenarios.saturating_mul(self.replicates)
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.jobs().saturating_mul(self.pipelines)
    }

    /// One job, with every pipeline. Jobs count replicate by replicate, so that a study that is
    /// stopped early is a smaller, balanced study.
    pub fn job(self, index: usize) -> Job {
        Job {
            scenario: index % self.scenarios,
            replicate: index / self.scenarios,
            pipelines: (0..self.pipelines).collect(),
            scatter: false,
        }
    }

    /// Whether the study has such a row.
    pub fn contains(self, slot: Slot) -> bool {
        slot.scenario < self.scenarios
            && slot.pipeline < self.pipelines
            && slot.replicate < self.replicates
    }

    /// The number of rows that sort before `slot`.
    pub fn index(self, slot: Slot) -> usize {
        (slot.scenario * self.pipelines + slot.pipeline) * self.replicates + slot.replicate
    }

    /// The inverse of [`Self::index`].
    pub fn slot(self, index: usize) -> Slot {
        let (cell, replicate) = (index / self.replicates, index % self.replicates);
        Slot { scenario: cell / self.pipelines, pipeline: cell % self.pipelines, replicate }
    }
}

/// One of several fixed shares of a study's jobs, written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The shard that holds every job.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether it holds the job of this scenario and replicate. A scenario's replicates are dealt
    /// in turn, from a start that its id sets, so shards get equal shares of cheap and dear jobs.
    pub fn holds(self, scenario: Id, replicate: usize) -> bool {
        ((scenario.0 >> 65) as u64 + replicate as u64) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        numbers.filter(|shard| shard.index < shard.count).ok_or_else(|| {
            "write I/N with I from 0 to N - 1: four shards are 0/4, 1/4, 2/4 and 3/4".to_owned()
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRID: Grid = Grid { scenarios: 3, pipelines: 4, replicates: 5 };

    #[test]
    fn jobs_hold_every_row_once_and_go_replicate_by_replicate() {
        let jobs: Vec<Job> = (0..GRID.jobs()).map(|index| GRID.job(index)).collect();
        assert!(jobs.is_sorted_by_key(|job| job.replicate));
        let mut slots: Vec<Slot> = jobs.iter().flat_map(Job::slots).collect();
        slots.sort();
        assert!(slots.iter().map(|&slot| GRID.index(slot)).eq(0..GRID.rows()));
        assert!((0..GRID.rows()).map(|index| GRID.slot(index)).eq(slots));
    }

    #[test]
    fn each_job_is_in_one_shard() {
        let shards = ["0/3", "1/3", "2/3"].map(|text| text.parse::<Shard>().unwrap());
        for replicate in 0..10 {
            let holders = shards.iter().filter(|shard| shard.holds(Id(u128::MAX), replicate));
            assert_eq!(holders.count(), 1);
        }
        for text in ["3/3", "0/0", "1", "-1/2"] {
            assert!(text.parse::<Shard>().is_err());
        }
    }
}
