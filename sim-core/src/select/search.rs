//! The search for the number of features: which sizes are tried, and on which rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::data::MAX_FEATURES;
use crate::split::MAX_FOLDS;

/// Without a `step`, every size up to this one is tried.
const EVERY_SIZE_UP_TO: usize = 100;

/// Mean merits closer than this differ only by the rounding of their sums.
pub(crate) const TIE: f64 = 1e-12;

/// The rows whose F1 chooses the size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChooseOn {
    /// Inner folds of the training rows.
    #[default]
    Train,
    /// The test rows, as the method's authors did. The scores are then optimistic.
    Test,
}

/// The parameters of a selector that searches for its size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Search {
    /// The rows whose F1 chooses the size: "train", by inner folds, or "test", which is optimistic.
    pub choose_on: ChooseOn,
    /// The number of inner folds; the evaluation's if left out.
    #[schemars(range(min = 2, max = MAX_FOLDS))]
    pub inner_folds: Option<usize>,
    /// The gap between the sizes tried. If left out, 1 up to 100 features and a tenth of the size
    /// beyond.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub step: Option<usize>,
    /// The largest size tried; every feature if left out.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub max_size: Option<usize>,
}

/// One size that was tried.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The number of features.
    pub size: usize,
    /// Their F1 on the rows that choose the size.
    pub f1: f64,
}

impl Search {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        if self.choose_on == ChooseOn::Test && self.inner_folds.is_some() {
            return Err(Invalid::at("inner_folds", "`choose_on = \"test\"` uses no inner folds"));
        }
        Ok(())
    }

    /// The sizes to try out of `features`, ascending. Steps count down from the largest, as in
    /// scikit-learn's RFE, and size 1 is always tried.
    pub fn sizes(&self, features: usize) -> Vec<usize> {
        let largest = self.max_size.map_or(features, |size| size.min(features));
        let smaller = |&size: &usize| match self.step {
            _ if size == 1 => None,
            Some(step) => Some(size.saturating_sub(step).max(1)),
            None if size > EVERY_SIZE_UP_TO => Some((size - size / 10).max(EVERY_SIZE_UP_TO)),
            None => Some(size - 1),
        };
        let mut sizes: Vec<usize> = std::iter::successors(Some(largest), smaller).collect();
        sizes.reverse();
        sizes
    }
}

/// The position of the highest merit. Ties go to fewer features.
pub(super) fn best(merits: &[f64]) -> usize {
    let top = merits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    merits.iter().position(|&merit| merit >= top - TIE).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_count_down_from_the_largest_size() {
        let search = Search { step: Some(4), max_size: Some(10), ..Search::default() };
        assert_eq!(search.sizes(30), [1, 2, 6, 10]);
        assert_eq!(search.sizes(1), [1]);
    }

    #[test]
    fn wide_data_gets_a_short_path_that_still_has_every_small_size() {
        let sizes = Search::default().sizes(50_000);
        assert_eq!(sizes[..100], (1..=100).collect::<Vec<_>>());
        assert_eq!((sizes.len(), sizes.last()), (160, Some(&50_000)));
    }

    #[test]
    fn a_tie_up_to_rounding_goes_to_fewer_features() {
        assert_eq!(best(&[0.2, 0.3, 0.1 + 0.2]), 1);
    }
}
