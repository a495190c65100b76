//! The scheduler against simulated workers, in chosen and in random orders of events.

use std::collections::HashSet;

use proptest::prelude::*;
use serde_json::json;
use sim_core::{Evaluation, Method, Pipeline, Source};
use study::row::Split;
use study::{LabelledPipeline, Labels, Scenario, Slot, Study};

use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

fn snapshot(scenarios: usize, pipelines: usize, replicates: usize) -> Snapshot {
    let scenarios = (0..scenarios).map(|index| {
        let data = json!({ "kind": "hypercube", "n": 50 + index, "features": 3, "informative": 2 });
        let source = Source::Generated(Method::from_value(&data).unwrap());
        Scenario { name: "data".to_owned(), columns: Default::default(), source }
    });
    let pipelines = (1..=pipelines).map(|c| {
        let logit = Method::from_value(&json!({ "kind": "logit", "c": c })).unwrap();
        let labels = Labels::new([("model", &*c.to_string())]);
        LabelledPipeline { labels, pipeline: Pipeline::of(logit) }
    });
    let (scenarios, pipelines) = (scenarios.collect(), pipelines.collect());
    let study =
        Study::new(1, replicates, Evaluation::default(), scenarios, pipelines, String::new());
    study.unwrap().snapshot().clone()
}

fn row(slot: Slot, seconds: f64) -> Row {
    Row {
        slot,
        splits: vec![Split::default()],
        metrics: Vec::new(),
        predictions: Vec::new(),
        message: None,
        seconds,
    }
}

/// A scheduler, workers that compute at a word, and a store that notes what it is given.
struct World {
    scheduler: Scheduler,
    /// The rows that each worker has yet to compute.
    workers: BTreeMap<WorkerId, Vec<Slot>>,
    stored: Vec<Row>,
    killer: Option<Slot>,
    row_seconds: f64,
    now: Duration,
    joins: u64,
}

impl World {
    fn new(snapshot: &Snapshot, shard: Shard, ledger: Ledger) -> Self {
        let mut scheduler = Scheduler::new(snapshot, shard, PATIENCE);
        scheduler.begin(ledger);
        let (workers, stored, now) = Default::default();
        Self { scheduler, workers, stored, killer: None, row_seconds: 1.0, now, joins: 0 }
    }

    fn fresh(scenarios: usize, pipelines: usize, replicates: usize) -> Self {
        let snapshot = snapshot(scenarios, pipelines, replicates);
        Self::new(&snapshot, Shard::WHOLE, Ledger::new(snapshot.grid()))
    }

    fn join(&mut self, threads: usize) -> WorkerId {
        self.joins += 1;
        let id = WorkerId(self.joins);
        self.scheduler.join(id, threads, self.now);
        self.workers.insert(id, Vec::new());
        self.ask(id);
        id
    }

    fn ask(&mut self, id: WorkerId) {
        self.scheduler.hear(id, self.now);
        let jobs = self.scheduler.lease(id);
        self.workers.get_mut(&id).unwrap().extend(jobs.iter().flat_map(Job::slots));
    }

    fn compute(&mut self, id: WorkerId, choice: usize) {
        let slots = self.workers.get_mut(&id).unwrap();
        if !slots.is_empty() {
            let row = row(slots.remove(choice % slots.len()), self.row_seconds);
            if Some(row.slot) == self.killer {
                return self.crash(id);
            }
            if self.scheduler.accept(id, &row).unwrap() {
                self.stored.push(row);
            }
        }
        self.ask(id);
    }

    fn crash(&mut self, id: WorkerId) {
        self.leave(id);
        self.stored.extend(self.scheduler.crashed(id, "signal: 6"));
        self.join(2);
    }

    fn leave(&mut self, id: WorkerId) {
        self.scheduler.leave(id);
        self.workers.remove(&id);
    }

    fn pass(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        for id in self.scheduler.expire(self.now) {
            self.workers.remove(&id).unwrap();
        }
    }

    /// Lets every worker compute in turn until nothing is left.
    fn finish(&mut self) {
        for _ in 0..10_000 {
            if self.scheduler.rows_left() == 0 {
                return;
            }
            for id in self.workers.keys().copied().collect::<Vec<_>>() {
                self.compute(id, 0);
            }
        }
        panic!("{} rows never get done", self.scheduler.rows_left());
    }

    fn failed(&self) -> Vec<Slot> {
        self.stored.iter().filter(|row| row.failed()).map(|row| row.slot).collect()
    }
}

#[test]
fn leases_grow_to_fit_the_measured_time() {
    for (row_seconds, stock) in [(5.0, 2), (0.009, 111), (1e-6, 2 + MOST_QUEUED)] {
        let mut world = World { row_seconds, ..World::fresh(1, 1, 10_000) };
        let id = world.join(2);
        assert_eq!(world.workers[&id].len(), 2);
        (0..2).for_each(|_| world.compute(id, 0));
        assert_eq!(world.workers[&id].len(), stock);
    }
}

#[test]
fn a_silent_workers_jobs_go_to_another_before_new_ones() {
    let mut world = World::fresh(2, 2, 5);
    let silent = world.join(1);
    let held = world.workers[&silent].clone();
    (0..4).for_each(|_| world.pass(10));
    assert_eq!(world.scheduler.accept(silent, &row(held[0], 1.0)), Err(NotLeased));
    let other = world.join(1);
    assert_eq!(world.workers[&other], held);
}

#[test]
fn a_stall_of_the_coordinator_expires_no_lease() {
    let mut world = World::fresh(2, 2, 5);
    world.join(1);
    world.pass(600);
    assert_eq!(world.workers.len(), 1);
}

