//! The scheduler, the result store, and the session that joins them to workers.

pub mod scheduler;
pub mod server;
pub mod session;
pub mod slurm;
pub mod store;

mod ledger;
mod pace;

pub use ledger::Ledger;
pub use store::{Store, StoreError};

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
