//! A worker is two processes: one computes, and the other starts it again when it ends.
//!
//! That is also how a crash is told from a kill. A job that runs out of memory takes only the
//! child, and the parent reports it. A time limit or a user takes the parent too, and nothing is
//! held against the job.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1};
use store::process_name;
use worker::remote::{self, Crash, Ending, Fault, Options};

use crate::error::{Error, Result};
use crate::output::{note, print};
use crate::running::stop_on_signals;

pub const USUAL_WAIT_SECONDS: u32 = 60;

/// The child's exit status when it has lost its coordinator.
const LOST: i32 = 75;
const POLL: Duration = Duration::from_millis(20);
/// If one kill is taking both processes, ours arrives within this time.
const GRACE: Duration = Duration::from_millis(200);

/// What a worker is to do.
#[derive(Clone, Serialize, Deserialize)]
pub struct Role {
    #[serde(skip)]
    pub join_file: PathBuf,
    pub address: Option<String>,
    pub threads: usize,
    pub wait: u32,
    /// Whether it keeps its comings and goings to itself.
    pub quiet: bool,
}

/// What one child is told. None of it is secret.
#[derive(Serialize, Deserialize)]
struct Brief {
    role: Role,
    name: String,
    id: u64,
    /// The id of the child before it, and how that died.
    crash: Option<(u64, String)>,
}

/// Runs children until one sees the study complete, fails or is stopped.
pub fn supervise(role: &Role, must_stop: impl Fn() -> bool) -> Result {
    let unable = |cause| Error::failure(format!("cannot start a worker process: {cause}"));
    let (program, mut crash) = (std::env::current_exe().map_err(unable)?, None);
    while !must_stop() {
        let id = RandomState::new().hash_one(process_name());
        let brief =
            Brief { role: role.clone(), name: process_name().to_owned(), id, crash: crash.take() };
        let (status, had_joined) = run_child(&program, &brief, &must_stop).map_err(unable)?;
        match (status.code(), status.signal()) {
            (Some(0), _) => return Ok(()),
            (Some(LOST), _) => {}
            (Some(3), _) | (_, Some(SIGHUP | SIGINT | SIGTERM | SIGUSR1)) => break,
            (Some(code @ (1 | 2)), _) => return Err(Error::Reported(code as u8)),
            _ if had_joined => {
                crash = Some((id, status.to_string()));
                thread::sleep(GRACE);
            }
            _ => {
                return Err(Error::failure(format!(
                    "the worker died before its first job ({status})"
                )));
            }
        }
    }
    Err(Error::Stopped("Stopped. The coordinator gives this worker's jobs to others.".to_owned()))
}

/// Gives its exit status, and whether it had joined a coordinator.
fn run_child(
    program: &Path,
    brief: &Brief,
    must_stop: impl Fn() -> bool,
) -> io::Result<(ExitStatus, bool)> {
    let mut command = Command::new(program);
    command.args(["compute", &serde_json::to_string(brief)?, "--"]).arg(&brief.role.join_file);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut said = child.stdout.take().expect("piped");
    let joined = Arc::new(AtomicBool::new(false));
    let heard = Arc::clone(&joined);
    thread::spawn(move || {
        heard.store(said.read_exact(&mut [0]).is_ok(), Ordering::Relaxed);
        io::copy(&mut said, &mut io::sink())
    });
    loop {
        let status = child.try_wait()?;
        thread::sleep(POLL);
        match status {
            Some(status) => return Ok((status, joined.load(Ordering::Relaxed))),
            None if must_stop() => child.stdin = None,
            None => {}
        }
    }
}

/// The process that computes for `work` and `serve`
#[derive(clap::Args)]
pub struct Child {
    brief: String,
    join_file: PathBuf,
}

impl Child {
    pub fn run(self) -> Result {
        let stop = stop_on_signals()?;
        let Brief { role, name, id, crash } =
            serde_json::from_str(&self.brief).map_err(Error::input)?;
        // Stdin closes when the parent wants it to stop, and also when the parent is killed.
        let orphaned = Arc::clone(&stop);
        thread::spawn(move || {
            _ = io::copy(&mut io::stdin(), &mut io::sink());
            orphaned.store(true, Ordering::Relaxed);
        });
        let options = Options {
            join_file: self.join_file,
            address: role.address,
            name,
            threads: role.threads,
            patience: Duration::from_secs(role.wait.into()),
            id,
            crash: crash.map(|(id, cause)| Crash { id, cause }),
        };
        let say = |text: String| (!role.quiet).then(|| note(text));
        let joined = |address: &str| {
            _ = print("joined");
            say(format!("{} works for the coordinator at {address}", options.name));
        };
        match remote::work(&options, &stop, joined, |shortage| note(shortage)) {
            Ok(Ending::Complete) => _ = say("the study is complete".to_owned()),
            Ok(Ending::Stopped) => return Err(Error::Reported(3)),
            Ok(Ending::Lost(reason)) => {
                say(format!("lost the coordinator: {reason}; trying again for {} s", role.wait));
                std::process::exit(LOST);
            }
            Err(fault @ Fault::JoinFile(..)) => return Err(Error::input(fault)),
            Err(fault) => return Err(Error::failure(fault)),
        }
        Ok(())
    }
}
