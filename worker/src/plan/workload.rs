//! The rows that remain to be computed, gathered into kinds of job.

use std::collections::BTreeMap;

use study::{Grid, Slot};

/// Each kind needs trials of its own, so rarer ones are timed together.
const MOST_KINDS: usize = 4;

/// Jobs that run the same pipelines.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct JobKind {
    /// Positions among the study's pipelines.
    pub pipelines: Vec<usize>,
    /// How many such jobs each scenario has, by its position. A job that runs only some of the
    /// pipelines counts as that share of one.
    pub jobs: BTreeMap<usize, f64>,
}

/// The rows of a study that are to be computed.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    rows: usize,
    pub(super) kinds: Vec<JobKind>,
}

impl Workload {
    /// Every row.
    pub fn whole(grid: Grid) -> Self {
        let jobs = (0..grid.scenarios).map(|scenario| (scenario, grid.replicates as f64)).collect();
        let kind = JobKind { pipelines: (0..grid.pipelines).collect(), jobs };
        Self { rows: grid.rows(), kinds: vec![kind] }
    }

    /// The rows that are not done.
    pub fn missing(grid: Grid, is_done: impl Fn(Slot) -> bool) -> Self {
        let mut by_pipelines = BTreeMap::<Vec<usize>, BTreeMap<usize, f64>>::new();
        let mut rows = 0;
        for scenario in 0..grid.scenarios {
            for replicate in 0..grid.replicates {
                let lacks = |&pipeline: &usize| !is_done(Slot { scenario, pipeline, replicate });
                let pipelines: Vec<usize> = (0..grid.pipelines).filter(lacks).collect();
                if !pipelines.is_empty() {
                    rows += pipelines.len();
                    *by_pipelines.entry(pipelines).or_default().entry(scenario).or_default() += 1.0;
                }
            }
        }
        let kinds = by_pipelines.into_iter().map(|(pipelines, jobs)| JobKind { pipelines, jobs });
        let mut kinds: Vec<JobKind> = kinds.collect();
        if kinds.len() > MOST_KINDS {
            kinds.sort_by(|left, right| right.rows().total_cmp(&left.rows()));
            let rare = kinds.split_off(MOST_KINDS - 1);
            kinds.push(JobKind::joined(&rare));
        }
        Self { rows, kinds }
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.rows
    }
}

impl JobKind {
    fn rows(&self) -> f64 {
        self.pipelines.len() as f64 * self.jobs.values().sum::<f64>()
    }

    fn joined(kinds: &[Self]) -> Self {
        let mut pipelines: Vec<usize> =
            kinds.iter().flat_map(|it| &it.pipelines).copied().collect();
        pipelines.sort_unstable();
        pipelines.dedup();
        let mut jobs = BTreeMap::new();
        for kind in kinds {
            let share = kind.pipelines.len() as f64 / pipelines.len() as f64;
            for (&scenario, count) in &kind.jobs {
                *jobs.entry(scenario).or_default() += share * count;
            }
        }
        Self { pipelines, jobs }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRID: Grid = Grid { scenarios: 3, pipelines: 4, replicates: 10 };

    #[test]
    fn an_added_pipeline_and_an_added_scenario_are_two_kinds_of_job() {
        assert_eq!(Workload::missing(GRID, |_| false), Workload::whole(GRID));
        let workload = Workload::missing(GRID, |slot| slot.scenario < 2 && slot.pipeline < 3);
        let new_scenario = JobKind { pipelines: vec![0, 1, 2, 3], jobs: [(2, 10.0)].into() };
        let new_pipeline = JobKind { pipelines: vec![3], jobs: [(0, 10.0), (1, 10.0)].into() };
        assert_eq!(workload, Workload { rows: 60, kinds: vec![new_scenario, new_pipeline] });
    }

    #[test]
    fn scattered_rows_make_few_kinds_that_still_count_them_all() {
        let workload = Workload::missing(GRID, |slot| slot.replicate >> slot.pipeline & 1 == 1);
        assert_eq!(workload.kinds.len(), MOST_KINDS);
        let counted: f64 = workload.kinds.iter().map(JobKind::rows).sum();
        assert!((counted - workload.rows() as f64).abs() < 1e-9);
    }
}
