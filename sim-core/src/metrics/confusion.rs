//! The confusion counts, and the rates that come from them.

use std::iter::Sum;

/// How many rows of each class were given each prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Positive rows that were predicted positive.
    pub true_positives: usize,
    /// Negative rows that were predicted positive.
    pub false_positives: usize,
    /// Positive rows that were predicted negative.
    pub false_negatives: usize,
    /// Negative rows that were predicted negative.
    pub true_negatives: usize,
}

/// `part` over `whole`, unless the whole is empty.
pub(super) fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Confusion {
    /// Counts the predictions of rows with the labels `y`.
    pub fn new(y: &[bool], predictions: impl Iterator<Item = bool>) -> Self {
        let mut counts = [0; 4];
        for (&actual, predicted) in y.iter().zip(predictions) {
            counts[2 * usize::from(!predicted) + usize::from(!actual)] += 1;
        }
        counts.into()
    }

    /// TP, FP, FN and TN.
    pub fn counts(self) -> [usize; 4] {
        [self.true_positives, self.false_positives, self.false_negatives, self.true_negatives]
    }

    /// [`Self::counts`] as real numbers.
    pub(super) fn reals(self) -> [f64; 4] {
        self.counts().map(|count| count as f64)
    }

    /// 2TP / (2TP + FP + FN); 0 where that would be 0/0.
    pub fn f1(self) -> f64 {
        let [tp, fp, fn_, _] = self.reals();
        share(2.0 * tp, 2.0 * tp + fp + fn_).unwrap_or(0.0)
    }

    pub(super) fn precision(self) -> f64 {
        let [tp, fp, ..] = self.reals();
        share(tp, tp + fp).unwrap_or(0.0)
    }

    pub(super) fn recall(self) -> Option<f64> {
        let [tp, _, fn_, _] = self.reals();
        share(tp, tp + fn_)
    }

    pub(super) fn specificity(self) -> Option<f64> {
        let [_, fp, _, tn] = self.reals();
        share(tn, tn + fp)
    }

    pub(super) fn mcc(self) -> f64 {
        let [tp, fp, fn_, tn] = self.reals();
        let spread = ((tn + fp) * (tp + fn_) * (tp + fp) * (tn + fn_)).sqrt();
        share(tp * tn - fp * fn_, spread).unwrap_or(0.0)
    }
}

impl From<[usize; 4]> for Confusion {
    /// From TP, FP, FN and TN.
    fn from(
        [true_positives, false_positives, false_negatives, true_negatives]: [usize; 4],
    ) -> Self {
        Self { true_positives, false_positives, false_negatives, true_negatives }
    }
}

impl Sum for Confusion {
    fn sum<I: Iterator<Item = Self>>(folds: I) -> Self {
        let add =
            |sum: [usize; 4], fold: Self| std::array::from_fn(|at| sum[at] + fold.counts()[at]);
        folds.fold([0; 4], add).into()
    }
}
