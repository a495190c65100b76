//! Runs users' Python and R methods in long-lived interpreters.

mod process;
mod protocol;
mod session;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use ndarray::{Array2, ArrayView2};
use sim_core::external::{Call, External, Host, HostedModel, Predicted};
use sim_core::method::Family;
use sim_core::model::Model;
use sim_core::{Context, Failure};
use study::{Code, Inspection, Interpreters, Study};

pub use process::show_output;
pub use session::release;

use protocol::{Reply, Request};
use session::{CallError, Session, Setup, describe, require_packages, with_session};

/// The files of every method that has been loaded, by their fingerprint.
static SETUPS: RwLock<BTreeMap<String, Setup>> = RwLock::new(BTreeMap::new());

/// Makes `method` callable in this process, and says what its host finds in it. It is a
/// [`study::Loader`].
pub fn load(
    interpreters: &Interpreters,
    code: &Arc<Code>,
    stage: &str,
    method: &External,
) -> Result<Inspection, Failure> {
    let setup = Setup { interpreters: interpreters.clone(), code: Arc::clone(code) };
    let inspection = with_session(method.language, &setup, |it| it.load(stage, method))?;
    SETUPS.write().unwrap_or_else(PoisonError::into_inner).insert(method.code.clone(), setup);
    sim_core::external::install(&Interpreted);
    Ok(inspection)
}

/// Makes the external methods of `study` callable, or says why they would not give its rows here.
pub fn prepare(study: &Study) -> Result<(), Failure> {
    for (stage, method) in study.snapshot().externals() {
        let code = study.code(&method).ok_or_else(|| Failure("its files are missing".to_owned()));
        code.and_then(|code| load(&study.snapshot().interpreters, code, stage, &method))
            .and_then(|found| require_packages(&method, &found.packages).map_err(Failure))
            .map_err(|cause| Failure(format!("`{}` cannot run here: {cause}", method.call)))?;
    }
    release();
    Ok(())
}

struct Interpreted;

/// A call, ready to send.
struct Prepared {
    method: External,
    setup: Setup,
    request: Arc<Request>,
}

impl Prepared {
    fn new(call: &Call) -> Result<Self, Failure> {
        let setups = SETUPS.read().unwrap_or_else(PoisonError::into_inner);
        let setup = setups.get(&call.method.code).cloned();
        let setup = setup.ok_or_else(|| Failure("it has not been loaded".to_owned()))?;
        let request = describe("run", call.stage, call.method).value(&call.seed().into());
        let mut request = request.columns(&call.offers);
        if let Some((x, y)) = call.rows {
            let y = Array2::from_shape_fn((y.len(), 1), |(row, _)| f64::from(y[row]));
            request.bytes.reserve((x.len() + y.len() + 4) * size_of::<f64>());
            request = request.matrix(x).matrix(y.view());
        }
        Ok(Self { method: call.method.clone(), setup, request: Arc::new(request) })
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

    fn fit(&self, call: Call) -> Result<Box<dyn HostedModel>, Failure> {
        static TICKETS: AtomicU64 = AtomicU64::new(0);
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        let model = RemoteModel { fit: Prepared::new(&call)?, ticket };
        let Prepared { method, setup, .. } = &model.fit;
        let reply = with_session(method.language, setup, |it| model.fit_in(it))?;
        note_warnings(&reply, call.context);
        Ok(Box::new(model))
    }
}

/// A model that an interpreter holds. One that no longer holds it fits it again.
struct RemoteModel {
    fit: Prepared,
    ticket: u64,
}

impl RemoteModel {
    fn fit_in(&self, session: &mut Session) -> Result<Reply, CallError> {
        session.model = None;
        let reply = session.ask(<dyn Model>::NAME, &self.fit.method, &self.fit.request)?;
        session.model = Some(self.ticket);
        Ok(reply)
    }

    fn ask(&self, question: Request) -> Result<Reply, Failure> {
        let (Prepared { method, setup, .. }, question) = (&self.fit, Arc::new(question));
        with_session(method.language, setup, |session| {
            if session.model != Some(self.ticket) {
                self.fit_in(session)?;
            }
            session.ask(<dyn Model>::NAME, method, &question)
        })
    }
}

impl HostedModel for RemoteModel {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Predicted, Failure> {
        let reply = self.ask(Request::new("predict").matrix(x))?;
        let mut matrices = reply.matrices.into_iter();
        Ok(Predicted {
            are_probabilities: reply.text == "probability",
            scores: matrices.next().unwrap_or_default(),
            classes: matrices.next(),
        })
    }

    fn importance(&self) -> Result<Option<Array2<f64>>, Failure> {
        Ok(self.ask(Request::new("importance"))?.matrices.pop())
    }
}
