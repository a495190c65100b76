//! Thresholds, above which a score predicts the positive class.

mod given;
mod tuned;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use given::{Fixed, Prevalence};
pub use tuned::Tuned;

use crate::method::{Entry, Parameters, family};
use crate::{Context, Failure, Scores};

/// Chooses the score above which a row is predicted positive.
pub trait Threshold: Send + Sync + 'static {
    /// The threshold, or `None` to predict as the model does.
    fn choose(&self, given: &Thresholding) -> Result<Option<f64>, Failure>;

    /// Whether it needs [`Thresholding::out_of_fold`].
    fn uses_inner_folds(&self) -> bool {
        false
    }

    /// Whether it makes sense only for probabilities.
    fn needs_probabilities(&self) -> bool {
        false
    }
}

/// What a threshold is chosen from.
pub struct Thresholding<'a> {
    /// The labels of the real training rows.
    pub y: &'a [bool],
    /// Labels and their calibrated out-of-fold scores, if it uses inner folds.
    pub out_of_fold: Option<(&'a [bool], &'a Scores)>,
    /// The seed, and the place for fallbacks.
    pub context: &'a Context,
}

family!(
    Threshold,
    "threshold",
    omitted = "default",
    [
        Entry::of::<DefaultThreshold>(),
        Entry::of::<Fixed>(),
        Entry::of::<Prevalence>(),
        Entry::of::<Tuned>()
    ]
);

/// Predicts as the model does: positive above a probability of 0.5, or above a margin of 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DefaultThreshold {}

impl Parameters for DefaultThreshold {
    const NAME: &str = "default";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Threshold for DefaultThreshold {
    fn choose(&self, _: &Thresholding) -> Result<Option<f64>, Failure> {
        Ok(None)
    }
}
