//! One result, and the names of its columns.

use sim_core::Outcome;
use sim_core::metrics::Confusion;
use sim_core::select::Point;

use crate::snapshot::MetricRecord;
use crate::{Prediction, Slot};

/// The columns that describe every scenario.
pub const SCENARIO_COLUMNS: [&str; 5] = ["data", "n", "features", "informative", "ir"];
/// The column that says whether the test rows chose the subset.
pub const OPTIMISTIC: &str = "optimistic";
/// The column of a row's predictions, which only the store's parts have.
pub const PREDICTIONS: &str = "predictions";
/// The column that is true in every row that was stored with whatever predictions it has.
pub const PREDICTIONS_KEPT: &str = "predictions_kept";
/// The column that stands for a row's predictions in results and in the digest.
pub const PREDICTIONS_HASH: &str = "predictions_hash";
/// The columns of a row's key and values, but for its metrics.
const VALUE_COLUMNS: [&str; 13] = [
    "scenario_id",
    "pipeline_id",
    "replicate",
    "status",
    "message",
    "selected",
    "curve",
    "folds",
    "chosen",
    PREDICTIONS,
    PREDICTIONS_KEPT,
    PREDICTIONS_HASH,
    "seconds",
];

/// The fields of `folds` that hold a split's confusion counts, in the order of [`Confusion::counts`].
pub const COUNT_FIELDS: [&str; 4] = ["tp", "fp", "fn", "tn"];

/// Whether `folds` has a field of this name that is not a metric.
pub(crate) fn is_fold_field(name: &str) -> bool {
    COUNT_FIELDS.contains(&name) || ["n_train", "n_test"].contains(&name)
}

/// Whether every result has a column of this name, leaving aside those that label its pipeline.
pub fn is_value_column(name: &str) -> bool {
    let metrics = MetricRecord::usual().iter().map(|metric| metric.name.as_str());
    let mut fixed =
        SCENARIO_COLUMNS.into_iter().chain([OPTIMISTIC]).chain(VALUE_COLUMNS).chain(metrics);
    fixed.any(|fixed| fixed == name)
}

/// The `status` of a row that has values.
pub const OK: &str = "ok";
/// The `status` of a row whose method failed.
pub const FAILED: &str = "failed";

/// The result of one cell and replicate.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its position in the study.
    pub slot: Slot,
    /// One entry a split; none if it failed.
    pub splits: Vec<Split>,
    /// Its metrics over all its splits, in the order of the study's; none if it failed.
    pub metrics: Vec<Option<f64>>,
    /// Those of each split in turn, if its evaluation keeps them.
    pub predictions: Vec<Prediction>,
    /// The cause of its failure, or the fallbacks taken.
    pub message: Option<String>,
    /// The time that it would take alone.
    pub seconds: f64,
}

/// One split's share of a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    /// The number of training rows, before resampling.
    pub n_train: usize,
    /// The number of test rows.
    pub n_test: usize,
    /// Its metrics, in the order of the study's.
    pub metrics: Vec<Option<f64>>,
    /// The confusion counts; `None` without a model.
    pub counts: Option<Confusion>,
    /// The tuned values and the threshold, as JSON; `None` if there are none.
    pub chosen: Option<String>,
    /// The chosen features, best first; `None` without a selector.
    pub selected: Option<Vec<String>>,
    /// The sizes tried; empty if there was no search.
    pub curve: Vec<Point>,
}

impl Row {
    /// What is kept of an outcome.
    pub fn new(slot: Slot, outcome: Outcome) -> Self {
        let message = outcome.message();
        let predictions = Prediction::all_of(outcome.splits.as_deref().unwrap_or_default());
        let splits = outcome.splits.unwrap_or_default().into_iter().map(|split| {
            let selected = split.selected().map(|names| names.map(str::to_owned).collect());
            Split {
                n_train: split.train_rows,
                n_test: split.test_rows,
                metrics: split.metrics.values().to_vec(),
                counts: split.counts,
                chosen: (!split.chosen.is_empty())
                    .then(|| serde_json::json!(split.chosen).to_string()),
                selected,
                curve: split.selection.curve,
            }
        });
        let splits: Vec<Split> = splits.collect();
        let metrics =
            if splits.is_empty() { Vec::new() } else { outcome.metrics.values().to_vec() };
        Self { slot, splits, metrics, predictions, message, seconds: outcome.seconds }
    }

    /// A row that could not be computed.
    pub fn failure(slot: Slot, cause: String) -> Self {
        Self {
            slot,
            splits: Vec::new(),
            metrics: Vec::new(),
            predictions: Vec::new(),
            message: Some(cause),
            seconds: 0.0,
        }
    }

    /// Whether it has no values.
    pub fn failed(&self) -> bool {
        self.splits.is_empty()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let splits = self.splits.iter().map(|split| {
            let names = split.selected.iter().flatten().map(|name| name.len() + 48);
            size_of_val(split)
                + 2 * size_of_val(&*split.metrics)
                + split.chosen.as_ref().map_or(0, String::len)
                + size_of_val(&*split.curve)
                + names.sum::<usize>()
        });
        size_of::<Self>()
            + size_of_val(&*self.predictions)
            + self.message.as_ref().map_or(0, String::len)
            + splits.sum::<usize>()
    }
}
