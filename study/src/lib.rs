//! Study files and data files in; checked scenarios, pipelines, jobs and the row schema out.
//!
//! A [`Study`] can compute rows. Its [`Snapshot`] is the same study as plain data, which is all
//! that reading results needs.

pub mod file;
pub mod plan;
pub mod row;
pub mod snapshot;
pub mod table;

mod checked;
mod external;
mod grid;
mod id;
mod precision;
mod words;

pub use checked::{LabelledPipeline, Labels, Refusal, Scenario, Study};
pub use external::{Code, Interpreters, Loader};
pub use file::load;
pub use grid::{Grid, Job, MAX_CELLS, MAX_PIPELINES, MAX_ROWS, MAX_SCENARIOS, Shard, Slot};
pub use id::Id;
pub use precision::{Demand, Precision};
pub use row::Row;
pub use snapshot::Snapshot;
pub use words::counted;

/// The release of this program.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
