//! A queue of jobs in front of a rayon pool.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Instant;
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use sim_core::{Failure, Pipeline};
use study::scatter::Scatter;
use study::{Job, Row, RunningRow, Slot, Study};

use crate::allocation::available_memory;
use crate::plan::{Capacity, Memory};
use crate::scatter::scatter;

const THREAD_NAME: &str = "compute";
/// A thread that waits for others takes more work onto its stack.
const STACK_BYTES: usize = 16 << 20;

/// The cores that this process may use: its Slurm allocation, within its affinity mask and quota.
pub fn available_threads() -> usize {
    let allowed = thread::available_parallelism().map_or(1, usize::from);
    let allocated = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|it| it.parse().ok());
    allocated.unwrap_or(allowed).clamp(1, allowed)
}

/// Threads to run pipelines on. A panic there becomes a row's message, so it is not printed.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(THREAD_NAME) {
                usual(panic);
            }
        }));
    });
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.thread_name(|_| THREAD_NAME.to_owned()).build()
}

/// Something that a job has finished.
#[derive(Debug)]
pub enum Output {
    /// One of its rows.
    Row(Row),
    /// The scatter plots of the scenario at this position, if it has anything to show.
    Scatter(usize, Option<Scatter>),
}

/// Runs jobs in the order given, at most one for each thread at a time, and no more than its
/// memory holds. Threads with no job of their own help with the others'. Dropping it drops the
/// jobs that have not started.
pub struct Pool {
    threads: ThreadPool,
    capacity: Capacity,
    shared: Arc<Shared>,
}

struct Shared {
    study: Arc<Study>,
    finished: Box<dyn Fn(Output) + Send + Sync>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
    /// The oldest first.
    running: Vec<Arc<RunningJob>>,
}

struct RunningJob {
    job: Job,
    start: Instant,
    /// For each of its rows, whether that is finished.
    finished: Vec<AtomicBool>,
}

impl RunningJob {
    fn unfinished(&self) -> impl Iterator<Item = Slot> {
        let rows = self.job.slots().zip(&self.finished);
        rows.filter(|(_, finished)| !finished.load(Ordering::Relaxed)).map(|(slot, _)| slot)
    }
}

impl Queue {
    /// Counts the next waiting job as running.
    fn start_next(&mut self) -> Option<Arc<RunningJob>> {
        let job = self.waiting.pop_front()?;
        let finished = job.pipelines.iter().map(|_| AtomicBool::new(false)).collect();
        let running = Arc::new(RunningJob { job, start: Instant::now(), finished });
        self.running.push(Arc::clone(&running));
        Some(running)
    }
}

impl Pool {
    /// It calls `finished` once for each output of each job, as soon as that is done.
    pub fn new(
        study: Arc<Study>,
        threads: usize,
        finished: impl Fn(Output) + Send + Sync + 'static,
    ) -> Result<Self, ThreadPoolBuildError> {
        let capacity = Memory::of(&study).capacity(threads, available_memory());
        Self::within(study, capacity, finished)
    }

    fn within(
        study: Arc<Study>,
        capacity: Capacity,
        finished: impl Fn(Output) + Send + Sync + 'static,
    ) -> Result<Self, ThreadPoolBuildError> {
        let shared = Shared { study, finished: Box::new(finished), queue: Mutex::default() };
        Ok(Self { threads: thread_pool(capacity.threads)?, capacity, shared: Arc::new(shared) })
    }

    /// What to tell the user if memory holds it back.
    pub fn shortage(&self) -> Option<&str> {
        self.capacity.shortage.as_deref()
    }

    /// Whether any job has yet to start.
    pub fn has_waiting(&self) -> bool {
        !self.shared.queue().waiting.is_empty()
    }

    /// The row that has been running for longest.
    pub fn oldest_row(&self) -> Option<RunningRow> {
        self.shared.queue().running.iter().find_map(|running| {
            let mut unfinished = running.unfinished();
            let slot = unfinished.next()?;
            let seconds = running.start.elapsed().as_secs_f64();
            Some(RunningRow { slot, seconds, others: unfinished.count() })
        })
    }

