//! A fitted calibration.

use serde::{Deserialize, Serialize};

use crate::Scores;

/// A map from a model's scores to probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Calibrator {
    /// The scores stay as they are.
    Identity,
}

impl Calibrator {
    /// The calibrated scores.
    pub fn apply(&self, scores: &Scores) -> Scores {
        match self {
            Self::Identity => scores.clone(),
        }
    }
}
