//! Each thread's interpreters, which are started when first needed and again after a crash.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sim_core::external::{External, Language};
use sim_core::{Failure, uncharged};
use study::{Code, Inspection, Interpreters, Validator};

use super::process::{Process, ProcessError};
use super::protocol::{Reply, Request, Status};

/// Imports can take minutes on a cluster's file system, whatever the limit on calls.
const TIME_TO_LOAD: Duration = Duration::from_secs(600);

thread_local! {
    static OWN: RefCell<Vec<Session>> = const { RefCell::new(Vec::new()) };
}

/// Sessions that checked a method, and wait with it loaded for a thread that computes.
static SPARE: Mutex<Vec<Session>> = Mutex::new(Vec::new());

fn spare() -> MutexGuard<'static, Vec<Session>> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a method runs.
#[derive(Clone)]
pub(super) struct Setup {
    pub interpreters: Interpreters,
    pub code: Arc<Code>,
}

/// An interpreter for one set of files. Sets do not share one, so that no method can come to
/// depend on a file that is not part of its identity.
pub(super) struct Session {
    process: Process,
    language: Language,
    setup: Setup,
    /// The calls and packages that it has loaded.
    loaded: HashSet<(String, String)>,
    /// The ticket of the one fitted model that it holds.
    pub model: Option<u64>,
}

/// Why a request has no result.
pub(super) enum CallError {
    /// The method failed, and the interpreter can go on.
    Failed(String),
    /// The method ran out of a resource, which the interpreter may still hold.
    Exhausted(String),
    Process(ProcessError),
}

impl Session {
    /// Loads `method`, and says what the host finds in it.
    pub fn load(&mut self, stage: &str, method: &External) -> Result<Inspection, CallError> {
        let request = Arc::new(describe("load", stage, method));
        // It falls on whichever pipeline comes first, so it is charged to none.
        let reply = uncharged(|| self.exchange(&request, self.limit().max(TIME_TO_LOAD)))?;
        let [takes, best, validator, above_rows] = &reply.more_texts[..] else {
            return Err(CallError::Process(ProcessError::Garbled));
        };
        self.loaded.insert((method.call.clone(), reply.text.clone()));
        Ok(Inspection {
            packages: reply.text,
            takes: takes.split_whitespace().map(str::to_owned).collect(),
            best: serde_json::from_value(best.as_str().into()).ok(),
            validator: (!validator.is_empty()).then(|| Validator {
                name: validator.clone(),
                above_rows: above_rows.parse().unwrap_or(0),
            }),
        })
    }

    /// Makes a request of `method`, which it loads if it has not.
    pub fn ask(
        &mut self,
        stage: &str,
        method: &External,
        request: &Arc<Request>,
    ) -> Result<Reply, CallError> {
        if !self.loaded.contains(&(method.call.clone(), method.packages.clone())) {
            let found = self.load(stage, method)?;
            require_packages(method, &found.packages).map_err(CallError::Failed)?;
        }
        self.exchange(request, self.limit())
    }

    fn exchange(&mut self, request: &Arc<Request>, limit: Duration) -> Result<Reply, CallError> {
        let reply = self.process.ask(request, limit).map_err(CallError::Process)?;
        match reply.status {
            Status::Ok => Ok(reply),
            Status::Failed => Err(CallError::Failed(reply.text)),
            Status::Exhausted => Err(CallError::Exhausted(reply.text)),
        }
    }

    fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.setup.interpreters.timeout)
    }
}

/// Refuses packages that are not those of the method's identity.
pub(super) fn require_packages(method: &External, found: &str) -> Result<(), String> {
    let listed =
        |packages: &str| if packages.is_empty() { "no package" } else { packages }.to_owned();
    if found != method.packages {
        let (wanted, found) = (listed(&method.packages), listed(found));
        return Err(format!("the study was started with {wanted}, and this machine has {found}"));
    }
    Ok(())
}

/// The start of a request that names a method.
pub(super) fn describe(action: &str, stage: &str, method: &External) -> Request {
    Request::new(action)
        .value(&stage.into())
        .value(&method.call.as_str().into())
        .table(&method.args)
}

/// Does `work` with this thread's session for `setup`.
///
/// Work that leaves its interpreter unusable is tried once more in a new one, unless it ran out of
/// time. The cause may lie elsewhere, and must then fail no row: in what earlier calls leaked, or
/// in Slurm's signal to every process of a job.
pub(super) fn with_session<T>(
    language: Language,
    setup: &Setup,
    work: impl Fn(&mut Session) -> Result<T, CallError>,
) -> Result<T, Failure> {
    let program = setup.interpreters.program(language);
    let attempt = |idle: Option<Session>| {
        let mut session = idle
            .map_or_else(|| uncharged(|| start(language, setup)), Ok)
            .map_err(|cause| CallError::Failed(format!("cannot start `{program}`: {cause}")))?;
        let result = work(&mut session);
        if matches!(result, Ok(_) | Err(CallError::Failed(_))) {
            OWN.with_borrow_mut(|own| own.push(session));
        }
        result
    };
    let result = match attempt(take_idle(language, setup)) {
        Err(
            CallError::Exhausted(_)
            | CallError::Process(ProcessError::Ended(_) | ProcessError::Garbled),
        ) => attempt(None),
        first => first,
    };
    let message = |error| match error {
        CallError::Failed(message) | CallError::Exhausted(message) => message,
        CallError::Process(ProcessError::Ended(how)) => format!("`{program}` ended with {how}"),
        CallError::Process(ProcessError::Garbled) => {
            "it, or a child process, wrote to file descriptor 4, which carries its replies"
                .to_owned()
        }
        CallError::Process(ProcessError::TimedOut) => format!(
            "it passed the time limit of {} s, which `timeout` under `[external]` sets",
            setup.interpreters.timeout
        ),
    };
    result.map_err(|error| Failure(message(error)))
}

fn take_idle(language: Language, setup: &Setup) -> Option<Session> {
    let find = |sessions: &mut Vec<Session>| {
        let fits = |it: &Session| {
            it.language == language
                && it.setup.code.id() == setup.code.id()
                && it.setup.interpreters == setup.interpreters
        };
        sessions.iter().position(fits).map(|at| sessions.swap_remove(at))
    };
    OWN.with_borrow_mut(find).or_else(|| find(&mut spare()))
}

fn start(language: Language, setup: &Setup) -> std::io::Result<Session> {
    let process = Process::start(language, setup.interpreters.program(language), &setup.code)?;
    Ok(Session { process, language, setup: setup.clone(), loaded: HashSet::new(), model: None })
}

/// Leaves this thread's sessions to whichever thread needs them next.
pub fn release() {
    OWN.with_borrow_mut(|own| spare().append(own));
}
