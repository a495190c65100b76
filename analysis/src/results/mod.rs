//! A study's rows in memory, by cell, and ways to divide them.

mod cell;
mod columns;
mod factor;
mod filter;
mod level;
mod marks;
mod methods;
mod pooled;
mod read;
mod rows;
mod set;
mod source;

pub(crate) use cell::Cell;
pub use columns::Column;
pub use factor::Factor;
pub use filter::Condition;
pub(crate) use marks::Marks;
pub use read::{Reader, Wanted};
pub(crate) use rows::Rows;
pub(crate) use set::Counts;
pub use set::Results;
pub use source::{ReadError, Source};
