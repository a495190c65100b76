//! One interpreter, running a host script in a scratch copy of a method's files.

use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use sim_core::external::Language;
use study::Code;

use super::protocol::{Reply, Request};

/// Moves the protocol to descriptors 3 and 4, where nothing that a method prints or reads meets it.
const LAUNCH: &str = r#"exec "$@" 3<&0 4>&1 0</dev/null 1>&2"#;

/// Waits for its input to close, as it does even if we are killed. Then it removes the scratch
/// folder and ends its process group: itself, the interpreter and whatever a method started. The
/// pause lets the resource tracker of a process pool, which ignores TERM, remove its semaphores.
const GUARD: &str = r#"
    trap '' HUP INT TERM USR1; read -r _
    kill -s TERM 0; rm -rf "$0"; sleep 0.3; kill -s KILL 0
"#;

/// The files of each host, with the script first.
const PYTHON_HOST: &[(&str, &str)] = &[
    ("skewlab_main.py", include_str!("host.py")),
    ("skewlab_host/__init__.py", include_str!("skewlab_host/__init__.py")),
    ("skewlab_host/arguments.py", include_str!("skewlab_host/arguments.py")),
    ("skewlab_host/errors.py", include_str!("skewlab_host/errors.py")),
    ("skewlab_host/importances.py", include_str!("skewlab_host/importances.py")),
    ("skewlab_host/metrics.py", include_str!("skewlab_host/metrics.py")),
    ("skewlab_host/protocol.py", include_str!("skewlab_host/protocol.py")),
    ("skewlab_host/sources.py", include_str!("skewlab_host/sources.py")),
    ("skewlab_host/validation.py", include_str!("skewlab_host/validation.py")),
    ("skewlab_host/versions.py", include_str!("skewlab_host/versions.py")),
];
const R_HOST: &[(&str, &str)] = &[("skewlab_host.R", include_str!("host.R"))];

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

/// How often a waiting call looks whether the interpreter is alive. Its pipes do not tell, since
/// a child of the method may hold them open.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// How long an interpreter that is ending has to do so, and then its output to arrive.
const TIME_TO_END: Duration = Duration::from_secs(1);

static SHOWS_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Sends what methods print to stderr. Otherwise it is dropped.
pub fn show_output() {
    SHOWS_OUTPUT.store(true, Ordering::Relaxed);
}

/// Why a process gave no reply. It is of no more use.
pub(super) enum ProcessError {
    /// It ended, with this status and this last output.
    Ended(String),
    /// What came from it was not the reply to the request.
    Garbled,
    /// It was still at work at the time limit.
    TimedOut,
}

pub(super) struct Process {
    interpreter: Child,
    /// Closing it sets the guard to work.
    guard_input: Option<ChildStdin>,
    requests: Sender<Arc<Request>>,
    replies: Receiver<io::Result<Reply>>,
    last_output: Receiver<String>,
}

impl Process {
    pub fn start(language: Language, program: &str, code: &Code) -> io::Result<Self> {
        let scratch = tempfile::Builder::new().prefix("skewlab-").tempdir()?;
        let files = match language {
            Language::Python => PYTHON_HOST,
            Language::R => R_HOST,
        };
        let (host, folder) = (scratch.path().join("host"), scratch.path().join("study"));
        for (name, text) in files {
            let path = host.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&host))?;
            fs::write(path, text)?;
        }
        let script = host.join(files[0].0);
        code.unpack(&folder)?;

        // A group of its own also keeps the terminal's Ctrl-C from failing the calls in progress.
        let mut guard = Command::new("sh");
        guard.args(["-c", GUARD]).arg(scratch.path()).process_group(0);
        let mut guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut interpreter = Command::new("sh")
            .args(["-c", LAUNCH, "sh", program])
            .args([script, folder])
            .envs(ONE_THREAD.map(|variable| (variable, "1")))
            .envs([("PYTHONHASHSEED", "0"), ("PYTHONUNBUFFERED", "1")])
            // R's host tells errors apart by their English text.
            .env("LANGUAGE", "en")
            .env("JOBLIB_TEMP_FOLDER", scratch.path())
            .env("TMPDIR", scratch.keep())
            .process_group(guard.id() as i32)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;

        let mut input = interpreter.stdin.take().expect("piped");
        let mut output = BufReader::new(interpreter.stdout.take().expect("piped"));
        let printed = interpreter.stderr.take().expect("piped");
        let (requests, unsent) = mpsc::channel::<Arc<Request>>();
        let ((answer, replies), (last, last_output)) = (mpsc::channel(), mpsc::channel());
        let guard_input = guard.stdin.take();
        let process = Self { interpreter, guard_input, requests, replies, last_output };
        // Writing can block as reading can, so neither is left to the thread that keeps the time.
        thread::Builder::new().spawn(move || {
            for (number, request) in (1..).zip(unsent) {
                let sent = request.send(number, &mut input);
                drop(request);
                _ = answer.send(sent.and_then(|()| Reply::read(number, &mut output)));
            }
        })?;
        thread::Builder::new().spawn(move || {
            _ = last.send(drain(printed));
            _ = guard.wait();
        })?;
        Ok(process)
    }

    pub fn ask(&mut self, request: &Arc<Request>, limit: Duration) -> Result<Reply, ProcessError> {
        let start = Instant::now();
        self.requests.send(Arc::clone(request)).expect("the thread runs while it has a sender");
        loop {
            match self.replies.recv_timeout(CHECK_INTERVAL.min(limit)) {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    return Err(ProcessError::Garbled);
                }
                Err(RecvTimeoutError::Timeout) if self.is_running() => {
                    if start.elapsed() >= limit {
                        return Err(ProcessError::TimedOut);
                    }
                }
                _ => return Err(ProcessError::Ended(self.exit_message())),
            }
        }
    }

    fn is_running(&mut self) -> bool {
        matches!(self.interpreter.try_wait(), Ok(None))
    }

    fn exit_message(&mut self) -> String {
        // Its pipes close a moment before it has a status of its own.
        let start = Instant::now();
        while self.is_running() && start.elapsed() < TIME_TO_END {
            thread::sleep(CHECK_INTERVAL);
        }
        let status = self.end().map_or_else(|it| it.to_string(), |it| it.to_string());
        let output = self.last_output.recv_timeout(TIME_TO_END).unwrap_or_default();
        format!("{status}\n{}", output.trim()).trim_end().to_owned()
    }

    /// Ends the interpreter and its children, and gives its status.
    fn end(&mut self) -> io::Result<ExitStatus> {
        _ = self.interpreter.kill();
        self.guard_input = None;
        self.interpreter.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.end();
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
