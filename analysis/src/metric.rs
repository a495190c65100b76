//! The numeric columns of results.

use sim_core::method::same_name;
use sim_core::metrics::{Metrics, SelectionMetrics};
use study::Snapshot;

use crate::Refusal;

/// A column that can be averaged: a position among a study's metrics, which start with the usual
/// ones, or else `seconds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric(usize);

impl Metric {
    /// `f1`.
    pub const F1: Self = Self(0);
    /// `mcc`.
    pub const MCC: Self = Self(3);
    pub(crate) const PR_AUC: Self = Self(4);
    pub(crate) const N_SELECTED: Self = Self(9);
    pub(crate) const TPR_FS: Self = Self(10);
    pub(crate) const CORRECT_FS: Self = Self(12);
    pub(crate) const RANK_RATE: Self = Self(13);
    const SECONDS: Self = Self(usize::MAX);

    /// Every metric of a study, in the order of the columns.
    pub fn all(snapshot: &Snapshot) -> impl Iterator<Item = Self> {
        (0..names(snapshot).count()).map(Self).chain([Self::SECONDS])
    }

    /// The metric of a study that the user calls `word`.
    pub fn named(word: &str, snapshot: &Snapshot) -> Result<Self, Refusal> {
        let names = Self::all(snapshot).map(|metric| metric.name(snapshot));
        (Self::all(snapshot).find(|metric| same_name(metric.name(snapshot), word.trim())))
            .ok_or_else(|| Refusal::unknown("metric", word, names))
    }

    /// Its column's name.
    pub fn name(self, snapshot: &Snapshot) -> &str {
        names(snapshot).nth(self.0).unwrap_or("seconds")
    }

    /// Its name in a figure or a sentence.
    pub(crate) fn title(self, snapshot: &Snapshot) -> &str {
        match self {
            Self::F1 => "F1",
            Self::MCC => "MCC",
            Self::PR_AUC => "PR-AUC",
            Self::N_SELECTED => "Features",
            Self::TPR_FS => "Informative kept",
            Self::CORRECT_FS => "Correct selection",
            Self::RANK_RATE => "Ranking rate",
            _ => self.name(snapshot),
        }
    }

    /// Its title inside a sentence.
    pub(crate) fn in_sentence(self, snapshot: &Snapshot) -> String {
        let title = self.title(snapshot);
        let is_abbreviation = !title.contains(char::is_lowercase);
        if is_abbreviation { title.to_owned() } else { title.to_lowercase() }
    }

    /// `value` on a scale where higher is better.
    pub(crate) fn merit(self, snapshot: &Snapshot, value: f64) -> f64 {
        match self.name(snapshot) {
            "brier" | "n_selected" | "seconds" => -value,
            _ => value,
        }
    }

    /// The least and the most that it can be.
    pub(crate) fn bounds(self, snapshot: &Snapshot) -> [f64; 2] {
        match self.name(snapshot) {
            "mcc" => [-1.0, 1.0],
            "n_selected" | "seconds" => [0.0, f64::INFINITY],
            _ => [0.0, 1.0],
        }
    }
}

/// The names of a study's metric columns.
fn names(_: &Snapshot) -> impl Iterator<Item = &str> {
    Metrics::NAMES.into_iter().chain(SelectionMetrics::NAMES)
}
