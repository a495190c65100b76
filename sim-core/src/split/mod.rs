//! How rows are divided into training and test rows.

mod design;
mod grouped;

pub use design::{Design, Split, Splits};
pub use grouped::groups_by_class;
pub(crate) use grouped::rows_by_group;

/// Raised whenever the rows of a split change.
pub const VERSION: u32 = 1;

/// Raised whenever only the splits and subsamples of rows in groups change.
pub const GROUPS_VERSION: u32 = 2;

/// The most folds of a cross-validation.
pub const MAX_FOLDS: usize = 1000;
