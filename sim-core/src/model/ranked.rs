//! Columns as ranks, which is all that a tree needs of them.

use std::sync::Arc;

use super::Training;
use crate::cost::{self, Cost, Piece};
use crate::kernel::buckets::Column;
use crate::memo::Shared;
use crate::{Extent, Footprint};

/// One column, sorted once for every tree that is grown on it.
pub(super) struct RankedColumn {
    /// The distinct values, ascending.
    pub values: Vec<f64>,
    /// Each row's position in `values`.
    pub rows: Column,
}

impl RankedColumn {
    pub fn new(training: &Training, feature: usize) -> Self {
        let column = training.column(feature);
        // Integers that sort as the numbers do, which is quicker than comparing floats.
        let sortable = |value: f64| {
            let bits = (value + 0.0).to_bits() as i64;
            bits ^ ((bits >> 63) & i64::MAX)
        };
        let mut sorted: Vec<(i64, u32)> = column.iter().map(|&it| sortable(it)).zip(0..).collect();
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let (mut values, mut ranks) = (Vec::with_capacity(column.len()), vec![0; column.len()]);
        for tied in sorted.chunk_by(|left, right| left.0 == right.0) {
            tied.iter().for_each(|&(_, row)| ranks[row as usize] = values.len() as u32);
            values.push(column[tied[0].1 as usize]);
        }
        Self { values, rows: Column::new(ranks, &training.y) }
    }
}

/// The memory of ranking every column, which is done on a transposed copy of the rows.
pub(super) fn footprint(input: Extent) -> Footprint {
    // A rank, a bucket and at worst a distinct value for each row, in three lists.
    let ranks = 13 * input.values() + 160 * input.columns;
    Footprint::new(input, 16 * input.rows)
        .with_view("columns", input.bytes())
        .with_view("ranks", ranks)
}

/// The number halfway from `low` to `high`, or `low` where there is none below `high`.
pub(super) fn threshold_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}

/// One value a column, each made on first use and shared by every fit on the same rows.
pub(super) struct PerColumn<T> {
    values: Vec<Shared<T>>,
    /// All the columns are one piece of work, since wide data have too many to count each.
    piece: Piece,
}

impl<T: Send + Sync + 'static> PerColumn<T> {
    pub fn of(training: &Training, key: &str) -> Arc<Self> {
        training.shared(key, || Self {
            values: (0..training.x.ncols()).map(|_| Shared::default()).collect(),
            piece: Piece::default(),
        })
    }

    pub fn get(&self, features: &[usize], make: impl Fn(usize) -> T) -> Vec<&T> {
        let mut seconds = 0.0;
        let value = |&feature: &usize| {
            let (value, cost) = self.values[feature].with_cost(|| make(feature));
            seconds += cost.seconds();
            value
        };
        let values = features.iter().map(value).collect();
        cost::charge(&Cost::of(self.piece, seconds));
        values
    }
}
