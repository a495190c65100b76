//! One run of a study: takes workers' events, consults the scheduler and feeds the store.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use store::{
    Activity, Damage, OldestRow, Publication, Store, StoreError, Survey, WorkerInfo, Writer,
    process_name,
};
use study::{Row, RunningRow, Shard};

use crate::outcome::{Ending, Observer};
use crate::pace::Pace;
use crate::scatters::Scatters;
use crate::scheduler::{Scheduler, WorkerId};
use crate::transport::{Event, Link, Order};

/// How often it looks at the clock and at the flag that stops it.
const TICK: Duration = Duration::from_millis(100);
/// Stored rows can vanish or rot during a run. Past this many repairs, the disk is at fault.
const MOST_REPAIRS: usize = 5;

/// A run of the study that `store` has adopted.
pub struct Session<'a> {
    store: &'a Store,
    shard: Shard,
    stop: &'a AtomicBool,
    observer: &'a mut dyn Observer,
    events: (Sender<Event>, Receiver<Event>),
    scheduler: Scheduler,
    workers: BTreeMap<WorkerId, Worker>,
    /// `Some` from when scatter plots are found missing until they are stored.
    scatters: Option<Scatters>,
    start: Instant,
    retries_failures: bool,
}

struct Worker {
    info: WorkerInfo,
    link: Box<dyn Link>,
}

impl<'a> Session<'a> {
    /// It ends early once `stop` is set, and gives up on a worker that is silent for `patience`.
    pub fn new(
        store: &'a Store,
        shard: Shard,
        patience: Duration,
        stop: &'a AtomicBool,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let scheduler = Scheduler::new(store.snapshot(), shard, patience);
        let (events, workers, start) = (mpsc::channel(), BTreeMap::new(), Instant::now());
        Self {
            store,
            shard,
            stop,
            observer,
            events,
            scheduler,
            workers,
            scatters: None,
            start,
            retries_failures: false,
        }
    }

    /// Whether rows that failed in earlier runs are computed once more.
    pub fn retrying_failures(self, retries_failures: bool) -> Self {
        Self { retries_failures, ..self }
    }

    /// Where transports send their workers' events.
    pub fn events(&self) -> Sender<Event> {
        self.events.0.clone()
    }

    /// Adds a worker.
    pub fn join(&mut self, id: WorkerId, info: WorkerInfo, link: Box<dyn Link>) {
        self.scheduler.join(id, info.threads, self.start.elapsed());
        self.workers.insert(id, Worker { info, link });
    }

    /// Tells the user something at once.
    pub fn notice(&mut self, text: &str) {
        self.observer.notice(text);
    }

    /// Computes what is missing, and publishes the results if that completes the study.
    pub fn run(mut self) -> Result<Ending, StoreError> {
        let ending = match self.complete() {
            Err(StoreError::Stopped) => Ending::Stopped(self.scheduler.rows_left()),
            ending => ending?,
        };
        if !matches!(ending, Ending::Stopped(_)) {
            let late = self.events.1.try_iter().filter_map(|event| match event {
                Event::Joined(_, _, link) => Some(link),
                _ => None,
            });
            let links = self.workers.into_values().map(|worker| worker.link);
            links.chain(late).for_each(|mut link| link.send(Order::Complete));
        }
        Ok(ending)
    }

    fn complete(&mut self) -> Result<Ending, StoreError> {
        let snapshot = self.store.snapshot();
        let precision_steps =
            snapshot.precision.as_ref().map_or(0, |it| it.counts(snapshot.replicates).count());
        if precision_steps > 0 && self.shard != Shard::WHOLE {
            return Err(StoreError::NeedsAllRows);
        }
        let mut survey = self.begin()?;
        // At each step of a precision, a race with another run can cost one more attempt.
        for _ in 0..=MOST_REPAIRS + precision_steps {
            survey = self.compute_to_precision(survey)?;
            if let Some(ending) = self.conclude(survey)? {
                return Ok(ending);
            }
            survey = self.schedule_missing()?;
        }
        Err(StoreError::Unreliable(self.store.directory().to_owned()))
    }

    /// Decides what this run is to compute, and says so.
    fn begin(&mut self) -> Result<Survey, StoreError> {
        let survey = self.schedule_missing()?;
        if self.retries_failures && survey.ledger.rows_failed() > 0 {
            self.store.retire_results(|_| true)?;
            self.scheduler.begin(survey.ledger.without_failures());
        }
        self.scheduler.want_scatters(Scatters::missing(self.store));
        self.scatters = self.scheduler.lacks_scatters().then(Scatters::default);
        self.introduce(&survey);
        Ok(survey)
    }

