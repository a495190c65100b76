//! What a study will cost, and what to know before running it.

mod job_memory;
mod memory;
mod outliers;
mod time;
mod trial;
mod warnings;
mod workload;

pub use memory::{Capacity, Memory};
pub use outliers::minority_outliers;
pub use time::{Estimate, TrialFailure, estimate};
pub use warnings::{scarcity, warnings};
pub use workload::Workload;
