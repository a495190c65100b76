//! Between messages and the study's own types. Every count fits 32 bits, by the limits of size.

use sim_core::metrics::{Metrics, SelectionMetrics};
use sim_core::select::Point;
use study::Slot;

use crate::{Job, Names, Row, RunningRow, Scatter, Split};

/// A result that no job could have given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it sent a malformed result: {0}")]
pub struct Malformed(&'static str);

impl From<study::Job> for Job {
    fn from(job: study::Job) -> Self {
        Self {
            scenario: job.scenario as u32,
            replicate: job.replicate as u32,
            pipelines: job.pipelines.into_iter().map(|position| position as u32).collect(),
            scatter: job.scatter,
        }
    }
}

impl From<Job> for study::Job {
    fn from(job: Job) -> Self {
        Self {
            scenario: job.scenario as usize,
            replicate: job.replicate as usize,
            pipelines: job.pipelines.into_iter().map(|position| position as usize).collect(),
            scatter: job.scatter,
        }
    }
}

impl From<study::RunningRow> for RunningRow {
    fn from(study::RunningRow { slot, seconds, others }: study::RunningRow) -> Self {
        Self {
            scenario: slot.scenario as u32,
            pipeline: slot.pipeline as u32,
            replicate: slot.replicate as u32,
            seconds,
            others: others as u32,
        }
    }
}

impl From<RunningRow> for study::RunningRow {
    fn from(row: RunningRow) -> Self {
        let slot = Slot {
            scenario: row.scenario as usize,
            pipeline: row.pipeline as usize,
            replicate: row.replicate as usize,
        };
        Self { slot, seconds: row.seconds, others: row.others as usize }
    }
}

impl Scatter {
    /// The message for the scenario at this position.
    pub fn new(scenario: usize, scatter: &Option<study::scatter::Scatter>) -> Self {
        Self {
            scenario: scenario as u32,
            json: serde_json::to_string(scatter).expect("plain data"),
        }
    }

    /// What it holds.
    pub fn checked(&self) -> Result<Option<study::scatter::Scatter>, Malformed> {
        serde_json::from_str(&self.json).or(Err(Malformed("it is no scatter plot")))
    }
}

impl From<study::Row> for Row {
    fn from(study::Row { slot, splits, message, seconds }: study::Row) -> Self {
        let dense =
            |values: &[Option<f64>]| values.iter().map(|it| it.unwrap_or(f64::NAN)).collect();
        let splits = splits.into_iter().map(|split| Split {
            n_train: split.n_train as u32,
            n_test: split.n_test as u32,
            metrics: dense(&split.metrics.values()),
            selection: dense(&split.selection.values()),
            selected: split.selected.map(|names| Names { names }),
            curve_sizes: split.curve.iter().map(|point| point.size as u32).collect(),
            curve_f1: split.curve.iter().map(|point| point.f1).collect(),
        });
        Self {
            scenario: slot.scenario as u32,
            pipeline: slot.pipeline as u32,
            replicate: slot.replicate as u32,
            splits: splits.collect(),
            message,
            seconds,
        }
    }
}

impl Row {
    /// The row, if it is one of a study whose evaluation makes `splits` splits.
    pub fn checked(self, splits: usize) -> Result<study::Row, Malformed> {
        let is_failure = self.splits.is_empty() && self.message.is_some();
        if !is_failure && self.splits.len() != splits {
            return Err(Malformed("it has the wrong number of splits"));
        }
        if !(0.0..1e9).contains(&self.seconds) {
            return Err(Malformed("its time is out of range"));
        }
        Ok(study::Row {
            slot: Slot {
                scenario: self.scenario as usize,
                pipeline: self.pipeline as usize,
                replicate: self.replicate as usize,
            },
            splits: self.splits.into_iter().map(Split::checked).collect::<Result<_, _>>()?,
            message: self.message,
            seconds: self.seconds,
        })
    }
}

impl Split {
    fn checked(self) -> Result<study::row::Split, Malformed> {
        if self.curve_sizes.len() != self.curve_f1.len() {
            return Err(Malformed("its curve has unequal numbers of sizes and scores"));
        }
        let curve = self.curve_sizes.into_iter().zip(self.curve_f1);
        let split = study::row::Split {
            n_train: self.n_train as usize,
            n_test: self.n_test as usize,
            metrics: Metrics::from_values(sparse(&self.metrics)?),
            selection: SelectionMetrics::from_values(sparse(&self.selection)?),
            selected: self.selected.map(|selected| selected.names),
            curve: curve.map(|(size, f1)| Point { size: size as usize, f1 }).collect(),
        };
        split.is_in_range().then_some(split).ok_or(Malformed("a value is out of range"))
    }
}

fn sparse<const N: usize>(values: &[f64]) -> Result<[Option<f64>; N], Malformed> {
    let values: [f64; N] =
        values.try_into().or(Err(Malformed("it has the wrong number of metrics")))?;
    Ok(values.map(|value| (!value.is_nan()).then_some(value)))
}
