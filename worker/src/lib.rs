//! Runs jobs on a thread pool, for this process or for a coordinator.

pub mod host;
pub mod remote;

mod allocation;
mod pool;
mod self_test;

pub use pool::{Pool, available_threads, thread_pool};
pub use self_test::build;
