//! Users' own methods, written in Python or R.
//!
//! Here such a method is plain data, an [`External`]. Running it is the job of the [`Host`] that
//! the program [`install`]s, and everything that comes back is checked.

mod call;
mod check;
mod drift;
mod generator;
mod method;
mod metric;
mod model;
mod ranking;
mod resampler;

pub use call::{Call, Host, HostedModel, Offers, Predicted, install};
pub use generator::population_moves;
pub use method::{External, Language, MetricArgument, MetricTraits};
pub(crate) use method::{entries, is_within};
