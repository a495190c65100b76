//! Cuts a column into bins where LightGBM would.

use crate::model::ranked::{RankedColumn, threshold_between};

/// The fewest rows in a bin, where there are enough.
const MIN_ROWS: usize = 3;

/// A distinct value, and the number of rows that have it.
type Tally = (f64, usize);

/// One column in at most 256 bins.
pub(super) struct BinnedColumn {
    /// The highest value of each bin but the last.
    pub thresholds: Vec<f64>,
    /// Each row's bin, padded to a multiple of 64 rows.
    pub bins: Vec<u8>,
}

impl BinnedColumn {
    pub fn new(column: &RankedColumn, max_bins: usize) -> Self {
        let mut tallies: Vec<Tally> = column.values.iter().map(|&value| (value, 0)).collect();
        column.rows.ranks.iter().for_each(|&rank| tallies[rank as usize].1 += 1);
        let thresholds = thresholds(&tallies, max_bins);
        let mut bin = 0;
        let bin_of_rank: Vec<u8> = (column.values.iter())
            .map(|value| {
                bin += thresholds[bin..].iter().take_while(|&threshold| threshold < value).count();
                bin as u8
            })
            .collect();
        let mut bins: Vec<u8> =
            column.rows.ranks.iter().map(|&rank| bin_of_rank[rank as usize]).collect();
        bins.resize(bins.len().next_multiple_of(64), 0);
        Self { thresholds, bins }
    }

    pub fn len(&self) -> usize {
        self.thresholds.len() + 1
    }
}

/// Zero has a bin to itself, and the two signs share the rest by their numbers of rows.
fn thresholds(tallies: &[Tally], max_bins: usize) -> Vec<f64> {
    let negative = &tallies[..tallies.partition_point(|&(value, _)| value < 0.0)];
    let positive = &tallies[tallies.partition_point(|&(value, _)| value <= 0.0)..];
    let mut thresholds = Vec::new();
    if !negative.is_empty() {
        let share = rows(negative) as f64 / (rows(negative) + rows(positive)) as f64;
        cut_evenly(negative, (share * (max_bins - 1) as f64) as usize, &mut thresholds);
        thresholds.push(0.0_f64.next_down());
    }
    let left = max_bins - 1 - thresholds.len();
    if !positive.is_empty() && left > 0 {
        thresholds.push(0.0);
        cut_evenly(positive, left, &mut thresholds);
    }
    thresholds
}

/// Adds the thresholds between at most `bins` bins of about equal size. A value that is common
/// enough to fill a bin gets one to itself.
fn cut_evenly(tallies: &[Tally], bins: usize, thresholds: &mut Vec<f64>) {
    let is_crowded = tallies.len() > bins;
    let bins = if is_crowded { bins.min(rows(tallies) / MIN_ROWS).max(1) } else { bins };
    let even = rows(tallies) as f64 / bins as f64;
    let is_common = |tally: &Tally| is_crowded && tally.1 as f64 >= even;
    let mut open_bins = (bins - tallies.iter().filter(|it| is_common(it)).count()) as f64;
    let mut open_rows = rows(tallies.iter().filter(|it| !is_common(it))) as f64;
    let mut wanted = if is_crowded { open_rows / open_bins } else { MIN_ROWS as f64 };
    let (mut held, limit) = (0.0, thresholds.len() + bins - 1);
    for pair in tallies.windows(2) {
        let (tally, next) = (&pair[0], &pair[1]);
        held += tally.1 as f64;
        open_rows -= if is_common(tally) { 0.0 } else { tally.1 as f64 };
        let is_full =
            is_common(tally) || held >= wanted || (is_common(next) && held >= wanted / 2.0);
        if is_full && thresholds.len() < limit {
            thresholds.push(threshold_between(tally.0, next.0));
            held = 0.0;
            if is_crowded && !is_common(tally) {
                open_bins -= 1.0;
                wanted = open_rows / open_bins;
            }
        }
    }
}

fn rows<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> usize {
    tallies.into_iter().map(|tally| tally.1).sum()
}
