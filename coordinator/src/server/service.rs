//! The coordinator's side of the contract.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use proto::coordinator_server::Coordinator;
use proto::{Build, Chunk, Complete, FetchRequest, Hello, Lease, Report, order, report};
use store::{Store, WorkerInfo};
use study::RunningRow;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::sync::watch;
use tokio_stream::wrappers::{ReceiverStream, UnboundedReceiverStream};
use tonic::{Request, Response, Status, Streaming};

use crate::scheduler::WorkerId;
use crate::transport::{Event, Link, Order};

const CHUNK_BYTES: u64 = 256 << 10;
const MOST_THREADS: u32 = 1 << 16;
const LONGEST_NAME: usize = 200;

type Orders = UnboundedSender<Result<proto::Order, Status>>;

/// A worker's oldest row, and when it said so.
type Oldest = Option<(RunningRow, Instant)>;

struct RemoteLink {
    orders: Orders,
    oldest: watch::Receiver<Oldest>,
}

impl Link for RemoteLink {
    fn send(&mut self, order: Order) {
        _ = self.orders.send(encode(order));
    }

    fn oldest_row(&self) -> Option<RunningRow> {
        let (row, reported) = (*self.oldest.borrow())?;
        Some(RunningRow { seconds: row.seconds + reported.elapsed().as_secs_f64(), ..row })
    }
}

pub(super) struct Service {
    store: Store,
    snapshot: Arc<[u8]>,
    study: String,
    build: Build,
    events: Sender<Event>,
}

impl Service {
    pub fn new(store: Store, build: Build, events: Sender<Event>) -> Self {
        let snapshot: Arc<[u8]> = store.snapshot().to_json().into_bytes().into();
        let study = store.snapshot().id().to_string();
        Self { store, snapshot, study, build, events }
    }

    fn require_same(&self, build: Option<Build>) -> Result<(), Status> {
        let (theirs, ours) = (build.unwrap_or_default(), &self.build);
        let reason = if theirs.version != ours.version {
            let version = printable(&theirs.version);
            format!("it is skewlab {version}, and the coordinator is {}", ours.version)
        } else if theirs.self_test != ours.self_test {
            "its numerical self-test gives other bits than the coordinator's, so its rows would \
             differ; use one build of skewlab on every machine"
                .to_owned()
        } else {
            return Ok(());
        };
        _ = self.events.send(Event::Notice(format!("refused a worker: {reason}")));
        Err(Status::failed_precondition(reason))
    }

    /// Checks a greeting, and introduces its worker to the session.
    fn admit(&self, hello: Hello, link: RemoteLink) -> Result<WorkerId, Status> {
        self.require_same(hello.build)?;
        if hello.study != self.study {
            return Err(Status::aborted("the study has changed"));
        }
        if !(1..=MOST_THREADS).contains(&hello.threads) {
            return Err(Status::invalid_argument("its number of threads is out of range"));
        }
        if let Some(crash) = hello.crash {
            _ = self.events.send(Event::Crashed(WorkerId(crash.id), printable(&crash.cause)));
        }
        let info =
            WorkerInfo { name: printable(&hello.name), threads: hello.threads as usize, rows: 0 };
        match self.events.send(Event::Joined(WorkerId(hello.id), info, Box::new(link))) {
            Ok(()) => Ok(WorkerId(hello.id)),
            Err(_) => Err(Status::aborted("the coordinator is ending")),
        }
    }
}

#[tonic::async_trait]
impl Coordinator for Service {
    type FetchStream = ReceiverStream<Result<Chunk, Status>>;
    type WorkStream = UnboundedReceiverStream<Result<proto::Order, Status>>;

