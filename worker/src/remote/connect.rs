//! Finds the coordinator, fetches the study and is admitted.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Cursor, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use proto::coordinator_client::CoordinatorClient;
use proto::{Build, FetchRequest, Hello, JoinFile, MAX_MESSAGE_BYTES, Order, Report, report};
use study::{Id, Snapshot, Study};
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::time::{error::Elapsed, sleep, timeout};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Channel;
use tonic::{Code, Status, Streaming};

use super::{Options, WorkError, unable};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// A machine that is down does not answer at all, and the coordinator may be back on another.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The longest wait when the cause is more likely a mistake than a coordinator that is away.
const SHORT_PATIENCE: Duration = Duration::from_secs(10);

/// A worker's place with a coordinator.
pub(super) struct Admission {
    pub join: JoinFile,
    pub address: String,
    pub study: Study,
    pub reports: UnboundedSender<Report>,
    pub orders: Streaming<Order>,
}

/// Why one attempt failed.
enum AttemptError {
    Away(String),
    /// Something answers there, under another authority.
    Stranger(String),
    Final(WorkError),
}

impl AttemptError {
    fn of(error: &(dyn Error + 'static)) -> Self {
        let chain = || std::iter::successors(Some(error), |&error| error.source());
        let cause = chain().last().unwrap_or(error).to_string();
        let mut system = chain().filter_map(|error| error.downcast_ref::<io::Error>());
        match system.any(|error| error.kind() == ErrorKind::InvalidData) {
            true => Self::Stranger(format!("the join file is not for that coordinator ({cause})")),
            false => Self::Away(cause),
        }
    }
}

impl From<Status> for AttemptError {
    fn from(status: Status) -> Self {
        match (refusal(&status), status.source()) {
            (Some(error), _) => Self::Final(error),
            (None, Some(source)) => Self::of(source),
            (None, None) => Self::Away(status.message().to_owned()),
        }
    }
}

impl From<Elapsed> for AttemptError {
    fn from(_: Elapsed) -> Self {
        Self::Away("it does not answer".to_owned())
    }
}

/// The error in a status that trying again would not cure.
pub(super) fn refusal(status: &Status) -> Option<WorkError> {
    match status.code() {
        Code::FailedPrecondition | Code::InvalidArgument => {
            Some(WorkError::Refused(status.message().to_owned()))
        }
        Code::DataLoss => Some(unable(status.message())),
        _ => None,
    }
}

/// `None` if there is no such file, as while a coordinator starts.
pub(super) fn read_join_file(path: &Path) -> Result<Option<JoinFile>, WorkError> {
    let unusable = |cause: String| WorkError::JoinFile(path.to_owned(), cause);
    match std::fs::read_to_string(path) {
        Ok(text) => JoinFile::parse(&text).map(Some).map_err(unusable),
        Err(cause)
            if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle) =>
        {
            Ok(None)
        }
        Err(cause) => Err(unusable(cause.to_string())),
    }
}

/// Tries until it is admitted. `None` if the study is already complete.
pub(super) async fn join(options: &Options, build: &Build) -> Result<Option<Admission>, WorkError> {
    let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        let (error, patience) = match read_join_file(&options.join_file)? {
            None => {
                let cause = "there is no such file; `skewlab serve` writes it".to_owned();
                (WorkError::JoinFile(options.join_file.clone(), cause), options.patience)
            }
            Some(join) if join.complete => return Ok(None),
            Some(join) => {
                let address = options.address.clone().unwrap_or_else(|| join.address.clone());
                match attempt(join, address.clone(), options, build).await {
                    Ok(admission) => return Ok(Some(admission)),
                    Err(AttemptError::Final(error)) => return Err(error),
                    Err(AttemptError::Away(cause)) => {
                        (WorkError::Unreachable(address, cause), options.patience)
                    }
                    Err(AttemptError::Stranger(cause)) => (
                        WorkError::Unreachable(address, cause),
                        options.patience.min(SHORT_PATIENCE),
                    ),
                }
            }
        };
        if start.elapsed() >= patience {
            return Err(error);
        }
        sleep(pause).await;
        pause = (pause * 3 / 2).min(LONGEST_PAUSE);
    }
}

async fn attempt(
    join: JoinFile,
    address: String,
    options: &Options,
    build: &Build,
) -> Result<Admission, AttemptError> {
    let endpoint = join.endpoint(&address).map_err(|_| {
        let cause = format!("its credentials, or the address `{address}`, are not valid");
        AttemptError::Final(WorkError::JoinFile(options.join_file.clone(), cause))
    })?;
    let channel =
        timeout(CONNECT_TIMEOUT, endpoint.connect()).await?.map_err(|it| AttemptError::of(&it))?;
    let mut client = CoordinatorClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let patience = join.lease().max(CONNECT_TIMEOUT);

    let json = fetch(&mut client, build, None, patience).await?;
    let snapshot = Snapshot::from_json(&String::from_utf8_lossy(&json));
    let snapshot = snapshot.map_err(|cause| AttemptError::Final(unable(cause)))?;
    let mut attachments = BTreeMap::new();
    for id in snapshot.attachments() {
        attachments.insert(id, fetch(&mut client, build, Some(id), patience).await?);
    }
    let study = snapshot.rebuild(|id| Ok(Cursor::new(attachments.remove(&id).unwrap_or_default())));
    let study = study.map_err(|cause| AttemptError::Final(unable(cause)))?;
    // Before it is admitted, so that a worker that lacks an interpreter or a package gets no job.
    let prepare = move || crate::host::prepare(&study).map(|()| study).map_err(unable);
    let prepared = tokio::task::spawn_blocking(prepare).await;
    let study = prepared.map_err(unable).flatten().map_err(AttemptError::Final)?;

    let hello = Hello {
        build: Some(build.clone()),
        study: snapshot.id().to_string(),
        id: options.id,
        name: options.name.clone(),
        threads: options.threads as u32,
        crash: options.crash.clone(),
    };
    let (reports, outgoing) = mpsc::unbounded_channel();
    _ = reports.send(Report { kind: Some(report::Kind::Hello(hello)) });
    let orders = timeout(patience, client.work(UnboundedReceiverStream::new(outgoing))).await??;
    Ok(Admission { join, address, study, reports, orders: orders.into_inner() })
}

async fn fetch(
    client: &mut CoordinatorClient<Channel>,
    build: &Build,
    attachment: Option<Id>,
    patience: Duration,
) -> Result<Vec<u8>, AttemptError> {
    let request =
        FetchRequest { build: Some(build.clone()), attachment: attachment.map(String::from) };
    let mut chunks = timeout(patience, client.fetch(request)).await??.into_inner();
    let mut content = Vec::new();
    while let Some(chunk) = timeout(patience, chunks.message()).await?? {
        content.extend(chunk.content);
    }
    Ok(content)
}
