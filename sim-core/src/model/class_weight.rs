//! Weighting the classes, the usual alternative to resampling.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::class_counts;

/// How much each class's rows count in a fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClassWeight {
    /// Every row counts once.
    #[default]
    None,
    /// Each class counts for half of the total.
    Balanced,
}

impl ClassWeight {
    /// The weight of a negative and of a positive row.
    pub fn weights(self, y: &[bool]) -> [f64; 2] {
        match self {
            Self::None => [1.0; 2],
            Self::Balanced => class_counts(y).map(|count| y.len() as f64 / (2 * count) as f64),
        }
    }
}
