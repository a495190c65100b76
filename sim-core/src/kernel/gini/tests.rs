use proptest::prelude::*;

use super::super::levels;
use super::super::node_rows::{Sides, Weighted, partition, sides, totals};
use super::*;

/// A row's class, weight and rank in each of three features.
type Row = (bool, i32, [u32; 3]);

fn left_of(rows: &[Row], slot: usize, rank: u32) -> (usize, Counts) {
    let left = rows.iter().filter(|row| row.2[slot] <= rank);
    let weight = |class| left.clone().filter(|row| row.0 == class).map(|row| row.1).sum();
    (left.clone().count(), [weight(false), weight(true)])
}

/// Tries every cut, in the order that breaks ties.
fn plain_best(rows: &[Row], min_leaf: usize, positive_weight: f32) -> Option<Cut> {
    let [negatives, positives] = left_of(rows, 0, u32::MAX).1.map(|it| it as f32);
    let mut best: Option<Cut> = None;
    for slot in 0..3 {
        for rank in std::collections::BTreeSet::from_iter(rows.iter().map(|row| row.2[slot])) {
            let (count, left) = left_of(rows, slot, rank);
            let [a, b] = left.map(|it| it as f32);
            let skew = b * negatives - a * positives;
            let sizes =
                (a + b * positive_weight) * (negatives - a + (positives - b) * positive_weight);
            let score = skew * skew / sizes;
            if count.min(rows.len() - count) >= min_leaf && best.is_none_or(|it| score > it.score) {
                best = Some(Cut { slot, rank: rank as i32, score });
            }
        }
    }
    best
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let shape =
        (prop_oneof![6..60_usize, 60..400_usize], prop_oneof![1..6_u32, 6..900_u32, Just(1 << 23)]);
    (shape, 0.02..0.6).prop_flat_map(|((rows, span), share)| {
        prop::collection::vec(
            (prop::bool::weighted(share), 1..4, [0..span, 0..span, 0..span]),
            rows,
        )
    })
}

proptest! {
    #![proptest_config(crate::property_config())]

    #[test]
    fn every_level_finds_and_makes_the_best_of_all_cuts(
        rows in rows(),
        min_leaf in prop_oneof![Just(1), 1..4_usize],
        positive_weight in prop_oneof![Just(1.0), 0.1..20.0_f32],
    ) {
        let expected = plain_best(&rows, min_leaf, positive_weight);
        let y = Vec::from_iter(rows.iter().map(|row| row.0));
        let Weighted { entries, totals: all } = Weighted::new(&Vec::from_iter(rows.iter().map(|row| row.1)), &y);
        let (count, impurity) = (rows.len(), Impurity { totals: all, positive_weight });
        for (_, level) in levels() {
            let (mut entries, mut moved) = ([&entries[..], &[0; 2 * LANES]].concat(), vec![0; count + LANES]);
            let mut search = CutSearch::new(count);
            let columns = [0, 1, 2].map(|slot| Column::new(rows.iter().map(|row| row.2[slot]).collect(), &y));
            let node = Node { entries: &entries, rows: count };
            let found = dispatch!(level, simd => search.best(simd, (node, &columns.each_ref()), min_leaf, impurity, None));
            prop_assert_eq!(found, expected);
            let Some(Cut { slot, rank, .. }) = found else { continue };

            let keys = &dispatch!(level, simd => search.slots.keys(simd, slot, node, &columns[slot]).to_vec());
            let (left_rows, left) = left_of(&rows, slot, rank as u32);
            let above = rows.iter().map(|row| row.2[slot]).filter(|&it| it > rank as u32).min().unwrap();
            let gap = [rank as usize, above as usize];
            prop_assert_eq!(dispatch!(level, simd => sides(simd, keys, rank)), Sides { left, gap });
            let right_rows = dispatch!(level, simd => partition(simd, (keys, rank), true, &mut entries, &mut moved));
            prop_assert_eq!((count - right_rows, totals(entries[..left_rows].iter())), (left_rows, left));
        }
    }
}

#[test]
fn a_row_too_heavy_for_one_entry_keeps_its_weight() {
    let (mut weights, mut y) = ([0; 203], [false; 203]);
    (weights[2], weights[5], y[5]) = (3, 200, true);
    assert_eq!(Weighted::new(&weights, &y).totals, [3, 200]);
}
