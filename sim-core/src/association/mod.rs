//! How closely a feature that has indicator columns follows a variable, on the scale of one number.
//!
//! Twenty levels explain nineteen times as much by chance as a number does. So their share of the
//! variance is replaced by the share that a number needs for the same p-value.

mod block;
mod f_test;

use std::sync::Arc;

pub(crate) use block::{Block, real_rows, variance};
use f_test::FTest;

use crate::Training;

/// How a feature that has indicators goes with the label, in the real rows.
#[derive(Clone, Copy)]
pub(crate) struct Association {
    /// The test of all its columns together.
    pub test: FTest,
    /// The squared correlation of a number that has the same p-value.
    pub share_of_a_number: f64,
}

/// One entry a feature; `None` for a plain number.
pub(crate) fn with_label(training: &Training) -> Arc<Vec<Option<Association>>> {
    training.shared("association with the label", || {
        let real = real_rows(training);
        let labels = Vec::from_iter(training.y[..real].iter().map(|&label| f64::from(label)));
        let association = |feature| {
            let test = Block::of(training, feature, real)?.regress(&labels).test(0.0, 0);
            Some(Association { test, share_of_a_number: test.share_of_a_number() })
        };
        (0..training.features()).map(association).collect()
    })
}

/// The importance of `feature` to a linear model that gives its columns these `weights`.
///
/// That of a plain number is its absolute weight. That of any other feature is the standard
/// deviation of its part of the margin, which is the same thing for a z-score, less what its
/// levels would give it by chance.
pub(crate) fn linear_importance(training: &Training, feature: usize, weights: &[f64]) -> f64 {
    let Some(block) = Block::of(training, feature, training.y.len()) else {
        return weights[0].abs();
    };
    let Association { test, share_of_a_number } =
        with_label(training)[feature].expect("the feature has indicators");
    // A feature may matter only beside others, so it keeps at least its mean over the levels.
    let kept = (share_of_a_number / test.share).max(1.0 / test.freedom.max(1) as f64);
    block.spread_of_sum(weights) * kept.sqrt()
}
