//! The scheduler, and the session that joins it to workers and to a results directory.

pub mod scheduler;
pub mod server;
pub mod session;
pub mod slurm;

mod pace;

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
