//! What the Alliance's clusters allow. Slurm would refuse some of this, and queue the rest for ever.

use std::path::Path;
use std::str::FromStr;

use super::{Request, SlurmError, Walltime};

/// A cluster's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    name: &'static str,
    pub(super) node_cores: usize,
    /// It refuses a shorter job.
    shortest: Walltime,
    /// It asks that jobs be this long, but for tests.
    pub(super) shortest_advised: Walltime,
    pub(super) longest: Walltime,
    /// The most nodes of a job under a default account.
    most_nodes: usize,
    /// The most nodes of a job under an account with an allocation.
    most_allocated_nodes: usize,
    /// Of one user, queued and running.
    most_jobs: usize,
    /// Trillium's way: jobs get whole nodes with all their memory, and write only to scratch.
    pub(super) whole_nodes: bool,
}

impl Cluster {
    /// The limits that most of the Alliance's clusters share.
    pub(super) const USUAL: Self = Self {
        name: "an Alliance cluster",
        node_cores: 192,
        shortest: Walltime { minutes: 0 },
        shortest_advised: Walltime::hours(1),
        longest: Walltime::hours(7 * 24),
        most_nodes: usize::MAX,
        most_allocated_nodes: usize::MAX,
        most_jobs: 1000,
        whole_nodes: false,
    };

    const KNOWN: [Self; 6] = [
        Self { name: "Fir", ..Self::USUAL },
        Self { name: "Nibi", ..Self::USUAL },
        Self { name: "Rorqual", ..Self::USUAL },
        Self { name: "Narval", node_cores: 64, ..Self::USUAL },
        Self {
            name: "Trillium",
            shortest: Walltime { minutes: 15 },
            shortest_advised: Walltime { minutes: 15 },
            longest: Walltime::hours(24),
            most_nodes: 10,
            most_allocated_nodes: 128,
            most_jobs: 500,
            whole_nodes: true,
            ..Self::USUAL
        },
        Self {
            name: "none",
            node_cores: usize::MAX,
            shortest_advised: Walltime { minutes: 0 },
            longest: Walltime { minutes: u32::MAX },
            most_jobs: usize::MAX,
            ..Self::USUAL
        },
    ];

    /// The cluster that the Alliance's login scripts name, or else the usual limits.
    pub fn here() -> Self {
        std::env::var("CC_CLUSTER").ok().and_then(|name| name.parse().ok()).unwrap_or(Self::USUAL)
    }
}

impl FromStr for Cluster {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::KNOWN.into_iter().find(|it| it.name.eq_ignore_ascii_case(text)).ok_or_else(|| {
            format!("choose one of {}", Self::KNOWN.map(|it| it.name).join(", ").to_lowercase())
        })
    }
}

impl Request {
    /// The longest chain that the queue has room for, beside `queued` other jobs.
    pub fn room(&self, queued: usize) -> usize {
        self.cluster.most_jobs.saturating_sub(queued) / self.places()
    }

    /// What to tell the user if the cluster would run it, but asks for longer jobs.
    pub fn advice(&self) -> Option<String> {
        let Cluster { name, shortest_advised, .. } = self.cluster;
        (self.time < shortest_advised).then(|| {
            format!("but for tests, {name} asks for a --time of {shortest_advised} or more")
        })
    }