    /// Queues jobs of its study.
    pub fn submit(&self, jobs: impl IntoIterator<Item = Job>) {
        let mut queue = self.shared.queue();
        queue.waiting.extend(jobs);
        while queue.running.len() < self.capacity.jobs {
            let Some(job) = queue.start_next() else { break };
            let shared = Arc::clone(&self.shared);
            self.threads.spawn(move || shared.run_then_next(&job));
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.queue().waiting.clear();
    }
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The next job is spawned, not called: this one may be running on top of a job that waits.
    fn run_then_next(self: Arc<Self>, running: &Arc<RunningJob>) {
        self.run(running);
        let mut queue = self.queue();
        queue.running.retain(|other| !Arc::ptr_eq(other, running));
        let next = queue.start_next();
        drop(queue);
        if let Some(next) = next {
            rayon::spawn(move || self.run_then_next(&next));
        }
    }

    fn run(&self, running: &RunningJob) {
        let job = &running.job;
        if job.scatter {
            let scatter = Failure::catch("resampling", || Ok(scatter(&self.study, job.scenario)));
            (self.finished)(Output::Scatter(job.scenario, scatter.ok().flatten()));
        }
        if job.pipelines.is_empty() {
            return;
        }
        let pipeline = |&position: &usize| self.study.pipelines()[position].pipeline.clone();
        let pipelines: Vec<Pipeline> = job.pipelines.iter().map(pipeline).collect();
        let slots: Vec<Slot> = job.slots().collect();
        let outcome = Failure::catch("the evaluation", || {
            self.study.replicate(job.scenario, job.replicate).run(&pipelines, &|index, outcome| {
                let row = Row::new(slots[index], outcome);
                running.finished[index].store(true, Ordering::Relaxed);
                (self.finished)(Output::Row(row));
            });
            Ok(())
        });
        // Methods' panics are caught where they happen. This is for one between the methods.
        if let Err(cause) = outcome {
            for slot in running.unfinished() {
                (self.finished)(Output::Row(Row::failure(slot, cause.to_string())));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use serde_json::json;
    use sim_core::method::Parameters;
    use sim_core::model::{Fit, Fitted, Model};
    use sim_core::{Evaluation, Method, Source};
    use study::{LabelledPipeline, Labels, Scenario};

    use super::*;

    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    struct Faulty {}

    impl Parameters for Faulty {
        const NAME: &str = "faulty";
        const VERSION: u32 = 1;
        const SOURCE: &str = "";
    }

    impl Model for Faulty {
        fn fit(&self, _: &Fit) -> Result<Box<dyn Fitted>, Failure> {
            panic!("out of bounds")
        }
    }

    fn send_rows(rows: mpsc::Sender<Row>) -> impl Fn(Output) {
        move |output| match output {
            Output::Row(row) => _ = rows.send(row),
            Output::Scatter(..) => panic!("no job asks for one"),
        }
    }

    #[test]
    fn a_method_that_panics_fails_its_own_rows_and_the_pool_goes_on() {
        let data = json!({ "kind": "hypercube", "n": 50, "features": 3, "informative": 2 });
        let source = Source::Generated(Method::from_value(&data).unwrap());
        let scenario = Scenario { name: "data".to_owned(), columns: Default::default(), source };
        let pipelines = [Method::new(Faulty {}), Method::named("logit")].map(|model| {
            let pipeline = Pipeline::of(model.unwrap());
            LabelledPipeline { labels: Labels::new([("model", pipeline.model.name())]), pipeline }
        });
        let study = Study::new(
            1,
            5,
            Evaluation::default(),
            vec![scenario],
            pipelines.into(),
            String::new(),
        );
        let (study, (finished, rows)) = (Arc::new(study.unwrap()), mpsc::channel());
        let pool = Pool::new(Arc::clone(&study), 2, send_rows(finished)).unwrap();
        pool.submit((0..5).map(|index| study.grid().job(index)));
        for row in rows.iter().take(10) {
            let expected = [Some("faulty panicked: out of bounds"), None][row.slot.pipeline];
            assert_eq!((row.failed(), row.message.as_deref()), (expected.is_some(), expected));
        }
    }

    #[test]
    fn with_memory_for_one_job_each_ends_before_the_next_starts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = r#"
            seed = 1
            replicates = 8
            data = [{ kind = "hypercube", n = 200, features = 20, informative = 5, ir = 3 }]
            methods = [{ resampler = ["none", "smote"], selector = "rfe", model = "logit" }]"#;
        std::fs::write(&file, text).unwrap();
        let study = Arc::new(study::load(file.path(), None).unwrap());
        let (memory, grid) = (Memory::of(&study), study.grid());
        assert_eq!(
            memory.capacity(4, memory.total(4)),
            Capacity { threads: 4, jobs: 4, shortage: None }
        );
        let short = memory.capacity(4, 1);
        assert!((short.threads, short.jobs) == (1, 1) && short.shortage.is_some());
        let capacity = memory.capacity(2, memory.total(2) - 1);
        assert_eq!((capacity.threads, capacity.jobs), (2, 1));

        let (finished, rows) = mpsc::channel();
        let pool = Pool::within(study, capacity, send_rows(finished)).unwrap();
        pool.submit((0..8).map(|index| grid.job(index)));
        assert!(rows.iter().take(16).map(|row| row.slot.replicate).is_sorted());
    }
}
