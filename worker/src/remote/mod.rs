//! Works for a coordinator over gRPC, for as long as one connection lasts.
//!
//! Running jobs cannot be cancelled, so a worker that has lost its leases ends its process, and
//! another takes its place.

mod connect;
mod leases;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use proto::Crash;

/// How often it looks for a signal.
const TICK: Duration = Duration::from_millis(50);

/// How to work.
pub struct Options {
    /// The join file, which is read again at each attempt to connect.
    pub join_file: PathBuf,
    /// Where the coordinator is, if not at the join file's address.
    pub address: Option<String>,
    /// What the coordinator calls it.
    pub name: String,
    /// How many threads compute.
    pub threads: usize,
    /// How long it waits for a coordinator that is away.
    pub patience: Duration,
    /// Names this process to the coordinator.
    pub id: u64,
    /// How the process before it died, if it did.
    pub crash: Option<Crash>,
}

/// How its work ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// The study is complete.
    Complete,
    /// It was told to stop, and has sent its finished rows.
    Stopped,
    /// Its leases are void, for this reason. Joining again is worth a try.
    Lost(String),
}

/// Why it cannot work.
#[derive(Debug, thiserror::Error)]
pub enum WorkError {
    /// The join file is unusable.
    #[error("cannot use the join file {}: {}", .0.display(), .1)]
    JoinFile(PathBuf, String),
    /// The coordinator stayed away.
    #[error("gave up on the coordinator at {0}: {1}")]
    Unreachable(String, String),
    /// The coordinator will not have it.
    #[error("the coordinator refuses this worker: {0}")]
    Refused(String),
    /// It lacks something here.
    #[error("cannot run this study: {0}")]
    Unable(String),
}

/// Joins, and works until the study is complete, the connection is lost or `stop` is set. It
/// calls `joined` with the coordinator's address just before it takes its first job, and
/// `warn` with what to tell the user if memory holds it back.
pub fn work(
    options: &Options,
    stop: &AtomicBool,
    joined: impl FnOnce(&str),
    warn: impl FnMut(&str),
) -> Result<Ending, WorkError> {
    let build = crate::build().map_err(unable)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unable)?;
    let ending = runtime.block_on(async {
        let admission = tokio::select! {
            admission = connect::join(options, &build) => admission?,
            () = stopped(stop) => return Ok(Ending::Stopped),
        };
        let Some(admission) = admission else { return Ok(Ending::Complete) };
        joined(&admission.address);
        leases::compute_leases(admission, options, stop, warn).await
    });
    // A lookup of a host's name may still be hanging.
    runtime.shutdown_background();
    ending
}

async fn stopped(stop: &AtomicBool) {
    while !stop.load(Ordering::Relaxed) {
        tokio::time::sleep(TICK).await;
    }
}

fn unable(cause: impl ToString) -> WorkError {
    WorkError::Unable(cause.to_string())
}