#[test]
fn a_straggler_is_duplicated_once() {
    let mut world = World::fresh(1, 3, 1);
    let [slow, idle, spare] = [(); 3].map(|()| world.join(1));
    assert_eq!(world.workers[&idle], world.workers[&slow]);
    assert_eq!(world.workers[&spare], []);
    (0..3).for_each(|_| world.compute(idle, 0));
    assert_eq!(world.scheduler.rows_left(), 0);
}

#[test]
fn rows_outside_a_lease_are_refused() {
    let mut world = World::fresh(2, 2, 5);
    let (first, second) = (world.join(1), world.join(1));
    let (own, others) = (world.workers[&first][0], world.workers[&second][0]);
    world.compute(first, 0);
    for slot in [own, others, Slot { scenario: 2, ..own }, Slot { replicate: usize::MAX, ..own }] {
        assert_eq!(world.scheduler.accept(first, &row(slot, 1.0)), Err(NotLeased));
    }
    assert_eq!(world.scheduler.ledger().rows_done(), 1);
}

#[test]
fn being_killed_at_a_time_limit_never_counts_against_a_job() {
    let mut world = World::fresh(1, 3, 1);
    for _ in 0..50 {
        let id = world.join(1);
        assert_eq!(world.workers[&id].len(), 3);
        world.leave(id);
    }
    world.join(1);
    world.finish();
    assert_eq!(world.failed(), []);
}

#[test]
fn every_shard_leases_each_scatter_plot_until_it_arrives() {
    let snapshot = snapshot(2, 2, 2);
    for shard in ["0/2", "1/2"] {
        let mut scheduler = Scheduler::new(&snapshot, shard.parse().unwrap(), PATIENCE);
        scheduler.want_scatters(vec![1]);
        scheduler.begin(Ledger::new(snapshot.grid()));
        for id in [WorkerId(1), WorkerId(2)] {
            scheduler.leave(WorkerId(1));
            scheduler.join(id, 8, Duration::ZERO);
            let jobs = scheduler.lease(id);
            assert_eq!(jobs.iter().flat_map(Job::slots).count(), 4);
            let plotted = jobs.iter().filter(|job| job.scatter);
            assert!(plotted.map(|job| (job.scenario, job.replicate)).eq([(1, 0)]));
        }
        assert_eq!(scheduler.accept_scatter(WorkerId(2), 0), Err(NotLeased));
        assert_eq!(scheduler.accept_scatter(WorkerId(2), 1), Ok(true));
        assert!(!scheduler.lacks_scatters());
    }
}

#[test]
fn a_scatter_plot_that_kills_workers_is_given_up_and_fails_no_row() {
    let mut world = World::fresh(1, 2, 1);
    world.scheduler.want_scatters(vec![0]);
    let mut id = world.join(1);
    for _ in 0..4 {
        assert!(world.scheduler.lacks_scatters());
        world.crash(id);
        id = WorkerId(world.joins);
    }
    assert!(!world.scheduler.lacks_scatters());
    world.finish();
    assert_eq!((world.stored.len(), world.failed()), (2, Vec::new()));
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Join(usize),
    Compute(usize, usize),
    Leave(usize),
    Pass(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (1..4_usize).prop_map(Step::Join),
        12 => (0..8_usize, 0..8_usize).prop_map(|(who, which)| Step::Compute(who, which)),
        1 => (0..8_usize).prop_map(Step::Leave),
        2 => (0..20_u64).prop_map(Step::Pass),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..crate::property_config() })]

    #[test]
    fn each_missing_row_is_stored_once_and_only_the_culprit_fails(
        steps in prop::collection::vec(step(), 0..150),
        done in prop::collection::hash_set(0..36_usize, 0..12),
        killer in prop::option::of(0..36_usize),
        shard in prop::sample::select(vec!["0/1", "1/2"]),
        row_seconds in prop::sample::select(vec![0.001, 0.1, 10.0]),
    ) {
        let (snapshot, shard): (_, Shard) = (snapshot(3, 3, 4), shard.parse().unwrap());
        let (grid, mut ledger) = (snapshot.grid(), Ledger::new(snapshot.grid()));
        done.iter().for_each(|&index| _ = ledger.record(grid.slot(index), false));
        let wanted = (0..grid.rows()).filter(|index| !done.contains(index)).map(|it| grid.slot(it));
        let wanted: HashSet<Slot> =
            wanted.filter(|it| shard.holds(snapshot.scenarios[it.scenario].id, it.replicate)).collect();
        let killer = killer.map(|index| grid.slot(index)).filter(|slot| wanted.contains(slot));
        let mut world = World { killer, row_seconds, ..World::new(&snapshot, shard, ledger) };
        for step in steps {
            let ids: Vec<WorkerId> = world.workers.keys().copied().collect();
            match step {
                Step::Join(threads) => _ = world.join(threads),
                Step::Pass(seconds) => world.pass(seconds),
                _ if ids.is_empty() => {}
                Step::Compute(who, which) => world.compute(ids[who % ids.len()], which),
                Step::Leave(who) => world.leave(ids[who % ids.len()]),
            }
            prop_assert_eq!(world.scheduler.rows_left(), wanted.len() - world.stored.len());
        }
        world.join(1);
        world.finish();
        prop_assert_eq!(world.stored.len(), wanted.len());
        prop_assert_eq!(world.stored.iter().map(|row| row.slot).collect::<HashSet<_>>(), wanted);
        prop_assert_eq!(world.failed(), Vec::from_iter(killer));
    }
}
