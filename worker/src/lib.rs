//! Runs jobs on a thread pool.
