//! What `summary`, `compare` and `report` share: their input, and the output of tables.

mod input;
mod output;

pub use input::{Input, Metrics, columns, named_metrics, read};
pub use output::{Output, share};

impl From<analysis::results::ReadError> for crate::error::Error {
    fn from(error: analysis::results::ReadError) -> Self {
        match error {
            analysis::results::ReadError::Store(error) => error.into(),
            analysis::results::ReadError::Refused(refusal) => refusal.into(),
        }
    }
}

impl From<analysis::Refusal> for crate::error::Error {
    fn from(refusal: analysis::Refusal) -> Self {
        Self::input(refusal)
    }
}
