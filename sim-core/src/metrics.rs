//! How well scores fit the labels of test rows, and how well a selection fits the truth.

use crate::Feature;
use crate::data::{class_counts, count_informative};
use crate::model::Scores;

/// Raised whenever a metric's values change.
pub const VERSION: u32 = 1;

/// Declares a set of metrics once, as fields, as names and as an array of values.
macro_rules! metric_set {
    ($(#[$doc:meta])* $set:ident, $count:literal { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $set {
            $($(#[$field_doc])* pub $field: Option<f64>,)*
        }

        impl $set {
            /// The names of the columns in results.
            pub const NAMES: [&str; $count] = [$(stringify!($field)),*];

            /// The values, in the order of [`Self::NAMES`].
            pub fn values(&self) -> [Option<f64>; $count] {
                [$(self.$field),*]
            }

            /// The inverse of [`Self::values`].
            pub fn from_values([$($field),*]: [Option<f64>; $count]) -> Self {
                Self { $($field),* }
            }

            /// Each metric's mean over the splits where it is defined.
            pub fn mean<'a>(splits: impl Iterator<Item = &'a Self> + Clone) -> Self {
                Self { $($field: mean(splits.clone().filter_map(|split| split.$field))),* }
            }
        }
    };
}

metric_set! {
    /// A model's scores for the positive class. `None` where a metric needs a class that the test
    /// rows lack, or probabilities that the model lacks.
    Metrics, 9 {
        /// 2TP / (2TP + FP + FN).
        f1,
        /// TP / (TP + FP); 0 when nothing is predicted positive.
        precision,
        /// TP / (TP + FN).
        recall,
        /// Matthews' correlation; 0 where it would be 0/0.
        mcc,
        /// Average precision.
        pr_auc,
        /// The area under the ROC curve.
        roc_auc,
        /// The mean of recall and specificity.
        balanced_accuracy,
        /// The geometric mean of recall and specificity.
        g_mean,
        /// The mean squared error of the probabilities.
        brier,
    }
}

metric_set! {
    /// A selection's size and, where the informative features are known, its quality.
    SelectionMetrics, 5 {
        /// The number of columns that the model was given.
        n_selected,
        /// The share of informative features selected.
        tpr_fs,
        /// The share of the other features left out.
        tnr_fs,
        /// The mean of `tpr_fs` and `tnr_fs`.
        correct_fs,
        /// The share of informative features among the first `informative` of the ranking.
        rank_rate,
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    share(sum, count)
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// True negatives, false positives, false negatives and true positives.
fn confusion(y: &[bool], scores: &Scores) -> [f64; 4] {
    let mut counts = [0_usize; 4];
    for (&actual, predicted) in y.iter().zip(scores.predictions()) {
        counts[2 * usize::from(actual) + usize::from(predicted)] += 1;
    }
    counts.map(|count| count as f64)
}

/// F1 alone, which is all that a selection path needs.
pub fn f1(y: &[bool], scores: &Scores) -> f64 {
    let [_, false_pos, false_neg, true_pos] = confusion(y, scores);
    share(2.0 * true_pos, 2.0 * true_pos + false_pos + false_neg).unwrap_or(0.0)
}

impl Metrics {
    /// Scores one split.
    pub fn new(y: &[bool], scores: &Scores) -> Self {
        let [true_neg, false_pos, false_neg, true_pos] = confusion(y, scores);
        let (negatives, positives) = (true_neg + false_pos, true_pos + false_neg);
        let recall = share(true_pos, positives);
        let rates = recall.zip(share(true_neg, negatives));
        let spread =
            (negatives * positives * (true_pos + false_pos) * (true_neg + false_neg)).sqrt();
        let (pr_auc, roc_auc) = areas(y, scores.values());
        let squared_error = |(score, &label): (&f64, &bool)| {
            let error = score - f64::from(label);
            error * error
        };
        Self {
            f1: Some(f1(y, scores)),
            precision: share(true_pos, true_pos + false_pos).or(Some(0.0)),
            recall,
            mcc: share(true_pos * true_neg - false_pos * false_neg, spread).or(Some(0.0)),
            pr_auc,
            roc_auc,
            balanced_accuracy: rates.map(|(recall, specificity)| (recall + specificity) / 2.0),
            g_mean: rates.map(|(recall, specificity)| (recall * specificity).sqrt()),
            brier: match scores.are_probabilities() {
                true => mean(scores.values().iter().zip(y).map(squared_error)),
                false => None,
            },
        }
    }
}

/// Average precision and ROC area. Rows with one score cross the threshold together.
fn areas(y: &[bool], scores: &[f64]) -> (Option<f64>, Option<f64>) {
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
    (share(precision_sum, positives), share(ordered_pairs, positives * negatives))
}

impl SelectionMetrics {
    /// Scores the `selected` positions in `features`, and the `ranking` that they came from.
    pub fn new(features: &[Feature], selected: &[usize], ranking: Option<&[usize]>) -> Self {
        let n_selected = Some(selected.len() as f64);
        let Some(informative) = count_informative(features) else {
            return Self { n_selected, ..Self::default() };
        };
        let hits = |columns: &[usize]| {
            columns.iter().filter(|&&column| features[column].informative == Some(true)).count()
        };
        let others = features.len() - informative;
        let tpr_fs = share(hits(selected) as f64, informative as f64);
        let tnr_fs = share((others + hits(selected) - selected.len()) as f64, others as f64);
        Self {
            n_selected,
            tpr_fs,
            tnr_fs,
            correct_fs: tpr_fs.zip(tnr_fs).map(|(tpr, tnr)| (tpr + tnr) / 2.0),
            rank_rate: ranking.and_then(|ranking| {
                share(hits(&ranking[..informative]) as f64, informative as f64)
            }),
        }
    }
}