    /// Reads which rows are stored, and gives the scheduler the rest.
    fn schedule_missing(&mut self) -> Result<Survey, StoreError> {
        let survey = self.store.survey()?;
        self.set_aside(&survey.damaged)?;
        self.scheduler.begin(survey.ledger.clone());
        Ok(survey)
    }

    /// Computes the scheduled rows, and goes on for as long as they make a study that runs to a
    /// precision want more. Gives the state of the store after that.
    fn compute_to_precision(&mut self, mut survey: Survey) -> Result<Survey, StoreError> {
        while self.has_work() {
            let wanted = self.scheduler.rows_wanted();
            self.compute()?;
            survey = self.schedule_missing()?;
            if self.scheduler.rows_wanted() <= wanted {
                break;
            }
            if let left @ 1.. = self.scheduler.rows_left() {
                self.notice(&format!("not yet precise enough: {left} more rows to compute"));
            }
        }
        Ok(survey)
    }

    /// Publishes a complete study. `None` if rows turn out to be missing after all.
    fn conclude(&mut self, survey: Survey) -> Result<Option<Ending>, StoreError> {
        if self.scheduler.rows_left() > 0 {
            return Ok(None);
        }
        if !survey.ledger.is_complete() {
            if self.shard == Shard::WHOLE {
                // Another run has just stored the rows that decide how many more are wanted.
                return Ok(None);
            }
            let all_failed = self.scheduler.has_only_failures();
            return Ok(Some(Ending::ShardComplete { survey, all_failed }));
        }
        if survey.published && self.store.results_path().exists() {
            return Ok(Some(Ending::Published(survey)));
        }
        match self.store.publish(self.stop)? {
            Publication::Published(conflicts) => {
                conflicts.iter().for_each(|text| self.notice(text));
                Ok(Some(Ending::Published(survey)))
            }
            Publication::Replaced => Ok(Some(Ending::Replaced)),
            Publication::Incomplete(damaged) => {
                self.set_aside(&damaged)?;
                Ok(None)
            }
        }
    }

    /// Scatter plots are no reason to wait for a worker to join: a later run computes them.
    fn has_work(&self) -> bool {
        self.scheduler.rows_left() > 0
            || (self.scheduler.lacks_scatters() && !self.workers.is_empty())
    }

    fn set_aside(&mut self, damaged: &[Damage]) -> Result<(), StoreError> {
        for damage in damaged {
            self.store.set_aside(damage)?;
            let repair = "it is now in damaged/, and rows that no other file holds are recomputed";
            self.observer.notice(&format!("{damage}; {repair}"));
        }
        Ok(())
    }

    fn introduce(&mut self, survey: &Survey) {
        let (wanted, left) = (self.scheduler.rows_wanted(), self.scheduler.rows_left());
        let whose = match self.shard {
            Shard::WHOLE => String::new(),
            shard => format!(" in shard {shard}"),
        };
        let done = wanted - left;
        self.observer.notice(&format!("{wanted} rows{whose}: {done} done, {left} to compute"));
        if survey.has_unwanted {
            self.observer
                .notice("rows that the study no longer wants stay on disk, out of results");
        }
        let rival =
            |other: &Activity| self.shard == Shard::WHOLE || other.shard == self.shard.to_string();
        if let Some(other) = self.store.activities().into_iter().find(rival).filter(|_| left > 0) {
            self.observer.notice(&format!(
                "the process {} was writing here moments ago; two runs at once are safe, but \
                 they repeat each other's work unless each has its own --shard",
                other.name
            ));
        }
    }

    fn compute(&mut self) -> Result<(), StoreError> {
        let mut writer = Writer::new(self.store, &self.activity(None))?;
        let outcome = self.feed(&mut writer).inspect_err(|_| writer.hurry());
        // The writer's own error is the cause of any other.
        writer.close().and(outcome)
    }

