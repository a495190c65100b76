//! Computes a study into a results directory: here with [`run()`], on many machines with
//! [`serve()`], or on a cluster with [`slurm`].

pub mod slurm;

mod open;
mod outcome;
mod pace;
mod run;
mod scatters;
mod scheduler;
mod serve;
mod server;
mod session;
mod transport;

pub use open::{adopt, complete_without_inputs, renew, stored_study};
pub use outcome::{Ending, Observer, RunError};
pub use run::{RunOptions, run};
pub use serve::{ServeOptions, serve};
pub use server::ServerError;

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
