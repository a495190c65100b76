//! Whom the coordinator admits, and which rows it takes, tried with a client of the tests' own.

use proto::coordinator_client::CoordinatorClient;
use proto::{
    Build, FetchRequest, Hello, JoinFile, Report, Row, Rows, SERVER_NAME, Split, order, report,
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use crate::lab::{Lab, Running, SMALL};

fn serve(lab: &Lab, out: &str) -> (Running, JoinFile) {
    let serve = lab.start(&format!("serve study.toml --out {out} --threads 0"));
    serve.wait_for("listening");
    (serve, JoinFile::parse(&lab.read(&format!("{out}/join.toml"))).unwrap())
}

async fn connect(
    endpoint: &Endpoint,
) -> Result<CoordinatorClient<tonic::transport::Channel>, Status> {
    Ok(CoordinatorClient::new(
        endpoint.connect().await.map_err(|it| Status::from_error(it.into()))?,
    ))
}

async fn fetch(
    endpoint: &Endpoint,
    build: &Build,
    attachment: Option<&str>,
) -> Result<Vec<u8>, Status> {
    let request =
        FetchRequest { build: Some(build.clone()), attachment: attachment.map(str::to_owned) };
    let mut chunks = connect(endpoint).await?.fetch(request).await?.into_inner();
    Ok(chunks.message().await?.unwrap().content)
}

/// Takes a lease, sends its first row as `spoil` leaves it, and gives how the stream ends.
async fn send_row(lab: &Lab, endpoint: &Endpoint, build: &Build, spoil: fn(&mut Row)) -> Status {
    let session = async {
        let study = store::Store::open(&lab.path("out")).unwrap().snapshot().id().to_string();
        let id = spoil as usize as u64;
        let hello = Hello { build: Some(build.clone()), study, id, threads: 1, ..Hello::default() };
        let (reports, outgoing) = mpsc::unbounded_channel();
        reports.send(Report { kind: Some(report::Kind::Hello(hello)) }).unwrap();
        let outgoing = UnboundedReceiverStream::new(outgoing);
        let mut orders = connect(endpoint).await?.work(outgoing).await?.into_inner();
        let Some(order::Kind::Lease(lease)) = orders.message().await?.unwrap().kind else {
            panic!()
        };
        let split = Split { metrics: vec![0.5; 14], ..Split::default() };
        let (scenario, replicate) = (lease.jobs[0].scenario, lease.jobs[0].replicate);
        let mut row = Row {
            scenario,
            replicate,
            splits: vec![split],
            metrics: vec![0.5; 14],
            ..Row::default()
        };
        spoil(&mut row);
        reports
            .send(Report { kind: Some(report::Kind::Rows(Rows { rows: vec![row], oldest: None })) })
            .unwrap();
        orders.message().await
    };
    session.await.unwrap_err()
}

fn assert_nothing_was_stored(lab: &Lab, mut serve: Running) {
    serve.signal("TERM");
    serve.wait().exits(3);
    assert_eq!(lab.rows_done("out"), 0);
}

#[tokio::test]
async fn a_client_without_the_studys_certificate_gets_nothing_and_changes_nothing() {
    let (lab, build) = (Lab::with(SMALL), worker::build().unwrap());
    let ((serving, join), (_other, others)) = (serve(&lab, "out"), serve(&lab, "other"));
    assert!(fetch(&join.endpoint(&join.address).unwrap(), &build, None).await.is_ok());

    let at = |scheme| Endpoint::from_shared(format!("{scheme}://{}", join.address)).unwrap();
    let trusting = ClientTlsConfig::new()
        .domain_name(SERVER_NAME)
        .ca_certificate(Certificate::from_pem(&join.authority));
    let borrowed = JoinFile { authority: join.authority.clone(), ..others };
    for endpoint in [
        at("http"),
        at("https").tls_config(trusting).unwrap(),
        borrowed.endpoint(&join.address).unwrap(),
    ] {
        assert!(fetch(&endpoint, &build, None).await.is_err());
        assert_ne!(send_row(&lab, &endpoint, &build, |_| {}).await.code(), Code::InvalidArgument);
    }
    let astray = lab.skewlab(&format!("work other/join.toml --wait 0 --address {}", join.address));
    astray.exits(1).says("the join file is not for that coordinator");
    assert_nothing_was_stored(&lab, serving);
}

#[tokio::test]
async fn other_builds_and_bad_rows_are_refused_with_the_reason() {
    let (lab, build) = (Lab::with(SMALL), worker::build().unwrap());
    let (serving, join) = serve(&lab, "out");
    let endpoint = join.endpoint(&join.address).unwrap();
    for (other, reason) in [
        (Build { version: "0.0.1".to_owned(), ..build.clone() }, "it is skewlab 0.0.1"),
        (Build { self_test: "0".to_owned(), ..build.clone() }, "self-test"),
    ] {
        assert!(fetch(&endpoint, &other, None).await.unwrap_err().message().contains(reason));
        assert!(send_row(&lab, &endpoint, &other, |_| {}).await.message().contains(reason));
        serving.wait_for(reason);
    }
    let unknown = fetch(&endpoint, &build, Some("study.json")).await.unwrap_err();
    assert_eq!(unknown.code(), Code::NotFound);

    let spoilers: [(fn(&mut Row), _); 9] = [
        (|row| row.replicate = 2, "not leased"),
        (|row| row.pipeline = 4, "not leased"),
        (|row| row.scenario = u32::MAX, "not in the study"),
        (|row| row.predictions = vec![0; 16], "its predictions"),
        (|row| row.splits.clear(), "number of splits"),
        (|row| row.splits[0].metrics.truncate(8), "number of metrics"),
        (|row| row.splits[0].metrics[0] = 1.5, "out of range"),
        (|row| row.splits[0].curve_sizes.push(1), "curve"),
        (|row| row.seconds = f64::NAN, "time"),
    ];
    for (spoil, reason) in spoilers {
        let refusal = send_row(&lab, &endpoint, &build, spoil).await;
        assert!(
            refusal.code() == Code::InvalidArgument && refusal.message().contains(reason),
            "{reason}: {refusal}"
        );
    }
    assert_nothing_was_stored(&lab, serving);
}