    /// Refuses what the cluster would not run. `directory` is absolute, with no links in it.
    pub fn check(&self, chain: usize, queued: usize, directory: &Path) -> Result<(), SlurmError> {
        let Cluster { name, node_cores, shortest, longest, most_jobs, whole_nodes, .. } =
            self.cluster;
        let Cluster { most_nodes, most_allocated_nodes, .. } = self.cluster;
        // The Alliance names default accounts `def-` and the group's name.
        let has_allocation = self.account.as_ref().is_some_and(|it| !it.starts_with("def-"));
        let Self { time, cpus, .. } = *self;
        let is_read_only = ["/home", "/project"].iter().any(|top| directory.starts_with(top));
        let fault = if time > longest {
            format!(
                "--time {time} is over the {longest} that {name} allows; ask for less, and a chain \
                 of jobs finishes the study"
            )
        } else if time < shortest {
            format!("--time {time} is under the {shortest} that {name} requires")
        } else if self.tasks() > if has_allocation { most_allocated_nodes } else { most_nodes } {
            format!(
                "{name} allows a job {most_nodes} nodes, or {most_allocated_nodes} if --account \
                 names an allocation; ask for fewer --workers, or add --shards"
            )
        } else if cpus > node_cores {
            format!(
                "--cpus {cpus} is over the {node_cores} cores of a node of {name}; ask for more \
                 --workers with fewer cores each"
            )
        } else if whole_nodes && cpus != node_cores {
            format!("{name} gives whole nodes only; ask for --cpus {node_cores}")
        } else if whole_nodes && self.memory.is_some() {
            format!("{name} gives each job all of a node's memory; leave out --mem")
        } else if whole_nodes && is_read_only {
            format!("jobs on {name} cannot write to {}; put --out in $SCRATCH", directory.display())
        } else if chain > self.room(queued) {
            format!(
                "{name} allows a user {most_jobs} jobs, counting each shard; you have {queued}, and \
                 this would add {}. Ask for fewer --workers with more --cpus, or a shorter --chain",
                chain.saturating_mul(self.places())
            )
        } else {
            return Ok(());
        };
        let elsewhere = match self.cluster {
            Cluster::USUAL => ". On another cluster, add `--limits none`",
            _ => "",
        };
        Err(SlurmError::Request(fault + elsewhere))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slurm::Megabytes;

    fn request(cluster: &str, time: &str, workers: usize, cpus: usize) -> Request {
        Request::example(cluster.parse().unwrap(), time, workers, cpus)
    }

    fn fault(request: &Request, chain: usize, queued: usize, directory: &str) -> String {
        let outcome = request.check(chain, queued, Path::new(directory));
        outcome.map_or_else(|fault| fault.to_string(), |()| "allowed".to_owned())
    }

    #[test]
    fn each_cluster_allows_its_limit_and_no_more() {
        for (cluster, time, cpus, expected) in [
            ("fir", "7d", 192, "allowed"),
            ("nibi", "7-00:01", 1, "over the 7-00:00:00 that Nibi"),
            ("rorqual", "1h", 193, "over the 192 cores"),
            ("narval", "1h", 65, "over the 64 cores"),
            ("trillium", "24h", 192, "allowed"),
            ("trillium", "25h", 192, "over the 1-00:00:00"),
            ("trillium", "15m", 192, "allowed"),
            ("trillium", "14m", 192, "that Trillium requires"),
            ("trillium", "1h", 96, "--cpus 192"),
            ("none", "30d", 512, "allowed"),
        ] {
            let said = fault(&request(cluster, time, 10, cpus), 1, 0, "/scratch/a");
            assert!(said.contains(expected), "{said}");
        }
    }

    #[test]
    fn trillium_gives_more_nodes_to_an_allocation() {
        for (account, workers, expected) in [
            (None, 11, "allows a job 10 nodes"),
            (Some("def-ada"), 11, "allows a job 10 nodes"),
            (Some("rrg-ada"), 128, "allowed"),
            (Some("rrg-ada"), 129, "or 128"),
        ] {
            let account = account.map(str::to_owned);
            let request = Request { account, ..request("trillium", "1h", workers, 192) };
            assert!(fault(&request, 1, 0, "/scratch/a").contains(expected), "{request:?}");
        }
        let shards = Request { shards: true, ..request("trillium", "1h", 200, 192) };
        assert_eq!(fault(&shards, 1, 0, "/scratch/a"), "allowed");
        assert_eq!(fault(&request("fir", "1h", 2000, 192), 1, 0, "/a"), "allowed");
    }

    #[test]
    fn the_other_clusters_ask_for_an_hour() {
        let is_advised = |cluster, time| request(cluster, time, 1, 1).advice().is_some();
        assert!(is_advised("narval", "59m"));
        assert!(!is_advised("narval", "1h") && !is_advised("none", "1m"));
    }

    #[test]
    fn every_shard_of_every_link_counts_against_the_queue() {
        let shards = Request { shards: true, ..request("fir", "3h", 250, 1) };
        assert_eq!(fault(&shards, 4, 0, "/a"), "allowed");
        assert!(fault(&shards, 4, 1, "/a").contains("you have 1, and this would add 1000"));
        assert_eq!(request("trillium", "3h", 250, 192).room(100), 400);
    }

    #[test]
    fn trillium_takes_no_memory_and_writes_only_to_scratch() {
        let whole = request("trillium", "3h", 2, 192);
        assert!(fault(&whole, 1, 0, "/home/a/results").contains("$SCRATCH"));
        assert!(fault(&whole, 1, 0, "/project/a").contains("$SCRATCH"));
        let sized = Request { memory: Some(Megabytes(1024)), ..whole };
        assert!(fault(&sized, 1, 0, "/scratch/a").contains("leave out --mem"));
    }
}
