//! What stands in for any model when no feature is selected.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Fitted;
use crate::data::class_counts;
use crate::{Failure, Scores};

/// Gives every row the share of positives among the training rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct BaseRate(f64);

impl BaseRate {
    pub fn of(y: &[bool]) -> Self {
        Self(class_counts(y)[1] as f64 / y.len() as f64)
    }
}

impl Fitted for BaseRate {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        Ok(Scores::probabilities(vec![self.0; x.nrows()]))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(Some(Vec::new()))
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!(self))
    }
}
