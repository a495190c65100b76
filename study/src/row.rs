//! One result, and the names of its columns.

use sim_core::Outcome;
use sim_core::metrics::{Metrics, SelectionMetrics};
use sim_core::select::Point;

use crate::{Labels, Slot};

/// The columns that describe every scenario.
pub const SCENARIO_COLUMNS: [&str; 5] = ["data", "n", "features", "informative", "ir"];
/// The column that says whether the test rows chose the subset.
pub const OPTIMISTIC: &str = "optimistic";
/// The columns of a row's key and values, but for its metrics.
const VALUE_COLUMNS: [&str; 9] = [
    "scenario_id",
    "pipeline_id",
    "replicate",
    "status",
    "message",
    "selected",
    "curve",
    "folds",
    "seconds",
];

/// Whether every result has a column of this name.
pub fn is_fixed_column(name: &str) -> bool {
    let labels = SCENARIO_COLUMNS.into_iter().chain(Labels::NAMES).chain([OPTIMISTIC]);
    let metrics = Metrics::NAMES.into_iter().chain(SelectionMetrics::NAMES);
    labels.chain(VALUE_COLUMNS).chain(metrics).any(|fixed| fixed == name)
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
    /// The cause of its failure, or the fallbacks taken.
    pub message: Option<String>,
    /// The time spent on it.
    pub seconds: f64,
}

/// One split's share of a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    /// The number of training rows, before resampling.
    pub n_train: usize,
    /// The number of test rows.
    pub n_test: usize,
    /// How good the model is.
    pub metrics: Metrics,
    /// How good the selection is.
    pub selection: SelectionMetrics,
    /// The chosen features, best first; `None` without a selector.
    pub selected: Option<Vec<String>>,
    /// The sizes tried; empty if there was no search.
    pub curve: Vec<Point>,
}

impl Split {
    /// Whether every value is one that its metric can take.
    pub fn is_in_range(&self) -> bool {
        const ROUNDING: f64 = 1e-9;
        let within = |low: f64, value: f64| (low - ROUNDING..=1.0 + ROUNDING).contains(&value);
        let scores = Metrics { mcc: None, ..self.metrics }.values();
        let selection = SelectionMetrics { n_selected: None, ..self.selection }.values();
        let shares = scores.into_iter().chain(selection).flatten();
        shares.chain(self.curve.iter().map(|point| point.f1)).all(|share| within(0.0, share))
            && self.metrics.mcc.is_none_or(|mcc| within(-1.0, mcc))
            && self.selection.n_selected.is_none_or(|size| size >= 0.0 && size.is_finite())
    }
}

impl Row {
    /// What is kept of an outcome.
    pub fn new(slot: Slot, outcome: Outcome) -> Self {
        let message = outcome.message();
        let splits = outcome.splits.unwrap_or_default().into_iter().map(|split| {
            let selected = split.selected().map(|names| names.map(str::to_owned).collect());
            Split {
                n_train: split.train_rows,
                n_test: split.test_rows,
                metrics: split.metrics,
                selection: split.selection,
                selected,
                curve: split.curve,
            }
        });
        let splits: Vec<Split> = splits.collect();
        match splits.iter().all(Split::is_in_range) {
            true => Self { slot, splits, message, seconds: outcome.seconds },
            false => Self::failure(slot, "a metric is out of its range".to_owned()),
        }
    }

    /// A row that could not be computed.
    pub fn failure(slot: Slot, cause: String) -> Self {
        Self { slot, splits: Vec::new(), message: Some(cause), seconds: 0.0 }
    }

    /// Whether it has no values.
    pub fn failed(&self) -> bool {
        self.splits.is_empty()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let splits = self.splits.iter().map(|split| {
            let names = split.selected.iter().flatten().map(|name| name.len() + 48);
            size_of_val(split) + size_of_val(&*split.curve) + names.sum::<usize>()
        });
        size_of::<Self>() + self.message.as_ref().map_or(0, String::len) + splits.sum::<usize>()
    }

    /// The means over its splits.
    pub fn metrics(&self) -> Metrics {
        Metrics::mean(self.splits.iter().map(|split| &split.metrics))
    }

    /// The means over its splits.
    pub fn selection(&self) -> SelectionMetrics {
        SelectionMetrics::mean(self.splits.iter().map(|split| &split.selection))
    }
}
