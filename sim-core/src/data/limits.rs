//! The largest data sets that are accepted.

/// The most rows in a data set.
pub const MAX_ROWS: usize = 5_000_000;
/// The most features in a data set.
pub const MAX_FEATURES: usize = 1_000_000;
/// The most values in a data set: 4 GB of numbers.
pub const MAX_VALUES: usize = 500_000_000;
