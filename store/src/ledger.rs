//! Which rows of a study are done.

use study::{Demand, Grid, Slot};

/// One bit for each row of a grid.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Bits(Vec<u64>);

impl Bits {
    fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    fn flip(&mut self, index: usize) {
        self.0[index / 64] ^= 1 << (index % 64);
    }
}

/// The state of every row of a study, in two bits a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ledger {
    grid: Grid,
    /// How many replicates each scenario wants.
    replicates: Vec<usize>,
    /// Whether finishing those rows could never call for more.
    is_final: bool,
    rows_total: usize,
    done: Bits,
    failed: Bits,
    rows_done: usize,
    rows_failed: usize,
}

impl Ledger {
    /// Nothing is done.
    pub fn new(grid: Grid) -> Self {
        let none = || Bits(vec![0; grid.rows().div_ceil(64)]);
        Self {
            grid,
            replicates: vec![grid.replicates; grid.scenarios],
            is_final: true,
            rows_total: grid.rows(),
            done: none(),
            failed: none(),
            rows_done: 0,
            rows_failed: 0,
        }
    }

    /// Nothing is done, and each scenario wants only the replicates of its demand.
    pub fn with_demands(grid: Grid, demands: &[Demand]) -> Self {
        let replicates: Vec<usize> = demands.iter().map(|demand| demand.replicates).collect();
        let rows_total = replicates.iter().sum::<usize>() * grid.pipelines;
        let is_final = demands.iter().all(|demand| demand.is_met);
        Self { replicates, is_final, rows_total, ..Self::new(grid) }
    }

    /// How many replicates each scenario wants.
    pub fn replicates(&self) -> &[usize] {
        &self.replicates
    }

    /// Whether the study wants the row.
    pub fn wants(&self, slot: Slot) -> bool {
        slot.replicate < self.replicates[slot.scenario]
    }

    /// Notes a row. True if that is news: its first result, or a success after a failure.
    pub fn record(&mut self, slot: Slot, failed: bool) -> bool {
        let index = self.grid.index(slot);
        if !self.is_done(slot) {
            self.done.flip(index);
            self.rows_done += 1;
            if failed {
                self.failed.flip(index);
                self.rows_failed += 1;
            }
            true
        } else if !failed && self.failed.get(index) {
            self.failed.flip(index);
            self.rows_failed -= 1;
            true
        } else {
            false
        }
    }

    /// The same ledger, with its failed rows not done.
    pub fn without_failures(&self) -> Self {
        let done = self.done.0.iter().zip(&self.failed.0).map(|(done, failed)| done & !failed);
        let rows_done = self.rows_done - self.rows_failed;
        let (done, failed) = (Bits(done.collect()), Bits(vec![0; self.failed.0.len()]));
        Self {
            done,
            failed,
            rows_done,
            rows_failed: 0,
            replicates: self.replicates.clone(),
            ..*self
        }
    }

    /// Whether the row has a result, failed or not, or needs none.
    pub fn is_done(&self, slot: Slot) -> bool {
        self.done.get(self.grid.index(slot)) || !self.wants(slot)
    }

    /// Whether the row's only results are failures.
    pub fn is_failed(&self, slot: Slot) -> bool {
        self.failed.get(self.grid.index(slot))
    }

    /// The rows that have a result, failed or not.
    pub fn rows_done(&self) -> usize {
        self.rows_done
    }

    /// The rows whose only results are failures.
    pub fn rows_failed(&self) -> usize {
        self.rows_failed
    }

    /// The rows that the study wants. With a precision, those that it is known to want so far.
    pub fn rows_total(&self) -> usize {
        self.rows_total
    }

    /// Whether every row has a result.
    pub fn is_complete(&self) -> bool {
        self.is_final && self.rows_done == self.rows_total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_success_supersedes_a_failure_and_never_the_reverse() {
        let mut ledger = Ledger::new(Grid { scenarios: 2, pipelines: 7, replicates: 9 });
        let slot = Slot { scenario: 1, pipeline: 6, replicate: 8 };
        let news = [true, true, false, false, true].map(|failed| ledger.record(slot, failed));
        assert_eq!(news, [true, false, true, false, false]);
        assert_eq!((ledger.rows_done(), ledger.rows_failed()), (1, 0));
    }
}
