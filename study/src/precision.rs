//! As many replicates as a Monte Carlo standard error needs, in place of a fixed number.
//!
//! The decision is a function of the rows alone: it looks only at fixed counts, and only once
//! every row below the count is done. So it is the same for any workers and any interruptions.

use serde::{Deserialize, Serialize};

/// When a scenario has had enough replicates. The snapshot's `replicates` is the most that it gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precision {
    /// The first count at which it may stop.
    pub min: usize,
    /// The error that each of its cells must reach.
    pub mcse: f64,
    /// The column whose error that is.
    pub metric: String,
}

/// How many replicates a scenario gets, as far as its rows tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    /// It gets at least these.
    pub replicates: usize,
    /// Whether they are all done, and it needs no more.
    pub is_met: bool,
}

impl Precision {
    /// The counts at which a scenario may stop, each a quarter more than the last. Stored results
    /// depend on them, so they never change.
    pub fn counts(&self, max: usize) -> impl Iterator<Item = usize> + use<> {
        let next =
            move |&count: &usize| (count < max).then(|| (count + count.div_ceil(4)).min(max));
        std::iter::successors(Some(self.min.min(max)), next)
    }

    /// The demand of a scenario. Each cell gives its metric for replicates 0, 1, 2 and so on, up to
    /// the first that is not done, with NaN for a row that has no value.
    pub fn demand(&self, max: usize, cells: &[&[f64]]) -> Demand {
        let done = cells.iter().map(|values| values.len()).min().unwrap_or(0);
        let ends =
            |&count: &usize| count > done || cells.iter().all(|it| self.is_reached(&it[..count]));
        let replicates = self.counts(max).find(ends).unwrap_or(max);
        Demand { replicates, is_met: replicates <= done }
    }

    /// A cell with no value at all would never get there, so it holds nothing up.
    pub fn is_reached(&self, values: &[f64]) -> bool {
        let known = || values.iter().filter(|value| !value.is_nan());
        let count = known().count() as f64;
        let mean = known().sum::<f64>() / count;
        let squares: f64 = known().map(|value| (value - mean) * (value - mean)).sum();
        count == 0.0 || (squares / (count - 1.0) / count).sqrt() <= self.mcse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn precision() -> Precision {
        Precision { min: 4, mcse: 0.35, metric: "f1".into() }
    }

    #[test]
    fn counts_grow_by_a_quarter_and_end_at_the_most() {
        assert_eq!(Vec::from_iter(precision().counts(20)), [4, 5, 7, 9, 12, 15, 19, 20]);
        assert_eq!(Vec::from_iter(precision().counts(4)), [4]);
    }

    #[test]
    fn the_noisiest_cell_decides_and_only_on_a_whole_prefix() {
        // Its error is 0.40 at 7 replicates and 0.35136 at 9, so it needs 12.
        let noisy = [1.0, -1.0].repeat(10);
        let demand = |cells: &[&[f64]], max| {
            let Demand { replicates, is_met } = precision().demand(max, cells);
            (replicates, is_met)
        };
        assert_eq!(demand(&[&[0.5; 20], &[f64::NAN; 20]], 20), (4, true));
        assert_eq!(demand(&[&[0.5; 20], &noisy], 20), (12, true));
        assert_eq!(demand(&[&[0.5; 6], &noisy], 20), (7, false));
        assert_eq!(demand(&[&noisy], 8), (8, true));
        assert_eq!(demand(&[&[0.5, f64::NAN, f64::NAN, f64::NAN]], 20), (5, false));
    }
}
