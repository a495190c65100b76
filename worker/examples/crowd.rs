//! Many workers in one process, for measuring a coordinator: `crowd JOIN_FILE COUNT`.
//!
//! Each has a TLS connection of its own, sends heartbeats, and takes a second over each lease. It
//! computes nothing and reports every row as failed, so never point it at a study that matters.

use std::error::Error;
use std::time::Duration;

use proto::coordinator_client::CoordinatorClient;
use proto::{Build, FetchRequest, Hello, JoinFile, Report, Row, Rows, order, report};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_stream::wrappers::UnboundedReceiverStream;

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SECONDS_A_JOB: f64 = 1.0;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    let [_, path, count] =
        Vec::from_iter(std::env::args()).try_into().or(Err("give JOIN_FILE and COUNT"))?;
    let (join, build) =
        (JoinFile::parse(&std::fs::read_to_string(path)?)?, skewlab_worker::build()?);
    let members = (0..count.parse()?).map(|id| member(join.clone(), build.clone(), id));
    JoinSet::from_iter(members).join_all().await.into_iter().collect()
}

async fn member(join: JoinFile, build: Build, id: u64) -> Result {
    let mut client = CoordinatorClient::new(join.endpoint(&join.address)?.connect().await?);
    let request = FetchRequest { build: Some(build.clone()), attachment: None };
    let (mut chunks, mut study) =
        (client.fetch(request).await?.into_inner(), blake3::Hasher::new());
    while let Some(chunk) = chunks.message().await? {
        study.update(&chunk.content);
    }
    let study = study::Id::from(study.finalize()).to_string();
    let hello = Hello {
        build: Some(build),
        study,
        id,
        name: format!("crowd:{id}"),
        threads: 1,
        crash: None,
    };
    let (reports, outgoing) = mpsc::unbounded_channel();
    let send = |kind| reports.send(Report { kind: Some(kind) }).or(Err("the connection broke"));
    send(report::Kind::Hello(hello))?;
    let mut orders = client.work(UnboundedReceiverStream::new(outgoing)).await?.into_inner();
    while let Some(order::Kind::Lease(lease)) = orders.message().await?.and_then(|order| order.kind)
    {
        tokio::time::sleep(Duration::from_secs_f64(SECONDS_A_JOB)).await;
        let jobs: Vec<study::Job> = lease.jobs.into_iter().map(Into::into).collect();
        let rows = jobs.iter().flat_map(study::Job::slots).map(|slot| Row {
            seconds: SECONDS_A_JOB,
            ..study::Row::failure(slot, "not computed".to_owned()).into()
        });
        send(report::Kind::Rows(Rows { rows: rows.collect(), oldest: None }))?;
    }
    Ok(())
}
