//! Runs a study on any workers that join, and on one of its own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use store::{Store, StoreError, process_name};
use study::{Shard, Study};
use worker::supervisor::{self, USUAL_WAIT_SECONDS, supervise};

use crate::open::{Opened, open};
use crate::outcome::{Ending, Observer, RunError};
use crate::server::{self, Server};
use crate::session::Session;
use crate::transport::Event;

/// How to [`serve`].
#[derive(Clone, Debug)]
pub struct ServeOptions {
    /// The address to listen on, with or without a port.
    pub bind: String,
    /// The host that workers are told, if it is not the one listened on or this machine's name.
    pub advertise: Option<String>,
    /// How long a worker may be silent before its jobs go to others.
    pub lease_seconds: u32,
    /// The threads that compute on this machine, if not one for each core. With 0, none does.
    pub threads: Option<usize>,
    /// The `skewlab` binary. Those threads run in a process of it, so that no job can kill the
    /// coordinator.
    pub program: PathBuf,
}

/// Does as [`run`](crate::run()), and lets workers join through the directory's join file.
pub fn serve(
    study: Option<Study>,
    directory: &Path,
    options: &ServeOptions,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<(Store, Ending), RunError> {
    let store = match open(study, directory, false, |text| observer.notice(text))? {
        Opened::Ready(store, _) => store,
        Opened::CompleteWithoutInputs(store, survey) => {
            return Ok((store, Ending::Published(survey)));
        }
    };
    let ServeOptions { bind, advertise, lease_seconds, threads, program } = options.clone();
    let lease = Duration::from_secs(lease_seconds.into());
    let mut session = Session::new(&store, Shard::WHOLE, lease, stop, observer);
    let build = worker::build().map_err(|cause| RunError::Machine(cause.to_string()))?;
    let listening = server::Options { bind, advertise, lease_seconds, build };
    let server = Server::start(&store, listening, session.events())?;
    let join_file = store.join_path();
    session.notice(&format!(
        "listening on {}; add workers with `skewlab work {}`",
        server.address(),
        join_file.display()
    ));

    let own_worker = supervisor::Options {
        program,
        join_file,
        address: Some(server.local_address().to_string()),
        name: process_name().to_owned(),
        threads: threads.unwrap_or_else(worker::available_threads),
        wait_seconds: USUAL_WAIT_SECONDS,
        quiet: true,
    };
    let ending = run_beside(session, &own_worker, stop)?;
    if let Ending::Published(_) = ending {
        server.finish()?;
    }
    Ok((store, ending))
}

/// Runs the session, and supervises a worker for as long as it lasts.
fn run_beside(
    session: Session,
    worker: &supervisor::Options,
    stop: &AtomicBool,
) -> Result<Ending, StoreError> {
    let (has_ended, events) = (AtomicBool::new(false), session.events());
    let must_stop = || stop.load(Ordering::Relaxed) || has_ended.load(Ordering::Relaxed);
    std::thread::scope(|scope| {
        if worker.threads > 0 {
            scope.spawn(move || {
                if let Err(error) = supervise(worker, must_stop)
                    && !must_stop()
                {
                    let text = "the threads here have stopped computing; other workers go on";
                    _ = events.send(Event::Notice(format!("{error}, so {text}")));
                }
            });
        }
        let ending = session.run();
        has_ended.store(true, Ordering::Relaxed);
        ending
    })
}
