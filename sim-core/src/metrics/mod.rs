//! How well scores fit the labels of held-out rows, and how well a selection fits the truth.
//!
//! A metric without parameters is one entry of the table in `table.rs`.

mod areas;
mod calibration;
mod columns;
mod confusion;
mod evidence;
mod metric;
mod table;
mod utility;

pub use calibration::Ece;
pub(crate) use columns::mean;
pub use columns::{MetricColumn, MetricSet, Metrics};
pub use confusion::Confusion;
pub use evidence::{Evidence, Selected};
pub use metric::{Best, Input, Metric, Properties};
pub(crate) use table::usual_versions;
pub use utility::{Cost, FBeta, NetBenefit};

use crate::method::{Entry, family};

/// Raised whenever what the metrics have in common changes their values. Each has its own too.
pub const VERSION: u32 = 1;

family!(
    Metric,
    "metric",
    omitted = "f1",
    table::entries().chain([
        Entry::of::<Ece>(),
        Entry::of::<FBeta>(),
        Entry::of::<Cost>(),
        Entry::of::<NetBenefit>()
    ]),
    crate::external::entries
);
