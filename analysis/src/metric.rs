//! The numeric columns of results.

use sim_core::method::same_name;
use sim_core::metrics::{Best, Input, MetricColumn, Properties};
use study::Snapshot;
use study::snapshot::MetricRecord;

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
        (0..snapshot.all_metrics().count()).map(Self).chain([Self::SECONDS])
    }

    /// The metrics that a study asks for beyond the usual ones.
    pub(crate) fn requested(snapshot: &Snapshot) -> impl Iterator<Item = Self> + use<> {
        (MetricRecord::usual().len()..snapshot.all_metrics().count()).map(Self)
    }

    /// The metric of a study that the user calls `word`.
    pub fn named(word: &str, snapshot: &Snapshot) -> Result<Self, Refusal> {
        let names = Self::all(snapshot).map(|metric| metric.name(snapshot));
        (Self::all(snapshot).find(|metric| same_name(metric.name(snapshot), word.trim())))
            .ok_or_else(|| Refusal::unknown("metric", word, names))
    }

    /// Its column's name.
    pub fn name(self, snapshot: &Snapshot) -> &str {
        snapshot.all_metrics().nth(self.0).map_or("seconds", |metric| &metric.name)
    }

    /// `None` for `seconds`.
    fn properties(self, snapshot: &Snapshot) -> Option<&Properties> {
        snapshot.all_metrics().nth(self.0).map(|metric| &metric.properties)
    }

    /// Its name in a figure or a sentence.
    pub(crate) fn title(self, snapshot: &Snapshot) -> &str {
        self.properties(snapshot).map_or("Seconds", |properties| &properties.title)
    }

    /// Its title inside a sentence.
    pub(crate) fn in_sentence(self, snapshot: &Snapshot) -> String {
        let title = self.title(snapshot);
        let is_abbreviation = !title.contains(char::is_lowercase);
        // The name that a user gave to a metric is its title too.
        if is_abbreviation || title == self.name(snapshot) {
            title.to_owned()
        } else {
            title.to_lowercase()
        }
    }

    /// Whether it says which values are good, as a user's own metric need not.
    pub(crate) fn has_best(self, snapshot: &Snapshot) -> bool {
        self.best(snapshot) != Best::Unstated
    }

    /// Which of its values are good.
    pub(crate) fn best(self, snapshot: &Snapshot) -> Best {
        self.properties(snapshot).map_or(Best::Lowest, |properties| properties.best)
    }

    /// The value at which it is best, unless that is its highest or its lowest. Methods are then
    /// compared by each row's distance from it.
    pub(crate) fn target(self, snapshot: &Snapshot) -> Option<f64> {
        match self.best(snapshot) {
            Best::At(target) => Some(target),
            Best::Highest | Best::Lowest | Best::Unstated => None,
        }
    }

    /// How much better a method is for a `difference` from another: in value, or in distance.
    pub(crate) fn gain(self, snapshot: &Snapshot, difference: f64) -> f64 {
        if self.best(snapshot) == Best::Highest { difference } else { -difference }
    }

    /// Whether it comes from the confusion counts, which folds can pool.
    pub(crate) fn is_of_counts(self, snapshot: &Snapshot) -> bool {
        self.properties(snapshot).is_some_and(|properties| properties.input == Input::Counts)
    }

    /// Its formula, if it is one of counts that this release knows.
    pub(crate) fn formula_of_counts(self, snapshot: &Snapshot) -> Option<MetricColumn> {
        let written = match self.0.checked_sub(MetricRecord::usual().len()) {
            _ if !self.is_of_counts(snapshot) => return None,
            None => self.name(snapshot).into(),
            Some(at) => snapshot.evaluation["metrics"][at].clone(),
        };
        MetricColumn::try_from(written).ok()
    }

    /// The least and the most that it can be.
    pub(crate) fn bounds(self, snapshot: &Snapshot) -> [f64; 2] {
        self.properties(snapshot).map_or([0.0, f64::INFINITY], Properties::range)
    }
}
