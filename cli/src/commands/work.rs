//! `skewlab work`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use store::process_name;
use worker::supervisor::{Options, SupervisorError, USUAL_WAIT_SECONDS, supervise};

use crate::error::{Error, Result};
use crate::output::note;
use crate::running::{program, threads_from};
use crate::signals::stop_on_signals;

/// Compute for a coordinator that `serve` started, until its study is complete
#[derive(clap::Args)]
pub struct Arguments {
    /// The join.toml that `serve` wrote, or a copy of it
    join_file: PathBuf,
    /// The number of threads [default: one for each core that it may use]
    #[arg(long, value_name = "N", value_parser = threads_from(1))]
    threads: Option<usize>,
    /// Connect here, in place of the join file's address, as through a tunnel
    #[arg(long, value_name = "HOST:PORT")]
    address: Option<String>,
    /// How long to wait for a coordinator that has not started, or is away
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL_WAIT_SECONDS)]
    wait: u32,
}

impl Arguments {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        if self.join_file.is_dir() {
            let meant = self.join_file.join("join.toml");
            return Err(Error::input(format!(
                "give the join file, {}, not its directory",
                meant.display()
            )));
        }
        if !self.join_file.exists() {
            note(format!("waiting up to {} s for {}", self.wait, self.join_file.display()));
        }
        let options = Options {
            program: program()?,
            join_file: self.join_file,
            address: self.address,
            name: process_name().to_owned(),
            threads: self.threads.unwrap_or_else(worker::available_threads),
            wait_seconds: self.wait,
            quiet: false,
        };
        supervise(&options, || stop.load(Ordering::Relaxed)).map_err(|error| match error {
            SupervisorError::Stopped => Error::Stopped(
                "Stopped. The coordinator gives this worker's jobs to others.".to_owned(),
            ),
            SupervisorError::Failed(status) => Error::Reported(status),
            _ => Error::failure(error),
        })
    }
}
