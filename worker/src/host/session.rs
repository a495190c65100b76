//! Each thread's interpreters, which are started when first needed and again after a crash.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sim_core::Failure;
use sim_core::external::{External, Language};
use study::{Code, Interpreters};

use super::process::{Process, Silence};
use super::protocol::{Reply, Request};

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
pub(super) enum Trouble {
    Silent(Silence),
    Failed(String),
}

impl Session {
    /// Loads `method`, and gives the packages that it uses.
    pub fn load(&mut self, stage: &str, method: &External) -> Result<String, Trouble> {
        let request = describe("load", stage, method);
        let packages = self.exchange(&request, self.limit().max(TIME_TO_LOAD))?.text;
        self.loaded.insert((method.call.clone(), packages.clone()));
        Ok(packages)
    }

    /// Makes a request of `method`, which it loads if it has not.
    pub fn ask(
        &mut self,
        stage: &str,
        method: &External,
        request: &Request,
    ) -> Result<Reply, Trouble> {
        if !self.loaded.contains(&(method.call.clone(), method.packages.clone())) {
            let found = self.load(stage, method)?;
            super::require_packages(method, &found).map_err(Trouble::Failed)?;
        }
        self.exchange(request, self.limit())
    }

    fn exchange(&mut self, request: &Request, limit: Duration) -> Result<Reply, Trouble> {
        match self.process.ask(request, limit).map_err(Trouble::Silent)? {
            Reply { failure, .. } if !failure.is_empty() => Err(Trouble::Failed(failure)),
            reply => Ok(reply),
        }
    }

    fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.setup.interpreters.timeout)
    }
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
/// Work that ends its interpreter is tried once more in a new one. The cause may have come from
/// outside, as Slurm's signal to every process of a job does, and must then fail no row.
pub(super) fn with_session<T>(
    language: Language,
    setup: &Setup,
    work: impl Fn(&mut Session) -> Result<T, Trouble>,
) -> Result<T, Failure> {
    let program = setup.interpreters.program(language);
    let attempt = || {
        let mut session = take(language, setup)
            .map_err(|cause| Trouble::Failed(format!("cannot start `{program}`: {cause}")))?;
        let result = work(&mut session);
        if !matches!(result, Err(Trouble::Silent(_))) {
            OWN.with_borrow_mut(|own| own.push(session));
        }
        result
    };
    let result = match attempt() {
        Err(Trouble::Silent(Silence::Ended(_))) => attempt(),
        first => first,
    };
    result.map_err(|trouble| match trouble {
        Trouble::Failed(message) => Failure(message),
        Trouble::Silent(Silence::Ended(how)) => Failure(format!("`{program}` ended with {how}")),
        Trouble::Silent(Silence::Late) => Failure(format!(
            "it passed the time limit of {} s, which `timeout` under `[external]` sets",
            setup.interpreters.timeout
        )),
    })
}

fn take(language: Language, setup: &Setup) -> std::io::Result<Session> {
    let find = |sessions: &mut Vec<Session>| {
        let fits = |it: &Session| {
            it.language == language
                && it.setup.code.id() == setup.code.id()
                && it.setup.interpreters == setup.interpreters
        };
        sessions.iter().position(fits).map(|at| sessions.swap_remove(at))
    };
    if let Some(session) = OWN.with_borrow_mut(find).or_else(|| find(&mut spare())) {
        return Ok(session);
    }
    let process = Process::start(language, setup.interpreters.program(language), &setup.code)?;
    Ok(Session { process, language, setup: setup.clone(), loaded: HashSet::new(), model: None })
}

/// Leaves this thread's sessions to whichever thread needs them next.
pub fn release() {
    OWN.with_borrow_mut(|own| spare().append(own));
}
