//! How rows are divided into training and test rows.

use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::{class_counts, rows_of_class};
use crate::random::permutation;
use crate::{Failure, Invalid, Seed};

/// Raised whenever the rows of a split change.
pub const VERSION: u32 = 1;

/// The most folds of a cross-validation.
pub const MAX_FOLDS: usize = 1000;

const USUAL_TEST_SHARE: f64 = 0.25;

/// How every pipeline of a study is evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evaluation {
    /// The share of rows held out for testing; 0.25 unless `folds` is given.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    pub test: Option<f64>,
    /// Cross-validate over this many folds, in place of a holdout.
    #[schemars(range(min = 2, max = MAX_FOLDS))]
    pub folds: Option<usize>,
    /// The folds of the training rows over which a selector chooses its size.
    #[schemars(range(min = 2, max = MAX_FOLDS))]
    pub inner_folds: usize,
    /// Whether test rows keep the class shares. Inner folds always do.
    pub stratify: bool,
    /// Whether columns become z-scores.
    pub scale: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self { test: None, folds: None, inner_folds: 5, stratify: true, scale: true }
    }
}

/// One division of the rows. Both lists ascend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to score.
    pub test: Vec<usize>,
}

impl Split {
    fn by(rows: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows).partition(|&row| is_test(row));
        Self { train, test }
    }
}

impl Evaluation {
    /// Checks it, and gives equal evaluations one spelling.
    pub fn resolve(mut self) -> Result<Self, Invalid> {
        match (self.test, self.folds) {
            (Some(_), Some(_)) => {
                return Err(Invalid::at("folds", "give `test` for a holdout or `folds`, not both"));
            }
            (None, None) => self.test = Some(USUAL_TEST_SHARE),
            _ => {}
        }
        Ok(self)
    }

    /// The fewest negative and positive training rows in a stratified split of classes of these
    /// sizes, or why they cannot be split.
    pub fn training_counts(&self, counts: [usize; 2]) -> Result<[usize; 2], Failure> {
        match self.folds {
            Some(folds) => fold_training_counts(counts, folds),
            None => {
                self.holdout_counts(counts).map(|test| [counts[0] - test[0], counts[1] - test[1]])
            }
        }
    }

    /// Divides the rows that have the labels `y`.
    pub fn splits(&self, y: &[bool], seed: Seed) -> Result<Vec<Split>, Failure> {
        if let Some(count) = self.folds {
            return folds(y, count, self.stratify, seed);
        }
        let mut wanted = self.holdout_counts(class_counts(y))?;
        if !self.stratify {
            wanted = [wanted[0] + wanted[1], 0];
        }
        let mut is_test = vec![false; y.len()];
        for row in permutation(y.len(), &mut seed.stream()) {
            let wanted = &mut wanted[usize::from(self.stratify && y[row])];
            is_test[row] = *wanted > 0;
            *wanted = wanted.saturating_sub(1);
        }
        Ok(vec![Split::by(y.len(), |row| is_test[row])])
    }

    /// The test rows of each class: scikit-learn's counts, but with both classes on both sides.
    fn holdout_counts(&self, [negatives, positives]: [usize; 2]) -> Result<[usize; 2], Failure> {
        let (rows, share) = (negatives + positives, self.test.unwrap_or(USUAL_TEST_SHARE));
        // The margin keeps a product such as 0.07 * 100, which is just over 7, from rounding up.
        let test = (share * rows as f64 - 1e-9).ceil() as usize;
        if negatives.min(positives) < 2 || test < 2 || rows - test < 2 {
            return Err(Failure(format!(
                "a holdout of {share} needs both classes among the training and the test rows, \
                 and there are {positives} positive and {negatives} negative rows"
            )));
        }
        let fair = (positives as f64 * test as f64 / rows as f64).round() as usize;
        let fewest = (test + 1).saturating_sub(negatives).max(1);
        let test_positives = fair.clamp(fewest, (positives - 1).min(test - 1));
        Ok([test - test_positives, test_positives])
    }
}

/// The fewest negative and positive training rows in any of `folds` stratified folds.
pub fn fold_training_counts(counts: [usize; 2], folds: usize) -> Result<[usize; 2], Failure> {
    let minority = counts[0].min(counts[1]);
    if minority < folds {
        return Err(Failure(format!(
            "{folds} folds need at least {folds} minority rows, and there are {minority}"
        )));
    }
    Ok(counts.map(|count| count - count.div_ceil(folds)))
}

/// Cross-validation: every row is a test row in one of `count` splits.
pub fn folds(y: &[bool], count: usize, stratify: bool, seed: Seed) -> Result<Vec<Split>, Failure> {
    fold_training_counts(class_counts(y), count)?;
    let mut strata = match stratify {
        true => vec![rows_of_class(y, false), rows_of_class(y, true)],
        false => vec![(0..y.len()).collect()],
    };
    let mut stream = seed.stream();
    strata.iter_mut().for_each(|rows| rows.shuffle(&mut stream));
    let mut fold_of = vec![0; y.len()];
    for (turn, &row) in strata.iter().flatten().enumerate() {
        fold_of[row] = turn % count;
    }
    Ok((0..count).map(|fold| Split::by(y.len(), |row| fold_of[row] == fold)).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(negatives: usize, positives: usize) -> Vec<bool> {
        (0..negatives + positives).map(|row| row < positives).collect()
    }

    fn counts_in(y: &[bool], rows: &[usize]) -> [usize; 2] {
        class_counts(&rows.iter().map(|&row| y[row]).collect::<Vec<_>>())
    }

    #[test]
    fn the_usual_holdout_of_spectf_has_the_sizes_of_scikit_learn() {
        let y = labels(212, 55);
        let splits = Evaluation::default().splits(&y, Seed::new(1)).unwrap();
        assert_eq!(counts_in(&y, &splits[0].test), [53, 14]);
    }

    #[test]
    fn too_few_minority_rows_are_refused_with_the_counts() {
        let refusal = folds(&labels(50, 3), 5, true, Seed::new(1)).unwrap_err();
        assert_eq!(refusal.0, "5 folds need at least 5 minority rows, and there are 3");
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn a_holdout_has_both_classes_on_both_sides(
            negatives in 2..60_usize, positives in 2..60_usize, share in 0.01..0.99,
        ) {
            let y = labels(negatives, positives);
            let evaluation = Evaluation { test: Some(share), ..Evaluation::default() };
            for split in evaluation.splits(&y, Seed::new(1)).unwrap_or_default() {
                let (train, test) = (counts_in(&y, &split.train), counts_in(&y, &split.test));
                prop_assert!(train.iter().chain(&test).all(|&count| count > 0));
                prop_assert_eq!(evaluation.training_counts([negatives, positives]), Ok(train));
            }
        }

        #[test]
        fn folds_test_each_row_once_and_share_out_each_class(
            negatives in 7..60_usize, positives in 7..60_usize, count in 2..8_usize,
        ) {
            let y = labels(negatives, positives);
            let splits = folds(&y, count, true, Seed::new(1)).unwrap();
            let mut tested: Vec<_> = splits.iter().flat_map(|split| split.test.clone()).collect();
            tested.sort_unstable();
            prop_assert_eq!(tested, (0..y.len()).collect::<Vec<_>>());
            for split in &splits {
                prop_assert_eq!(split.train.len() + split.test.len(), y.len());
                for (found, total) in counts_in(&y, &split.test).into_iter().zip([negatives, positives]) {
                    prop_assert!(found == total / count || found == total.div_ceil(count));
                }
            }
        }
    }
}
