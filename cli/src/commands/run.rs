//! `skewlab run`.

use std::sync::Arc;
use std::time::Duration;

use coordinator::scheduler::WorkerId;
use coordinator::session::{Ending, Event, Order, Session};
use store::{WorkerInfo, process_name};
use study::Shard;
use worker::Pool;

use crate::error::{Error, Result};
use crate::output::note;
use crate::progress::Progress;
use crate::running::{Target, conclude, stop_on_signals, threads_from};

const LOCAL: WorkerId = WorkerId(0);

/// Compute a study's missing rows on this machine
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The number of threads [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(1))]
    threads: Option<usize>,
    /// Compute only share I of N; I counts from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Compute the rows that failed once more
    #[arg(long)]
    retry_failed: bool,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        if let Some((store, survey)) = self.target.complete_without_inputs()?
            && !(self.retry_failed && survey.ledger.rows_failed() > 0)
        {
            return conclude(&store, Ending::Published(survey));
        }
        let (store, study) = self.target.open()?;
        let (shard, mut progress) = (self.shard.unwrap_or(Shard::WHOLE), Progress::new());
        // Threads of our own cannot go missing, so their leases never expire.
        let session = Session::new(&store, shard, Duration::MAX, &stop, &mut progress)
            .retrying_failures(self.retry_failed);

        let threads = self.threads.unwrap_or_else(worker::available_threads);
        let events = session.events();
        let finished = move |row| _ = events.send(Event::Rows(LOCAL, vec![row]));
        let pool = Pool::new(Arc::new(study), threads, finished)
            .map_err(|cause| Error::failure(format!("cannot start {threads} threads: {cause}")))?;
        pool.shortage().into_iter().for_each(note);
        let obey = move |order| {
            if let Order::Lease(jobs) = order {
                pool.submit(jobs);
            }
        };
        let info = WorkerInfo { name: process_name().to_owned(), threads, rows: 0 };
        _ = session.events().send(Event::Joined(LOCAL, info, Box::new(obey)));

        let ending = session.run();
        drop(progress);
        conclude(&store, ending?)
    }
}
