//! Decides which worker computes which rows.
//!
//! It is a state machine: it does no I/O, and is told the time. A row is a pure function of its
//! key, so computing one twice is harmless and every doubt is settled by computing it again.

mod backlog;
mod blame;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use study::{Job, Row, Shard, Snapshot};

use backlog::Backlog;
use blame::{Blame, Handling};
use store::Ledger;

/// A worker holds about this many seconds of work for each thread, or else one job for each.
const STOCK_SECONDS: f64 = 0.5;
/// The most jobs that a worker holds beyond one for each thread.
const MOST_QUEUED: usize = 4096;

/// Names one connection of one worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkerId(pub u64);

/// A result that its sender does not hold a lease on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it sent a result that was not leased to it")]
pub struct NotLeased;

/// What a worker has yet to send of a job.
struct Lease {
    job: Job,
    seconds: f64,
}

struct Worker {
    threads: usize,
    heard: Duration,
    /// By the job's index.
    leases: BTreeMap<usize, Lease>,
    /// The likely cost of all its leases.
    seconds: f64,
    /// Whether its one lease is a suspect, which must run by itself.
    isolating: bool,
}

/// The state of one run. Times count from any fixed moment.
pub struct Scheduler {
    backlog: Backlog,
    patience: Duration,
    workers: BTreeMap<WorkerId, Worker>,
    /// Workers that left with leases, kept for a while in case they turn out to have crashed.
    departed: BTreeMap<WorkerId, Worker>,
    /// Jobs that wait to go out again.
    returned: BTreeSet<usize>,
    /// Jobs that wait for a worker with nothing else to do.
    suspects: BTreeSet<usize>,
    /// Leased jobs that an idle worker may duplicate.
    stragglers: BTreeSet<usize>,
    blame: Blame,
    last_expiry: Duration,
}

impl Scheduler {
    /// Has nothing to give until [`Self::begin`]. A worker's leases expire once it has been silent
    /// for `patience`.
    pub fn new(snapshot: &Snapshot, shard: Shard, patience: Duration) -> Self {
        Self {
            backlog: Backlog::new(snapshot, shard),
            patience,
            workers: BTreeMap::new(),
            departed: BTreeMap::new(),
            returned: BTreeSet::new(),
            suspects: BTreeSet::new(),
            stragglers: BTreeSet::new(),
            blame: Blame::default(),
            last_expiry: Duration::ZERO,
        }
    }

    /// Sets out to compute the shard's rows that `ledger` lacks.
    pub fn begin(&mut self, ledger: Ledger) {
        self.backlog.begin(ledger);
    }

    /// Asks for the scatter plots of these scenarios, each as part of its first job.
    pub fn want_scatters(&mut self, scenarios: Vec<usize>) {
        self.backlog.scatters.extend(scenarios);
    }

    /// Whether any scatter plot has neither arrived nor been given up.
    pub fn lacks_scatters(&self) -> bool {
        !self.backlog.scatters.is_empty()
    }

    /// What is done, in every shard.
    pub fn ledger(&self) -> &Ledger {
        self.backlog.ledger()
    }

    /// The number of the shard's rows.
    pub fn rows_wanted(&self) -> usize {
        self.backlog.rows_wanted()
    }

    /// The number of the shard's rows that are missing.
    pub fn rows_left(&self) -> usize {
        self.backlog.rows_left()
    }

    /// Whether the shard has rows, and all of them failed.
    pub fn has_only_failures(&self) -> bool {
        self.backlog.has_only_failures()
    }

    /// The summed `seconds` of the rows that have arrived.
    pub fn seconds_spent(&self) -> f64 {
        self.backlog.seconds_spent()
    }

    /// The likely summed `seconds` of the missing rows.
    pub fn seconds_left(&self) -> Option<f64> {
        self.backlog.seconds_left()
    }

    /// Admits a worker.
    pub fn join(&mut self, id: WorkerId, threads: usize, now: Duration) {
        self.leave(id);
        let leases = BTreeMap::new();
        self.workers
            .insert(id, Worker { threads, heard: now, leases, seconds: 0.0, isolating: false });
    }

    /// Takes back a worker's leases. Leaving, for whatever reason, counts against no job.
    pub fn leave(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.remove(&id) else { return };
        for index in worker.leases.keys() {
            self.stragglers.remove(index);
            self.returned.insert(*index);
        }
        if !worker.leases.is_empty() {
            self.departed.insert(id, worker);
        }
    }

    /// Counts a crash against the jobs that a worker held. Gives the failed row to store, if that
    /// settles which row is the culprit.
    pub fn crashed(&mut self, id: WorkerId, cause: &str) -> Option<Row> {
        self.leave(id);
        let worker = self.departed.remove(&id)?;
        for (index, lease) in &worker.leases {
            // With no row beside it, the scatter plot is the culprit. The report does without.
            if worker.isolating && lease.job.pipelines.is_empty() {
                self.backlog.scatters.remove(index);
            }
        }
        let jobs = worker.leases.iter().map(|(index, lease)| (*index, &lease.job));
        let culprit = self.blame.crash(jobs, worker.isolating)?;
        let row = Row::failure(culprit, format!("it kills the worker that runs it ({cause})"));
        self.backlog.record(&row).then_some(row)
    }

