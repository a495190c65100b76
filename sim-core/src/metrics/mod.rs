//! How well scores fit the labels of held-out rows, and how well a selection fits the truth.
//!
//! A metric without parameters is one entry of the table in `table.rs`.

mod areas;
mod columns;
mod confusion;
mod evidence;
mod metric;
mod table;

pub(crate) use columns::mean;
pub use columns::{MetricColumn, MetricSet, Metrics};
pub use confusion::Confusion;
pub use evidence::{Evidence, Selected};
pub use metric::{Best, Input, Metric, Properties};
pub(crate) use table::usual_versions;

use crate::method::family;

/// Raised whenever what the metrics have in common changes their values. Each has its own too.
pub const VERSION: u32 = 1;

family!(Metric, "metric", omitted = "f1", table::entries());
