//! What metrics are computed from.

use std::cell::OnceCell;

use super::areas::Areas;
use super::confusion::{Confusion, share};
use crate::data::count_informative;
use crate::{Feature, Scores};

/// What is known of one result. A metric that needs an absent part has no value.
#[derive(Clone, Debug, Default)]
pub struct Evidence<'a> {
    /// The confusion counts.
    pub counts: Option<Confusion>,
    /// The labels of the scored rows, and their scores.
    pub scored: Option<(&'a [bool], &'a Scores)>,
    /// The selected features.
    pub selected: Option<Selected<'a>>,
    areas: OnceCell<Areas>,
}

impl<'a> Evidence<'a> {
    /// The scores of rows that have the labels `y`.
    pub fn of_scores(y: &'a [bool], scores: &'a Scores) -> Self {
        let counts = Confusion::new(y, scores.predictions());
        Self { scored: Some((y, scores)), ..Self::of_counts(counts) }
    }

    /// Confusion counts alone.
    pub fn of_counts(counts: Confusion) -> Self {
        Self { counts: Some(counts), ..Self::default() }
    }

    /// The same, with a selection.
    pub fn with_selected(self, selected: Selected<'a>) -> Self {
        Self { selected: Some(selected), ..self }
    }

    /// The labels and their probabilities, if the scores are probabilities.
    pub fn probabilities(&self) -> Option<(&'a [bool], &'a [f64])> {
        let (y, scores) = self.scored.filter(|(_, scores)| scores.are_probabilities())?;
        Some((y, scores.values()))
    }

    pub(super) fn areas(&self) -> Option<Areas> {
        let (y, scores) = self.scored?;
        Some(*self.areas.get_or_init(|| Areas::new(y, scores.values())))
    }
}

/// A selection, among features whose truth may be known.
#[derive(Clone, Copy, Debug)]
pub struct Selected<'a> {
    /// The features that it was made from.
    pub features: &'a [Feature],
    /// The positions of those that were kept.
    pub kept: &'a [usize],
    /// Every position, best first, if the selector ranks.
    pub ranking: Option<&'a [usize]>,
}

impl Selected<'_> {
    fn informative_among(self, positions: &[usize]) -> usize {
        positions.iter().filter(|&&at| self.features[at].informative == Some(true)).count()
    }

    pub(super) fn true_positive_rate(self) -> Option<f64> {
        share(self.informative_among(self.kept) as f64, count_informative(self.features)? as f64)
    }

    pub(super) fn true_negative_rate(self) -> Option<f64> {
        let others = self.features.len() - count_informative(self.features)?;
        share((others + self.informative_among(self.kept) - self.kept.len()) as f64, others as f64)
    }

    pub(super) fn rank_rate(self) -> Option<f64> {
        let informative = count_informative(self.features)?;
        share(self.informative_among(&self.ranking?[..informative]) as f64, informative as f64)
    }
}
