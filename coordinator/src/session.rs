//! One run of a study: takes workers' events, consults the scheduler and feeds the store.
//!
//! Local threads and remote workers look alike here. Each is a source of [`Event`]s and a sink of
//! [`Order`]s.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use store::{
    Activity, Damage, Publication, Store, StoreError, Survey, WorkerInfo, Writer, process_name,
};
use study::{Job, Row, Shard};

use crate::pace::Pace;
use crate::scheduler::{Scheduler, WorkerId};

/// How often it looks at the clock and for a signal.
const TICK: Duration = Duration::from_millis(100);
/// Stored rows can vanish or rot during a run. Past this many repairs, the disk is at fault.
const MOST_ROUNDS: usize = 5;

/// What a worker tells the session.
pub enum Event {
    /// It is ready for work, and takes orders through the function.
    Joined(WorkerId, WorkerInfo, Box<dyn FnMut(Order) + Send>),
    /// It is alive, has finished these rows, and asks for more if it is running low.
    Rows(WorkerId, Vec<Row>),
    /// It is gone.
    Left(WorkerId),
    /// It broke this rule of its transport.
    Rejected(WorkerId, String),
    /// Its process died by itself, of this cause.
    Crashed(WorkerId, String),
    /// A transport has something to tell the user.
    Notice(String),
}

/// What the session tells a worker.
#[derive(Debug)]
pub enum Order {
    /// Compute these.
    Lease(Vec<Job>),
    /// The study is complete.
    Complete,
    /// It was silent for too long, so its leases are void. It may join again.
    Expired,
    /// It broke this rule, so its leases are void.
    Rejected(String),
}

/// Shows a session to the user.
pub trait Observer {
    /// Something has happened that the user should know.
    fn notice(&mut self, text: &str);
    /// Called several times a second while rows are computed.
    fn progress(&mut self, activity: &Activity);
}

/// How a session ended. Every finished row is in the store.
#[derive(Debug)]
pub enum Ending {
    /// The study is complete, and `results.parquet` stands.
    Published(Survey),
    /// This shard is complete, and others are not.
    ShardComplete {
        /// The state of the whole study.
        survey: Survey,
        /// Whether the shard has rows, and all of them failed.
        all_failed: bool,
    },
    /// Its rows are complete, but another run has put another study in the directory.
    Replaced,
    /// A signal stopped it, with this many of its rows left.
    Stopped(usize),
}

/// A run of the study that `store` has adopted.
pub struct Session<'a> {
    store: &'a Store,
    shard: Shard,
    stop: &'a AtomicBool,
    observer: &'a mut dyn Observer,
    events: (Sender<Event>, Receiver<Event>),
    scheduler: Scheduler,
    workers: BTreeMap<WorkerId, Link>,
    start: Instant,
    retries_failures: bool,
}

struct Link {
    info: WorkerInfo,
    send: Box<dyn FnMut(Order) + Send>,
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

    /// Computes what is missing, and publishes the results if that completes the study.
    pub fn run(mut self) -> Result<Ending, StoreError> {
        let ending = match self.complete() {
            Err(StoreError::Stopped) => Ending::Stopped(self.scheduler.rows_left()),
            ending => ending?,
        };
        if !matches!(ending, Ending::Stopped(_)) {
            let late = self.events.1.try_iter().filter_map(|event| match event {
                Event::Joined(_, _, send) => Some(send),
                _ => None,
            });
            let links = self.workers.into_values().map(|link| link.send);
            links.chain(late).for_each(|mut send| send(Order::Complete));
        }
        Ok(ending)
    }

    fn complete(&mut self) -> Result<Ending, StoreError> {
        let snapshot = self.store.snapshot();
        // With a precision, each round takes the scenarios that lack it to their next count.
        let steps =
            snapshot.precision.as_ref().map_or(0, |it| it.counts(snapshot.replicates).count());
        if steps > 0 && self.shard != Shard::WHOLE {
            return Err(StoreError::NeedsAllRows);
        }
        for round in 0..=MOST_ROUNDS + 2 * steps {
            let survey = self.store.survey()?;
            self.set_aside(&survey.damaged)?;
            self.scheduler.begin(survey.ledger.clone());
            if round == 0 {
                if self.retries_failures && survey.ledger.rows_failed() > 0 {
                    self.store.retire_results(|_| true)?;
                    self.scheduler.begin(survey.ledger.without_failures());
                }
                self.introduce(&survey);
            } else if let (1.., left @ 1..) = (steps, self.scheduler.rows_left()) {
                self.observer
                    .notice(&format!("not yet precise enough: {left} more rows to compute"));
            }
            if self.scheduler.rows_left() > 0 {
                self.compute()?;
            } else if !survey.ledger.is_complete() {
                if steps > 0 {
                    // Another run has just stored the rows that decide how many more are wanted.
                    continue;
                }
                let all_failed = self.scheduler.has_only_failures();
                return Ok(Ending::ShardComplete { survey, all_failed });
            } else if survey.published && self.store.results_path().exists() {
                return Ok(Ending::Published(survey));
            } else {
                match self.store.publish(self.stop)? {
                    Publication::Published(conflicts) => {
                        conflicts.iter().for_each(|text| self.observer.notice(text));
                        return Ok(Ending::Published(survey));
                    }
                    Publication::Replaced => return Ok(Ending::Replaced),
                    Publication::Incomplete(damaged) => self.set_aside(&damaged)?,
                }
            }
        }
        Err(StoreError::Unreliable(self.store.directory().to_owned()))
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
        while self.scheduler.rows_left() > 0 {
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + TICK;
                if self.stop.load(Ordering::Relaxed) {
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
            Event::Joined(id, info, send) => {
                self.scheduler.join(id, info.threads, self.start.elapsed());
                self.workers.insert(id, Link { info, send });
                return Some(id);
            }
            Event::Rows(id, rows) => {
                self.scheduler.hear(id, self.start.elapsed());
                for row in rows {
                    match self.scheduler.accept(id, &row) {
                        Ok(news) => {
                            self.workers.entry(id).and_modify(|link| link.info.rows += 1);
                            news.then(|| writer.push(row));
                        }
                        Err(fault) => self.reject(id, fault.to_string()),
                    }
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

    fn supply(&mut self, id: WorkerId) {
        let jobs = self.scheduler.lease(id);
        if let Some(link) = self.workers.get_mut(&id).filter(|_| !jobs.is_empty()) {
            (link.send)(Order::Lease(jobs));
        }
    }

    fn reject(&mut self, id: WorkerId, reason: String) {
        self.dismiss(id, &reason.clone(), Order::Rejected(reason));
    }

    fn dismiss(&mut self, id: WorkerId, reason: &str, order: Order) {
        self.scheduler.leave(id);
        if let Some(Link { info, mut send }) = self.workers.remove(&id) {
            send(order);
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
            workers: self.workers.values().map(|link| link.info.clone()).collect(),
        }
    }
}
