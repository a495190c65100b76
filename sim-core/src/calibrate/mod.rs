//! Calibrations, which map a model's scores to better probabilities.

mod calibrator;
mod isotonic;
mod logistic;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use calibrator::{Calibrator, Scale};
pub use isotonic::Isotonic;
pub use logistic::{Intercept, Platt};

use crate::method::{Entry, Parameters, family};
use crate::model::Output;
use crate::{Context, Failure, Scores};

/// Learns a map from the out-of-fold scores of real training rows.
pub trait Calibration: Send + Sync + 'static {
    /// The map for a model of this `output`, which gave `scores` to rows with the labels `y`.
    fn fit(
        &self,
        y: &[bool],
        scores: &Scores,
        output: Output,
        context: &Context,
    ) -> Result<Calibrator, Failure>;

    /// Whether it takes the final model's scores of those rows instead.
    fn is_in_sample(&self) -> bool {
        false
    }
}

family!(
    Calibration,
    "calibration",
    [
        Entry::of::<NoCalibration>(),
        Entry::of::<Intercept>(),
        Entry::of::<Platt>(),
        Entry::of::<Isotonic>()
    ]
);

/// Keeps the model's scores.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoCalibration {}

impl Parameters for NoCalibration {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Calibration for NoCalibration {
    fn fit(&self, _: &[bool], _: &Scores, _: Output, _: &Context) -> Result<Calibrator, Failure> {
        Ok(Calibrator::Identity)
    }
}
