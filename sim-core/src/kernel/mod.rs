//! Vector code. Each kernel has a fixed lane count and order of operations, so that every
//! instruction set gives the same bits, and each is tested against a plain version.

pub(crate) mod gini;
pub(crate) mod histogram;
pub(crate) mod node_rows;

mod distance;
mod level;
mod product;

pub use distance::squared_distance;
pub use level::{SIMD_VARIABLE, level, level_name, levels};
pub use product::product;
