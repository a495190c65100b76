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

    /// Whether any job has yet to start.
    pub fn has_waiting(&self) -> bool {
        !self.shared.queue().waiting.is_empty()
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

    #[test]
    fn a_method_that_panics_fails_its_own_rows_and_the_pool_goes_on() {
        let data = json!({ "kind": "hypercube", "n": 50, "features": 3, "informative": 2 });
        let source = Source::Generated(Method::from_value(&data).unwrap());
        let scenario = Scenario { name: "data".to_owned(), columns: Default::default(), source };
        let pipelines = [Method::new(Faulty {}), Method::named("logit")].map(|model| {
            let pipeline = Pipeline::of(model.unwrap());
            let [reducer, resampler, selector, model] =
                [pipeline.model.name(); 4].map(String::from);
            LabelledPipeline { labels: Labels { reducer, resampler, selector, model }, pipeline }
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
        let pool =
            Pool::new(Arc::clone(&study), 2, move |row| finished.send(row).unwrap()).unwrap();
        pool.submit((0..5).map(|index| study.grid().job(index)));
        for row in rows.iter().take(10) {
            let expected = [Some("faulty panicked: out of bounds"), None][row.slot.pipeline];
            assert_eq!((row.failed(), row.message.as_deref()), (expected.is_some(), expected));
        }
    }
}
