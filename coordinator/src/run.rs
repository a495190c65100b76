//! Runs a study on this process's threads.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use store::{Store, WorkerInfo, process_name};
use study::{RunningRow, Shard, Study};
use worker::{Output, Pool};

use crate::open::{Opened, open};
use crate::outcome::{Ending, Observer, RunError};
use crate::scheduler::WorkerId;
use crate::session::Session;
use crate::transport::{Event, Link, Order};

const LOCAL: WorkerId = WorkerId(0);

/// How to [`run`]. By default: the whole study, on every core.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// The number of threads, if not one for each core that the process may use.
    pub threads: Option<usize>,
    /// The share of the study to compute, if not all of it.
    pub shard: Option<Shard>,
    /// Whether rows that failed in earlier runs are computed once more.
    pub retry_failed: bool,
}

/// Computes the rows that `directory` lacks, and publishes the results if that completes them.
///
/// `study` becomes the directory's study. Without one, the run goes on with the study that the
/// directory holds. Once `stop` is set, it saves the finished rows and returns; rows that are
/// running cannot be cancelled, so their threads go on until they end or the process does.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// use skewlab_coordinator::{Ending, Observer, RunOptions, run};
///
/// struct Log;
///
/// impl Observer for Log {
///     fn notice(&mut self, text: &str) {
///         eprintln!("{text}");
///     }
///
///     fn progress(&mut self, _: &store::Activity) {}
/// }
///
/// let folder = tempfile::tempdir()?;
/// let (file, directory) = (folder.path().join("study.toml"), folder.path().join("results"));
/// let text = r#"
///     replicates = 3
///     data = [{ kind = "hypercube", n = 60, features = 4, informative = 2 }]
///     methods = [{ model = ["logit", "tree"] }]"#;
/// std::fs::write(&file, text)?;
///
/// let study = study::file::read(&file, None, worker::host::load)?.study;
/// let stop = AtomicBool::new(false);
/// let (store, ending) = run(Some(study), &directory, &RunOptions::default(), &stop, &mut Log)?;
/// assert!(matches!(ending, Ending::Published(survey) if survey.ledger.rows_done() == 6));
/// assert!(store.results_path().exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(
    study: Option<Study>,
    directory: &Path,
    options: &RunOptions,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<(Store, Ending), RunError> {
    let opened = open(study, directory, options.retry_failed, |text| observer.notice(text))?;
    let (store, study) = match opened {
        Opened::Ready(store, study) => (store, study),
        Opened::CompleteWithoutInputs(store, survey) => {
            return Ok((store, Ending::Published(survey)));
        }
    };
    let shard = options.shard.unwrap_or(Shard::WHOLE);
    // Threads of our own cannot go missing, so their leases never expire.
    let mut session = Session::new(&store, shard, Duration::MAX, stop, observer)
        .retrying_failures(options.retry_failed);

    let events = session.events();
    let finished = move |output| {
        _ = events.send(match output {
            Output::Row(row) => Event::Rows(LOCAL, vec![row]),
            Output::Scatter(scenario, scatter) => Event::Scatter(LOCAL, scenario, scatter),
        });
    };
    let threads = options.threads.unwrap_or_else(worker::available_threads);
    let pool = Pool::new(study, threads, finished)
        .map_err(|cause| RunError::Machine(format!("cannot start {threads} threads: {cause}")))?;
    if let Some(shortage) = pool.shortage() {
        session.notice(shortage);
    }
    let info = WorkerInfo { name: process_name().to_owned(), threads, rows: 0 };
    session.join(LOCAL, info, Box::new(pool));

    let ending = session.run()?;
    Ok((store, ending))
}

impl Link for Pool {
    fn send(&mut self, order: Order) {
        if let Order::Lease(jobs) = order {
            self.submit(jobs);
        }
    }

    fn oldest_row(&self) -> Option<RunningRow> {
        Pool::oldest_row(self)
    }
}
