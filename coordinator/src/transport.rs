//! What passes between a session and its workers. Local threads and remote workers look alike
//! here: each is a source of [`Event`]s and a sink of [`Order`]s.

use store::WorkerInfo;
use study::scatter::Scatter;
use study::{Job, Row, RunningRow};

use crate::scheduler::WorkerId;

/// A session's way to one worker.
pub trait Link: Send {
    /// Passes an order on. A worker that is gone shows as an [`Event`], not here.
    fn send(&mut self, order: Order);
    /// The row that the worker has been computing for longest, as far as is known.
    fn oldest_row(&self) -> Option<RunningRow>;
}

/// What a worker tells the session.
pub enum Event {
    /// It is ready for work, and takes orders through the link.
    Joined(WorkerId, WorkerInfo, Box<dyn Link>),
    /// It is alive, has finished these rows, and asks for more if it is running low.
    Rows(WorkerId, Vec<Row>),
    /// It has finished the scatter plots of the scenario at this position.
    Scatter(WorkerId, usize, Option<Scatter>),
    /// It is gone.
    Left(WorkerId),
    /// It broke this rule of its transport.
    Rejected(WorkerId, String),
    /// Its process died by itself, of this cause.
    Crashed(WorkerId, String),
    /// A transport has something to tell the user.
    Notice(String),
}

/// What the session tells a worker.
#[derive(Debug)]
pub enum Order {
    /// Compute these.
    Lease(Vec<Job>),
    /// The study is complete.
    Complete,
    /// It was silent for too long, so its leases are void. It may join again.
    Expired,
    /// It broke this rule, so its leases are void.
    Rejected(String),
}
