//! What a run tells its caller: news while it goes, then how it ended.

use store::{Activity, StoreError, Survey};

use crate::server::ServerError;

/// Shows a run to the user.
pub trait Observer {
    /// Something has happened that the user should know.
    fn notice(&mut self, text: &str);
    /// Called several times a second while rows are computed.
    fn progress(&mut self, activity: &Activity);
    /// The run has been told to stop, and is saving its finished rows. It returns right after.
    fn saving(&mut self) {}
}

/// How a run ended. Every finished row is in the store.
#[derive(Debug)]
pub enum Ending {
    /// The study is complete, and `results.parquet` stands.
    Published(Survey),
    /// This shard is complete, and others are not.
    ShardComplete {
        /// The state of the whole study.
        survey: Survey,
        /// Whether the shard has rows, and all of them failed.
        all_failed: bool,
    },
    /// Its rows are complete, but another run has put another study in the directory.
    Replaced,
    /// It was told to stop, with this many of its rows left.
    Stopped(usize),
}

/// Why a run failed. Rows that it had saved are safe.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The results directory cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The server cannot start.
    #[error(transparent)]
    Server(#[from] ServerError),
    /// This machine lacks something that computing needs, such as an interpreter or threads.
    #[error("{0}")]
    Machine(String),
}