    fn feed(&mut self, writer: &mut Writer) -> Result<(), StoreError> {
        let (mut pace, mut next_tick) = (Pace::default(), Instant::now());
        while self.has_work() {
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + TICK;
                if self.stop.load(Ordering::Relaxed) {
                    self.observer.saving();
                    // Workers that got the same signal are sending their last rows.
                    std::thread::sleep(TICK);
                    let last: Vec<Event> = self.events.1.try_iter().collect();
                    last.into_iter().for_each(|event| _ = self.handle(event, writer));
                    return Err(StoreError::Stopped);
                }
                self.tick(&mut pace, writer)?;
            }
            let wait = next_tick.saturating_duration_since(Instant::now());
            if let Ok(event) = self.events.1.recv_timeout(wait)
                && let Some(id) = self.handle(event, writer)
            {
                self.supply(id);
            }
            if let Some(scatters) = self.scatters.take_if(|_| !self.scheduler.lacks_scatters()) {
                scatters.save(self.store)?;
            }
        }
        self.observer.progress(&self.activity(None));
        Ok(())
    }

    fn tick(&mut self, pace: &mut Pace, writer: &mut Writer) -> Result<(), StoreError> {
        let now = self.start.elapsed();
        for id in self.scheduler.expire(now) {
            self.dismiss(id, "it was silent for longer than its lease", Order::Expired);
        }
        for id in self.workers.keys().copied().collect::<Vec<_>>() {
            self.supply(id);
        }
        let totals = [self.scheduler.ledger().rows_done() as f64, self.scheduler.seconds_spent()];
        let activity = self.activity(pace.rates(now, totals));
        self.observer.progress(&activity);
        writer.tick(activity)
    }

    /// Gives the worker that may now want more work.
    fn handle(&mut self, event: Event, writer: &mut Writer) -> Option<WorkerId> {
        match event {
            Event::Joined(id, info, link) => {
                self.join(id, info, link);
                return Some(id);
            }
            Event::Rows(id, rows) => {
                self.scheduler.hear(id, self.start.elapsed());
                rows.into_iter().for_each(|row| self.take_row(id, row, writer));
                return Some(id);
            }
            Event::Scatter(id, scenario, scatter) => {
                match (self.scheduler.accept_scatter(id, scenario), &mut self.scatters, scatter) {
                    (Ok(true), Some(scatters), Some(scatter)) => scatters.insert(scenario, scatter),
                    (Ok(_), ..) => {}
                    (Err(error), ..) => self.reject(id, error.to_string()),
                }
                return Some(id);
            }
            Event::Left(id) => {
                self.scheduler.leave(id);
                self.workers.remove(&id);
            }
            Event::Rejected(id, reason) => self.reject(id, reason),
            Event::Crashed(id, cause) => {
                self.workers.remove(&id);
                self.observer.notice(&format!("a worker crashed ({cause}) and has started again"));
                self.scheduler.crashed(id, &cause).into_iter().for_each(|row| writer.push(row));
            }
            Event::Notice(text) => self.observer.notice(&text),
        }
        None
    }

    fn take_row(&mut self, id: WorkerId, row: Row, writer: &mut Writer) {
        match self.scheduler.accept(id, &row) {
            Ok(is_new) => {
                self.workers.entry(id).and_modify(|worker| worker.info.rows += 1);
                if is_new {
                    writer.push(row);
                }
            }
            Err(error) => self.reject(id, error.to_string()),
        }
    }

    /// Leases more jobs to a worker, if it has room for them.
    fn supply(&mut self, id: WorkerId) {
        let jobs = self.scheduler.lease(id);
        if let Some(worker) = self.workers.get_mut(&id).filter(|_| !jobs.is_empty()) {
            worker.link.send(Order::Lease(jobs));
        }
    }

    fn reject(&mut self, id: WorkerId, reason: String) {
        self.dismiss(id, &reason.clone(), Order::Rejected(reason));
    }

    fn dismiss(&mut self, id: WorkerId, reason: &str, order: Order) {
        self.scheduler.leave(id);
        if let Some(Worker { info, mut link }) = self.workers.remove(&id) {
            link.send(order);
            self.observer.notice(&format!("dropped the worker {}: {reason}", info.name));
        }
    }

    fn activity(&self, rates: Option<[f64; 2]>) -> Activity {
        let speed = rates.map(|[_, seconds]| seconds).filter(|&speed| speed > 0.0);
        Activity {
            name: process_name().to_owned(),
            shard: self.shard.to_string(),
            rows_wanted: self.scheduler.rows_wanted(),
            rows_left: self.scheduler.rows_left(),
            rows_failed: self.scheduler.ledger().rows_failed(),
            rows_per_second: rates.map(|[rows, _]| rows),
            seconds_left: speed.and_then(|speed| Some(self.scheduler.seconds_left()? / speed)),
            workers: self.workers.values().map(|worker| worker.info.clone()).collect(),
            oldest_row: self.oldest_row(),
        }
    }

    fn oldest_row(&self) -> Option<OldestRow> {
        let (snapshot, ledger) = (self.store.snapshot(), self.scheduler.ledger());
        let rows = self.workers.values().filter_map(|worker| worker.link.oldest_row());
        // Another worker may have finished a duplicate of it.
        let rows = rows.filter(|it| snapshot.grid().contains(it.slot) && !ledger.is_done(it.slot));
        let RunningRow { slot, seconds, others } =
            rows.max_by(|left, right| left.seconds.total_cmp(&right.seconds))?;
        let (row, description) = (snapshot.grid().index(slot), snapshot.describe(slot));
        Some(OldestRow { row, description, seconds, others })
    }
}
