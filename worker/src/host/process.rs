//! One interpreter, running a host script in a scratch copy of a method's files.

use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use sim_core::external::Language;
use study::Code;

use super::protocol::{Reply, Request};

/// Moves the protocol to descriptors 3 and 4, where nothing that a method prints or reads meets it.
const LAUNCH: &str = r#"exec "$@" 3<&0 4>&1 0</dev/null 1>&2"#;

/// Waits for its input to close, as it does even if we are killed. Then it removes the scratch
/// folder and ends its process group: itself, the interpreter and whatever a method started.
const GUARD: &str = r#"trap '' HUP INT TERM USR1; read -r _; rm -rf "$0"; kill -s KILL 0"#;

const ONE_THREAD: [&str; 9] = [
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
];

/// How much of what it printed last goes into the report of a crash.
const LAST_BYTES: usize = 1500;

static SHOWS_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Sends what methods print to stderr. Otherwise it is dropped.
pub fn show_output() {
    SHOWS_OUTPUT.store(true, Ordering::Relaxed);
}

/// Why a process gave no reply. It is of no more use.
pub(super) enum Silence {
    /// It ended, with this status and these last words.
    Ended(String),
    /// It was still at work at the time limit.
    Late,
}

pub(super) struct Process {
    interpreter: Child,
    guard: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
    last_words: Receiver<String>,
}

impl Process {
    pub fn start(language: Language, program: &str, code: &Code) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("skewlab-").tempdir()?;
        let (name, text) = match language {
            Language::Python => ("skewlab_host.py", include_str!("host.py")),
            Language::R => ("skewlab_host.R", include_str!("host.R")),
        };
        let (script, folder) = (scratch.path().join(name), scratch.path().join("study"));
        fs::write(&script, text)?;
        code.unpack(&folder)?;

        // A group of its own also keeps the terminal's Ctrl-C from failing the calls in progress.
        let mut guard = Command::new("sh");
        guard.args(["-c", GUARD]).arg(scratch.path()).process_group(0);
        let guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut interpreter = Command::new("sh")
            .args(["-c", LAUNCH, "sh", program])
            .args([script, folder])
            .envs(ONE_THREAD.map(|variable| (variable, "1")))
            .envs([("PYTHONHASHSEED", "0"), ("PYTHONUNBUFFERED", "1")])
            .env("TMPDIR", scratch.keep())
            .process_group(guard.id() as i32)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;

        let requests = interpreter.stdin.take().expect("piped");
        let mut output = BufReader::new(interpreter.stdout.take().expect("piped"));
        let printed = interpreter.stderr.take().expect("piped");
        let ((reply, replies), (last, last_words)) = (mpsc::channel(), mpsc::channel());
        let process = Self { interpreter, guard, requests, replies, last_words };
        thread::Builder::new().spawn(move || {
            while Reply::read(&mut output).is_ok_and(|it| reply.send(it).is_ok()) {}
        })?;
        thread::Builder::new().spawn(move || last.send(drain(printed)))?;
        Ok(process)
    }

    pub fn ask(&mut self, request: &Request, limit: Duration) -> Result<Reply, Silence> {
        // A write fails only if it has ended, which the reader finds too.
        _ = self.requests.write_all(&request.bytes);
        self.replies.recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Timeout => Silence::Late,
            RecvTimeoutError::Disconnected => Silence::Ended(self.obituary()),
        })
    }

    fn obituary(&mut self) -> String {
        // Its output closes when it has ended, and only then is its own status known.
        let words = self.last_words.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        _ = self.interpreter.kill();
        let status = self.interpreter.wait().map_or_else(|it| it.to_string(), |it| it.to_string());
        format!("{status}\n{}", words.trim()).trim_end().to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.interpreter.kill();
        _ = self.interpreter.wait();
        // Waiting closes its input first.
        _ = self.guard.wait();
    }
}

/// Reads what a process prints until it ends, and gives the last of it.
fn drain(mut printed: impl Read) -> String {
    let (mut last, mut buffer) = (Vec::new(), [0; 8192]);
    while let Ok(count @ 1..) = printed.read(&mut buffer) {
        if SHOWS_OUTPUT.load(Ordering::Relaxed) {
            _ = io::stderr().write_all(&buffer[..count]);
        }
        last.extend(&buffer[..count]);
        last.drain(..last.len().saturating_sub(LAST_BYTES));
    }
    String::from_utf8_lossy(&last).into_owned()
}
