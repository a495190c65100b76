//! Runs users' Python and R methods in long-lived interpreters.

mod process;
mod protocol;
mod session;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use ndarray::{Array2, ArrayView2};
use sim_core::external::{Call, External, Host};
use sim_core::method::Family;
use sim_core::model::{Fitted, Model, Scores};
use sim_core::{Context, Failure};
use study::{Code, Interpreters, Study};

pub use process::show_output;
pub use session::release;

use protocol::{Reply, Request};
use session::{Setup, describe, with_session};

/// The files of every method that has been loaded, by their fingerprint.
static SETUPS: RwLock<BTreeMap<String, Setup>> = RwLock::new(BTreeMap::new());

/// Makes `method` callable in this process, and gives the packages that it uses. It is a
/// [`study::Loader`].
pub fn load(
    interpreters: &Interpreters,
    code: &Arc<Code>,
    stage: &str,
    method: &External,
) -> Result<String, Failure> {
    let setup = Setup { interpreters: interpreters.clone(), code: Arc::clone(code) };
    let packages = with_session(method.language, &setup, |it| it.load(stage, method))?;
    SETUPS.write().unwrap_or_else(PoisonError::into_inner).insert(method.code.clone(), setup);
    sim_core::external::install(&Interpreted);
    Ok(packages)
}

/// Makes the external methods of `study` callable, or says why they would not give its rows here.
pub fn prepare(study: &Study) -> Result<(), Failure> {
    for (stage, method) in study.snapshot().externals() {
        let code = study.code(&method).ok_or_else(|| Failure("its files are missing".to_owned()));
        code.and_then(|code| load(&study.snapshot().interpreters, code, stage, &method))
            .and_then(|found| require_packages(&method, &found).map_err(Failure))
            .map_err(|cause| Failure(format!("`{}` cannot run here: {cause}", method.call)))?;
    }
    release();
    Ok(())
}

fn require_packages(method: &External, found: &str) -> Result<(), String> {
    let listed =
        |packages: &str| if packages.is_empty() { "no package" } else { packages }.to_owned();
    if found != method.packages {
        let (wanted, found) = (listed(&method.packages), listed(found));
        return Err(format!("the study was started with {wanted}, and this machine has {found}"));
    }
    Ok(())
}

struct Interpreted;

/// A call, ready to send.
struct Prepared {
    method: External,
    setup: Setup,
    request: Request,
}

impl Prepared {
    fn new(call: &Call) -> Result<Self, Failure> {
        let setups = SETUPS.read().unwrap_or_else(PoisonError::into_inner);
        let setup = setups.get(&call.method.code).cloned();
        let setup = setup.ok_or_else(|| Failure("it has not been loaded".to_owned()))?;
        let mut request = describe("run", call.stage, call.method).value(&call.seed().into());
        if let Some((x, y)) = call.rows {
            let y = Array2::from_shape_fn((y.len(), 1), |(row, _)| f64::from(y[row]));
            request.bytes.reserve((x.len() + y.len() + 4) * size_of::<f64>());
            request = request.matrix(x).matrix(y.view());
        }
        Ok(Self { method: call.method.clone(), setup, request })
    }
}

fn note_warnings(reply: &Reply, context: &Context) {
    reply.warnings.lines().for_each(|warning| context.note(warning));
}

impl Host for Interpreted {
    fn call(&self, call: Call) -> Result<Vec<Array2<f64>>, Failure> {
        let Prepared { method, setup, request } = Prepared::new(&call)?;
        let reply =
            with_session(method.language, &setup, |it| it.ask(call.stage, &method, &request))?;
        note_warnings(&reply, call.context);
        Ok(reply.matrices)
    }

    fn fit(&self, call: Call) -> Result<Box<dyn Fitted>, Failure> {
        static TICKETS: AtomicU64 = AtomicU64::new(0);
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        let model = RemoteModel { fit: Prepared::new(&call)?, ticket };
        note_warnings(&model.ask(None)?, call.context);
        Ok(Box::new(model))
    }
}

/// A model that an interpreter holds. One that no longer holds it fits it again.
struct RemoteModel {
    fit: Prepared,
    ticket: u64,
}

impl RemoteModel {
    /// The reply to `question`, or else to the fit.
    fn ask(&self, question: Option<&Request>) -> Result<Reply, Failure> {
        let (Prepared { method, setup, request }, stage) = (&self.fit, <dyn Model>::NAME);
        with_session(method.language, setup, |session| {
            let mut fitted = Reply::default();
            if session.model != Some(self.ticket) {
                session.model = None;
                fitted = session.ask(stage, method, request)?;
                session.model = Some(self.ticket);
            }
            question.map_or(Ok(fitted), |question| session.ask(stage, method, question))
        })
    }
}

fn values(reply: &Reply) -> Option<Vec<f64>> {
    reply.matrices.first().map(|values| values.iter().copied().collect())
}

impl Fitted for RemoteModel {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let reply = self.ask(Some(&Request::new("predict").matrix(x)))?;
        let kind = if reply.text == "margin" { Scores::margins } else { Scores::probabilities };
        Ok(kind(values(&reply).unwrap_or_default()))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(values(&self.ask(Some(&Request::new("importance")))?))
    }
}
