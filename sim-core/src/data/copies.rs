//! Rows whose features are identical. A copy among the test rows would be scored from memory.

use std::collections::BTreeMap;

use ndarray::ArrayView2;

/// Copies count as chance while they are at most this many times what independent columns give.
const CHANCE_MARGIN: f64 = 2.0;

/// Which rows of a table are identical.
#[derive(Clone, Debug)]
pub struct Copies {
    /// For each row, the first that is identical to it.
    originals: Vec<u32>,
    /// The number of rows that repeat an earlier one.
    pub count: usize,
    /// Whether the columns are so coarse that about as many copies would arise by chance.
    pub are_chance: bool,
}

/// Missing values and zeros have several bit patterns, which must not tell rows apart.
fn bits(value: &f64) -> u64 {
    if value.is_nan() { f64::NAN } else { value + 0.0 }.to_bits()
}

impl Copies {
    pub(super) fn find(x: ArrayView2<f64>) -> Self {
        let (values, width) = (x.to_slice().expect("row-major"), x.ncols());
        let row = |index: u32| values[index as usize * width..][..width].iter().map(bits);
        // Sorting by a hash first keeps nearly all comparisons away from the rows themselves.
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let mut order: Vec<(u64, u32)> =
            (0..x.nrows() as u32).map(|index| (row(index).fold(0, mix), index)).collect();
        let compare =
            |a: &(u64, u32), b: &(u64, u32)| a.0.cmp(&b.0).then_with(|| row(a.1).cmp(row(b.1)));
        order.sort_by(compare);

        let (mut originals, mut count) = (vec![0; x.nrows()], 0);
        let mut pairs = 0;
        for same in order.chunk_by(|left, right| compare(left, right).is_eq()) {
            same.iter().for_each(|&(_, index)| originals[index as usize] = same[0].1);
            count += same.len() - 1;
            pairs += same.len() * (same.len() - 1) / 2;
        }
        let are_chance = count > 0 && arise_by_chance(x, count, pairs);
        Self { originals, count, are_chance }
    }

    /// Groups in which copies stay together, as do the rows of each of `groups`.
    pub(super) fn joined_with(&self, groups: Option<&[u32]>) -> Option<Vec<u32>> {
        if self.count == 0 {
            return groups.map(<[u32]>::to_vec);
        }
        Some(join_groups(&self.originals, groups.unwrap_or_default()))
    }
}

/// The groups in which rows stay together if they do in either grouping. `first_rows` has the first
/// row of each row's group, as the result does; `groups` may have any numbers.
pub fn join_groups(first_rows: &[u32], groups: &[u32]) -> Vec<u32> {
    // A union-find forest, whose roots are the first rows of their sets.
    let mut parents = first_rows.to_vec();
    let mut first_of_group = BTreeMap::new();
    for (row, &group) in (0..).zip(groups) {
        let first = *first_of_group.entry(group).or_insert(row);
        let roots = [root(&mut parents, row), root(&mut parents, first)];
        parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
    }
    (0..parents.len() as u32).map(|row| root(&mut parents, row)).collect()
}

fn root(parents: &mut [u32], mut row: u32) -> u32 {
    while parents[row as usize] != row {
        parents[row as usize] = parents[parents[row as usize] as usize];
        row = parents[row as usize];
    }
    row
}

/// Whether independent columns with these frequencies would repeat about `copies` rows, and make
/// about `pairs` identical pairs. The pairs give away one row that is repeated very often.
fn arise_by_chance(x: ArrayView2<f64>, copies: usize, pairs: usize) -> bool {
    let rows = x.nrows() as f64;
    // The chance that two rows agree in every column so far.
    let mut agreement = 1.0;
    x.columns().into_iter().all(|column| {
        let mut sorted: Vec<u64> = column.iter().map(bits).collect();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(|left, right| left == right).map(|run| run.len() as f64);
        agreement *= runs.map(|run| run * (run - 1.0)).sum::<f64>() / (rows * (rows - 1.0));
        // Draws from 1 / agreement equally likely rows give this many distinct ones.
        let distinct =
            if agreement > 0.0 { -libm::expm1(-rows * agreement) / agreement } else { rows };
        CHANCE_MARGIN * (rows - distinct) >= copies as f64
            && CHANCE_MARGIN * CHANCE_MARGIN * agreement * rows * (rows - 1.0) / 2.0 >= pairs as f64
    })
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis, array, concatenate};

    use super::*;
    use crate::kernel::noise;

    #[test]
    fn copies_join_the_groups_that_they_lie_in() {
        let x = array![[0.0, f64::NAN], [1.0, 1.0], [2.0, 1.0], [-0.0, -f64::NAN], [3.0, 1.0]];
        let copies = Copies::find(x.view());
        assert_eq!(copies.joined_with(None), Some(vec![0, 1, 2, 0, 4]));
        assert_eq!(copies.joined_with(Some(&[9, 8, 7, 7, 8])), Some(vec![0, 1, 0, 0, 1]));
    }

    #[test]
    fn copies_are_chance_only_where_the_columns_are_coarse() {
        let flags = |columns| noise(400, columns).mapv(|value| f64::from(value > 0.0));
        let twice = |x: Array2<f64>| concatenate![Axis(0), x, x].as_standard_layout().into_owned();
        let are_chance = |x: Array2<f64>| Copies::find(x.view()).are_chance;
        assert!(are_chance(flags(3)) && are_chance(flags(8)) && are_chance(flags(11)));
        assert!(!are_chance(twice(noise(400, 2))));
        assert!(!are_chance(twice(flags(16))));
        let mut one_often = flags(10);
        one_often.slice_mut(ndarray::s![..120, ..]).fill(0.0);
        assert!(!are_chance(one_often));
    }
}
