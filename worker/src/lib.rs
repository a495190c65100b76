//! Runs jobs on a thread pool, for this process or for a coordinator.

pub mod host;
pub mod supervisor;

mod allocation;
mod pool;
mod remote;
mod scatter;
mod self_test;

pub use pool::{Output, Pool, available_threads, thread_pool};
pub use remote::WorkError;
pub use self_test::build;
