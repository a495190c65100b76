//! Puts a study on a Slurm cluster. Slurm places the processes; they are `run`, `serve` and `work`.

mod extra;
mod limits;
mod queue;
mod script;
mod sizing;
mod units;

use store::StoreError;

pub use extra::Extra;
pub use limits::Cluster;
pub use queue::{Queue, submit};
pub use script::{Adoption, Program, Script, quoted};
pub use sizing::{jobs_needed, suggest, usual_memory};
pub use units::{Megabytes, Walltime};

/// What each job of a chain asks Slurm for.
#[derive(Clone, Debug)]
pub struct Request {
    /// Whose limits it keeps to.
    pub cluster: Cluster,
    /// The time limit.
    pub time: Walltime,
    /// The number of computing processes.
    pub workers: usize,
    /// The cores of each.
    pub cpus: usize,
    /// The memory of each, unless Slurm is left to choose.
    pub memory: Option<Megabytes>,
    /// Who pays.
    pub account: Option<String>,
    /// Whether the workers are a job array with no coordinator.
    pub shards: bool,
    /// The user's own options for `sbatch`.
    pub extra: Extra,
}

impl Request {
    /// The processes that one job starts.
    fn tasks(&self) -> usize {
        if self.shards { 1 } else { self.workers }
    }

    /// The places that one job takes in the queue, where each task of an array counts.
    fn places(&self) -> usize {
        if self.shards { self.workers } else { 1 }
    }
}

/// Why a study was not submitted, or not all of its chain.
#[derive(Debug, thiserror::Error)]
pub enum SlurmError {
    /// The user must ask for something else.
    #[error("{0}")]
    Request(String),
    /// A command of Slurm's could not be started.
    #[error("cannot run `{0}`: {1}. Submit from a login node, or print the script with --dry-run")]
    Missing(&'static str, std::io::Error),
    /// A command of Slurm's failed, and said this.
    #[error("`{0}` failed: {1}")]
    Failed(&'static str, String),
    /// The script or the program could not be saved.
    #[error(transparent)]
    Store(#[from] StoreError),
}

#[cfg(test)]
impl Request {
    fn example(cluster: Cluster, time: &str, workers: usize, cpus: usize) -> Self {
        let (time, extra) = (time.parse().unwrap(), Extra::default());
        Self { cluster, time, workers, cpus, memory: None, account: None, shards: false, extra }
    }
}
