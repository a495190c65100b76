//! What can go wrong with a results directory.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use study::snapshot::{RebuildError, SnapshotError};

/// A file whose content is not what was written.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} is damaged ({cause})", path.display())]
pub struct Damage {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

/// Why the store could not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The file system refused.
    #[error("cannot {action} {}: {cause}{}", path.display(), advice(cause))]
    Io {
        /// A verb.
        action: &'static str,
        /// Its object.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The path is not a results directory.
    #[error("{} is not a results directory: it has no study.json; `skewlab run` makes one", .0.display())]
    NotResults(PathBuf),
    /// The snapshot cannot be used.
    #[error("cannot use {}: {cause}", path.display())]
    Snapshot {
        /// Its file.
        path: PathBuf,
        /// What is wrong with it.
        cause: SnapshotError,
    },
    /// Writing here would displace a file that is not ours.
    #[error("{} exists and skewlab did not write it; move it away, or write elsewhere", .0.display())]
    Foreign(PathBuf),
    /// The only file that could answer is damaged.
    #[error("{0}; restore it from a copy, or write it anew: `skewlab run STUDY --out DIR`")]
    Damaged(#[from] Damage),
    /// The file does not hold a study's rows.
    #[error(
        "cannot read results from {}: it is not a Parquet file that skewlab wrote, so it does not \
         hold the study. Give the results directory, or a file from `skewlab export DIR -o \
         rows.parquet`", .0.display()
    )]
    NotExported(PathBuf),
    /// An intact file has a column of a type that this release does not expect.
    #[error("cannot read the type of the column `{column}` in {}; upgrade skewlab", path.display())]
    ColumnType {
        /// The file.
        path: PathBuf,
        /// The column.
        column: String,
    },
    /// An output would take the place of results.
    #[error("{} is where results are kept; write to another file", .0.display())]
    Reserved(PathBuf),
    /// Directories to merge hold different studies.
    #[error(
        "{} and {} hold different studies: they differ in seed, evaluation, data, methods or \
         versions, and neither contains the other", .0.display(), .1.display()
    )]
    Different(PathBuf, PathBuf),
    /// The snapshot's rows cannot be recomputed.
    #[error(transparent)]
    Rebuild(#[from] RebuildError),
    /// Saved rows keep disappearing.
    #[error("rows saved in {} keep vanishing or changing; check that disk", .0.display())]
    Unreliable(PathBuf),
    /// Shards cannot share a study that runs to a precision.
    #[error(
        "this study runs until it reaches an `mcse`, which no shard can tell from its own rows; \
         give `replicates` a number, or run it without shards"
    )]
    NeedsAllRows,
    /// Predictions are asked of a study that keeps none.
    #[error(
        "the study in {} keeps no predictions; put `predictions = true` under `[evaluation]`, and \
         run it again", .0.display()
    )]
    NoPredictions(PathBuf),
    /// A signal came first.
    #[error("stopped by a signal")]
    Stopped,
}

impl StoreError {
    /// Whether the user must give other arguments.
    pub fn is_bad_input(&self) -> bool {
        use ErrorKind::{AlreadyExists, IsADirectory, NotADirectory, NotFound};
        match self {
            Self::Io { cause, .. } => {
                matches!(cause.kind(), AlreadyExists | IsADirectory | NotADirectory | NotFound)
            }
            Self::Rebuild(_) | Self::Unreliable(_) | Self::Stopped => false,
            _ => true,
        }
    }
}

/// [`StoreError::Stopped`], once a signal has set `stop`.
pub(crate) fn stopped_if(stop: &AtomicBool) -> Result<(), StoreError> {
    if stop.load(Ordering::Relaxed) { Err(StoreError::Stopped) } else { Ok(()) }
}

fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            ". Saved rows are safe: make room, then repeat the command"
        }
        _ => "",
    }
}

/// Names the action and the file in a lower layer's error.
pub trait At<T> {
    /// `action` is a verb, and `path` its object.
    fn at(self, action: &'static str, path: &Path) -> Result<T, StoreError>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> At<T> for Result<T, E> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, StoreError> {
        self.map_err(|error| {
            let error = error.into();
            let chain =
                std::iter::successors(Some(&*error as &dyn std::error::Error), |it| it.source());
            // Parquet and Arrow wrap the system's error, which is the one that users can act on.
            let system = chain.filter_map(|it| it.downcast_ref::<io::Error>()).last();
            let cause = match system {
                Some(system) => io::Error::new(system.kind(), system.to_string()),
                None => io::Error::other(error.to_string()),
            };
            StoreError::Io { action, path: path.to_owned(), cause }
        })
    }
}
