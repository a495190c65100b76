//! The rows that are still wanted, and what they are likely to cost.

use std::collections::BTreeSet;

use store::Ledger;
use study::{Grid, Id, Job, Row, Shard, Slot, Snapshot};

#[derive(Clone, Copy, Default)]
struct Spent {
    units: f64,
    seconds: f64,
}

struct Account {
    id: Id,
    /// The number of values in its data, which stands for its cost until that is measured.
    size: f64,
    rows_left: usize,
    spent: Spent,
}

/// One shard's missing rows. A job goes by its index in the grid.
pub(super) struct Backlog {
    grid: Grid,
    shard: Shard,
    ledger: Ledger,
    scenarios: Vec<Account>,
    /// The first job that has not been offered.
    cursor: usize,
    /// No job from here on is wanted.
    end: usize,
    rows_wanted: usize,
    rows_left: usize,
    /// The scenarios that lack a scatter plot. Each one's position is its first job's index too.
    pub scatters: BTreeSet<usize>,
    /// Over all scenarios, with each row weighted by its scenario's size.
    spent: Spent,
}

impl Backlog {
    pub fn new(snapshot: &Snapshot, shard: Shard) -> Self {
        let scenarios = snapshot.scenarios.iter().map(|scenario| Account {
            id: scenario.id,
            size: (scenario.shape.rows * scenario.shape.features) as f64,
            rows_left: 0,
            spent: Spent::default(),
        });
        let grid = snapshot.grid();
        Self {
            grid,
            shard,
            ledger: Ledger::new(grid),
            scenarios: scenarios.collect(),
            cursor: 0,
            end: 0,
            rows_wanted: 0,
            rows_left: 0,
            scatters: BTreeSet::new(),
            spent: Spent::default(),
        }
    }

    /// Wants every row of the shard that `ledger` lacks.
    pub fn begin(&mut self, ledger: Ledger) {
        (self.cursor, self.rows_wanted, self.rows_left) = (0, 0, 0);
        for (scenario, account) in self.scenarios.iter_mut().enumerate() {
            account.rows_left = 0;
            for replicate in
                (0..ledger.replicates()[scenario]).filter(|&it| self.shard.holds(account.id, it))
            {
                let missing =
                    |&pipeline: &usize| !ledger.is_done(Slot { scenario, pipeline, replicate });
                account.rows_left += (0..self.grid.pipelines).filter(missing).count();
                self.rows_wanted += self.grid.pipelines;
            }
            self.rows_left += account.rows_left;
        }
        self.end = self.grid.scenarios * ledger.replicates().iter().max().unwrap_or(&0);
        self.ledger = ledger;
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn rows_wanted(&self) -> usize {
        self.rows_wanted
    }

    pub fn rows_left(&self) -> usize {
        self.rows_left
    }

    pub fn has_only_failures(&self) -> bool {
        let slots = (0..self.grid.rows()).map(|index| self.grid.slot(index));
        let mut own =
            slots.filter(|it| self.shard.holds(self.scenarios[it.scenario].id, it.replicate));
        (1..=self.ledger.rows_failed()).contains(&self.rows_wanted)
            && own.all(|slot| self.ledger.is_failed(slot))
    }

    pub fn seconds_spent(&self) -> f64 {
        self.spent.seconds
    }

    /// The index of the job that holds `slot`.
    pub fn job_of(&self, slot: Slot) -> Option<usize> {
        self.grid.contains(slot).then(|| slot.replicate * self.grid.scenarios + slot.scenario)
    }

    /// What is missing of a job, if anything. Of another shard's job, that is its scatter plot at
    /// most: they are stored in one file, so each run computes all of them.
    pub fn missing(&self, index: usize) -> Option<Job> {
        let Job { scenario, replicate, mut pipelines, .. } = self.grid.job(index);
        let is_own = self.is_own(index);
        pipelines.retain(|&pipeline| {
            is_own && !self.ledger.is_done(Slot { scenario, pipeline, replicate })
        });
        let scatter = self.scatters.contains(&index);
        (scatter || !pipelines.is_empty()).then_some(Job {
            scenario,
            replicate,
            pipelines,
            scatter,
        })
    }

    /// The next job, of which nothing need be missing. Each is given once.
    pub fn next_fresh(&mut self) -> Option<usize> {
        while (self.rows_left > 0 || self.scatters.last() >= Some(&self.cursor))
            && self.cursor < self.end
        {
            let index = self.cursor;
            self.cursor += 1;
            if self.is_own(index) || self.scatters.contains(&index) {
                return Some(index);
            }
        }
        None
    }

    fn is_own(&self, index: usize) -> bool {
        let count = self.grid.scenarios;
        self.shard.holds(self.scenarios[index % count].id, index / count)
    }

    /// Notes a row of the shard. True if it is worth storing.
    pub fn record(&mut self, row: &Row) -> bool {
        if !self.ledger.is_done(row.slot) {
            let account = &mut self.scenarios[row.slot.scenario];
            account.rows_left -= 1;
            self.rows_left -= 1;
            for (spent, units) in [(&mut account.spent, 1.0), (&mut self.spent, account.size)] {
                spent.units += units;
                spent.seconds += row.seconds;
            }
        }
        self.ledger.record(row.slot, row.failed())
    }

    /// The likely seconds of one row of a scenario; `None` until some row has been timed.
    pub fn row_seconds(&self, scenario: usize) -> Option<f64> {
        let mean = |spent: Spent| (spent.seconds > 0.0).then(|| spent.seconds / spent.units);
        let account = &self.scenarios[scenario];
        mean(account.spent).or_else(|| Some(mean(self.spent)? * account.size))
    }

    /// The likely seconds, on one thread, of all that is left.
    pub fn seconds_left(&self) -> Option<f64> {
        let scenarios = self.scenarios.iter().enumerate();
        scenarios.map(|(at, account)| Some(self.row_seconds(at)? * account.rows_left as f64)).sum()
    }
}
