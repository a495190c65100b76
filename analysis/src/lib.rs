//! Results in; summaries, comparisons, figures and the report out.
//!
//! Everything here goes by the rows and their [`study::Snapshot`], so reading results never runs
//! a method.

pub mod compare;
pub mod report;
pub mod results;
pub mod summary;
pub mod table;

mod figure;
mod metric;
mod refusal;
mod stats;
mod words;

pub use metric::Metric;
pub use refusal::Refusal;
pub use results::Results;
pub use table::Table;

#[cfg(test)]
#[path = "../tests/shared/fixture.rs"]
mod fixture;
#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
