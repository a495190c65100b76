//! `skewlab serve`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use coordinator::server::{Options, Server, ServerError};
use coordinator::session::{Ending, Event, Session};
use study::Shard;

use crate::error::{Error, Result};
use crate::output::note;
use crate::progress::Progress;
use crate::running::{Target, conclude, stop_on_signals, threads_from};
use crate::supervisor::{Role, USUAL_WAIT_SECONDS, supervise};

/// Compute a study's missing rows, here and on any workers that join
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The address to listen on, with or without a port; 0.0.0.0 admits other machines
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1")]
    bind: String,
    /// The host that the join file names [default: the address listened on, or this machine's name]
    #[arg(long, value_name = "HOST")]
    advertise: Option<String>,
    /// The number of threads that compute here, or 0 [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(0))]
    threads: Option<usize>,
    /// A worker that is silent for this long loses its jobs to others
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    lease: u32,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        if let Some((store, survey)) = self.target.complete_without_inputs()? {
            return conclude(&store, Ending::Published(survey));
        }
        let (store, _) = self.target.open()?;
        let mut progress = Progress::new();
        let patience = Duration::from_secs(self.lease.into());
        let session = Session::new(&store, Shard::WHOLE, patience, &stop, &mut progress);
        let options = Options {
            bind: self.bind,
            advertise: self.advertise,
            lease_seconds: self.lease,
            build: worker::build().map_err(Error::failure)?,
        };
        let server =
            Server::start(&store, options, session.events()).map_err(|error| match error {
                ServerError::Address(..) => Error::input(error),
                _ => Error::failure(error),
            })?;
        let join_file = store.join_path();
        note(format!(
            "listening on {}; add workers with `skewlab work {}`",
            server.address(),
            join_file.display()
        ));

        // Its own threads are a worker like any other, so that no job can kill the coordinator.
        let role = Role {
            join_file,
            address: Some(server.local_address().to_string()),
            threads: self.threads.unwrap_or_else(worker::available_threads),
            wait: USUAL_WAIT_SECONDS,
            quiet: true,
        };
        let (over, events) = (AtomicBool::new(false), session.events());
        let ending = std::thread::scope(|scope| {
            let must_stop = || stop.load(Ordering::Relaxed) || over.load(Ordering::Relaxed);
            scope.spawn(move || {
                if role.threads > 0 && supervise(&role, must_stop).is_err() && !must_stop() {
                    let text = "the threads here have stopped computing; other workers go on";
                    _ = events.send(Event::Notice(text.to_owned()));
                }
            });
            let ending = session.run();
            over.store(true, Ordering::Relaxed);
            ending
        });
        drop(progress);
        let ending = ending?;
        if let Ending::Published(_) = ending {
            server.finish()?;
        }
        conclude(&store, ending)
    }
}
