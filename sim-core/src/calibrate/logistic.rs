//! The calibrations that are logistic regressions on the score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Calibration;
use super::calibrator::{Calibrator, Scale};
use crate::algebra::Line;
use crate::data::class_counts;
use crate::method::Parameters;
use crate::model::Output;
use crate::{Context, Failure, Scores};

/// Shifts the log odds, so that the mean probability is the share of positives. It undoes what
/// resampling does to the base rate, and keeps the order of the rows. A margin counts as log odds.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "resampler": "smote", "model": "svm-linear", "calibration": "intercept" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("brier").is_some_and(|brier| brier < 0.15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Intercept {
    /// Fit it to the final model's scores of the real training rows, not to out-of-fold scores. That
    /// suits a regression, and not a model that memorises its rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(extend("default" = false))]
    pub in_sample: bool,
}

impl Parameters for Intercept {
    const NAME: &str = "intercept";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Cox (1958)";
}

impl Calibration for Intercept {
    fn fit(
        &self,
        y: &[bool],
        scores: &Scores,
        output: Output,
        _: &Context,
    ) -> Result<Calibrator, Failure> {
        let scale = match Scale::natural(scores, output) {
            Scale::Plain if scores.are_probabilities() => Scale::BoundedLogOdds,
            natural => natural,
        };
        let Line { intercept, slope } = Line::through(y, &scale.read(scores), false);
        Ok(Calibrator::Logistic { scale, intercept, slope })
    }

    fn is_in_sample(&self) -> bool {
        self.in_sample
    }
}

/// Fits an intercept and a slope to the model's log odds, margins or shares of votes. The labels
/// are moved a little towards each other, so that the fit exists even where the classes separate.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "resampler": "smote", "model": "svm-linear", "calibration": "platt" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("brier").is_some_and(|brier| brier < 0.15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Platt {}

impl Parameters for Platt {
    const NAME: &str = "platt";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Platt (1999), as scikit-learn's CalibratedClassifierCV(ensemble=False)";
}

impl Calibration for Platt {
    fn fit(
        &self,
        y: &[bool],
        scores: &Scores,
        output: Output,
        context: &Context,
    ) -> Result<Calibrator, Failure> {
        let (scale, [negatives, positives]) =
            (Scale::natural(scores, output), class_counts(y).map(|it| it as f64));
        let targets = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
        // A row with a target between 0 and 1 is a positive and a negative row that share its weight.
        let weight = |at: usize| targets[usize::from(y[at % y.len()])] - f64::from(at >= y.len());
        let Line { intercept, slope } =
            Line::fit(&scale.read(scores).repeat(2), (0..2 * y.len()).map(weight), true);
        if slope < 0.0 {
            context.note("`platt` reversed the order of the scores, since out of fold they ran against the labels");
        }
        Ok(Calibrator::Logistic { scale, intercept, slope })
    }
}
