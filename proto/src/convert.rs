//! Between messages and the study's own types. Every count fits 32 bits, by the limits of size.

use sim_core::select::Point;
use study::{Prediction, Slot, Snapshot};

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
    fn from(
        study::Row { slot, splits, metrics, predictions, message, seconds }: study::Row,
    ) -> Self {
        let dense =
            |values: &[Option<f64>]| values.iter().map(|it| it.unwrap_or(f64::NAN)).collect();
        let splits = splits.into_iter().map(|split| Split {
            n_train: split.n_train as u32,
            n_test: split.n_test as u32,
            metrics: dense(&split.metrics),
            counts: split
                .counts
                .into_iter()
                .flat_map(|it| it.counts())
                .map(|it| it as u32)
                .collect(),
            chosen: split.chosen,
            selected: split.selected.map(|names| Names { names }),
            curve_sizes: split.curve.iter().map(|point| point.size as u32).collect(),
            curve_f1: split.curve.iter().map(|point| point.f1).collect(),
        });
        Self {
            scenario: slot.scenario as u32,
            pipeline: slot.pipeline as u32,
            replicate: slot.replicate as u32,
            splits: splits.collect(),
            metrics: dense(&metrics),
            predictions: Prediction::encode(&predictions),
            message,
            seconds,
        }
    }
}

impl Row {
    /// The row, if it is one of the study of `snapshot`.
    pub fn checked(self, snapshot: &Snapshot) -> Result<study::Row, Malformed> {
        let is_failure = self.splits.is_empty() && self.message.is_some();
        let scenario = self.scenario as usize;
        if scenario >= snapshot.scenarios.len() {
            return Err(Malformed("its scenario is not in the study"));
        }
        if !is_failure && self.splits.len() != snapshot.splits(scenario) {
            return Err(Malformed("it has the wrong number of splits"));
        }
        let predictions = Prediction::decode(&self.predictions)
            .filter(|all| {
                all.iter()
                    .map(|it| usize::from(it.split))
                    .eq(self.split_of_each_prediction(snapshot))
            })
            .ok_or(Malformed("its predictions do not match its test rows"))?;
        if !(0.0..1e9).contains(&self.seconds) {
            return Err(Malformed("its time is out of range"));
        }
        Ok(study::Row {
            slot: Slot {
                scenario,
                pipeline: self.pipeline as usize,
                replicate: self.replicate as usize,
            },
            splits: self
                .splits
                .into_iter()
                .map(|it| it.checked(snapshot))
                .collect::<Result<_, _>>()?,
            metrics: if is_failure {
                Vec::new()
            } else {
                checked_metrics(&self.metrics, snapshot)?
            },
            predictions,
            message: self.message,
            seconds: self.seconds,
        })
    }

    fn split_of_each_prediction(&self, snapshot: &Snapshot) -> impl Iterator<Item = usize> {
        let is_kept = snapshot.keeps_predictions(self.scenario as usize);
        let splits = self.splits.iter().enumerate();
        let scored = splits.filter(move |(_, split)| is_kept && !split.counts.is_empty());
        scored.flat_map(|(at, split)| std::iter::repeat_n(at, split.n_test as usize))
    }
}

impl Split {
    fn checked(self, snapshot: &Snapshot) -> Result<study::row::Split, Malformed> {
        if self.curve_sizes.len() != self.curve_f1.len() {
            return Err(Malformed("its curve has unequal numbers of sizes and scores"));
        }
        if !self.curve_f1.iter().all(|f1| (0.0..=1.0 + 1e-9).contains(f1)) {
            return Err(OUT_OF_RANGE);
        }
        let counts = match self.counts[..] {
            [] => None,
            [tp, fp, fn_, tn] => Some([tp, fp, fn_, tn].map(|count| count as usize).into()),
            _ => return Err(Malformed("it has the wrong number of confusion counts")),
        };
        let curve = self.curve_sizes.into_iter().zip(self.curve_f1);
        Ok(study::row::Split {
            n_train: self.n_train as usize,
            n_test: self.n_test as usize,
            metrics: checked_metrics(&self.metrics, snapshot)?,
            counts,
            chosen: self.chosen,
            selected: self.selected.map(|selected| selected.names),
            curve: curve.map(|(size, f1)| Point { size: size as usize, f1 }).collect(),
        })
    }
}

const OUT_OF_RANGE: Malformed = Malformed("a value is out of range");

fn checked_metrics(values: &[f64], snapshot: &Snapshot) -> Result<Vec<Option<f64>>, Malformed> {
    if values.len() != snapshot.all_metrics().count() {
        return Err(Malformed("it has the wrong number of metrics"));
    }
    let checked = snapshot.all_metrics().zip(values).map(|(metric, &value)| match value.is_nan() {
        true => Ok(None),
        false => metric.properties.allows(value).then_some(Some(value)).ok_or(OUT_OF_RANGE),
    });
    checked.collect()
}
