//! From a study's estimated cost to the size of a request.

use super::{Cluster, Extra, Megabytes, Request, Walltime};

/// The estimate comes from a few seconds on another machine, and unused time costs nothing.
const MARGIN: f64 = 2.0;
/// Jobs up to this long reach the most nodes.
const SHORT: Walltime = Walltime::hours(3);
/// A suggestion aims at this much computing for each core.
const SECONDS_A_CORE: f64 = 3600.0;
/// Larger requests wait long in the queue.
const MOST_CORES: usize = 1024;
/// Workers of this size fit in the gaps of shared nodes.
const WORKER_CORES: usize = 16;
/// Slurm's warning can come this much earlier than asked.
const EARLY_SECONDS: u32 = 60;
const GIGABYTE: usize = 1024;

/// A request that suits a study of this cost.
pub fn suggest(core_seconds: f64, longest_job_seconds: f64, cluster: Cluster) -> Request {
    // A core with less to do than the longest job would only wait for that job.
    let share = SECONDS_A_CORE.max(longest_job_seconds);
    let cores = ((core_seconds / share).ceil() as usize).clamp(1, MOST_CORES);
    let cpus = if cluster.whole_nodes { cluster.node_cores } else { cores.min(WORKER_CORES) };
    let workers = cores.div_ceil(cpus);
    let quarters = |seconds: f64| {
        let quarters = (MARGIN * seconds / 900.0).floor() as u32;
        Walltime { minutes: quarters.saturating_add(1).saturating_mul(15) }
    };
    let whole = quarters(core_seconds / (workers * cpus) as f64);
    let time = whole.min(SHORT).max(quarters(longest_job_seconds));
    let time = time.clamp(cluster.shortest_advised, cluster.longest);
    let extra = Extra::default();
    Request { cluster, time, workers, cpus, memory: None, account: None, shards: false, extra }
}

/// How many such jobs in a row are enough for this much computing.
pub fn jobs_needed(request: &Request, core_seconds: f64) -> usize {
    let time = request.time;
    let lost = f64::from(time.warning_seconds() + EARLY_SECONDS);
    let useful = (time.seconds() - lost).max(time.seconds() / 3.0);
    let capacity = useful * request.workers as f64 * request.cpus as f64;
    ((MARGIN * core_seconds / capacity).ceil() as usize).max(1)
}

/// The memory for a worker of `cpus` cores that needs `bytes`, where a cluster must be asked for any.
pub fn usual_memory(cluster: Cluster, bytes: usize, cpus: usize) -> Option<Megabytes> {
    // One gigabyte is for the coordinator, which shares a node with a worker.
    let gigabytes = (2 * bytes).div_ceil(GIGABYTE << 20) + 1;
    (!cluster.whole_nodes).then_some(Megabytes(gigabytes.max(cpus) * GIGABYTE))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_suggestion_grows_with_the_study_and_stays_short() {
        let suggested = |hours: f64| {
            let request = suggest(3600.0 * hours, 5.0, Cluster::USUAL);
            let chain = jobs_needed(&request, 3600.0 * hours);
            (request.time.minutes, request.workers, request.cpus, chain)
        };
        assert_eq!(suggested(0.01), (60, 1, 1, 1));
        assert_eq!(suggested(64.0), (135, 4, 16, 1));
        assert_eq!(suggested(10_000.0), (180, 64, 16, 7));
    }

    proptest! {
        #[test]
        fn a_suggestion_is_within_its_clusters_limits(
            longest in 0.0..1e7,
            jobs in 1.0..1e6,
            name in prop::sample::select(&["fir", "narval", "trillium"]),
        ) {
            let request = suggest(longest * jobs, longest, name.parse().unwrap());
            prop_assert!(request.check(1, 0, Path::new("/scratch")).is_ok());
        }
    }
}
