//! Which method is better, by how much, and whether that is noise.

mod comparison;
mod paired;
mod ranking;
mod tables;

pub use comparison::Comparison;
pub(crate) use paired::{Difference, Test};
pub(crate) use ranking::Ranking;
