//! Tables of labelled rows, before and after preparation.

mod copies;
mod dataset;
mod limits;
mod matrix;
mod resampled;
mod sample;
mod training;

pub use copies::{Copies, join_groups};
pub(crate) use dataset::count_informative;
pub use dataset::{Dataset, Feature, Part, Shape};
pub use limits::{MAX_FEATURES, MAX_ROWS, MAX_VALUES};
pub use matrix::{class_counts, rows_of_class};
pub(crate) use matrix::{take_columns, take_rows};
pub use resampled::Resampled;
pub use sample::Sample;
pub use training::Training;
