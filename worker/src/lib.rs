//! Runs jobs on a thread pool.

mod pool;

pub use pool::{Pool, available_threads, thread_pool};
