//! Users' data files: any supported format in, a two-class [`sim_core::Dataset`] out.
//!
//! ```text
//! format (bytes to records) -> layout (the header) -> grid (cells) -> classes, columns, groups -> Table
//! ```

mod builder;
mod cell;
mod classes;
mod column;
mod dates;
mod description;
mod error;
mod format;
mod grid;
mod groups;
mod identifier;
mod layout;
mod leak;
mod listed;
mod load;
mod marks;
mod missing;
mod number;
mod observed;
mod options;
mod original;
mod record;
mod resample;
mod select;
mod summary;
mod test_file;
#[cfg(test)]
mod tests;
mod write;

pub use description::{Class, ColumnReading, Description, Format, Role};
pub use error::TableError;
pub use format::is_one_table;
pub use load::Table;
pub use number::Decimal;
pub use options::{ColumnRef, Duplicates, Label, List, Missing, Options};
pub use original::Original;
pub use resample::Resampling;
pub use select::{SelectedFeatures, check_selecting};
pub use write::{Output, OutputFormat};

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
