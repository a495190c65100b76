//! A worker is two processes: a child computes, and its parent starts it again when it ends.
//!
//! That is also how a crash is told from a kill. A job that runs out of memory takes only the
//! child, and the parent reports it. A time limit or a user takes the parent too, and nothing is
//! held against the job.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1};

use crate::remote::{self, Crash, Ending, WorkError};

/// How long a worker waits for a coordinator that is away, unless it is told otherwise.
pub const USUAL_WAIT_SECONDS: u32 = 60;

/// The child's exit status when it was told to stop.
const STOPPED: u8 = 3;
/// The child's exit status when it has lost its coordinator.
const LOST: u8 = 75;
const POLL: Duration = Duration::from_millis(20);
/// If one kill is taking both processes, the parent's arrives within this time.
const KILL_DELAY: Duration = Duration::from_millis(200);
/// A child that has not stopped this long after it was told to is killed.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

/// What a worker is to do. Paths need not be UTF-8, so they are no part of its JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct Options {
    /// The `skewlab` binary, whose command `compute` calls [`compute`].
    #[serde(skip)]
    pub program: PathBuf,
    /// The join file.
    #[serde(skip)]
    pub join_file: PathBuf,
    /// Where the coordinator is, if not at the join file's address.
    pub address: Option<String>,
    /// What the coordinator calls it.
    pub name: String,
    /// How many threads compute.
    pub threads: usize,
    /// How long it waits for a coordinator that is away.
    pub wait_seconds: u32,
    /// Whether it says nothing when it joins or loses a coordinator.
    pub quiet: bool,
}

/// What one child is told, as an argument. None of it is secret.
#[derive(Serialize, Deserialize)]
struct Assignment {
    options: Options,
    id: u64,
    /// The id of the child before it, and how that died.
    crash: Option<(u64, String)>,
}

/// Why a worker ended before the study was complete.
#[derive(Debug, thiserror::Error)]
pub enum SupervisorError {
    /// It was told to stop.
    #[error("the worker was stopped")]
    Stopped,
    /// The system would not start a child.
    #[error("cannot start a worker process: {0}")]
    Start(#[from] io::Error),
    /// A child crashed when no job could be the cause.
    #[error("the worker died before its first job ({0})")]
    Died(ExitStatus),
    /// A child gave up with this exit status, and has said why on stderr.
    #[error("the worker failed with status {0}")]
    Failed(u8),
}

/// Runs one child after another until the study is complete, a child gives up or `must_stop`.
pub fn supervise(options: &Options, must_stop: impl Fn() -> bool) -> Result<(), SupervisorError> {
    let mut crash = None;
    while !must_stop() {
        let id = RandomState::new().hash_one(&options.name);
        let assignment = Assignment { options: options.clone(), id, crash: crash.take() };
        let (status, had_joined) = run_child(&assignment, &must_stop)?;
        match (status.code().map(|code| code as u8), status.signal()) {
            (Some(0), _) => return Ok(()),
            (Some(LOST), _) => {}
            (Some(STOPPED), _) | (_, Some(SIGHUP | SIGINT | SIGTERM | SIGUSR1)) => break,
            (Some(code @ (1 | 2)), _) => return Err(SupervisorError::Failed(code)),
            _ if must_stop() => break,
            _ if had_joined => {
                crash = Some((id, status.to_string()));
                thread::sleep(KILL_DELAY);
            }
            _ => return Err(SupervisorError::Died(status)),
        }
    }
    Err(SupervisorError::Stopped)
}

/// Gives its exit status, and whether it had joined a coordinator.
fn run_child(
    assignment: &Assignment,
    must_stop: impl Fn() -> bool,
) -> io::Result<(ExitStatus, bool)> {
    let mut command = Command::new(&assignment.options.program);
    command.args(["compute", &serde_json::to_string(assignment)?, "--"]);
    command.arg(&assignment.options.join_file);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut stdout = child.stdout.take().expect("piped");
    let joined = Arc::new(AtomicBool::new(false));
    let has_written = Arc::clone(&joined);
    thread::spawn(move || {
        has_written.store(stdout.read_exact(&mut [0]).is_ok(), Ordering::Relaxed);
        io::copy(&mut stdout, &mut io::sink())
    });
    let mut told_to_stop: Option<Instant> = None;
    loop {
        let status = child.try_wait()?;
        thread::sleep(POLL);
        if let Some(status) = status {
            return Ok((status, joined.load(Ordering::Relaxed)));
        }
        if must_stop() {
            child.stdin = None;
            if told_to_stop.get_or_insert_with(Instant::now).elapsed() >= TIME_TO_STOP {
                child.kill()?;
            }
        }
    }
}

/// The child's side of [`supervise`], given its two arguments. It takes over stdin and stdout, and
/// gives the status with which the process must exit; after an error that is 1 or 2.
pub fn compute(
    assignment: &str,
    join_file: PathBuf,
    stop: Arc<AtomicBool>,
    notice: impl Fn(&str),
) -> Result<u8, WorkError> {
    let Assignment { options, id, crash } =
        serde_json::from_str(assignment).map_err(|cause| WorkError::Unable(cause.to_string()))?;
    let Options { address, name, threads, wait_seconds, quiet, .. } = options;
    // Stdin closes when the parent wants it to stop, and also when the parent is killed.
    let stdin_closed = Arc::clone(&stop);
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        stdin_closed.store(true, Ordering::Relaxed);
    });
    let options = remote::Options {
        join_file,
        address,
        name,
        threads,
        patience: Duration::from_secs(wait_seconds.into()),
        id,
        crash: crash.map(|(id, cause)| Crash { id, cause }),
    };
    let say = |text: &str| {
        if !quiet {
            notice(text);
        }
    };
    let joined = |address: &str| {
        _ = writeln!(io::stdout(), "joined");
        say(&format!("{} works for the coordinator at {address}", options.name));
    };
    match remote::work(&options, &stop, joined, &notice)? {
        Ending::Complete => {
            say("the study is complete");
            Ok(0)
        }
        Ending::Stopped => Ok(STOPPED),
        Ending::Lost(reason) => {
            say(&format!("lost the coordinator: {reason}; trying again for {wait_seconds} s"));
            Ok(LOST)
        }
    }
}
