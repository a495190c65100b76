//! Study files in; checked scenarios, pipelines, jobs and the row schema out.
//!
//! A [`Study`] can compute rows. Its [`Snapshot`] is the same study as plain data, which is all
//! that reading results needs.

#[cfg(feature = "files")]
pub mod file;
pub mod label;
pub mod row;
pub mod scatter;
pub mod snapshot;

mod cell;
mod checked;
mod external;
mod grid;
mod id;
mod labels;
mod precision;
mod prediction;

pub use cell::{LabelledPipeline, Scenario};
pub use checked::{Refusal, Study};
pub use external::{Code, Inspection, Interpreters, Loader, Validator};
#[cfg(feature = "files")]
pub use file::load;
pub use grid::{
    Grid, Job, MAX_CELLS, MAX_PIPELINES, MAX_ROWS, MAX_SCENARIOS, RunningRow, Shard, Slot,
};
pub use id::Id;
pub use labels::{CRITERION, Labels, VALIDATE_ON};
pub use precision::{Demand, Precision};
pub use prediction::{MAX_PREDICTIONS, MAX_PREDICTIONS_A_JOB, MAX_PREDICTIONS_A_ROW, Prediction};
pub use row::Row;
pub use snapshot::Snapshot;
pub use wording::counted;

/// The release of this program.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