    async fn fetch(
        &self,
        request: Request<FetchRequest>,
    ) -> Result<Response<Self::FetchStream>, Status> {
        let FetchRequest { build, attachment } = request.into_inner();
        self.require_same(build)?;
        let mut source: Box<dyn Read + Send> = match attachment {
            None => Box::new(Cursor::new(Arc::clone(&self.snapshot))),
            Some(name) => {
                let id =
                    name.parse().ok().filter(|id| self.store.snapshot().attachments().contains(id));
                let id = id.ok_or_else(|| Status::not_found("the study has no such data"))?;
                Box::new(self.store.attachment(id).map_err(unreadable)?)
            }
        };
        let (chunks, stream) = mpsc::channel(1);
        tokio::spawn(async move {
            while let Ok(room) = chunks.reserve().await {
                let mut content = Vec::new();
                match (&mut source).take(CHUNK_BYTES).read_to_end(&mut content) {
                    Ok(0) => return,
                    Ok(_) => room.send(Ok(Chunk { content })),
                    Err(cause) => return room.send(Err(unreadable(cause))),
                }
            }
        });
        Ok(Response::new(stream.into()))
    }

    async fn work(
        &self,
        request: Request<Streaming<Report>>,
    ) -> Result<Response<Self::WorkStream>, Status> {
        let mut reports = request.into_inner();
        let Some(Report { kind: Some(report::Kind::Hello(hello)) }) = reports.message().await?
        else {
            return Err(Status::invalid_argument("its first report is not a greeting"));
        };
        let (orders, stream) = mpsc::unbounded_channel();
        let (latest, oldest) = watch::channel(None);
        let id = self.admit(hello, RemoteLink { orders: orders.clone(), oldest })?;
        let (events, store) = (self.events.clone(), self.store.clone());
        tokio::spawn(async move {
            let last = tokio::select! {
                last = relay(id, &mut reports, store.snapshot(), &events, &orders, &latest) => last,
                () = orders.closed() => Event::Left(id),
            };
            _ = events.send(last);
        });
        Ok(Response::new(stream.into()))
    }
}

/// Passes a worker's results to the session until it leaves, and gives the event that says how.
async fn relay(
    id: WorkerId,
    reports: &mut Streaming<Report>,
    snapshot: &study::Snapshot,
    events: &Sender<Event>,
    orders: &Orders,
    latest: &watch::Sender<Oldest>,
) -> Event {
    while let Ok(Some(report)) = reports.message().await {
        let event = match report.kind {
            Some(report::Kind::Rows(proto::Rows { rows, oldest })) => {
                latest.send_replace(oldest.map(|row| (row.into(), Instant::now())));
                if rows.is_empty() {
                    // Answered here, so that a session that is busy with the disk shows as alive.
                    _ = orders.send(encode(Order::Lease(Vec::new())));
                }
                let rows = rows.into_iter().map(|row| row.checked(snapshot));
                rows.collect::<Result<_, _>>().map(|rows| Event::Rows(id, rows))
            }
            Some(report::Kind::Scatter(scatter)) => {
                scatter.checked().map(|it| Event::Scatter(id, scatter.scenario as usize, it))
            }
            _ => return Event::Rejected(id, "it sent a report that holds no rows".to_owned()),
        };
        match event {
            Ok(event) => _ = events.send(event),
            Err(error) => return Event::Rejected(id, error.to_string()),
        }
    }
    Event::Left(id)
}

fn encode(order: Order) -> Result<proto::Order, Status> {
    let kind = match order {
        Order::Lease(jobs) => {
            order::Kind::Lease(Lease { jobs: jobs.into_iter().map(Into::into).collect() })
        }
        Order::Complete => order::Kind::Complete(Complete {}),
        Order::Expired => return Err(Status::aborted("its lease expired")),
        Order::Rejected(reason) => return Err(Status::invalid_argument(reason)),
    };
    Ok(proto::Order { kind: Some(kind) })
}

fn unreadable(cause: std::io::Error) -> Status {
    Status::data_loss(format!("the coordinator cannot read the study's data: {cause}"))
}

/// A worker's own words, fit for a terminal.
fn printable(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(LONGEST_NAME).collect()
}
