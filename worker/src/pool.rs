//! A queue of jobs in front of a rayon pool.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::{panic, thread};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use sim_core::{Failure, Pipeline};
use study::{Job, Row, Slot, Study};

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

/// Runs jobs in the order given, at most one for each thread at a time. Threads with no job of
/// their own help with the others'. Dropping it drops the jobs that have not started.
pub struct Pool {
    threads: ThreadPool,
    shared: Arc<Shared>,
}

struct Shared {
    study: Arc<Study>,
    finished: Box<dyn Fn(Row) + Send + Sync>,
    queue: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
    running: usize,
}

impl Pool {
    /// It calls `finished` once for each row of each job, as soon as that row is done.
    pub fn new(
        study: Arc<Study>,
        threads: usize,
        finished: impl Fn(Row) + Send + Sync + 'static,
    ) -> Result<Self, ThreadPoolBuildError> {
        let shared = Shared { study, finished: Box::new(finished), queue: Mutex::default() };
        Ok(Self { threads: thread_pool(threads)?, shared: Arc::new(shared) })
    }

    /// Queues jobs of its study.
    pub fn submit(&self, jobs: impl IntoIterator<Item = Job>) {
        let mut queue = self.shared.queue();
        queue.waiting.extend(jobs);
        while queue.running < self.threads.current_num_threads() {
            let Some(job) = queue.waiting.pop_front() else { break };
            queue.running += 1;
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
    fn run_then_next(self: Arc<Self>, job: &Job) {
        self.run(job);
        let mut queue = self.queue();
        let Some(next) = queue.waiting.pop_front() else { return queue.running -= 1 };
        drop(queue);
        rayon::spawn(move || self.run_then_next(&next));
    }

    fn run(&self, job: &Job) {
        let pipeline = |&position: &usize| self.study.pipelines()[position].pipeline.clone();
        let pipelines: Vec<Pipeline> = job.pipelines.iter().map(pipeline).collect();
        let slots: Vec<(Slot, AtomicBool)> = job.slots().map(|it| (it, false.into())).collect();
        let outcome = Failure::catch("the evaluation", || {
            self.study.replicate(job.scenario, job.replicate).run(&pipelines, &|index, outcome| {
                let (slot, reported) = &slots[index];
                (self.finished)(Row::new(*slot, outcome));
                reported.store(true, Ordering::Relaxed);
            });
            Ok(())
        });
        // Methods' panics are caught where they happen. This is for one between the methods.
        if let Err(Failure(cause)) = outcome {
            for (slot, _) in slots.iter().filter(|(_, reported)| !reported.load(Ordering::Relaxed))
            {
                (self.finished)(Row::failure(*slot, cause.clone()));
            }
        }
    }
}
