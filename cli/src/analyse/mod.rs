//! What `summary`, `compare` and `report` share: their input, and the output of tables.

mod input;
mod output;

pub use input::{Input, Metrics, columns, read_store};
pub use output::{Output, share, spare_results, write};

impl From<analysis::Refusal> for crate::error::Error {
    fn from(refusal: analysis::Refusal) -> Self {
        Self::input(refusal)
    }
}
