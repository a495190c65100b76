//! Takes leases and sends rows.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use proto::{Order, Report, Rows, Scatter, order, report};
use study::Job;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout};

use super::connect::{Admission, read_join_file, refusal};
use super::{Ending, Options, WorkError, stopped, unable};
use crate::{Output, Pool};

const LONGEST_HEARTBEAT: Duration = Duration::from_secs(2);
/// After this many unanswered heartbeats, it looks whether another coordinator has taken over.
const SUSPICIOUS_BEATS: u32 = 2;
/// Rows are gathered for this long between reports, while there are jobs in stock.
const GATHER: Duration = Duration::from_millis(25);
const REPORT_BYTES: usize = 1 << 20;
/// How long it waits for its last rows to be taken: less than its supervisor waits for it.
const PARTING: Duration = Duration::from_millis(800);

pub(super) async fn compute_leases(
    admission: Admission,
    options: &Options,
    stop: &AtomicBool,
    warn: impl FnMut(&str),
) -> Result<Ending, WorkError> {
    let Admission { join, study, reports, mut orders, .. } = admission;
    let (finished, mut outputs) = mpsc::unbounded_channel();
    let pool = Pool::new(Arc::new(study), options.threads, move |it| _ = finished.send(it));
    let pool = pool.map_err(unable)?;
    pool.shortage().into_iter().for_each(warn);
    let beat = (join.lease() / 5).min(LONGEST_HEARTBEAT);
    let mut heartbeat = interval(beat);
    // Silence is counted in beats, so that a pause of our own is not held against the coordinator.
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut unanswered, mut next_report) = (0, Instant::now());
    let mut stopped = std::pin::pin!(stopped(stop));
    loop {
        let next_output = async {
            if Instant::now() < next_report {
                sleep_until(next_report).await;
            }
            outputs.recv().await
        };
        tokio::select! {
            order = orders.message() => match order {
                Ok(Some(Order { kind: Some(order::Kind::Lease(lease)) })) => {
                    unanswered = 0;
                    pool.submit(lease.jobs.into_iter().map(Job::from));
                }
                Ok(Some(_)) => return Ok(Ending::Complete),
                Ok(None) => return Ok(Ending::Lost("it closed the connection".to_owned())),
                Err(status) => {
                    let reason = match status.code() {
                        tonic::Code::Aborted => status.message(),
                        _ => "the connection broke",
                    };
                    return refusal(&status).map_or(Ok(Ending::Lost(reason.to_owned())), Err);
                }
            },
            first = next_output => {
                send_finished(first, &mut outputs, &pool, &reports);
                next_report = Instant::now() + if pool.has_waiting() { GATHER } else { Duration::ZERO };
            }
            _ = heartbeat.tick() => {
                let is_replaced = || matches!(read_join_file(&options.join_file), Ok(Some(it)) if it != join);
                if beat * unanswered > join.lease() || unanswered >= SUSPICIOUS_BEATS && is_replaced() {
                    return Ok(Ending::Lost("it has stopped answering".to_owned()));
                }
                unanswered += 1;
                send_rows(Vec::new(), &pool, &reports);
            }
            () = &mut stopped => break,
        }
    }
    send_finished(None, &mut outputs, &pool, &reports);
    drop(reports);
    // The coordinator ends its stream once it has read all of ours.
    _ = timeout(PARTING, async { while let Ok(Some(_)) = orders.message().await {} }).await;
    Ok(Ending::Stopped)
}

fn send_finished(
    first: Option<Output>,
    rest: &mut UnboundedReceiver<Output>,
    pool: &Pool,
    reports: &UnboundedSender<Report>,
) {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for output in first.into_iter().chain(std::iter::from_fn(|| rest.try_recv().ok())) {
        match output {
            Output::Row(row) => {
                bytes += row.bytes();
                batch.push(row.into());
            }
            Output::Scatter(scenario, scatter) => {
                send(report::Kind::Scatter(Scatter::new(scenario, &scatter)), reports);
            }
        }
        if bytes >= REPORT_BYTES {
            send_rows(std::mem::take(&mut batch), pool, reports);
            bytes = 0;
        }
    }
    if !batch.is_empty() {
        send_rows(batch, pool, reports);
    }
}

fn send_rows(rows: Vec<proto::Row>, pool: &Pool, reports: &UnboundedSender<Report>) {
    send(report::Kind::Rows(Rows { rows, oldest: pool.oldest_row().map(Into::into) }), reports);
}

/// A broken connection shows on the stream of orders.
fn send(kind: report::Kind, reports: &UnboundedSender<Report>) {
    _ = reports.send(Report { kind: Some(kind) });
}
