//! One result, and its columns.
//!
//! An exported row has, in this order:
//!
//! | Columns | Arrow type |
//! |---|---|
//! | `data` | Utf8 |
//! | `n`, `features`, `informative` | Int64; `informative` is null for a file |
//! | `ir` | Float64 |
//! | other varied parameters | Int64, Float64, Boolean, or else Utf8; null where absent |
//! | `reducer`, `resampler`, `selector`, `model` | Utf8 |
//! | `replicate` | Int64 |
//! | `status`, `message` | Utf8: `ok` or `failed`; `message` may be null |
//! | each of `Metrics::NAMES` and `SelectionMetrics::NAMES` | Float64, null where undefined |
//! | `selected` | List (splits) of List of Utf8; null without a selector |
//! | `curve` | List (splits) of List of Struct {`size`, `f1`}; null without a search |
//! | `folds` | List of Struct {`n_train`, `n_test`, each metric}; null for a failed row |
//! | `optimistic` | Boolean |
//! | `seconds` | Float64 |
//! | `scenario_id`, `pipeline_id` | Utf8: the `id` of a record in the snapshot |
//!
//! The store's parts leave out what the snapshot knows: see [`stored_schema`] and [`Labeller`].

mod labeller;
mod stored;

use sim_core::Outcome;
use sim_core::metrics::{Metrics, SelectionMetrics};
use sim_core::select::Point;

pub use labeller::Labeller;
pub(crate) use labeller::is_fixed_column;
pub use stored::{stored_batch, stored_schema};

use crate::Slot;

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
