//! Splits that keep each group of rows whole, and are as stratified as the groups allow.
//!
//! Groups are dealt one at a time, each to the part that most lacks its classes. They come in random
//! order, but for the few that are large: sorting them all by size would give every replicate the
//! same split. In a holdout a large group is drawn by lot, or it would never be tested.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Failure, Seed};

/// The rows `0..groups.len()`, group after group, in an order that the groups' numbers do not affect.
pub(crate) fn rows_by_group(groups: &[u32]) -> Vec<Vec<usize>> {
    let mut rows: Vec<usize> = (0..groups.len()).collect();
    rows.sort_by_key(|&row| groups[row]);
    let members = rows.chunk_by(|&left, &right| groups[left] == groups[right]);
    let mut members: Vec<Vec<usize>> = members.map(<[usize]>::to_vec).collect();
    members.sort_unstable_by_key(|rows| rows[0]);
    members
}

/// The number of groups that have any negative row, and any positive row.
pub fn groups_by_class(y: &[bool], groups: &[u32]) -> [usize; 2] {
    let members = rows_by_group(&groups[..y.len()]);
    [false, true]
        .map(|class| members.iter().filter(|rows| rows.iter().any(|&row| y[row] == class)).count())
}

/// For each row, its part among parts of the given `shares`. `need` starts the refusal.
pub(super) fn deal(
    y: &[bool],
    groups: &[u32],
    shares: &[f64],
    stratify: bool,
    need: &str,
    seed: Seed,
) -> Result<Vec<u16>, Failure> {
    let counted = |rows: Vec<usize>| {
        let positives = rows.iter().filter(|&&row| y[row]).count();
        ([rows.len() - positives, positives], rows)
    };
    let mut groups: Vec<([usize; 2], Vec<usize>)> =
        rows_by_group(groups).into_iter().map(counted).collect();
    let mut groups_left = [0, 1].map(|class| groups.iter().filter(|it| it.0[class] > 0).count());
    let (fewest, parts) = (groups_left[0].min(groups_left[1]), shares.len());
    if fewest < parts {
        let class = if groups_left[1] == fewest { "positive" } else { "negative" };
        return Err(Failure(format!(
            "{need} {class} rows in at least {parts} groups, and they lie in {fewest}"
        )));
    }
    // What is balanced: each class's share of its rows, or else the share of all rows.
    let totals = crate::data::class_counts(y);
    let weigh = |counts: [usize; 2]| match stratify {
        true => [0, 1].map(|class| counts[class] as f64 / totals[class] as f64),
        false => [(counts[0] + counts[1]) as f64 / y.len() as f64, 0.0],
    };
    let smallest_share = shares.iter().copied().fold(1.0, f64::min);
    let is_small = |counts| weigh(counts).iter().all(|&weight| weight <= smallest_share / 2.0);
    let stream = &mut seed.stream();
    groups.shuffle(stream);
    groups.sort_by_key(|it| is_small(it.0));

    let (mut held, mut part_of) = (vec![[0; 2]; parts], vec![0; y.len()]);
    for (counts, rows) in groups {
        // The last groups of a class must go to the parts that have none of it.
        let is_owed = [0, 1].map(|class| {
            counts[class] > 0
                && groups_left[class] <= held.iter().filter(|it| it[class] == 0).count()
        });
        let weight = weigh(counts);
        let by_lot = match shares {
            &[test, train] if test != train && !is_small(counts) => {
                Some(usize::from(stream.random::<f64>() >= test))
            }
            _ => None,
        };
        let merit = |part: usize| {
            let debts = (0..2).filter(|&class| is_owed[class] && held[part][class] == 0).count();
            let filled = weigh(held[part]);
            // The growth of the squared distance from the part's share.
            let excess = |class: usize| weight[class] * (filled[class] + weight[class] / 2.0);
            (
                debts,
                by_lot == Some(part),
                -(excess(0) + excess(1)) / shares[part],
                -(filled[0] + filled[1]),
            )
        };
        let best =
            (1..parts).fold(0, |best, part| if merit(part) > merit(best) { part } else { best });
        for class in 0..2 {
            held[best][class] += counts[class];
            groups_left[class] -= usize::from(counts[class] > 0);
        }
        rows.into_iter().for_each(|row| part_of[row] = best as u16);
    }
    Ok(part_of)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::super::Design;
    use super::*;
    use crate::data::class_counts;

    /// Groups of these sizes, of which every third is positive.
    fn subjects(sizes: &[usize]) -> (Vec<bool>, Vec<u32>) {
        let groups = (0..).zip(sizes).flat_map(|(group, &size)| std::iter::repeat_n(group, size));
        groups.map(|group| (group % 3 == 0, group)).unzip()
    }

    #[test]
    fn groups_of_different_sizes_are_split_anew_by_each_seed_and_in_proportion() {
        let (y, groups) = subjects(&Vec::from_iter(10..70));
        let design = Design::Holdout { share: 0.25, stratify: true };
        let tests = (0..20)
            .map(|seed| design.splits(&y, Some(&groups), Seed::new(seed)).unwrap().get(0).test);
        let tests: BTreeSet<Vec<usize>> = tests.collect();
        assert_eq!(tests.len(), 20);
        for test in tests {
            let held = class_counts(&Vec::from_iter(test.iter().map(|&row| y[row])));
            for (held, total) in held.into_iter().zip(class_counts(&y)) {
                assert!(
                    (held as f64 - total as f64 / 4.0).abs() < 69.0 / 2.0 + 1.0,
                    "{held} of {total}"
                );
            }
        }
    }

    #[test]
    fn a_holdout_tests_a_large_group_as_often_as_any_other() {
        let (y, groups) = subjects(&[&[15][..], &[4; 59]].concat());
        let design = Design::Holdout { share: 0.25, stratify: true };
        let tests_it = |&seed: &u64| {
            design.splits(&y, Some(&groups), Seed::new(seed)).unwrap().get(0).test[0] == 0
        };
        assert!((70..130).contains(&(0..400).filter(tests_it).count()));
    }

    #[test]
    fn too_few_groups_of_a_class_are_refused_with_the_counts() {
        let (y, groups) = subjects(&[9; 12]);
        let refusal =
            Design::Folds { count: 5, stratify: true }.splits(&y, Some(&groups), Seed::new(1));
        assert_eq!(
            refusal.unwrap_err().0,
            "5 folds need positive rows in at least 5 groups, and they lie in 4"
        );
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn no_group_is_on_both_sides_and_each_side_has_both_classes(
            sizes in prop::collection::vec(1..40_usize, 15..40), share in 0.1..0.9,
            count in 2..6_usize, stratify: bool, seed: u64,
        ) {
            let (y, groups) = subjects(&sizes);
            for design in [Design::Holdout { share, stratify }, Design::Folds { count, stratify }] {
                for split in design.splits(&y, Some(&groups), Seed::new(seed)).unwrap().iter() {
                    let [train, test] = [&split.train, &split.test]
                        .map(|rows| BTreeSet::from_iter(rows.iter().map(|&row| groups[row])));
                    prop_assert!(train.is_disjoint(&test));
                    for side in [train, test] {
                        prop_assert!(side.iter().any(|it| it % 3 == 0) && side.iter().any(|it| it % 3 > 0));
                    }
                }
            }
        }
    }
}
