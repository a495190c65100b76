//! Runs jobs on a thread pool, for this process or for a coordinator.

pub mod host;
pub mod plan;
pub mod supervisor;

mod allocation;
mod pool;
mod recompute;
mod remote;
mod scatter;
mod self_test;
mod verify;

pub use pool::{Output, Pool, available_threads, thread_pool};
pub use recompute::{RecomputeError, Recomputed, StoredCode, recompute};
pub use remote::WorkError;
pub use self_test::build;
pub use verify::{Verification, verify};