    /// Renews a worker's leases.
    pub fn hear(&mut self, id: WorkerId, now: Duration) {
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.heard = now;
        }
    }

    /// Takes a row from a worker. True if it is worth storing.
    pub fn accept(&mut self, id: WorkerId, row: &Row) -> Result<bool, NotLeased> {
        let index = self.backlog.job_of(row.slot).ok_or(NotLeased)?;
        let worker = self.workers.get_mut(&id).ok_or(NotLeased)?;
        let lease = worker.leases.get_mut(&index).ok_or(NotLeased)?;
        let position = lease.job.pipelines.binary_search(&row.slot.pipeline).or(Err(NotLeased))?;
        lease.job.pipelines.remove(position);
        self.end_if_finished(id, index);
        Ok(self.backlog.record(row))
    }

    /// Takes a scenario's scatter plot from a worker. True if it is the first to arrive.
    pub fn accept_scatter(&mut self, id: WorkerId, scenario: usize) -> Result<bool, NotLeased> {
        let lease = self.workers.get_mut(&id).and_then(|worker| worker.leases.get_mut(&scenario));
        lease.filter(|lease| lease.job.scatter).ok_or(NotLeased)?.job.scatter = false;
        self.end_if_finished(id, scenario);
        Ok(self.backlog.scatters.remove(&scenario))
    }

    /// Ends a worker's lease on a job, if all of it has arrived.
    fn end_if_finished(&mut self, id: WorkerId, index: usize) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        let Lease { job, seconds } = &worker.leases[&index];
        if job.scatter || !job.pipelines.is_empty() {
            return;
        }
        worker.seconds -= seconds;
        worker.leases.remove(&index);
        self.stragglers.remove(&index);
        // A suspect's lease need not cover all that its job lacks.
        if std::mem::take(&mut worker.isolating) {
            self.returned.insert(index);
        }
    }

    /// Takes back the leases of workers that have gone silent, and names those workers.
    pub fn expire(&mut self, now: Duration) -> Vec<WorkerId> {
        // After a stall of our own, silence says nothing about the workers.
        if now - std::mem::replace(&mut self.last_expiry, now) > self.patience / 2 {
            self.workers.values_mut().for_each(|worker| worker.heard = now);
        }
        self.departed.retain(|_, worker| (now - worker.heard) / 4 < self.patience);
        let silent = self.workers.iter().filter(|(_, worker)| now - worker.heard > self.patience);
        let silent: Vec<WorkerId> = silent.map(|(id, _)| *id).collect();
        silent.iter().for_each(|&id| self.leave(id));
        silent
    }

    /// Leases more jobs to a worker, if it has room for them.
    pub fn lease(&mut self, id: WorkerId) -> Vec<Job> {
        let Some(mut worker) = self.workers.remove(&id) else { return Vec::new() };
        let (mut jobs, idle) = (Vec::new(), worker.leases.is_empty());
        while let Some((index, lease)) = self.next_for(&mut worker, idle) {
            jobs.push(lease.job.clone());
            worker.seconds += lease.seconds;
            worker.leases.insert(index, lease);
        }
        self.workers.insert(id, worker);
        jobs
    }

    fn next_for(&mut self, worker: &mut Worker, idle: bool) -> Option<(usize, Lease)> {
        while !worker.isolating && worker.leases.len() < worker.threads + MOST_QUEUED {
            if !self.suspects.is_empty() {
                // Workers get nothing else, so that one of them runs dry and can take it.
                let index = worker.leases.is_empty().then(|| self.suspects.pop_first())??;
                let Some(mut job) = self.backlog.missing(index) else { continue };
                if self.blame.handling(index) == Handling::RowByRow {
                    job.pipelines.truncate(if job.scatter { 0 } else { 1 });
                }
                worker.isolating = true;
                return Some((index, Lease { job, seconds: 0.0 }));
            }
            let has_free_thread = worker.leases.len() < worker.threads;
            let Some(index) = self.returned.pop_first().or_else(|| self.backlog.next_fresh())
            else {
                return (idle && has_free_thread).then(|| self.straggler_for(worker))?;
            };
            let Some(job) = self.backlog.missing(index) else { continue };
            if self.blame.handling(index) != Handling::Usual {
                self.suspects.insert(index);
                continue;
            }
            if let Some(held) = worker.leases.get(&index) {
                // This worker has the job already. What its lease leaves out must wait for its end.
                let has_rows = job.pipelines.iter().all(|it| held.job.pipelines.contains(it));
                if has_rows && (held.job.scatter || !job.scatter) {
                    self.stragglers.insert(index);
                    continue;
                }
                self.returned.insert(index);
                return None;
            }
            let lease = self.priced(job);
            let stock = STOCK_SECONDS * worker.threads as f64;
            if !has_free_thread && worker.seconds + lease.seconds > stock {
                self.returned.insert(index);
                return None;
            }
            self.stragglers.insert(index);
            return Some((index, lease));
        }
        None
    }

    /// The latest job that only another worker holds: the likeliest to be unstarted there.
    fn straggler_for(&mut self, worker: &Worker) -> Option<(usize, Lease)> {
        loop {
            let index = *self.stragglers.iter().rfind(|it| !worker.leases.contains_key(it))?;
            self.stragglers.remove(&index);
            let job = self.backlog.missing(index);
            if let Some(job) = job.filter(|_| self.blame.handling(index) == Handling::Usual) {
                return Some((index, self.priced(job)));
            }
        }
    }

    fn priced(&self, job: Job) -> Lease {
        let each = self.backlog.row_seconds(job.scenario).unwrap_or(STOCK_SECONDS);
        Lease { seconds: each * job.pipelines.len() as f64, job }
    }
}
