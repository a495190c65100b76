//! The areas under the precision-recall and ROC curves.

use super::confusion::share;
use crate::data::class_counts;

/// Both areas, which need one sort. Each is `None` without the classes that it needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Areas {
    pub average_precision: Option<f64>,
    pub roc: Option<f64>,
}

impl Areas {
    /// Rows with one score cross the threshold together.
    pub fn new(y: &[bool], scores: &[f64]) -> Self {
        let mut ranked: Vec<(f64, bool)> = scores.iter().copied().zip(y.iter().copied()).collect();
        ranked.sort_unstable_by(|left, right| right.0.total_cmp(&left.0));
        let (mut true_pos, mut seen, mut precision_sum, mut ordered_pairs) = (0.0, 0.0, 0.0, 0.0);
        for tied in ranked.chunk_by(|left, right| left.0 == right.0) {
            let hits = tied.iter().filter(|(_, label)| *label).count() as f64;
            ordered_pairs += (tied.len() as f64 - hits) * (true_pos + hits / 2.0);
            true_pos += hits;
            seen += tied.len() as f64;
            precision_sum += hits * true_pos / seen;
        }
        let [negatives, positives] = class_counts(y).map(|count| count as f64);
        Self {
            average_precision: share(precision_sum, positives),
            roc: share(ordered_pairs, positives * negatives),
        }
    }
}
