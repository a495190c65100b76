//! The thresholds that need no scores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Threshold, Thresholding};
use crate::Failure;
use crate::data::class_counts;
use crate::method::Parameters;

/// Predicts positive above a given probability. In a study file, a bare number is short for it.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": "logit", "threshold": { "kind": "fixed", "value": 0.3 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert_eq!(split.chosen["threshold"], 0.3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Fixed {
    /// The probability.
    #[schemars(range(min = 0, max = 1))]
    pub value: f64,
}

impl Parameters for Fixed {
    const NAME: &str = "fixed";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Threshold for Fixed {
    fn choose(&self, _: &Thresholding) -> Result<Option<f64>, Failure> {
        Ok(Some(self.value))
    }

    fn needs_probabilities(&self) -> bool {
        true
    }
}

/// Predicts positive above the share of positives among the real training rows. It is the
/// alternative to resampling, and suits a model that was fitted without it or is calibrated.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": "logit", "threshold": "prevalence" });
/// let split = sim_core::example::holdout(methods)?;
/// assert_eq!(split.chosen["threshold"], 37.0 / 150.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Prevalence {}

impl Parameters for Prevalence {
    const NAME: &str = "prevalence";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Elkan (2001)";
}

impl Threshold for Prevalence {
    fn choose(&self, given: &Thresholding) -> Result<Option<f64>, Failure> {
        Ok(Some(class_counts(given.y)[1] as f64 / given.y.len() as f64))
    }

    fn needs_probabilities(&self) -> bool {
        true
    }
}
