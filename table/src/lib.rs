//! Users' data files: any supported format in, a two-class [`sim_core::Dataset`] out.
//!
//! ```text
//! format (bytes to records) -> layout (the header) -> grid (cells) -> classes, columns -> Table
//! ```

mod builder;
mod cell;
mod classes;
mod column;
mod description;
mod error;
mod format;
mod grid;
mod identifier;
mod layout;
mod load;
mod marks;
mod number;
mod options;
mod original;
mod record;
mod summary;
#[cfg(test)]
mod tests;
mod write;

pub use description::{Class, ColumnReading, Description, Format, Role};
pub use error::TableError;
pub use load::Table;
pub use number::Decimal;
pub use options::{ColumnRef, Label, List, Options};
pub use original::Original;
pub use write::{Output, OutputFormat};

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
