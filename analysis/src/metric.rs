//! The numeric columns of results.

use std::str::FromStr;

use sim_core::method::same_name;
use sim_core::metrics::{Metrics, SelectionMetrics};

use crate::Refusal;

/// A column that can be averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(&'static str);

impl Metric {
    /// `f1`.
    pub const F1: Self = Self("f1");
    /// `mcc`.
    pub const MCC: Self = Self("mcc");
    pub(crate) const PR_AUC: Self = Self("pr_auc");
    pub(crate) const N_SELECTED: Self = Self("n_selected");
    pub(crate) const TPR_FS: Self = Self("tpr_fs");
    pub(crate) const CORRECT_FS: Self = Self("correct_fs");
    pub(crate) const RANK_RATE: Self = Self("rank_rate");

    /// Every metric, in the order of the columns.
    pub fn all() -> impl Iterator<Item = Self> {
        Metrics::NAMES.into_iter().chain(SelectionMetrics::NAMES).chain(["seconds"]).map(Self)
    }

    /// Its column's name.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// Its name in a figure or a sentence.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::F1 => "F1",
            Self::MCC => "MCC",
            Self::PR_AUC => "PR-AUC",
            Self::N_SELECTED => "Features",
            Self::TPR_FS => "Informative kept",
            Self::CORRECT_FS => "Correct selection",
            Self::RANK_RATE => "Ranking rate",
            Self(name) => name,
        }
    }

    /// Its title inside a sentence.
    pub(crate) fn in_sentence(self) -> String {
        let is_abbreviation = !self.title().contains(char::is_lowercase);
        if is_abbreviation { self.title().to_owned() } else { self.title().to_lowercase() }
    }

    pub(crate) fn lower_is_better(self) -> bool {
        matches!(self.0, "brier" | "n_selected" | "seconds")
    }

    /// The least and the most that it can be.
    pub(crate) fn bounds(self) -> [f64; 2] {
        match self.0 {
            "mcc" => [-1.0, 1.0],
            "n_selected" | "seconds" => [0.0, f64::INFINITY],
            _ => [0.0, 1.0],
        }
    }
}

impl FromStr for Metric {
    type Err = Refusal;

    fn from_str(word: &str) -> Result<Self, Refusal> {
        (Self::all().find(|metric| same_name(metric.0, word.trim())))
            .ok_or_else(|| Refusal::unknown("metric", word, Self::all().map(Self::name)))
    }
}
