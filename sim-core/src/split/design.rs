//! The designs by which rows are split, and the splits that they give.

use rand::seq::SliceRandom;

use super::grouped;
use crate::data::{class_counts, rows_of_class};
use crate::random::permutation;
use crate::{Failure, Seed};

/// Where a replicate's test rows come from. Rows of one group stay on one side in every design.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Design {
    /// A random part of the rows.
    Holdout {
        /// The share of the rows that is held out.
        share: f64,
        /// Whether the test rows keep the class shares.
        stratify: bool,
    },
    /// Cross-validation: every row is a test row in one split.
    Folds {
        /// The number of folds.
        count: usize,
        /// Whether each fold keeps the class shares.
        stratify: bool,
    },
    /// The last rows, which the user gave as test rows.
    Given {
        /// Their number.
        rows: usize,
    },
    /// Further rows from the generator's population.
    Independent {
        /// Their number.
        rows: usize,
    },
}

/// One division of the rows. Both lists ascend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to score.
    pub test: Vec<usize>,
}

/// The splits of one replicate. Each is made when it is asked for, so many folds take no more
/// memory than a few.
#[derive(Clone, Debug)]
pub struct Splits {
    /// For each row, the split that tests it, or else `count`.
    tested_in: Vec<u16>,
    count: usize,
}

impl Splits {
    /// The split at a position below [`Design::count`].
    pub fn get(&self, index: usize) -> Split {
        let is_test = |&row: &usize| usize::from(self.tested_in[row]) == index;
        let (test, train) = (0..self.tested_in.len()).partition(is_test);
        Split { train, test }
    }

    /// Each split in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Split> {
        (0..self.count).map(|index| self.get(index))
    }
}

impl Design {
    /// The number of splits.
    pub fn count(self) -> usize {
        match self {
            Self::Folds { count, .. } => count,
            Self::Holdout { .. } | Self::Given { .. } | Self::Independent { .. } => 1,
        }
    }

    /// The fewest negative and positive training rows in a stratified split of classes of these
    /// sizes, which leave out any given test rows.
    ///
    /// # Errors
    /// If the rows are too few to split.
    pub fn training_counts(self, counts: [usize; 2]) -> Result<[usize; 2], Failure> {
        match self {
            Self::Holdout { share, .. } => {
                holdout_counts(share, counts).map(|test| [counts[0] - test[0], counts[1] - test[1]])
            }
            Self::Folds { count, .. } => fold_training_counts(counts, count),
            Self::Given { .. } | Self::Independent { .. } => Ok(counts),
        }
    }

    /// Divides the rows that have the labels `y`, and perhaps lie in `groups`.
    ///
    /// # Errors
    /// If the rows or the groups are too few to split.
    pub fn splits(self, y: &[bool], groups: Option<&[u32]>, seed: Seed) -> Result<Splits, Failure> {
        self.training_counts(class_counts(y))?;
        let tested_in = match (self, groups) {
            (Self::Holdout { share, stratify }, None) => holdout(y, share, stratify, seed)?,
            (Self::Holdout { share, stratify }, Some(groups)) => {
                grouped::deal(y, groups, &[share, 1.0 - share], stratify, "a holdout needs", seed)?
            }
            (Self::Folds { count, stratify }, None) => folds(y, count, stratify, seed),
            (Self::Folds { count, stratify }, Some(groups)) => {
                let (shares, need) =
                    (vec![1.0 / count as f64; count], format!("{count} folds need"));
                grouped::deal(y, groups, &shares, stratify, &need, seed)?
            }
            (Self::Given { rows }, _) => {
                (0..y.len()).map(|row| u16::from(row + rows < y.len())).collect()
            }
            (Self::Independent { .. }, _) => vec![1; y.len()],
        };
        Ok(Splits { tested_in, count: self.count() })
    }
}

