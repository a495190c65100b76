//! What running a pipeline gives.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::metrics::{Metrics, SelectionMetrics};
use crate::model::Scores;
use crate::select::Point;
use crate::{Failure, Feature};

/// One pipeline's result on one replicate.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// One entry a split, or the failure of the first split that failed.
    pub splits: Result<Vec<SplitOutcome>, Failure>,
    /// The fallbacks that its stages took.
    pub notes: BTreeSet<String>,
    /// The time spent on it, with shared work divided evenly among those that share it.
    pub seconds: f64,
}

impl Outcome {
    /// The means over its splits; all `None` after a failure.
    pub fn metrics(&self) -> Metrics {
        Metrics::mean(self.splits.iter().flatten().map(|split| &split.metrics))
    }

    /// The means over its splits; all `None` after a failure.
    pub fn selection(&self) -> SelectionMetrics {
        SelectionMetrics::mean(self.splits.iter().flatten().map(|split| &split.selection))
    }

    /// The cause of its failure, or else the fallbacks taken, if any.
    pub fn message(&self) -> Option<String> {
        match &self.splits {
            Err(failure) => Some(failure.to_string()),
            Ok(_) if self.notes.is_empty() => None,
            Ok(_) => Some(Vec::from_iter(self.notes.iter().map(String::as_str)).join("; ")),
        }
    }
}

/// One pipeline's result on one split.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitOutcome {
    /// The number of training rows, before resampling.
    pub train_rows: usize,
    /// The number of test rows.
    pub test_rows: usize,
    /// The model's score for each test row; `None` without a model.
    pub scores: Option<Scores>,
    /// How good those scores are.
    pub metrics: Metrics,
    /// How good the selection is.
    pub selection: SelectionMetrics,
    /// The columns that the selector chose from.
    pub features: Arc<[Feature]>,
    /// Every position in `features`, best first; `None` without a selector.
    pub ranking: Option<Arc<[usize]>>,
    /// How many of the first of `ranking` were kept.
    pub size: usize,
    /// The sizes tried, ascending; empty if there was no search.
    pub curve: Vec<Point>,
}

impl SplitOutcome {
    /// The names of the chosen features, best first; `None` without a selector.
    pub fn selected(&self) -> Option<impl Iterator<Item = &str>> {
        let chosen = &self.ranking.as_ref()?[..self.size];
        Some(chosen.iter().map(|&column| self.features[column].name.as_str()))
    }
}
