//! What running a pipeline gives.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::ending::Ending;
use crate::metrics::{Confusion, Evidence, MetricSet, Metrics, Selected};
use crate::select::Selection;
use crate::{Context, Failure, Feature, Pipeline, Scores};

/// One pipeline's result on one replicate.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// One entry a split, or the failure of the first split that failed.
    pub splits: Result<Vec<SplitOutcome>, Failure>,
    /// Its metrics over all its splits; none has a value after a failure.
    pub metrics: Metrics,
    /// The fallbacks that its stages took.
    pub notes: BTreeSet<String>,
    /// The time that it would take alone, on one thread. Shared work counts in full.
    pub seconds: f64,
}

impl Outcome {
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
    /// The label and the score of each test row; `None` without a model, or if they were not kept.
    pub scored: Option<(Vec<bool>, Scores)>,
    /// If the evaluation keeps predictions, the position of each test row: in the table, or else
    /// among the generated rows, or among the test rows where those come apart from the others.
    pub test_positions: Option<Arc<[u32]>>,
    /// The confusion counts; `None` without a model.
    pub counts: Option<Confusion>,
    /// How good the scores and the selection are.
    pub metrics: Metrics,
    /// The features that the selector chose from.
    pub features: Arc<[Feature]>,
    /// What it kept of them.
    pub selection: Selection,
    /// The tuned values, under keys such as `resampler.k`, and any `threshold`.
    pub chosen: Map<String, Value>,
    /// The pipeline with its tuned parameters fixed, if it has any.
    pub tuned: Option<Pipeline>,
}

impl SplitOutcome {
    pub(super) fn new(
        ending: Ending,
        set: &MetricSet,
        keeps_scores: bool,
        context: &Context,
    ) -> Result<Self, Failure> {
        let Ending { fitted, tuned, train_rows, test_labels, scores } = ending;
        let (y, selection) = (test_labels.unwrap_or_default(), &fitted.selection);
        let selected = Selected {
            features: fitted.features(),
            kept: &selection.kept,
            ranking: selection.ranking.as_deref(),
        };
        let evidence =
            scores.as_ref().map(|scores| Evidence::of_scores(y, scores)).unwrap_or_default();
        let (counts, metrics) =
            (evidence.counts, set.score(&evidence.with_selected(selected), context)?);
        Ok(Self {
            train_rows,
            test_rows: y.len(),
            scored: scores.filter(|_| keeps_scores).map(|scores| (y.to_vec(), scores)),
            test_positions: None,
            counts,
            metrics,
            features: Arc::clone(fitted.features()),
            selection: fitted.selection,
            chosen: fitted.chosen,
            tuned,
        })
    }

    /// The scores of the test rows, if they were kept.
    pub fn scores(&self) -> Option<&Scores> {
        self.scored.as_ref().map(|(_, scores)| scores)
    }

    /// The names of the chosen features, best first; `None` without a selector.
    pub fn selected(&self) -> Option<impl Iterator<Item = &str>> {
        let names = self.selection.kept.iter().map(|&feature| self.features[feature].name.as_str());
        self.selection.is_chosen.then_some(names)
    }
}