/// 0 for a test row, and 1 for a training row.
fn holdout(y: &[bool], share: f64, stratify: bool, seed: Seed) -> Result<Vec<u16>, Failure> {
    let mut wanted = holdout_counts(share, class_counts(y))?;
    if !stratify {
        wanted = [wanted[0] + wanted[1], 0];
    }
    let mut sides = vec![1; y.len()];
    for row in permutation(y.len(), &mut seed.stream()) {
        let wanted = &mut wanted[usize::from(stratify && y[row])];
        sides[row] = u16::from(*wanted == 0);
        *wanted = wanted.saturating_sub(1);
    }
    Ok(sides)
}

/// The test rows of each class: scikit-learn's counts, but with both classes on both sides.
fn holdout_counts(share: f64, [negatives, positives]: [usize; 2]) -> Result<[usize; 2], Failure> {
    let rows = negatives + positives;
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

/// The fold of each row.
fn folds(y: &[bool], count: usize, stratify: bool, seed: Seed) -> Vec<u16> {
    let mut strata = match stratify {
        true => vec![rows_of_class(y, false), rows_of_class(y, true)],
        false => vec![(0..y.len()).collect()],
    };
    let mut stream = seed.stream();
    strata.iter_mut().for_each(|rows| rows.shuffle(&mut stream));
    let mut fold_of = vec![0; y.len()];
    for (turn, &row) in strata.iter().flatten().enumerate() {
        fold_of[row] = (turn % count) as u16;
    }
    fold_of
}

/// The fewest negative and positive training rows in any of `folds` stratified folds.
fn fold_training_counts(counts: [usize; 2], folds: usize) -> Result<[usize; 2], Failure> {
    let minority = counts[0].min(counts[1]);
    if minority < folds {
        return Err(Failure(format!(
            "{folds} folds need at least {folds} minority rows, and there are {minority}"
        )));
    }
    Ok(counts.map(|count| count - count.div_ceil(folds)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(negatives: usize, positives: usize) -> Vec<bool> {
        (0..negatives + positives).map(|row| row < positives).collect()
    }

    fn splits(design: Design, y: &[bool]) -> Result<Vec<Split>, Failure> {
        Ok(design.splits(y, None, Seed::new(1))?.iter().collect())
    }

    fn counts_in(y: &[bool], rows: &[usize]) -> [usize; 2] {
        class_counts(&rows.iter().map(|&row| y[row]).collect::<Vec<_>>())
    }

    #[test]
    fn the_usual_holdout_of_spectf_has_the_sizes_of_scikit_learn() {
        let y = labels(212, 55);
        let splits = splits(Design::Holdout { share: 0.25, stratify: true }, &y).unwrap();
        assert_eq!(counts_in(&y, &splits[0].test), [53, 14]);
    }

    #[test]
    fn too_few_minority_rows_are_refused_with_the_counts() {
        let refusal =
            splits(Design::Folds { count: 5, stratify: true }, &labels(50, 3)).unwrap_err();
        assert_eq!(refusal.0, "5 folds need at least 5 minority rows, and there are 3");
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn a_holdout_has_both_classes_on_both_sides(
            negatives in 2..60_usize, positives in 2..60_usize, share in 0.01..0.99,
        ) {
            let y = labels(negatives, positives);
            let design = Design::Holdout { share, stratify: true };
            for split in splits(design, &y).unwrap_or_default() {
                let (train, test) = (counts_in(&y, &split.train), counts_in(&y, &split.test));
                prop_assert!(train.iter().chain(&test).all(|&count| count > 0));
                prop_assert_eq!(design.training_counts([negatives, positives]), Ok(train));
            }
        }

        #[test]
        fn folds_test_each_row_once_and_share_out_each_class(
            negatives in 7..60_usize, positives in 7..60_usize, count in 2..8_usize,
        ) {
            let y = labels(negatives, positives);
            let splits = splits(Design::Folds { count, stratify: true }, &y).unwrap();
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
